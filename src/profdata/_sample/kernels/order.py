"""Puts a table's rows in the order that table.pxd promises, which is the one LLVM writes."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs
from cython.cimports.profdata._sample.kernels.order import Key, KeyRow
from cython.cimports.profdata._sample.kernels.table import (
    LINE_WORDS,
    NO_CALLERS,
    RECORD_WORDS,
    TALLY_WORDS,
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
)

KEY_WORDS = cython.declare(u64, 4)
FEW_TALLIES = cython.declare(u64, 8)
AHEAD = cython.declare(u64, 16)


@cython.cfunc
@cython.inline
@cython.nogil
def ascend(rows: Column, part: Range, width: u64) -> cython.bint:
    """Whether the location rises strictly from row to row, which spares most rows a sort."""
    if part.stop - part.start < 2:
        return True
    words: Words = rows.span(part.start * width, (part.stop - part.start) * width)
    index: u64
    for index in range(1, part.stop - part.start):
        if words[(index - 1) * width] >= words[index * width]:
            return False
    return True


@cython.cfunc
@cython.inline
@cython.nogil
def plainly_in_order(order: Order, rows: Range, by_count: cython.bint) -> cython.bint:
    """Whether the tallies are sorted and distinct. Long lists at one site are left to the sort."""
    site: u64 = rows.start
    row: u64
    other: u64
    for row in range(rows.start + 1, rows.stop):
        before: TallyRow = order.table.tally(row - 1)
        tally: TallyRow = order.table.tally(row)
        if before.location < tally.location:
            site = row
            continue
        if before.location > tally.location or row - site > FEW_TALLIES:
            return False
        if by_count and before.count != tally.count:
            if before.count < tally.count:
                return False
        elif order.compare_names(before.name, tally.name) > 0:
            return False
        for other in range(site, row):
            if order.table.tally(other).name == tally.name:
                return False
    return True


@cython.final
@cython.cclass
class Order:
    """A merge sort by two numbers and then a name or context."""

    def __init__(self, table: SampleTable) -> None:
        self.table = table
        self.repeats = False
        self.ranks = Column()
        self.keys = Column()
        self.ranking = Column()
        self.spare = Column()
        self.left = Column()
        self.right = Column()
        self.seen = PairIndex()

    def push(self, major: u64, minor: u64, name: u64, callers: u64) -> cython.int:
        cython.cast(KeyRow, self.keys.append_span(KEY_WORDS))[0] = Key(major, minor, name, callers)
        return 0

    def compare_names(self, a: u64, b: u64) -> cython.int:
        if not self.ranks.size:
            return self.table.compare_names(a, b)
        return (self.ranks.at(a) > self.ranks.at(b)) - (self.ranks.at(a) < self.ranks.at(b))

    def compare(self, a: u64, b: u64) -> cython.int:
        first: KeyRow = cython.cast(KeyRow, self.keys.span(a * KEY_WORDS, KEY_WORDS))
        second: KeyRow = cython.cast(KeyRow, self.keys.span(b * KEY_WORDS, KEY_WORDS))
        if first.major != second.major:
            return -1 if first.major < second.major else 1
        if first.minor != second.minor:
            return -1 if first.minor < second.minor else 1
        if first.callers != second.callers:
            return self.compare_contexts(first, second)
        if first.name == second.name:
            self.repeats = True
        return self.compare_names(first.name, second.name)

    def compare_contexts(self, a: KeyRow, b: KeyRow) -> cython.int:
        """Frame by frame from the outermost; a prefix comes first."""
        self.table.context(a.name, a.callers, self.left)
        self.table.context(b.name, b.callers, self.right)
        frame: u64
        for frame in range(min(self.left.size, self.right.size) // 2):
            at: u64 = 2 * frame
            if self.left.at(at) != self.right.at(at):
                return self.compare_names(self.left.at(at), self.right.at(at))
            if self.left.at(at + 1) != self.right.at(at + 1):
                return -1 if self.left.at(at + 1) < self.right.at(at + 1) else 1
        return -1 if self.left.size < self.right.size else 1

    def merge_halves(self, start: u64, middle: u64, stop: u64) -> cython.int:
        ranking: Words = self.ranking.span(0, stop)
        if self.compare(ranking[middle - 1], ranking[middle]) <= 0:
            return 0
        self.spare.size = 0
        self.spare.push_range(self.ranking, start, middle - start)
        taken: u64 = 0
        while taken < self.spare.size:
            if middle < stop and self.compare(self.spare.at(taken), ranking[middle]) > 0:
                ranking[start] = ranking[middle]
                middle += 1
            else:
                ranking[start] = self.spare.at(taken)
                taken += 1
            start += 1
        return 0

    def sort(self) -> cython.int:
        """Rank the keys pushed since the last sort."""
        count: u64 = self.keys.size // KEY_WORDS
        self.ranking.size = 0
        start: u64
        for start in range(count):
            self.ranking.push(start)
        width: u64 = 1
        while width < count:
            start = 0
            while start + width < count:
                self.merge_halves(start, start + width, min(start + 2 * width, count))
                start += 2 * width
            width *= 2
        self.keys.size = 0
        return 0

    def arrange(self, rows: Column, start: u64, width: u64) -> cython.int:
        """Sort the rows from `start` on, for each of which a key was pushed."""
        self.sort()
        self.spare.size = 0
        self.spare.push_range(rows, start * width, self.ranking.size * width)
        index: u64
        for index in range(self.ranking.size):
            source: Words = self.spare.span(self.ranking.at(index) * width, width)
            memcpy(rows.span((start + index) * width, width), source, 8 * width)
        return 0

    def sort_lines(self, rows: Range) -> cython.int:
        if ascend(self.table.lines, rows, LINE_WORDS):
            return 0
        row: u64
        for row in range(rows.start, rows.stop):
            self.push(self.table.line(row).location, 0, 0, NO_CALLERS)
        return self.arrange(self.table.lines, rows.start, LINE_WORDS)

    def sort_tallies(self, rows: Range, by_count: cython.bint) -> cython.int:
        if plainly_in_order(self, rows, by_count):
            return 0
        self.seen.clear()
        row: u64
        for row in range(rows.start, rows.stop):
            tally: TallyRow = self.table.tally(row)
            self.push(tally.location, ~tally.count if by_count else 0, tally.name, NO_CALLERS)
            if self.seen.intern(tally.location, tally.name) != row - rows.start:
                self.repeats = True
        return self.arrange(self.table.tallies, rows.start, TALLY_WORDS)

    def sort_inlinees(self, rows: Range) -> cython.int:
        """This moves records, so call it only after they are filled."""
        if ascend(self.table.records, rows, RECORD_WORDS):
            return 0
        row: u64
        for row in range(rows.start, rows.stop):
            record: RecordRow = self.table.record(row)
            self.push(record.location, 0, record.name, NO_CALLERS)
        return self.arrange(self.table.records, rows.start, RECORD_WORDS)

    def sort_functions(self) -> cython.int:
        """A quicker sort by the totals alone comes first, and leaves only the ties to compare."""
        count: u64 = self.table.functions.size
        rows: Words = self.table.functions.span(0, count)
        self.left.size = 0
        totals: Words = self.left.append_span(count)
        index: u64
        for index in range(count):
            prefetch(self.table.function(min(index + AHEAD, count - 1)))
            totals[index] = ~self.table.function(index).total
        sort_pairs(totals, rows, count)
        for index in range(count):
            prefetch(self.table.function(min(index + AHEAD, count - 1)))
            record: RecordRow = self.table.function(index)
            self.push(~record.total, 0, record.name, record.location)
        return self.arrange(self.table.functions, 0, 1)


def ranked_by_context(table: SampleTable) -> Column:
    """The indexes of the functions, by name or context alone."""
    order: Order = Order(table)
    index: u64
    with cython.nogil:
        for index in range(table.functions.size):
            record: RecordRow = table.function(index)
            order.push(0, 0, record.name, record.location)
        order.sort()
    return order.ranking
