"""Pairs the records of two tables, and scores how alike their counts are.

A channel is the counters (0) or one kind of value (its number + 1). Floating-point sums are
taken in LLVM's order, so that they round as its do.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._instr.kernels.records import Records, extent
from cython.cimports.profdata._native.checks import ABSENT, MAX, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.sorting import sort_pairs

# What became of a test row. An idle one never ran, and has a name that the base knows.
MATCHED = cython.declare(u64, 0)
IDLE = cython.declare(u64, 1)
MISMATCHED = cython.declare(u64, 2)
UNIQUE = cython.declare(u64, 3)


@cython.final
@cython.cclass
class Reals:
    """A table of doubles, all zero at first, with one for each channel in a line."""

    cells: Column
    width: u64

    def __init__(self, lines: u64, width: u64) -> None:
        self.cells = Column()
        self.cells.grow_to(lines * width, 0)
        self.width = width

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def at(self, line: u64, channel: u64) -> cython.double:
        return cython.cast(cython.p_double, self.cells.span(line * self.width + channel, 1))[0]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, line: u64, channel: u64, amount: cython.double) -> cython.int:
        cython.cast(cython.p_double, self.cells.span(line * self.width + channel, 1))[0] += amount
        return 0

    def of_counters(self, scale: cython.double) -> Column:
        """For each line, the double of channel 0 times `scale`, as a whole number."""
        scaled: Column = Column()
        line: u64
        for line in range(self.cells.size // self.width):
            scaled.push(cython.cast(u64, self.at(line, 0) * scale))
        return scaled

    def __getitem__(self, line: u64) -> list[float]:
        return [self.at(line, channel) for channel in range(self.width)]


@cython.final
@cython.cclass
class Side:
    """A table and the sums of each row. With `wrap`, those lose their carries as in LLVM."""

    records = cython.declare(Records, visibility="readonly")
    sums = cython.declare(Reals, visibility="readonly")
    carried = cython.declare(cython.bint, visibility="readonly")
    wrap: cython.bint

    def __init__(self, records: Records, channels: u64, wrap: cython.bint) -> None:
        self.records = records
        self.sums = Reals(records.hash.size, channels)
        self.wrap = wrap
        row: u64
        with cython.nogil:
            for row in range(records.hash.size):
                self.sum_row(row)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def sum_row(self, row: u64) -> cython.int:
        start: u64 = self.records.counter_starts.at(row)
        self.sum_range(
            row, 0, self.records.counters, start, self.records.counter_starts.at(row + 1)
        )
        site: u64 = self.records.site_starts.at(row)
        stop: u64 = self.records.site_starts.at(row + 1)
        while site < stop:
            kind: u64 = self.records.site_kinds.at(site)
            first: u64 = self.records.entry_starts.at(site)
            while site < stop and self.records.site_kinds.at(site) == kind:
                site += 1
            end: u64 = self.records.entry_starts.at(site)
            self.sum_range(row, kind + 1, self.records.value_counts, first, end)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def sum_range(self, row: u64, channel: u64, counts: Column, start: u64, end: u64) -> cython.int:
        low: u64 = 0
        carries: u64 = 0
        index: u64
        own: Words = counts.span(start, end - start)
        for index in range(end - start):
            low += own[index]
            carries += low < own[index]
        total: cython.double = low
        if carries:
            self.carried = True
            total += 0 if self.wrap else cython.cast(cython.double, MAX) * carries
        self.sums.add(row, channel, total)
        return 0

    def totals(self, rows: Column) -> Reals:
        """One line, the sum of the given rows."""
        totals: Reals = Reals(1, self.sums.width)
        index: u64
        channel: u64
        with cython.nogil:
            for channel in range(self.sums.width):
                total: cython.double = 0
                for index in range(rows.size):
                    total += self.sums.at(rows.at(index), channel)
                totals.add(0, channel, total)
        return totals


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def score(a: u64, b: u64, a_sum: cython.double, b_sum: cython.double) -> cython.double:
    """The smaller of the two counts' shares."""
    return min(a / a_sum, b / b_sum) if a_sum >= 1 and b_sum >= 1 else 0


@cython.final
@cython.cclass
class SortedSite:
    """Room for the entries of one site at a time, in the order of their values."""

    values: Column
    counts: Column
    had_repeats: cython.bint

    def __init__(self) -> None:
        self.values = Column()
        self.counts = Column()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def load(self, records: Records, site: u64, by_count: cython.bint) -> cython.int:
        """With `by_count`, repeats of a value go largest first, as in LLVM's copy of the base."""
        size: u64 = extent(records.entry_starts, site)
        self.values.size = self.counts.size = 0
        self.values.push_range(records.values, records.entry_starts.at(site), size)
        self.counts.push_range(records.value_counts, records.entry_starts.at(site), size)
        values: Words = self.values.span(0, size)
        counts: Words = self.counts.span(0, size)
        if by_count:
            invert(counts, size)
            sort_pairs(counts, values, size)
            invert(counts, size)
        sort_pairs(values, counts, size)
        index: u64
        for index in range(1, size):
            self.had_repeats |= values[index] == values[index - 1]
        return 0


@cython.cfunc
@cython.nogil
def invert(words: Words, count: u64) -> cython.int:
    index: u64
    for index in range(count):
        words[index] = ~words[index]
    return 0


@cython.final
@cython.cclass
class FunctionIndex:
    """Finds a row by name and hash. Few names have two hashes, so the first needs no table."""

    records: Records
    first_of_name: Column
    further: PairIndex
    further_rows: Column
    has_repeats = cython.declare(cython.bint, visibility="readonly")

    def __init__(self, records: Records) -> None:
        self.records = records
        self.first_of_name, self.further, self.further_rows = Column(), PairIndex(), Column()
        row: u64
        with cython.nogil:
            self.first_of_name.grow_to(records.names.index.size, ABSENT)
            for row in range(records.hash.size):
                name: u64 = records.name.at(row)
                if self.first_of_name.at(name) == ABSENT:
                    self.first_of_name.put(name, row)
                elif self.find(name, records.hash.at(row)) == ABSENT:
                    self.further.intern(name, records.hash.at(row))
                    self.further_rows.push(row)
                else:
                    self.has_repeats = True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def find(self, name: u64, hashed: u64) -> u64:
        """For a name that some row has. ABSENT if none has it with this hash."""
        row: u64 = self.first_of_name.at(name)
        if self.records.hash.at(row) == hashed:
            return row
        entry: u64 = self.further.find(name, hashed)
        return ABSENT if entry == ABSENT else self.further_rows.at(entry)


@cython.final
@cython.cclass
class Comparison:
    """`functions` indexes the base, which has no repeats. The totals are what shares are of.

    For each test row it finds its outcome, its own overlap, its part of the whole profiles'
    overlap, and its base row (past the last if it has none). `shares` has a line for each outcome:
    the overlap of the matched rows, and the test's share in each of the others.
    """

    outcomes = cython.declare(Column, visibility="readonly")
    base_rows = cython.declare(Column, visibility="readonly")
    overlaps = cython.declare(Reals, visibility="readonly")
    parts = cython.declare(Reals, visibility="readonly")
    shares = cython.declare(Reals, visibility="readonly")
    tally = cython.declare(Column, visibility="readonly")
    base = cython.declare(Side, visibility="readonly")
    test = cython.declare(Side, visibility="readonly")
    base_totals = cython.declare(Reals, visibility="readonly")
    test_totals = cython.declare(Reals, visibility="readonly")
    functions: FunctionIndex
    # For each of the base's `names`: 0 if no row has it, 1 if only the base has it, else 2.
    name_uses: Column
    last_name: u64
    base_site: SortedSite
    test_site: SortedSite

    def __init__(
        self,
        base: Side,
        test: Side,
        functions: FunctionIndex,
        base_totals: Reals,
        test_totals: Reals,
    ) -> None:
        self.base = base
        self.test = test
        self.functions = functions
        self.base_totals = base_totals
        self.test_totals = test_totals
        self.outcomes = Column()
        self.base_rows = Column()
        self.overlaps = Reals(test.records.hash.size, test.sums.width)
        self.parts = Reals(test.records.hash.size, test.sums.width)
        self.shares = Reals(UNIQUE + 1, test.sums.width)
        self.tally = Column()
        self.tally.grow_to(UNIQUE + 1, 0)
        self.name_uses = Column()
        self.name_uses.grow_to(len(base.records.names), 0)
        self.base_site = SortedSite()
        self.test_site = SortedSite()
        self.outcomes.reserve(test.records.hash.size)
        self.base_rows.reserve(test.records.hash.size)
        row: u64
        with cython.nogil:
            for row in range(base.records.hash.size):
                self.name_uses.put(base.records.name.at(row), 1)
            for row in range(test.records.hash.size):
                self.compare_row(row)

    def met_repeated_values(self) -> bool:
        return bool(self.base_site.had_repeats or self.test_site.had_repeats)

    def rows_only_in_base(self) -> Column:
        rows: Column = Column()
        row: u64
        with cython.nogil:
            for row in range(self.base.records.hash.size):
                if self.name_uses.at(self.base.records.name.at(row)) == 1:
                    rows.push(row)
        return rows

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def compare_row(self, row: u64) -> cython.int:
        name: u64 = self.base_name(row)
        base_row: u64 = (
            ABSENT if name == ABSENT else self.functions.find(name, self.test.records.hash.at(row))
        )
        outcome: u64 = MATCHED
        if name == ABSENT:
            outcome = UNIQUE
        elif self.test.sums.at(row, 0) < 1:
            outcome = IDLE
        elif base_row == ABSENT or not self.have_same_sizes(base_row, row):
            outcome = MISMATCHED
        self.outcomes.push(outcome)
        self.base_rows.push(self.base.records.hash.size if base_row == ABSENT else base_row)
        self.tally.put(outcome, self.tally.at(outcome) + 1)
        if outcome != MATCHED:
            return self.add_share(outcome, row)
        site: u64 = self.test.records.site_starts.at(row)
        base_site: u64 = self.base.records.site_starts.at(base_row)
        index: u64
        for index in range(extent(self.test.records.site_starts, row)):
            self.score_site(base_row, row, base_site + index, site + index)
        return self.score_counters(base_row, row)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def base_name(self, row: u64) -> u64:
        hashed: u64 = self.test.records.names.hash_of(self.test.records.name.at(row))
        name: u64 = self.base.records.names.find_near(hashed, self.last_name + 1)
        if name == ABSENT or not self.name_uses.at(name):
            return ABSENT
        self.name_uses.put(name, 2)
        self.last_name = name
        return name

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def have_same_sizes(self, base_row: u64, row: u64) -> cython.bint:
        sites: u64 = extent(self.test.records.site_starts, row)
        counters: u64 = extent(self.test.records.counter_starts, row)
        return (
            counters == extent(self.base.records.counter_starts, base_row)
            and sites == extent(self.base.records.site_starts, base_row)
            and not (
                sites
                and memcmp(
                    self.base.records.site_kinds.span(
                        self.base.records.site_starts.at(base_row), sites
                    ),
                    self.test.records.site_kinds.span(self.test.records.site_starts.at(row), sites),
                    8 * sites,
                )
            )
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_share(self, outcome: u64, row: u64) -> cython.int:
        channel: u64
        for channel in range(self.shares.width):
            total: cython.double = self.test_totals.at(0, channel)
            if total >= 1:
                self.shares.add(outcome, channel, self.test.sums.at(row, channel) / total)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def score_counters(self, base_row: u64, row: u64) -> cython.int:
        length: u64 = extent(self.test.records.counter_starts, row)
        base_start: u64 = self.base.records.counter_starts.at(base_row)
        base: Words = self.base.records.counters.span(base_start, length)
        test: Words = self.test.records.counters.span(
            self.test.records.counter_starts.at(row), length
        )
        return self.add_scores(base_row, row, 0, base, test, length)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def score_site(self, base_row: u64, row: u64, base_site: u64, site: u64) -> cython.int:
        """Moves the counts of the values that both have to the front, and scores those."""
        self.base_site.load(self.base.records, base_site, True)
        self.test_site.load(self.test.records, site, False)
        base_size: u64 = self.base_site.counts.size
        test_size: u64 = self.test_site.counts.size
        base: Words = self.base_site.counts.span(0, base_size)
        test: Words = self.test_site.counts.span(0, test_size)
        common: u64 = 0
        left: u64 = 0
        right: u64 = 0
        while left < base_size and right < test_size:
            base_value: u64 = self.base_site.values.at(left)
            test_value: u64 = self.test_site.values.at(right)
            if base_value == test_value:
                base[common] = base[left]
                test[common] = test[right]
                common += 1
            left += base_value <= test_value
            right += test_value <= base_value
        channel: u64 = self.test.records.site_kinds.at(site) + 1
        return self.add_scores(base_row, row, channel, base, test, common)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_scores(
        self, base_row: u64, row: u64, channel: u64, base: Words, test: Words, length: u64
    ) -> cython.int:
        base_total: cython.double = self.base_totals.at(0, channel)
        test_total: cython.double = self.test_totals.at(0, channel)
        base_sum: cython.double = self.base.sums.at(base_row, channel)
        test_sum: cython.double = self.test.sums.at(row, channel)
        in_profile: cython.double = 0
        in_function: cython.double = 0
        index: u64
        for index in range(length):
            if not (base[index] and test[index]):
                continue
            in_profile += score(base[index], test[index], base_total, test_total)
            in_function += score(base[index], test[index], base_sum, test_sum)
        self.shares.add(MATCHED, channel, in_profile)
        self.parts.add(row, channel, in_profile)
        self.overlaps.add(row, channel, in_function)
        return 0
