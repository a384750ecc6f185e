"""Adds two sample tables into a third, in one pass from front to back."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import (
    ABSENT,
    MAX,
    U32_MAX,
    product_overflows,
    saturating_multiply,
    u64,
)
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs
from cython.cimports.profdata._sample.kernels.builder import SampleBuilder
from cython.cimports.profdata._sample.kernels.partial_sum import (
    HISTORY_WORDS,
    History,
    HistoryRow,
    PartialSum,
    weigh,
)
from cython.cimports.profdata._sample.kernels.table import (
    LINE_WORDS,
    NO_CALLERS,
    RECORD_WORDS,
    TALLY_WORDS,
    Line,
    LineRow,
    Range,
    Record,
    RecordRow,
    SampleTable,
    TallyRow,
    row_number,
    size_of,
)

AHEAD = cython.declare(u64, 4)
# Stands in for the side that lacks a record.
NOTHING = cython.declare(Record)


@cython.cfunc
def emptied(spare: Column, least: u64) -> Column:
    """An empty column with room for `least` words: `spare` itself, if it is large enough.

    A new one gets twice that room, enough for both sides. Pages that stay unused cost nothing.
    """
    if spare.capacity < least:
        spare = Column()
        spare.reserve(2 * least)
    spare.size = 0
    return spare


@cython.final
@cython.cclass
class Adder:
    """Adds two partial sums.

    The left one must number its names and frames as `builder` does, and so does the result. The
    right one may have its own numbers.
    """

    builder: SampleBuilder
    left: PartialSum
    right: PartialSum
    total: PartialSum
    # A sum that is no longer needed. The next result reuses its memory.
    spare: PartialSum
    is_foreign: cython.bint
    overflowed: cython.bint
    # A stack of the right side's records that wait to be added: each one's row, and as its key the
    # number of its name in `builder`. A function's key has its callers in the low 32 bits.
    rows: Column
    keys: Column
    # For the records of the sum that are still to be filled, their rows on the left and the right.
    sources: Column
    # For each name, the row of the sum where it was last a call target or a vtable.
    tally_of_name: Column

    def __init__(self, builder: SampleBuilder) -> None:
        self.builder = builder
        self.rows = Column()
        self.keys = Column()
        self.sources = Column()
        self.tally_of_name = Column()

    def __reduce__(self) -> tuple[object, ...]:
        return Adder, (self.builder,)

    def add(self, left: PartialSum | None, right: PartialSum) -> PartialSum:
        """Return the sum. `left` must not be used again, because its memory is reused."""
        self.left = self.empty() if left is None else left
        self.right = right
        self.total = total = self.empty()
        self.total.checksums = self.left.checksums | right.checksums
        self.is_foreign = right.table.names is not self.builder.names
        if self.is_foreign:
            self.builder.read_from(right.table)
            self.builder.mirror_names()
        self.make_room()
        with cython.nogil:
            self.add_functions()
        if self.spare is None or self.spare.size < self.left.size:
            self.spare = self.left
        self.left = self.right = self.total = self.builder.source = None
        return total

    def empty(self) -> PartialSum:
        table: SampleTable = SampleTable(self.builder.names, False)
        table.frames = self.builder.frames
        return PartialSum(table, False)

    def make_room(self) -> None:
        spare: PartialSum = self.empty()
        if self.spare is not None and self.spare.size <= self.left.size + self.right.size:
            spare, self.spare = self.spare, None
        left: SampleTable = self.left.table
        right: SampleTable = self.right.table
        table: SampleTable = self.total.table
        words: u64 = max(left.records.size, right.records.size)
        table.records = emptied(spare.table.records, words)
        self.total.histories = emptied(spare.histories, words // RECORD_WORDS * HISTORY_WORDS)
        table.lines = emptied(spare.table.lines, max(left.lines.size, right.lines.size))
        table.tallies = emptied(spare.table.tallies, max(left.tallies.size, right.tallies.size))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def name_in_sum(self, name: u64) -> u64:
        return self.builder.adopt_name(name) if self.is_foreign else name

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_functions(self) -> cython.int:
        self.rows.size = self.keys.size = self.sources.size = 0
        count: u64 = self.right.table.functions.size
        self.rows.push_range(self.right.table.functions, 0, count)
        index: u64
        for index in range(count):
            record: RecordRow = self.right.table.function(index)
            callers: u64 = record.location
            if self.is_foreign and callers != NO_CALLERS:
                callers = self.builder.adopt_callers(self.rows.at(index))
            self.keys.push(self.name_in_sum(record.name) << 32 | callers)
        sort_pairs(self.keys.span(0, count), self.rows.span(0, count), count)

        done: u64 = 0
        latest: u64 = ABSENT
        index = 0
        while done < self.left.table.functions.size or index < count:
            left: u64 = ABSENT
            key: u64 = MAX
            if done < self.left.table.functions.size:
                left = self.left.table.functions.at(done)
                key = (
                    self.left.table.record(left).name << 32 | self.left.table.record(left).location
                )
            right: u64 = ABSENT
            if index < count and self.keys.at(index) <= key:
                right = self.rows.at(index)
                side: cython.int = (
                    self.compare_variants(left, right) if self.keys.at(index) == key else 1
                )
                left = left if side <= 0 else ABSENT
                right = right if side >= 0 else ABSENT
                key = self.keys.at(index)
                self.fetch_ahead(index, count)
            done += left != ABSENT
            index += right != ABSENT
            self.total.has_variants |= key == latest
            latest = key
            row: u64 = self.new_records(1)
            self.total.table.functions.push(row)
            self.total.table.record(row).name = key >> 32
            self.total.table.record(row).location = key & U32_MAX
            self.add_record(row, left, right)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def fetch_ahead(self, index: u64, count: u64) -> cython.int:
        """Load the next rows of an input early, since they are not visited in stored order."""
        if index + 2 * AHEAD >= count or self.right.is_sum():
            return 0
        record: RecordRow = self.right.table.record(self.rows.at(index + 2 * AHEAD))
        prefetch(record)
        prefetch(cython.address(record.inlinees.stop))
        record = self.right.table.record(self.rows.at(index + AHEAD))
        line: u64
        for line in range(4):
            prefetch(self.right.table.lines.items + LINE_WORDS * record.lines.start + 8 * line)
            prefetch(self.right.table.tallies.items + TALLY_WORDS * record.targets.start + 8 * line)
            prefetch(cython.cast(Words, record + 1) + 8 * line)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-2)
    def compare_variants(self, left: u64, right: u64) -> cython.int:
        """Order two records of one name and location: by checksum, or without one by input."""
        if not self.total.checksums:
            return 0
        first: u64 = self.left.table.record(left).checksum
        second: u64 = self.right.table.record(right).checksum
        if not first and not second:
            first = self.left.first_input(left)
            second = self.right.first_input(right)
        return (first > second) - (first < second)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def new_records(self, count: u64) -> u64:
        """The first of them. The caller gives each its name and location, `add_record` the rest."""
        first: u64 = self.total.table.records.size // RECORD_WORDS
        row_number(first + count)
        self.total.table.records.append_span(count * RECORD_WORDS)
        self.total.histories.append_span(count * HISTORY_WORDS)
        return first

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def added(self, left: u64, right: u64) -> u64:
        total: u64 = left + right * self.right.weight
        if total < left or product_overflows(right, self.right.weight):
            self.overflowed = True
            return MAX
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_record(self, row: u64, left_row: u64, right_row: u64) -> cython.int:
        """Either side may be ABSENT."""
        left: RecordRow = cython.address(NOTHING)
        right: RecordRow = cython.address(NOTHING)
        record: RecordRow = self.total.table.record(row)
        history: HistoryRow = self.total.history(row)
        history[0] = History(MAX, False, 0, 0)
        if left_row != ABSENT:
            left = self.left.table.record(left_row)
            history[0] = self.left.history(left_row)[0]
        record.attributes = left.attributes
        if right_row != ABSENT:
            right = self.right.table.record(right_row)
            if self.right.first_input(right_row) <= history.first_input:
                history.first_input = self.right.first_input(right_row)
                record.attributes = right.attributes
            self.take_history(history, right_row)
        record.checksum = left.checksum | right.checksum if self.total.checksums else 0
        self.overflowed = False
        record.total = self.added(left.total, right.total)
        record.head = self.added(left.head, right.head)
        self.add_lines(left.lines, right.lines, cython.address(record.lines))
        record.targets = record.vtables = record.inlinees = Range(0, 0)
        if size_of(left.targets) | size_of(right.targets):
            self.add_tallies(left.targets, right.targets, cython.address(record.targets))
        if size_of(left.vtables) | size_of(right.vtables):
            self.add_tallies(left.vtables, right.vtables, cython.address(record.vtables))
        history.overflowed |= self.overflowed
        if size_of(left.inlinees) | size_of(right.inlinees):
            self.add_inlinees(row, left.inlinees, right.inlinees)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def take_history(self, history: HistoryRow, row: u64) -> cython.int:
        if self.right.is_sum():
            other: HistoryRow = self.right.history(row)
            history.overflowed |= other.overflowed
            weigh(history, other.heaviest_total, other.heaviest_input)
        else:
            total: u64 = saturating_multiply(self.right.table.record(row).total, self.right.weight)
            weigh(history, total, self.right.position)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add_lines(self, left: Range, right: Range, rows: cython.pointer[Range]) -> cython.int:
        first: LineRow = self.left.table.lines_in(left)
        first_end: LineRow = first + size_of(left)
        second: LineRow = self.right.table.lines_in(right)
        second_end: LineRow = second + size_of(right)
        rows.start = self.total.table.line_rows()
        room: u64 = size_of(left) + size_of(right)
        lines: LineRow = cython.cast(LineRow, self.total.table.lines.append_span(room * LINE_WORDS))
        count: u64 = 0
        while first != first_end and second != second_end:
            # The processor cannot predict which side has the next line, so use masks, not a branch.
            takes_first: u64 = first.location <= second.location
            takes_second: u64 = second.location <= first.location
            lines[count].location = min(first.location, second.location)
            lines[count].count = self.added(
                first.count & -takes_first, second.count & -takes_second
            )
            first += takes_first
            second += takes_second
            count += 1
        while first != first_end:
            lines[count] = first[0]
            first += 1
            count += 1
        while second != second_end:
            lines[count] = Line(second.location, self.added(0, second.count))
            second += 1
            count += 1
        self.total.table.lines.size -= (room - count) * LINE_WORDS
        rows.stop = self.total.table.line_rows()
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add_tallies(self, left: Range, right: Range, rows: cython.pointer[Range]) -> cython.int:
        rows.start = self.total.table.tally_rows()
        row: u64
        for row in range(right.start, right.stop):
            tally: TallyRow = self.right.table.tally(row)
            while size_of(left) and self.left.table.tally(left.start).location <= tally.location:
                self.keep_tally(self.left.table.tally(left.start))
                left.start += 1
            self.add_tally(tally, rows.start)
        for row in range(left.start, left.stop):
            self.keep_tally(self.left.table.tally(row))
        rows.stop = self.total.table.tally_rows()
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def keep_tally(self, tally: TallyRow) -> cython.int:
        if tally.name >= self.tally_of_name.size:
            self.tally_of_name.grow_to(self.builder.names.index.size, ABSENT)
        self.tally_of_name.put(tally.name, self.total.table.tally_rows())
        return self.total.table.push_tally(tally.location, tally.name, tally.count)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add_tally(self, tally: TallyRow, first_row: u64) -> cython.int:
        """The left side's tallies up to this location are in the sum, from `first_row` on."""
        name: u64 = self.name_in_sum(tally.name)
        row: u64 = self.tally_of_name.at(name) if name < self.tally_of_name.size else ABSENT
        if first_row <= row < self.total.table.tally_rows():
            twin: TallyRow = self.total.table.tally(row)
            if twin.location == tally.location and twin.name == name:
                twin.count = self.added(twin.count, tally.count)
                return 0
        return self.total.table.push_tally(tally.location, name, self.added(0, tally.count))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_inlinees(self, row: u64, left: Range, right: Range) -> cython.int:
        base: u64 = self.rows.size
        self.list_inlinees(right)
        pending: u64 = self.sources.size
        first: u64 = self.pair_inlinees(left, base)
        self.rows.size = self.keys.size = base
        count: u64 = (self.sources.size - pending) // 2
        self.total.table.record(row).inlinees = Range(first, first + count)
        index: u64
        for index in range(count):
            sources: Words = self.sources.span(pending + 2 * index, 2)
            self.add_record(first + index, sources[0], sources[1])
        self.sources.size = pending
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def list_inlinees(self, inlinees: Range) -> cython.int:
        """Push the right side's in a sum's order: by location, then by the number of the name."""
        while size_of(inlinees):
            location: u64 = self.right.table.record(inlinees.start).location
            site: u64 = self.rows.size
            while (
                size_of(inlinees) and self.right.table.record(inlinees.start).location == location
            ):
                self.rows.push(inlinees.start)
                self.keys.push(self.name_in_sum(self.right.table.record(inlinees.start).name))
                inlinees.start += 1
            count: u64 = self.rows.size - site
            if count > 1:
                sort_pairs(self.keys.span(site, count), self.rows.span(site, count), count)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def pair_inlinees(self, left: Range, index: u64) -> u64:
        """Join them with those listed from `index` on, as new records. Return the first one."""
        first: u64 = self.new_records(0)
        while size_of(left) or index < self.rows.size:
            side: cython.int = -1 if size_of(left) else 1
            if size_of(left) and index < self.rows.size:
                side = self.compare_inlinees(left.start, index)
            row: u64 = self.new_records(1)
            record: RecordRow = self.total.table.record(row)
            if side <= 0:
                record.location = self.left.table.record(left.start).location
                record.name = self.left.table.record(left.start).name
            else:
                record.location = self.right.table.record(self.rows.at(index)).location
                record.name = self.keys.at(index)
            if row > first and record[-1].name == record.name:
                self.total.has_variants |= record[-1].location == record.location
            self.sources.push(left.start if side <= 0 else ABSENT)
            self.sources.push(self.rows.at(index) if side >= 0 else ABSENT)
            left.start += side <= 0
            index += side >= 0
        return first

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-2)
    def compare_inlinees(self, left_row: u64, index: u64) -> cython.int:
        left: RecordRow = self.left.table.record(left_row)
        location: u64 = self.right.table.record(self.rows.at(index)).location
        if left.location != location:
            return -1 if left.location < location else 1
        if left.name != self.keys.at(index):
            return -1 if left.name < self.keys.at(index) else 1
        return self.compare_variants(left_row, self.rows.at(index))
