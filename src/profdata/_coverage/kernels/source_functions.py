"""Functions as the source has them, and loops over a file's list of them."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import (
    Function,
    Functions,
    first_source_region,
)
from cython.cimports.profdata._coverage.kernels.mappings import line_of
from cython.cimports.profdata._coverage.kernels.naming import ReadableNames
from cython.cimports.profdata._native.checks import saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex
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
        symbols = self.names
        if isinstance(symbols, ReadableNames):
            symbols = cython.cast(ReadableNames, symbols).symbols
        return symbols[self.rows.at(2 * row)]

    def instantiations(self) -> list[tuple[bytes, int]]:
        """The name, usually mangled, and the count of each. Several builds may give one name."""
        return [
            (self.symbol(row), self.rows.at(2 * row + 1)) for row in range(self.first, self.stop)
        ]


@cython.final
@cython.cclass
class FunctionRows:
    """The instantiations in one file, in the order of the source."""

    def __init__(self) -> None:
        self.starts, self.rows = Column(), Column()

    def fill(
        self, functions: Functions, members: Column, is_rust: cython.bint, ends: PairIndex
    ) -> cython.int:
        """This sorts the members, whose bodies must be in one file. `ends` is scratch."""
        self.starts.size = 0
        functions.list_source_starts(members, is_rust, ends, self.rows, self.starts)
        sort_pairs(self.starts.items, members.items, members.size)
        self.rows.size = 0
        function = cython.declare(Function)
        index: u64
        for index in range(members.size):
            functions.get(members.at(index), cython.address(function))
            self.rows.push(function.record.shown_name)
            self.rows.push(function.counts[2 * first_source_region(cython.address(function))])
        return 0

    def tally(self) -> tuple[u64, u64]:
        """How many of `functions` ran, and how many they are."""
        ran: u64 = 0
        count: u64 = 0
        last_that_ran: u64 = 0
        index: u64
        for index in range(self.starts.size):
            count += not index or self.starts.items[index] != self.starts.items[index - 1]
            if self.rows.items[2 * index + 1]:
                ran += last_that_ran != count
                last_that_ran = count
        return ran, count

    def functions(self, names: object) -> list[SourceFunction]:
        """Instantiations that start at one place are one function."""
        found: list[SourceFunction] = []
        last: SourceFunction = None
        index: u64
        for index in range(self.starts.size):
            if not index or self.starts.at(index) != self.starts.at(index - 1):
                last = SourceFunction.__new__(SourceFunction)
                last.line, last.first = line_of(self.starts.at(index)), index
                last.names, last.rows = names, self.rows
                found.append(last)
            last.hits = saturating_add(last.hits, self.rows.at(2 * index + 1))
            last.stop = index + 1
        return found


def source_functions(functions: Functions, file: u64) -> list[SourceFunction]:
    """Those whose bodies are in the file, in its order."""
    rows: FunctionRows = FunctionRows()
    rows.fill(functions, functions.defined_in(file), functions.is_rust(file), PairIndex())
    return rows.functions(functions.mappings.names)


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


def least_names(functions: Sequence[SourceFunction], name_of: Callable[[bytes], str]) -> list[str]:
    """For each function, the least name among its instantiations that ran, or else among all.

    A function keeps its name. `name_of` is for the symbols that are not in `ReadableNames`.
    """
    least = []
    function: SourceFunction
    for function in functions:
        if function.name is None:
            function.name = least_name(function, name_of)
        least.append(function.name)
    return least


@cython.cfunc
def least_name(function: SourceFunction, name_of: object) -> str:
    least: str = None
    name: str
    row: u64
    for row in range(function.first, function.stop):
        if function.hits and not function.rows.at(2 * row + 1):
            continue
        if isinstance(function.names, ReadableNames):
            name = cython.cast(ReadableNames, function.names).name_of(function.rows.at(2 * row))
        else:
            name = name_of(function.symbol(row))
        least = name if least is None or name < least else least
    return least
