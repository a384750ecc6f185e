"""Makes the names that a report gives to functions of their symbols."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._native.checks import Bytes, u64
from cython.cimports.profdata._native.mangled import UsualNames
from cython.cimports.profdata._native.names import Names

from profdata._base.hints import Callable, Iterable

LONGEST_EARLY_SYMBOL = cython.declare(u64, 400)
MOST_EARLY_REFERENCES = cython.declare(u64, 12)


@cython.final
@cython.cclass
class Namer:
    """Takes the file from a symbol, and gives the rest to `usual`, or else to `otherwise`."""

    def __init__(self, usual: UsualNames, otherwise: Callable[[bytes], str]) -> None:
        self.usual, self.otherwise = usual, otherwise

    def name(self, symbol: bytes) -> str:
        return self.name_at(symbol, len(symbol))

    def name_at(self, symbol: Bytes, size: u64) -> str:
        # Clang puts the file before the name of a static function: `src/util.c:helper`.
        start: u64 = size if memchr(symbol, ord("."), size) else 0
        while start and not follows_file(symbol, start, size):
            start -= 1
        name: str = self.usual.text_at(symbol + start, size - start)
        return self.otherwise(symbol[start:size]) if name is None else name


@cython.final
@cython.cclass
class ReadableNames:
    """The names of the symbols in one table, each made once while there is room to keep it."""

    def __init__(self, symbols: Names, namer: Namer, room: int) -> None:
        self.symbols, self.namer, self.known, self.room = symbols, namer, [], room

    def encoded(self, numbers: Iterable[int]) -> list[bytes]:
        """The names of the symbols with these numbers."""
        return [self.name_of(number).encode("utf-8", "surrogateescape") for number in numbers]

    def name_of(self, number: u64) -> str:
        name: str = self.known[number] if number < cython.cast(u64, len(self.known)) else None
        return self.made(self.symbols, number) if name is None else name

    def prepare(self, copy: Names, first: u64, stop: u64) -> None:
        """Make some names early, from a copy of the symbols, so that those may grow meanwhile.

        The report may need none of them, so this leaves out any that could take long.
        """
        number: u64
        for number in range(first, stop):
            if stays_short(copy.bytes_of(number), copy.length_of(number)):
                self.made(copy, number)

    def made(self, symbols: Names, number: u64) -> str:
        name: str = self.namer.name_at(symbols.bytes_of(number), symbols.length_of(number))
        if self.room > 0:
            if number >= cython.cast(u64, len(self.known)):
                self.known += [None] * (number + 1)
            self.known[number] = name
            self.room -= len(name)
        return name


@cython.cfunc
@cython.exceptval(check=False)
def stays_short(symbol: Bytes, size: u64) -> cython.bint:
    """Each reference to an earlier part of a symbol can double the length of its name.

    In C++ and Rust, one ends with `_` after a capital or a number. Microsoft's have no such sign.
    """
    if size > LONGEST_EARLY_SYMBOL or memchr(symbol, ord("?"), size):
        return False
    is_rust: cython.bint = False
    references: u64 = 0
    index: u64
    for index in range(1, size):
        is_rust |= symbol[index - 1] == ord("_") and symbol[index] == ord("R")
        # Rust's numbers have small letters among their digits.
        references += symbol[index] == ord("_") and (is_rust or symbol[index - 1] <= ord("Z"))
    return references <= MOST_EARLY_REFERENCES


@cython.cfunc
@cython.exceptval(check=False)
def follows_file(text: Bytes, place: u64, size: u64) -> cython.bint:
    """Whether `[FOLDER/]NAME.EXTENSION` and a colon or semicolon are all that comes before."""
    if text[place - 1] not in b":;" or (place < size and text[place] == ord(":")):
        return False
    dot: u64 = place - 1
    while dot and is_in_extension(text[dot - 1]):
        dot -= 1
    if dot < 2 or dot == place - 1 or text[dot - 1] != ord("."):
        return False
    name: u64 = dot - 1
    while name and text[name - 1] not in b":;/\\(<":
        name -= 1
    return name < dot - 1 and (not name or text[name - 1] in b"/\\")


@cython.cfunc
@cython.exceptval(check=False)
def is_in_extension(byte: cython.uchar) -> cython.bint:
    return ord("a") <= byte | 32 <= ord("z") or ord("0") <= byte <= ord("9") or byte in b"_+"
