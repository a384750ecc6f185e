"""Functions as the source has them, and loops over a file's list of them."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._coverage.kernels.functions import (
    Function,
    Functions,
    first_source_region,
)
from cython.cimports.profdata._coverage.kernels.mappings import line_of
from cython.cimports.profdata._native.checks import saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._base.hints import Callable, Iterable, Sequence


@cython.final
@cython.no_gc
@cython.cclass
class SourceFunction:
    """One function of the source, however many times it was compiled or instantiated.

    `hits` is the sum of the counts of its instantiations.
    """

    def __init__(self, line: u64, instantiations: Iterable[tuple[bytes, int]]) -> None:
        """Counts that are too large stay at the largest."""
        self.line, self.names, self.rows = line, [], Column()
        for symbol, hits in instantiations:
            self.rows.push(len(self.names))
            self.rows.push(min(hits, 2**64 - 1))
            self.names.append(symbol)
            self.hits = saturating_add(self.hits, self.rows.at(2 * self.stop + 1))
            self.stop += 1

    def symbol(self, row: u64) -> bytes:
        return self.names[self.rows.at(2 * row)]

    def instantiations(self) -> list[tuple[bytes, int]]:
        """The name, usually mangled, and the count of each. Several builds may give one name."""
        return [
            (self.symbol(row), self.rows.at(2 * row + 1)) for row in range(self.first, self.stop)
        ]


def source_functions(functions: Functions, members: Column) -> list[SourceFunction]:
    """In the order of the source. Members that start at one place are one function."""
    starts: Column = functions.source_starts(members)
    order: Column = Column()
    rows: Column = Column()
    function = cython.declare(Function)
    index: u64
    order.push_range(members, 0, members.size)
    sort_pairs(starts.items, order.items, members.size)
    for index in range(members.size):
        functions.get(order.at(index), cython.address(function))
        rows.push(function.record.shown_name)
        rows.push(function.counts[2 * first_source_region(cython.address(function))])
    found: list[SourceFunction] = []
    last: SourceFunction = None
    for index in range(members.size):
        if not index or starts.at(index) != starts.at(index - 1):
            last = SourceFunction.__new__(SourceFunction)
            last.line, last.first = line_of(starts.at(index)), index
            last.names, last.rows = functions.mappings.names, rows
            found.append(last)
        last.hits = saturating_add(last.hits, rows.at(2 * index + 1))
        last.stop = index + 1
    return found


def count_run(functions: Sequence[SourceFunction]) -> int:
    """How many of the functions ran."""
    count: u64 = 0
    function: SourceFunction
    for function in functions:
        count += function.hits != 0
    return int(count)


def first_symbols(functions: Sequence[SourceFunction]) -> list[bytes]:
    """The name of each function's first instantiation."""
    symbols = []
    function: SourceFunction
    for function in functions:
        symbols.append(function.symbol(function.first))
    return symbols


def least_names(
    functions: Sequence[SourceFunction], names_of: Callable[[list[bytes]], list[str]]
) -> list[str]:
    """For each function, the least name among its instantiations that ran, or else among all.

    `names_of` is called once, with the symbols of those instantiations. A function keeps its name.
    """
    symbols: list[bytes] = []
    ends: Column = Column([0])
    function: SourceFunction
    index: u64
    for function in functions:
        for index in range(function.first, function.stop if function.name is None else 0):
            if function.rows.at(2 * index + 1) or not function.hits:
                symbols.append(function.symbol(index))
        ends.push(len(symbols))
    names: list[str] = names_of(symbols) if symbols else []
    least = []
    for index, function in enumerate(functions):
        first: u64 = ends.at(index)
        stop: u64 = ends.at(index + 1)
        if first < stop:
            function.name = names[first] if stop == first + 1 else min(names[first:stop])
        least.append(function.name)
    return least


def without_files(symbols: list[bytes]) -> list[bytes]:
    """Clang puts the file before the name of a static function: `src/util.c:helper`."""
    bare = []
    symbol: bytes
    for symbol in symbols:
        text: cython.p_const_char = symbol
        start: u64 = len(symbol) if memchr(text, ord("."), len(symbol)) else 0
        while start and not follows_file(text, start):
            start -= 1
        bare.append(symbol[start:] if start else symbol)
    return bare


@cython.cfunc
@cython.exceptval(check=False)
def follows_file(text: cython.p_const_char, place: u64) -> cython.bint:
    """Whether `[FOLDER/]NAME.EXTENSION` and a colon or semicolon are all that comes before."""
    if text[place - 1] not in b":;" or text[place] == ord(":"):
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
