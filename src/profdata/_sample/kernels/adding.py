"""Adds several partial sums into a new one, in one pass that threads can share.

Each input is read once and the sum is written once. Adding them in pairs would write the rows of
the large ones again and again, each time into memory that the system must first clear.
"""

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
from cython.cimports.profdata._sample.kernels.addends import (
    GROUP_WORDS,
    AddendRow,
    Addends,
    Group,
    Groups,
    Numbering,
    first_input_of,
    lines_in,
    name_in_sum,
    records_in,
    tallies_in,
)
from cython.cimports.profdata._sample.kernels.adding import Rest, Rests
from cython.cimports.profdata._sample.kernels.order import Order
from cython.cimports.profdata._sample.kernels.partial_sum import (
    HISTORY_WORDS,
    History,
    HistoryRow,
    PartialSum,
    culprit,
    weigh,
)
from cython.cimports.profdata._sample.kernels.room import Room
from cython.cimports.profdata._sample.kernels.table import (
    LINE_WORDS,
    RECORD_WORDS,
    TALLY_WORDS,
    Line,
    LineRow,
    Range,
    RecordRow,
    SampleTable,
    Tally,
    TallyRow,
    size_of,
)

from profdata._base import thresholds
from profdata._base.workers import Workers
from profdata._native.column import filled
from profdata._sample.kernels.addends import function_groups
from profdata._sample.kernels.room import rows_to_reserve

AHEAD = cython.declare(u64, 2)


def partial_sum_of(parts: list[PartialSum], numbering: Numbering) -> PartialSum:
    """A sum that can be added to others, with each record's history."""
    addition: Addition = Addition(parts, numbering, 1)
    total: PartialSum = PartialSum(addition.table, addition.addends.checksums)
    rows: u64 = addition.table.records.capacity // RECORD_WORDS
    total.histories.reserve(rows * HISTORY_WORDS)
    adder: Adder = Adder(addition, total.histories)
    adder.run()
    total.histories.size = addition.table.records.size // RECORD_WORDS * HISTORY_WORDS
    total.has_variants = (
        addition.addends.has_variants or addition.functions.has_variants or adder.sites.has_variants
    )
    return total


def table_of(
    parts: list[PartialSum], numbering: Numbering, hashed: cython.bint, workers: Workers
) -> tuple[SampleTable, list[tuple[int, bytes]]]:
    """The sorted sum of parts that cannot have variants, and the functions in which a count
    saturated, each with the position of the input to blame."""
    is_large = sum([part.size for part in parts]) >= thresholds.SAMPLE_BYTES_ADDED_ON_THREADS
    threads = workers.count if is_large else 1
    addition: Addition = Addition(parts, numbering, threads)
    table: SampleTable = addition.table
    table.hashed = hashed
    workers.run_all([Adder(addition, None).run for _ in range(threads)])
    overflows = [(position, table.title(index)) for index, position in addition.overflows]
    order: Order = Order(table)
    with cython.nogil:
        order.sort_functions()
    return table, overflows


@cython.final
@cython.cclass
class Addition:
    """What the threads of one pass share."""

    addends: Addends
    functions: Groups
    table: SampleTable
    block: u64
    # The index of the first function that no thread has taken, and how many one takes at a time.
    taken: u64
    at_a_time: u64
    # The index of each function in which a count saturated, and the input to blame.
    overflows: list

    def __init__(self, parts: list[PartialSum], numbering: Numbering, threads: u64) -> None:
        self.addends = Addends(parts, numbering)
        self.functions = function_groups(self.addends, numbering)
        self.table = SampleTable(numbering.names, False)
        self.table.frames = numbering.frames
        self.table.functions = filled(self.functions.count(), 0)
        self.block = max(thresholds.SAMPLE_ROWS_IN_A_BLOCK, 32) if threads > 1 else 0
        self.at_a_time = max(thresholds.FUNCTIONS_IN_A_PIECE, 1)
        self.overflows = []
        records: u64 = 0
        lines: u64 = 0
        tallies: u64 = 0
        index: u64
        for index in range(self.addends.count):
            records += self.addends.each[index].record_count
            lines += self.addends.each[index].line_count
            tallies += self.addends.each[index].tally_count
        # The sum has at most its inputs' rows. Pages that stay unused are never touched.
        self.table.records.reserve(rows_to_reserve(records, threads, self.block) * RECORD_WORDS)
        self.table.lines.reserve(rows_to_reserve(lines, threads, self.block) * LINE_WORDS)
        self.table.tallies.reserve(rows_to_reserve(tallies, threads, self.block) * TALLY_WORDS)


@cython.final
@cython.cclass
class Adder:
    """The work of one thread. Without `histories`, it puts each record's rows in table order."""

    addition: Addition
    addends: Addends
    histories: HistoryRow
    order: Order
    records: Room
    lines: Room
    tallies: Room
    # The groups of inlinees that wait to be added.
    sites: Groups
    # Whether a count of the present record has saturated; without histories, of the function.
    overflowed: cython.bint
    # Lines that were multiplied by a weight, and the sums of the first few members' lines.
    weighted: Column
    sums: Column
    rests: Rests
    # For each name, the row of the sum where it was last a call target or a vtable.
    tally_of_name: Column

    def __init__(self, addition: Addition, histories: Column | None) -> None:
        table: SampleTable = addition.table
        self.addition = addition
        self.addends = addition.addends
        if histories is not None:
            self.histories = cython.cast(HistoryRow, histories.items)
        self.order = Order(table)
        self.records = Room(table.records, RECORD_WORDS, addition.block)
        self.lines = Room(table.lines, LINE_WORDS, addition.block)
        self.tallies = Room(table.tallies, TALLY_WORDS, addition.block)
        self.sites = Groups(addition.addends)
        self.weighted = Column()
        self.sums = Column()
        self.tally_of_name = Column()

    def run(self) -> None:
        """Add functions until none is left."""
        addition: Addition = self.addition
        count: u64 = addition.functions.count()
        index: u64
        try:
            while addition.taken < count:
                first: u64 = addition.taken
                stop: u64 = min(first + addition.at_a_time, count)
                addition.taken = stop
                with cython.nogil:
                    for index in range(first, stop):
                        self.fetch_ahead(index, stop)
                        self.add_function(index)
        finally:
            addition.taken = count
        for room in (self.records, self.lines, self.tallies):
            room.close()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def fetch_ahead(self, index: u64, stop: u64) -> cython.int:
        """Load the next functions early, since they are not visited in stored order."""
        if index + 2 * AHEAD >= stop:
            return 0
        members: Words = self.addition.functions.members.items
        group: Group = self.addition.functions.group(index + 2 * AHEAD)[0]
        at: u64
        step: u64
        for at in range(group.first, group.stop):
            record: RecordRow = self.addends.record(members[at])
            prefetch(record)
            prefetch(cython.address(record.inlinees.stop))
        group = self.addition.functions.group(index + AHEAD)[0]
        for at in range(group.first, group.stop):
            addend: AddendRow = self.addends.of(members[at])
            record = self.addends.record(members[at])
            for step in range(3):
                prefetch(addend.lines + record.lines.start + 4 * step)
                prefetch(addend.tallies + record.targets.start + 2 * step)
                prefetch(addend.records + record.inlinees.start + step)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_function(self, index: u64) -> cython.int:
        group: Group = self.addition.functions.group(index)[0]
        row: u64 = self.records.take(1)
        record: RecordRow = cython.cast(RecordRow, self.records.row(row))
        record.name, record.location = group.key >> 32, group.key & U32_MAX
        self.addition.table.functions.put(index, row)
        self.overflowed = False
        self.add_record(row, self.addition.functions.members, group.first, group.stop)
        if self.overflowed and not self.histories:
            members: Words = self.addition.functions.members.items + group.first
            history: History = self.history_of(members, group.stop - group.first)
            with cython.gil:
                self.addition.overflows.append((index, culprit(cython.address(history))))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def history_of(self, members: Words, count: u64) -> History:
        history: History = History(MAX, False, 0, 0)
        index: u64
        for index in range(count):
            addend: AddendRow = self.addends.of(members[index])
            row: u64 = members[index] & U32_MAX
            history.first_input = min(history.first_input, first_input_of(addend, row))
            if addend.histories:
                own: HistoryRow = addend.histories + row
                weigh(cython.address(history), own.heaviest_total, own.heaviest_input)
            else:
                total: u64 = saturating_multiply(addend.records[row].total, addend.weight)
                weigh(cython.address(history), total, addend.position)
        return history

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def added(self, total: u64, count: u64, weight: u64) -> u64:
        result: u64 = total + count * weight
        if result < total or product_overflows(count, weight):
            self.overflowed = True
            return MAX
        return result

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_record(self, row: u64, listed: Column, first: u64, stop: u64) -> cython.int:
        """Fill a record, which has its name and location, from the members `first:stop`."""
        record: RecordRow = cython.cast(RecordRow, self.records.row(row))
        members: Words = listed.span(first, stop - first)
        count: u64 = stop - first
        first_input: u64 = MAX
        lines: u64 = 0
        targets: u64 = 0
        vtables: u64 = 0
        inlinees: u64 = 0
        index: u64
        self.overflowed &= not self.histories
        record.total = record.head = record.checksum = 0
        for index in range(count):
            addend: AddendRow = self.addends.of(members[index])
            source: RecordRow = self.addends.record(members[index])
            if first_input_of(addend, members[index] & U32_MAX) <= first_input:
                first_input = first_input_of(addend, members[index] & U32_MAX)
                record.attributes = source.attributes
            if addend.histories:
                self.overflowed |= addend.histories[members[index] & U32_MAX].overflowed != 0
            record.checksum |= source.checksum if self.addends.checksums else 0
            record.total = self.added(record.total, source.total, addend.weight)
            record.head = self.added(record.head, source.head, addend.weight)
            lines += size_of(source.lines)
            targets += size_of(source.targets)
            vtables += size_of(source.vtables)
            inlinees += size_of(source.inlinees)
        record.lines = record.targets = record.vtables = record.inlinees = Range(0, 0)
        if lines:
            self.add_lines(members, count, lines, cython.address(record.lines))
        if targets:
            self.add_tallies(members, count, targets, True, cython.address(record.targets))
        if vtables:
            self.add_tallies(members, count, vtables, False, cython.address(record.vtables))
        if self.histories:
            self.histories[row] = self.history_of(members, count)
            self.histories[row].overflowed = self.overflowed
        return self.add_inlinees(members, count, record) if inlinees else 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add_lines(
        self, members: Words, count: u64, most: u64, rows: cython.pointer[Range]
    ) -> cython.int:
        """The members' lines are merged one after the other, to and fro between two halves."""
        start: u64 = self.lines.take(most)
        halves: LineRow = cython.NULL
        if count > 2:
            self.sums.size = 0
            halves = cython.cast(LineRow, self.sums.append_span(2 * most * LINE_WORDS))
        total: LineRow = cython.NULL
        size: u64 = 0
        index: u64
        for index in range(count):
            addend: AddendRow = self.addends.of(members[index])
            own: Range = addend.records[members[index] & U32_MAX].lines
            source: LineRow = lines_in(addend, own)
            is_last: cython.bint = index + 1 == count
            if addend.weight != 1:
                self.weighted.size = 0
                copy: LineRow = cython.cast(
                    LineRow, self.weighted.append_span(2 * most * LINE_WORDS)
                )
                copy += index % 2 * most
                source = self.copy_weighted(source, size_of(own), addend.weight, copy)
            if not index and not is_last:
                total, size = source, size_of(own)
                continue
            target: LineRow = (
                cython.cast(LineRow, self.lines.row(start))
                if is_last
                else halves + index % 2 * most
            )
            size = self.merge_lines(total, size, source, size_of(own), target)
            total = target
        rows[0] = Range(start, start + size)
        return self.lines.give_back(start + size, start + most)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def copy_weighted(self, source: LineRow, count: u64, weight: u64, out: LineRow) -> LineRow:
        index: u64
        for index in range(count):
            out[index] = Line(source[index].location, self.added(0, source[index].count, weight))
        return out

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def merge_lines(
        self, first: LineRow, first_count: u64, second: LineRow, second_count: u64, out: LineRow
    ) -> u64:
        """Return how many lines the two have together."""
        left: u64 = 0
        right: u64 = 0
        count: u64 = 0
        carries: u64 = 0
        while left < first_count and right < second_count:
            # The processor cannot predict which side has the next line, so use masks, not a branch.
            takes_first: u64 = first[left].location <= second[right].location
            takes_second: u64 = second[right].location <= first[left].location
            part: u64 = first[left].count & -takes_first
            total: u64 = part + (second[right].count & -takes_second)
            carry: u64 = total < part
            out[count] = Line(min(first[left].location, second[right].location), total | -carry)
            carries |= carry
            left += takes_first
            right += takes_second
            count += 1
        self.overflowed |= carries != 0
        while left < first_count:
            out[count] = first[left]
            left += 1
            count += 1
        while right < second_count:
            out[count] = second[right]
            right += 1
            count += 1
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_tallies(
        self,
        members: Words,
        count: u64,
        most: u64,
        are_targets: cython.bint,
        rows: cython.pointer[Range],
    ) -> cython.int:
        """Site by site, from the lowest location on."""
        index: u64
        for index in range(count):
            addend: AddendRow = self.addends.of(members[index])
            source: RecordRow = addend.records + (members[index] & U32_MAX)
            own: Range = source.targets if are_targets else source.vtables
            tallies: TallyRow = tallies_in(addend, own)
            self.rests[index] = Rest(addend, cython.cast(Words, tallies), size_of(own), 0)
        start: u64 = self.tallies.take(most)
        stop: u64 = start
        location: u64 = 0
        while self.next_site(count, cython.address(location)):
            site: u64 = stop
            for index in range(count):
                rest: cython.pointer[Rest] = cython.address(self.rests[index])
                while rest.count and rest.words[0] == location:
                    stop += self.add_tally(rest, site, stop, count > 1)
                    rest.words += TALLY_WORDS
                    rest.count -= 1
        rows[0] = Range(start, stop)
        self.tallies.give_back(stop, start + most)
        if not self.histories and stop - start > 1:
            self.order.sort_tallies(rows[0], are_targets)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def next_site(self, count: u64, location: cython.pointer[u64]) -> cython.bint:
        """Find the lowest location of the rows that are left. False if there are none."""
        lowest: u64 = MAX
        left: u64 = 0
        index: u64
        for index in range(count):
            if self.rests[index].count:
                lowest = min(lowest, self.rests[index].words[0])
                left = 1
        location[0] = lowest
        return left

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add_tally(
        self, rest: cython.pointer[Rest], site: u64, stop: u64, may_repeat: cython.bint
    ) -> cython.int:
        """Add it to its twin among the rows `site:stop`, or write it at `stop` and return 1."""
        tally: TallyRow = cython.cast(TallyRow, rest.words)
        name: u64 = name_in_sum(rest.addend, tally.name)
        rows: TallyRow = cython.cast(TallyRow, self.tallies.row(0))
        if may_repeat:
            if name >= self.tally_of_name.size:
                self.tally_of_name.grow_to(self.addition.table.names.index.size, ABSENT)
            twin: u64 = self.tally_of_name.at(name)
            if site <= twin < stop and rows[twin].name == name:
                rows[twin].count = self.added(rows[twin].count, tally.count, rest.addend.weight)
                return 0
            self.tally_of_name.put(name, stop)
        rows[stop] = Tally(tally.location, name, self.added(0, tally.count, rest.addend.weight))
        return 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_inlinees(self, members: Words, count: u64, record: RecordRow) -> cython.int:
        base: u64 = self.sites.members.size
        first_group: u64 = self.sites.count()
        self.list_inlinees(members, count)
        groups: u64 = self.sites.count() - first_group
        start: u64 = self.records.take(groups)
        record.inlinees = Range(start, start + groups)
        index: u64
        for index in range(groups):
            group: Group = self.sites.group(first_group + index)[0]
            inlinee: RecordRow = cython.cast(RecordRow, self.records.row(start + index))
            inlinee.name = group.key >> 32
            inlinee.location = self.addends.record(self.sites.members.at(group.first)).location
            self.add_record(start + index, self.sites.members, group.first, group.stop)
        self.sites.members.size = self.sites.keys.size = base
        self.sites.rows.size = first_group * GROUP_WORDS
        if not self.histories and groups > 1:
            self.order.sort_inlinees(record.inlinees)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def list_inlinees(self, members: Words, count: u64) -> cython.int:
        """Push a group for each inlinee of the sum, by location. This may move `members`."""
        index: u64
        for index in range(count):
            addend: AddendRow = self.addends.of(members[index])
            own: Range = addend.records[members[index] & U32_MAX].inlinees
            words: Words = cython.cast(Words, records_in(addend, own.start, own.stop))
            self.rests[index] = Rest(
                addend, words, size_of(own), members[index] >> 32 << 32 | own.start
            )
        location: u64 = 0
        while self.next_site(count, cython.address(location)):
            site: u64 = self.sites.members.size
            for index in range(count):
                rest: cython.pointer[Rest] = cython.address(self.rests[index])
                while rest.count and rest.words[0] == location:
                    name: u64 = name_in_sum(rest.addend, cython.cast(RecordRow, rest.words).name)
                    self.sites.push_member(name << 32, rest.member)
                    rest.words += RECORD_WORDS
                    rest.member += 1
                    rest.count -= 1
            if self.sites.members.size == site + 1:
                self.sites.push_group(site, site + 1)
            else:
                self.sites.close(site)
        return 0
