"""Finds how hot functions are, and compares those of two tables line by line."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import fabs
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._sample.kernels.entries import entry_count
from cython.cimports.profdata._sample.kernels.overlap import (
    PAIR_WORDS,
    Heat,
    HeatRow,
    Pair,
    PairRow,
    Shares,
)
from cython.cimports.profdata._sample.kernels.table import (
    NO_CALLERS,
    Range,
    RecordRow,
    SampleTable,
    size_of,
)

from profdata._native.column import filled


@cython.cfunc
@cython.nogil
def add_heat(table: SampleTable, record: RecordRow, threshold: u64, heat: HeatRow) -> cython.int:
    row: u64
    for row in range(record.lines.start, record.lines.stop):
        count: u64 = table.line(row).count
        heat.samples += count
        heat.wrapped |= heat.samples < count
        heat.peak = max(heat.peak, count)
        heat.hot_lines += count >= threshold
    for row in range(record.inlinees.start, record.inlinees.stop):
        add_heat(table, table.record(row), threshold, heat)
    return 0


def peaks_and_entries(table: SampleTable, trust_heads: cython.bint) -> tuple[Column, Column]:
    """For each function its largest count, inlinees included, and how often it was entered."""
    peaks: Column = Column()
    entries: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(table.functions.size):
            heat: Heat = Heat(0, 0, 0, False)
            add_heat(table, table.function(index), 0, cython.address(heat))
            peaks.push(heat.peak)
            entries.push(entry_count(table, table.function(index), trust_heads))
    return peaks, entries


@cython.final
@cython.cclass
class Side:
    """One of the two tables. Names are matched by hash, so either may be hashed."""

    table: SampleTable
    threshold: u64
    functions: PairIndex
    frames: Column
    wrapped: cython.bint

    def __init__(self, table: SampleTable, threshold: u64) -> None:
        self.table = table
        self.threshold = threshold
        self.functions = PairIndex()
        self.frames = Column()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def measure(self, record: RecordRow, heat: HeatRow) -> cython.int:
        heat[0] = Heat(0, 0, 0, False)
        add_heat(self.table, record, self.threshold, heat)
        self.wrapped |= heat.wrapped
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def index_functions(self) -> cython.int:
        index: u64
        for index in range(self.table.functions.size):
            record: RecordRow = self.table.function(index)
            self.functions.intern(record.name, record.location)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def find_function(self, other: SampleTable, function: RecordRow) -> u64:
        """The index here of a function of `other`, or ABSENT."""
        other.context(function.name, function.location, self.frames)
        callers: u64 = NO_CALLERS
        frame: u64
        for frame in range(self.frames.size // 2 - 1):
            name: u64 = self.find_name(other, self.frames.at(2 * frame))
            if name == ABSENT:
                return ABSENT
            callers = self.table.frames.find(callers << 32 | name, self.frames.at(2 * frame + 1))
            if callers == ABSENT:
                return ABSENT
            callers += 1
        return self.functions.find(self.find_name(other, function.name), callers)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def find_inlinee(self, caller: u64, other: SampleTable, inlinee: RecordRow) -> u64:
        """The row, under the record `caller`, that matches an inlinee of `other`, or ABSENT."""
        name: u64 = self.find_name(other, inlinee.name)
        if name == ABSENT:
            return ABSENT
        return self.table.find_inlinee(caller, inlinee.location, name)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def find_name(self, other: SampleTable, name: u64) -> u64:
        return self.table.names.find(other.names.hash_of(name))


@cython.final
@cython.cclass
class Comparison:
    """A pair for each function of `test`, in its order, then one for each that only `base` has.

    A line is hot if its count reaches its side's threshold. Sums wrap, and `wrapped` says so.
    Distances are added up in LLVM's order, so that they round alike.
    """

    base: Side
    test: Side
    wrapped = cython.declare(cython.bint, visibility="readonly")
    hot_lines = cython.declare(Shares, visibility="readonly")
    pairs: Column
    pair: PairRow

    def __init__(self, base: Side, test: Side) -> None:
        self.base = base
        self.test = test
        self.pairs = Column()
        matched: Column = filled(base.table.functions.size, False)
        index: u64
        with cython.nogil:
            base.index_functions()
            for index in range(test.table.functions.size):
                partner: u64 = base.find_function(test.table, test.table.function(index))
                self.add_pair(partner, index)
                if partner != ABSENT:
                    matched.put(partner, True)
            for index in range(matched.size):
                if not matched.at(index):
                    self.add_pair(index, ABSENT)
        self.wrapped |= base.wrapped or test.wrapped

    def rows(self) -> list[tuple[object, ...]]:
        """The fields of each pair, with None for an index that is absent."""
        rows: list[tuple[object, ...]] = []
        index: u64
        for index in range(self.pairs.size // PAIR_WORDS):
            pair: PairRow = cython.cast(PairRow, self.pairs.span(index * PAIR_WORDS, PAIR_WORDS))
            rows.append(
                (
                    None if pair.base == ABSENT else pair.base,
                    None if pair.test == ABSENT else pair.test,
                    pair.base_samples,
                    pair.test_samples,
                    pair.base_peak,
                    pair.test_peak,
                    pair.base_only,
                    pair.test_only,
                    pair.common,
                    pair.combined,
                    pair.distance,
                )
            )
        return rows

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_pair(self, base: u64, test: u64) -> cython.int:
        first: Heat = Heat(0, 0, 0, False)
        second: Heat = Heat(0, 0, 0, False)
        if base != ABSENT:
            self.base.measure(self.base.table.function(base), cython.address(first))
        if test != ABSENT:
            self.test.measure(self.test.table.function(test), cython.address(second))
        self.pair = cython.cast(PairRow, self.pairs.append_span(PAIR_WORDS))
        self.pair[0] = Pair(
            base, test, first.samples, second.samples, first.peak, second.peak, 0, 0, 0, 0, 2.0
        )
        if base == ABSENT:
            self.add_test_only(second.samples, second.hot_lines)
        elif test == ABSENT:
            self.add_base_only(first.samples, first.hot_lines)
        else:
            self.pair.distance = self.compare_records(
                self.base.table.functions.at(base), self.test.table.functions.at(test)
            )
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def compare_records(self, base: u64, test: u64) -> cython.double:
        first: RecordRow = self.base.table.record(base)
        second: RecordRow = self.test.table.record(test)
        distance: cython.double = self.compare_lines(first.lines, second.lines)
        left: Range = first.inlinees
        right: Range = second.inlinees
        while size_of(left) or size_of(right):
            sign: cython.int = self.which_is_next(left, right)
            if sign == 0:
                distance += self.compare_inlinees(left.start, right.start)
            elif sign < 0:
                distance += self.add_base_inlinee(left.start, test)
            else:
                distance += self.add_test_inlinee(right.start, base)
            left.start += sign <= 0
            right.start += sign >= 0
        return distance

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def compare_lines(self, left: Range, right: Range) -> cython.double:
        distance: cython.double = 0
        while size_of(left) or size_of(right):
            first: u64 = self.base.table.line(left.start).location if size_of(left) else ABSENT
            second: u64 = self.test.table.line(right.start).location if size_of(right) else ABSENT
            if first < second:
                distance += self.add_base_only(self.base.table.line(left.start).count, 1)
            elif second < first:
                distance += self.add_test_only(self.test.table.line(right.start).count, 1)
            else:
                count: u64 = self.base.table.line(left.start).count
                distance += self.add_counts(count, self.test.table.line(right.start).count, 1)
            left.start += first <= second
            right.start += second <= first
        return distance

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2)
    def which_is_next(self, left: Range, right: Range) -> cython.int:
        """Negative for the first inlinee of `left`, positive for that of `right`, 0 for both."""
        if not size_of(left) or not size_of(right):
            return -1 if size_of(left) else 1
        first: RecordRow = self.base.table.record(left.start)
        second: RecordRow = self.test.table.record(right.start)
        if first.location != second.location:
            return -1 if first.location < second.location else 1
        return compare_names(self.base.table, first.name, self.test.table, second.name)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def compare_inlinees(self, base: u64, test: u64) -> cython.double:
        # LLVM turns the distance into a similarity and back. Do the same, to round as it does.
        return 2.0 - (2.0 - self.compare_records(base, test))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def add_base_inlinee(self, row: u64, test_caller: u64) -> cython.double:
        """Look up its match in `test`: names and hashes sort differently, so it may be anywhere."""
        inlinee: RecordRow = self.base.table.record(row)
        partner: u64 = self.test.find_inlinee(test_caller, self.base.table, inlinee)
        if partner != ABSENT:
            return self.compare_inlinees(row, partner)
        heat = cython.declare(Heat)
        self.base.measure(inlinee, cython.address(heat))
        return self.add_base_only(heat.samples, heat.hot_lines)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def add_test_inlinee(self, row: u64, base_caller: u64) -> cython.double:
        """Count an inlinee that only `test` has. `add_base_inlinee` compares the others."""
        inlinee: RecordRow = self.test.table.record(row)
        if self.base.find_inlinee(base_caller, self.test.table, inlinee) != ABSENT:
            return 0
        heat = cython.declare(Heat)
        self.test.measure(inlinee, cython.address(heat))
        return self.add_test_only(heat.samples, heat.hot_lines)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_base_only(self, samples: u64, lines: u64) -> cython.double:
        self.pair.base_only += samples
        return self.add_counts(samples, 0, lines)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_test_only(self, samples: u64, lines: u64) -> cython.double:
        self.pair.test_only += samples
        return self.add_counts(0, samples, lines)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_counts(self, base: u64, test: u64, lines: u64) -> cython.double:
        """Return how far apart the two counts are, as shares of their functions."""
        self.pair.common += min(base, test)
        self.pair.combined += max(base, test)
        self.wrapped |= self.pair.combined < max(base, test)
        if base >= self.base.threshold:
            self.hot_lines.base += lines
        if test >= self.test.threshold:
            self.hot_lines.test += lines
        if base >= self.base.threshold and test >= self.test.threshold:
            self.hot_lines.both += lines
        apart: cython.double = fabs(
            share(base, self.pair.base_samples) - share(test, self.pair.test_samples)
        )
        return 1.0 - (1.0 - apart)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def share(part: u64, whole: u64) -> cython.double:
    return cython.cast(cython.double, part) / whole if whole else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-2)
def compare_names(first: SampleTable, a: u64, second: SampleTable, b: u64) -> cython.int:
    """`SampleTable.compare_names`, across two tables."""
    if first.names.hash_of(a) == second.names.hash_of(b):
        return 0
    if first.hashed or second.hashed:
        return -1 if first.names.hash_of(a) < second.names.hash_of(b) else 1
    common: u64 = min(first.names.length_of(a), second.names.length_of(b))
    sign: cython.int = memcmp(first.names.bytes_of(a), second.names.bytes_of(b), common)
    return -1 if sign < 0 or (sign == 0 and first.names.length_of(a) == common) else 1
