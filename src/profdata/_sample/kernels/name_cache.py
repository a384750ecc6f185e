"""Numbers the names that one thread reads, in all its files."""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._native.checks import ABSENT, Bytes, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import Cursor, load_u64
from cython.cimports.profdata._native.md5 import hash_name, hash_names
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex

AHEAD = cython.declare(u64, 16)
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
        """The name's number. This computes the MD5 of a name only the first time that it comes."""
        number: u64 = self.find(name, length)
        return self.keep(hash_name(name, length), name, length) if number == ABSENT else number

    def intern_all(self, text: Cursor, starts: Column, lengths: Column, out: Column) -> cython.int:
        """Set `out` to the names' numbers. Hashing them side by side is as quick as `find`."""
        count: u64 = starts.size
        out.size = 0
        numbers: Words = out.append_span(count)
        whole: Bytes = text.span(0, text.end)
        hash_names(whole, text.end, starts.span(0, count), lengths.span(0, count), numbers, count)
        if not self.names.index.size:
            self.names.index.make_room(count)
            self.names.text.reserve(text.offset - starts.at(0) if count else 0)
        index: u64
        for index in range(count):
            self.names.expect(numbers[min(index + AHEAD, count - 1)])
            name: Bytes = text.span(starts.at(index), lengths.at(index))
            numbers[index] = self.names.intern_hashed(numbers[index], name, lengths.at(index))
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
