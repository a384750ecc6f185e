"""Avoids computing the MD5 of a name that was seen before, in this file or an earlier one."""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._native.checks import ABSENT, Bytes, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import load_u64
from cython.cimports.profdata._native.md5 import hash_name, hash_names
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
        number: u64 = self.find(name, length)
        return self.keep(hash_name(name, length), name, length) if number == ABSENT else number

    def intern_all(self, text: Bytes, starts: Column, lengths: Column, out: Column) -> cython.int:
        """Set `out` to the names' numbers. The new ones are hashed side by side.

        This uses up `starts` and `lengths`.
        """
        out.size = 0
        new: u64 = 0
        index: u64
        for index in range(starts.size):
            out.push(self.find(text + starts.at(index), lengths.at(index)))
            if out.at(index) == ABSENT:
                starts.put(new, starts.at(index))
                lengths.put(new, lengths.at(index))
                new += 1
        self.names.index.make_room(new)
        self.digests.make_room(new)
        # The hashes stand behind the numbers until those are known.
        hashes: Words = out.append_span(new)
        hash_names(text, starts.span(0, new), lengths.span(0, new), hashes, new)
        new = 0
        for index in range(starts.size):
            if out.at(index) == ABSENT:
                out.put(index, self.keep(hashes[new], text + starts.at(new), lengths.at(new)))
                new += 1
        out.size = starts.size
        return 0

    def find(self, name: Bytes, length: u64) -> u64:
        """The number of a name that the cache knows, or else ABSENT."""
        # Name tables are sorted, so the next name is often the one that came next before.
        number: u64 = self.latest + 1
        if number >= self.names.index.size or not spells(self.names, number, name, length):
            entry: u64 = self.digests.find(digest_of(name, length), length)
            if entry == ABSENT or not spells(self.names, self.numbers.at(entry), name, length):
                return ABSENT
            number = self.numbers.at(entry)
        self.latest = number
        return number

    def keep(self, hashed: u64, name: Bytes, length: u64) -> u64:
        """The number of a name that `find` did not know."""
        self.latest = self.names.intern_hashed(hashed, name, length)
        if self.digests.intern(digest_of(name, length), length) == self.numbers.size:
            self.numbers.push(self.latest)
        return self.latest

    def intern_hash(self, hashed: u64) -> u64:
        return self.names.intern_hashed(hashed, self.names.text.data, 0)
