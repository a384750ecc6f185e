"""Avoids computing the MD5 of a name that was seen before, in this file or an earlier one."""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._native.checks import Bytes, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import load_u64
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex

ODD_FACTOR = cython.declare(u64, 0x9E3779B97F4A7C15)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def digest_of(name: Bytes, length: u64) -> u64:
    digest: u64 = 0
    index: u64
    for index in range(length // 8):
        digest = (digest ^ digest >> 29 ^ load_u64(name + 8 * index, False)) * ODD_FACTOR
    for index in range(length - length % 8, length):
        digest = (digest << 8 | digest >> 56) ^ name[index]
    return digest


@cython.cfunc
@cython.inline
@cython.nogil
def spells(names: Names, number: u64, name: Bytes, length: u64) -> cython.bint:
    return names.length_of(number) == length and not memcmp(names.bytes_of(number), name, length)


@cython.final
@cython.cclass
class NameCache:
    """One cache takes either names or bare hashes, since a hash has no text to give a name."""

    def __init__(self) -> None:
        self.names = Names()
        self.digests = PairIndex()
        self.numbers = Column()
        self.latest = 0
        self.ranks = Column()

    def intern(self, name: Bytes, length: u64) -> u64:
        # Name tables are sorted, so the next name is often the one that came next before.
        self.latest += 1
        if self.latest < self.names.index.size and spells(self.names, self.latest, name, length):
            return self.latest
        entry: u64 = self.digests.intern(digest_of(name, length), length)
        if entry == self.numbers.size:
            self.numbers.push(self.names.intern(name, length))
        self.latest = self.numbers.at(entry)
        if not spells(self.names, self.latest, name, length):
            self.latest = self.names.intern(name, length)
        return self.latest

    def intern_hash(self, hashed: u64) -> u64:
        return self.names.intern_hashed(hashed, self.names.text.data, 0)
