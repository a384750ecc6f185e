"""The running sum of instrumentation records."""

from __future__ import annotations

import cython
from cython.cimports.profdata._instr.kernels.records import (
    COUNT_LIMIT,
    Records,
    alike_rows,
    extent,
    same_sizes,
)
from cython.cimports.profdata._instr.kernels.value_sum import ValueSum
from cython.cimports.profdata._native.checks import (
    ABSENT,
    MAX,
    saturating_add,
    saturating_multiply,
    u64,
)
from cython.cimports.profdata._native.column import Column, Words, all_bits
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.prefetch import prefetch

from profdata._native.column import counting

AHEAD = cython.declare(u64, 8)


@cython.final
@cython.cclass
class Placement:
    """Where the rows and the value sites of one input table lie in the sum.

    `spans` lists the same rows as `rows`, as (first row, number of rows) pairs.
    """

    rows: Column
    spans: Column
    sites: Column

    def __init__(self) -> None:
        self.rows = Column()
        self.spans = Column()
        self.sites = Column()


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class RecordSum:
    """Adds up records that have the same name, hash and sizes.

    The sizes are the numbers of counters, bitmap bytes and value sites. Records that agree in name
    and hash but not in sizes clash, and each such variant gets a row of its own.

    For each row, the sum knows the first and the last input that had it, and whether a count
    overflowed. `first_row` orders the rows that have the same first input as that input did.
    """

    first_input = cython.declare(Column, visibility="readonly")
    first_row = cython.declare(Column, visibility="readonly")
    last_input = cython.declare(Column, visibility="readonly")
    overflowed: Column
    table: Records
    values: ValueSum
    # The first row of a (name, hash) is its leader, from which `next_variant` chains the others.
    # Few names have a second hash, so the first is looked up by the name's number alone.
    leader_of_name: Column
    further_hashes: PairIndex
    further_leaders: Column
    next_variant: Column
    clashing_leaders: Column
    overflowed_sites: Column
    # No counter of the sum is above this, so most additions need no check of their own.
    ceiling: u64

    def __init__(self, names: Names, kind_is_named: Column) -> None:
        self.first_input = Column()
        self.first_row = Column()
        self.last_input = Column()
        self.overflowed = Column()
        self.table = Records(names)
        self.values = ValueSum(kind_is_named)
        self.leader_of_name = Column()
        self.further_hashes = PairIndex()
        self.further_leaders = Column()
        self.next_variant = Column()
        self.clashing_leaders = Column()
        self.overflowed_sites = Column()
        self.ceiling = 0

    def add(
        self, source: Records, weight: u64, position: u64, known: Placement | None
    ) -> Placement | None:
        """Add the table of the input at `position`, and return where its rows went.

        Passing that as `known` with another run of the same module saves looking up the rows.
        """
        bound: u64 = source.count_bound
        if bound == MAX:
            with cython.nogil:
                bound = all_bits(source.counters)
        # A record with a warm or hot mark gets a row of its own, so its placement holds only once.
        reusable: cython.bint = bound <= COUNT_LIMIT
        placement: Placement = known if known is not None and reusable else Placement()
        with cython.nogil:
            if placement is not known:
                self.place(source, placement, position, reusable)
            self.add_counters(source, placement, weight, bound)
            self.add_bits(source, placement.rows)
            self.add_values(source, placement, weight)
            self.note_last_input(placement.spans, position)
        return placement if reusable else None

    def absorb(self, other: RecordSum) -> None:
        """Add another sum to this one."""
        source: Records = other.records(capped=False).with_names_in(self.table.names)
        self.add_rows_of(other, counting(source.hash.size), source)

    def add_rows_of(self, other: RecordSum, rows: Column, source: Records) -> None:
        """Add `source`, which stands for those rows of `other` and keeps their inputs' places."""
        placement: Placement = Placement()
        row: u64
        with cython.nogil:
            bound: u64 = all_bits(source.counters)
            self.place(source, placement, MAX, bound <= COUNT_LIMIT)
            self.add_counters(source, placement, 1, bound)
            self.add_bits(source, placement.rows)
            self.add_values(source, placement, 1)
            for row in range(placement.rows.size):
                self.absorb_history(placement.rows.at(row), other, rows.at(row))

    def records(self, *, capped: bool = True) -> Records:
        """The sum so far, variants included. It shares its counters, so add nothing afterwards."""
        result = self.table.replace(
            entry_starts=Column([0]), values=Column(), value_counts=Column()
        )
        self.values.fill(result, capped)
        return result

    def clashes(self) -> list[list[int]]:
        """The rows of each (name, hash) that has several."""
        groups = []
        row: u64
        for row in self.clashing_leaders:
            rows = []
            while row != ABSENT:
                rows.append(row)
                row = self.next_variant.at(row)
            groups.append(rows)
        return groups

    def overflowed_rows(self) -> list[int]:
        """The rows in which a counter or the count of a value reached its limit."""
        rows = []
        row: u64
        for row in range(self.overflowed.size):
            if self.overflowed.at(row):
                rows.append(row)
        return rows

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def note_last_input(self, spans: Column, position: u64) -> cython.int:
        span: u64
        index: u64
        for span in range(spans.size // 2):
            count: u64 = spans.at(2 * span + 1)
            positions: Words = self.last_input.span(spans.at(2 * span), count)
            for index in range(count):
                positions[index] = position
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def absorb_history(self, target: u64, other: RecordSum, row: u64) -> cython.int:
        if other.first_input.at(row) < self.first_input.at(target):
            self.first_input.put(target, other.first_input.at(row))
            self.first_row.put(target, other.first_row.at(row))
        last: u64 = self.last_input.at(target)
        if last == ABSENT or last < other.last_input.at(row):
            self.last_input.put(target, other.last_input.at(row))
        return self.overflowed.put(target, self.overflowed.at(target) | other.overflowed.at(row))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def place(
        self, source: Records, placement: Placement, position: u64, no_pseudo: cython.bint
    ) -> cython.int:
        """Find each record's row, making empty rows for new ones."""
        rows: u64 = source.hash.size
        if not self.table.hash.size:
            self.reserve(rows, source.counters.size)
        targets: Words = placement.rows.append_span(rows)
        # If the tables share their `names`, many rows can be compared by number at once.
        comparable: cython.bint = no_pseudo and source.names is self.table.names
        span_end: u64 = ABSENT
        row: u64 = 0
        index: u64
        while row < rows:
            target: u64 = self.row_for(source, row, position)
            count: u64 = 1
            if comparable and self.ceiling <= COUNT_LIMIT:
                count += alike_rows(self.table, target + 1, source, row + 1)
            for index in range(count):
                targets[row + index] = target + index
            if target != span_end:
                placement.spans.push(target)
                placement.spans.push(0)
            placement.spans.span(placement.spans.size - 1, 1)[0] += count
            span_end = target + count
            row += count
        return self.place_sites(placement) if source.site_kinds.size else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def place_sites(self, placement: Placement) -> cython.int:
        span: u64
        site: u64
        for span in range(placement.spans.size // 2):
            first: u64 = placement.spans.at(2 * span)
            stop: u64 = first + placement.spans.at(2 * span + 1)
            for site in range(self.table.site_starts.at(first), self.table.site_starts.at(stop)):
                placement.sites.push(site)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def reserve(self, rows: u64, counters: u64) -> cython.int:
        self.table.reserve(rows, counters)
        self.first_input.reserve(rows)
        self.first_row.reserve(rows)
        self.last_input.reserve(rows)
        self.overflowed.reserve(rows)
        return self.next_variant.reserve(rows)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def row_for(self, source: Records, row: u64, position: u64) -> u64:
        name: u64 = self.table.names.adopt(source.names, source.name.at(row))
        leader: u64 = self.leader_for(name, source.hash.at(row))
        if leader < self.table.hash.size and source.first_counter(row) <= COUNT_LIMIT:
            target: u64 = leader
            while target != ABSENT:
                if same_sizes(self.table, target, source, row, 1) and (
                    self.ceiling <= COUNT_LIMIT or self.table.first_counter(target) <= COUNT_LIMIT
                ):
                    return target
                target = self.next_variant.at(target)
        return self.new_row(leader, name, source, row, position)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def leader_for(self, name: u64, hashed: u64) -> u64:
        """For a new function, this is the row that the caller must add next."""
        fresh: u64 = self.table.hash.size
        if name >= self.leader_of_name.size:
            self.leader_of_name.grow_to(self.table.names.index.size, ABSENT)
        leader: u64 = self.leader_of_name.at(name)
        if leader == ABSENT:
            self.leader_of_name.put(name, fresh)
            return fresh
        if self.table.hash.at(leader) == hashed:
            return leader
        entry: u64 = self.further_hashes.intern(name, hashed)
        if entry == self.further_leaders.size:
            self.further_leaders.push(fresh)
        return self.further_leaders.at(entry)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def new_row(self, leader: u64, name: u64, source: Records, row: u64, position: u64) -> u64:
        target: u64 = self.table.hash.size
        start: u64 = self.table.counters.size
        self.table.counters.grow_to(start + extent(source.counter_starts, row), 0)
        if source.first_counter(row) > COUNT_LIMIT:
            # Marked at once, so that a later record of this table does not match it.
            self.table.counters.put(start, source.first_counter(row))
            self.ceiling = MAX
        if source.bitmaps.size:
            bits: u64 = extent(source.bitmap_starts, row)
            self.table.bitmaps.grow_to(self.table.bitmaps.size + bits, 0)
        if source.uniforms.size:
            bits = extent(source.uniform_starts, row)
            self.table.uniforms.grow_to(self.table.uniforms.size + bits, 0xFF)
        sites: u64 = extent(source.site_starts, row)
        if sites:
            self.table.site_kinds.push_range(source.site_kinds, source.site_starts.at(row), sites)
        self.table.end_row(name, source.hash.at(row))
        self.first_input.push(position)
        self.first_row.push(target)
        self.last_input.push(ABSENT)
        self.overflowed.push(0)
        self.next_variant.push(ABSENT)
        if leader != target:
            if self.next_variant.at(leader) == ABSENT:
                self.clashing_leaders.push(leader)
            self.next_variant.put(target, self.next_variant.at(leader))
            self.next_variant.put(leader, target)
        return target

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_counters(
        self, source: Records, placement: Placement, weight: u64, bound: u64
    ) -> cython.int:
        # A table may hold one record many times, and each adds to the same counters.
        growth: u64 = saturating_multiply(saturating_multiply(bound, weight), source.hash.size)
        self.ceiling = saturating_add(self.ceiling, growth)
        row: u64
        if self.ceiling > COUNT_LIMIT:
            for row in range(placement.rows.size):
                self.add_row_saturating(placement.rows.at(row), source, row, weight)
            return 0
        done: u64 = 0
        span: u64
        index: u64
        for span in range(placement.spans.size // 2):
            if span + AHEAD < placement.spans.size // 2:
                ahead: u64 = self.table.counter_starts.at(placement.spans.at(2 * (span + AHEAD)))
                prefetch(self.table.counters.items + ahead)
            first: u64 = placement.spans.at(2 * span)
            start: u64 = self.table.counter_starts.at(first)
            length: u64 = (
                self.table.counter_starts.at(first + placement.spans.at(2 * span + 1)) - start
            )
            totals: Words = self.table.counters.span(start, length)
            counts: Words = source.counters.span(done, length)
            if weight == 1:
                for index in range(length):
                    totals[index] += counts[index]
            else:
                for index in range(length):
                    totals[index] += counts[index] * weight
            done += length
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_row_saturating(self, target: u64, source: Records, row: u64, weight: u64) -> cython.int:
        length: u64 = extent(source.counter_starts, row)
        totals: Words = self.table.counters.span(self.table.counter_starts.at(target), length)
        counts: Words = source.counters.span(source.counter_starts.at(row), length)
        # As in LLVM, the first record is copied without a limit. Warm and hot marks are not added.
        copied: cython.bint = counts[0] > COUNT_LIMIT or (
            weight == 1 and self.last_input.at(target) == ABSENT
        )
        if self.last_input.at(target) == ABSENT:
            self.last_input.put(target, 0)
        index: u64
        for index in range(length):
            if copied:
                totals[index] = counts[index]
                continue
            total: u64 = saturating_add(totals[index], saturating_multiply(counts[index], weight))
            if total > COUNT_LIMIT:
                total = COUNT_LIMIT
                self.overflowed.put(target, 1)
            totals[index] = total
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_bits(self, source: Records, rows: Column) -> cython.int:
        """A condition was seen if any run saw it; a block is uniform if it was in every run."""
        row: u64
        index: u64
        for row in range(rows.size if source.bitmaps.size else 0):
            length: u64 = extent(source.bitmap_starts, row)
            bits: Words = self.table.bitmaps.span(self.table.bitmap_starts.at(rows.at(row)), length)
            for index in range(length):
                bits[index] |= source.bitmaps.at(source.bitmap_starts.at(row) + index)
        for row in range(rows.size if source.uniforms.size else 0):
            length = extent(source.uniform_starts, row)
            bits = self.table.uniforms.span(self.table.uniform_starts.at(rows.at(row)), length)
            for index in range(length):
                bits[index] &= source.uniforms.at(source.uniform_starts.at(row) + index)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_values(self, source: Records, placement: Placement, weight: u64) -> cython.int:
        if not source.values.size:
            return 0
        self.overflowed_sites.size = 0
        self.values.add_table(source, placement.sites, weight, self.overflowed_sites)
        index: u64
        for index in range(self.overflowed_sites.size):
            row: u64 = owner_of(self.table.site_starts, self.overflowed_sites.at(index))
            self.overflowed.put(row, 1)
        return 0


@cython.cfunc
@cython.nogil
def owner_of(starts: Column, item: u64) -> u64:
    """The index whose range in `starts` holds `item`."""
    low: u64 = 0
    high: u64 = starts.size - 1
    while high - low > 1:
        middle: u64 = (low + high) // 2
        if starts.at(middle) <= item:
            low = middle
        else:
            high = middle
    return low
