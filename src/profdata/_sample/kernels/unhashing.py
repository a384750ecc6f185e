"""Finds the names behind hashes, among the strings of a binary or the lines of a list."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, Bytes, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._native.md5 import hash_name
from cython.cimports.profdata._native.names import Names

# Each ending of a word costs a hash, so a name that is not mangled is looked for up to this length.
LONGEST_PLAIN_ENDING = cython.declare(u64, 128)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_in_symbols(byte: u8) -> cython.bint:
    return ord("a") <= byte | 0x20 <= ord("z") or byte in b"0123456789_.$" or byte >= 0x80


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def starts_mangled(text: Bytes, length: u64) -> cython.bint:
    return length > 2 and text[0] == ord("_") and text[1] in b"ZR"


@cython.final
@cython.cclass
class NameFinder:
    """Collects in `found` the names with the hashes of the `wanted` ones of a table's `names`.

    A wrong guess does no harm, since its hash is none of those.
    """

    found = cython.declare(Names, visibility="readonly")
    wanted: Names

    def __init__(self, names: Names, wanted: Column) -> None:
        self.found = Names()
        self.wanted = Names()
        index: u64
        for index in range(wanted.size):
            self.wanted.adopt(names, wanted.at(index))
            # After hashed and named profiles were merged, some of the names are already known.
            if names.length_of(wanted.at(index)):
                self.found.adopt(names, wanted.at(index))

    def search(self, strings: Cursor, *, endings: cython.bint) -> None:
        """Try each string that a NUL ends. With `endings`, try how its last word ends instead.

        A linker stores `add` as the end of `list_add`, and Mach-O puts `_` before each symbol.
        """
        with cython.nogil:
            while strings.offset < strings.end and self.found.index.size < self.wanted.index.size:
                rest: u64 = strings.end - strings.offset
                text: Bytes = strings.span(strings.offset, rest)
                end: Bytes = cython.cast(Bytes, memchr(text, 0, rest))
                length: u64 = end - text if end else rest
                strings.read_bytes(min(length + 1, rest))
                if endings:
                    self.try_endings(text, length)
                else:
                    self.try_symbol(text, length)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def try_endings(self, text: Bytes, length: u64) -> cython.int:
        word: u64 = length
        while word and is_in_symbols(text[word - 1]):
            word -= 1
        mangled: cython.bint = False
        start: u64
        for start in range(word, length):
            is_mangled: cython.bint = starts_mangled(text + start, length - start)
            mangled |= is_mangled and start <= word + 1
            if is_mangled or (not mangled and length - start <= LONGEST_PLAIN_ENDING):
                self.try_symbol(text + start, length - start)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def try_symbol(self, text: Bytes, length: u64) -> cython.int:
        """Also without each suffix, since a profile has `f` for `f.llvm.123` and `f.cold`."""
        stop: u64
        for stop in range(1, length + 1):
            if stop == length or text[stop] in b".@":
                hashed: u64 = hash_name(text, stop)
                if self.wanted.find(hashed) != ABSENT:
                    self.found.intern_hashed(hashed, text, stop)
        return 0

    def spell_the_rest(self) -> Column:
        """Give each name that is missing its hash in decimal, and return those hashes."""
        missing: Column = Column()
        digits: Buffer = Buffer()
        name: u64
        for name in range(self.wanted.index.size):
            hashed: u64 = self.wanted.hash_of(name)
            if self.found.find(hashed) == ABSENT:
                digits.size = 0
                digits.put_decimal(hashed)
                self.found.intern_hashed(hashed, digits.data, digits.size)
                missing.push(hashed)
        return missing
