"""Decodes and checks one function's mapping. LLVM's reader is CoverageMappingReader.cpp."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.mappings import (
    CODE,
    CONDITION,
    DECISION,
    EXPANSION,
    FILE_ID_WORDS,
    GAP,
    NONE,
    PROFILE_COUNTER,
    REGION_WORDS,
    SKIPPED,
    ZERO,
    FileIds,
    Mappings,
    Records,
    Regions,
    is_branch,
    is_source,
)
from cython.cimports.profdata._native.checks import U32_MAX, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor

# Reports have a row for each line, so a damaged number must not ask for billions of them.
LAST_LINE = cython.declare(u64, 1 << 26)
LONGEST_REGION = cython.declare(u64, 1 << 21)

# The bits of an expression's state.
ADDS = cython.declare(u64, 1)
STARTED = cython.declare(u64, 2)
ORDERED = cython.declare(u64, 4)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(0xBADBADBADBADBAD, check=False)
def read_small(source: Cursor) -> u64:
    """A number that must fit 32 bits."""
    place: u64 = source.offset
    value: u64 = source.read_uleb()
    if value > U32_MAX:
        fail(b"number-too-large", place, value)
    return value


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def read_extent(source: Cursor, region: Regions, previous_line: u64) -> cython.int:
    place: u64 = source.offset
    line: u64 = previous_line + read_small(source)
    column: u64 = read_small(source)
    more_lines: u64 = read_small(source)
    end_column: u64 = read_small(source)
    if line > LAST_LINE:
        fail(b"line", place, line)
    if more_lines > LONGEST_REGION:
        fail(b"long-region", place, more_lines)
    if end_column >> 31:
        end_column &= U32_MAX >> 1
        if region.kind != CODE:
            fail(b"region-kind", place, region.kind)
        region.kind = GAP
    if column == 0 and end_column == 0:
        # The region takes its lines whole.
        column = 1
        end_column = U32_MAX
    region.start = line << 32 | column
    region.end = line + more_lines << 32 | end_column
    if region.end < region.start:
        fail(b"backward-region", place, line)
    return 0


@cython.final
@cython.cclass
class Decoder:
    """Appends the parts of records to `mappings`. A fault's place is an offset in the source."""

    def __init__(self, mappings: Mappings) -> None:
        self.mappings = mappings
        self.operands = Column()
        self.states = Column()
        self.pending = Column()

    def decode(self, source: Cursor, files: Column, record: Records) -> cython.int:
        """`source` stands after the table of file ids, whose files are `files`."""
        start: u64 = source.offset
        index: u64
        record.expression_count = source.read_uleb()
        source.expect(record.expression_count, 2)
        self.operands.size = self.states.size = 0
        self.states.grow_to(record.expression_count, 0)
        for index in range(record.expression_count):  # noqa: B007
            left: u64 = self.read_counter(source)
            self.operands.push(left << 32 | self.read_counter(source))

        record.first_file_id = self.mappings.file_ids.size // FILE_ID_WORDS
        record.file_id_count = files.size
        record.first_region = self.mappings.regions.size // REGION_WORDS
        record.first_link = self.mappings.links.size
        record.region_count = record.has_decisions = record.counter_count = 0
        self.mappings.file_ids.append_span(files.size * FILE_ID_WORDS)
        file_ids: FileIds = self.mappings.file_ids_of(record)
        for index in range(files.size):
            file_ids[index].file = files.at(index)
            file_ids[index].expansion = NONE
            file_ids[index].first_region = record.region_count
            self.read_regions(source, record, index)
            file_ids[index].end_region = record.region_count
        self.link_expansions(record, start)

        record.first_step = self.mappings.steps.size // 2
        record.start = record.end = 0
        regions: Regions = self.mappings.regions_of(record)
        for index in range(record.region_count):
            region: Regions = regions + index
            if region.kind != DECISION:
                self.add_steps(record, region.counter, start)
            if is_branch(region):
                self.add_steps(record, region.other, start)
            if region.file_id == record.main_id and is_source(region):
                record.start = record.start or region.start
                record.end = max(record.end, region.end)
        record.step_count = self.mappings.steps.size // 2 - record.first_step
        record.is_unused = record.hash == 0 and record.counter_count == 0
        return 0

    def read_counter(self, source: Cursor) -> u64:
        place: u64 = source.offset
        return self.checked(read_small(source), place)

    def checked(self, counter: u64, place: u64) -> u64:
        """An expression's operator is stored in the references to it, so this notes it too."""
        if counter & 3 == ZERO:
            return 0
        if counter & 3 != PROFILE_COUNTER:
            if counter >> 2 >= self.states.size:
                fail(b"expression", place, counter >> 2)
            self.states.items[counter >> 2] = counter & ADDS
        return counter

    def read_regions(self, source: Cursor, record: Records, file_id: u64) -> cython.int:
        count: u64 = source.read_uleb()
        source.expect(count, 5)
        record.region_count += count
        region: Regions = cython.cast(
            Regions, self.mappings.regions.append_span(count * REGION_WORDS)
        )
        end: Regions = region + count
        line: u64 = 0
        while region < end:
            place: u64 = source.offset
            word: u64 = read_small(source)
            region.file_id = file_id
            region.counter = region.other = 0
            region.kind = word >> 3
            if word & 3 != ZERO:
                region.kind = CODE
                region.counter = self.checked(word, place)
            elif word & 4:
                region.kind = EXPANSION
                region.other = word >> 3
                if region.other >= record.file_id_count:
                    fail(b"file-id", place, region.other)
            elif is_branch(region):
                region.counter = self.read_counter(source)
                region.other = self.read_counter(source)
                if region.kind == CONDITION:
                    self.mappings.links.push(read_small(source))
                    self.mappings.links.push(read_small(source))
                    self.mappings.links.push(read_small(source))
            elif region.kind == DECISION:
                region.counter = read_small(source)
                region.other = read_small(source)
                record.has_decisions = True
            elif region.kind not in (CODE, SKIPPED):
                fail(b"region-kind", place, region.kind)
            read_extent(source, region, line)
            line = region.start >> 32
            region += 1
        return 0

    def link_expansions(self, record: Records, place: u64) -> cython.int:
        """Find each file id's root, and give an expansion the counter of its first region."""
        regions: Regions = self.mappings.regions_of(record)
        file_ids: FileIds = self.mappings.file_ids_of(record)
        index: u64
        file_id: u64
        for index in range(record.region_count):
            if regions[index].kind == EXPANSION:
                if file_ids[regions[index].other].expansion != NONE:
                    fail(b"expanded-twice", place, regions[index].other)
                file_ids[regions[index].other].expansion = index
        # List the file ids so that each comes after the one that expands it.
        self.pending.size = 0
        for file_id in range(record.file_id_count):
            if file_ids[file_id].expansion == NONE:
                file_ids[file_id].root = file_id
                self.pending.push(file_id)
        self.mappings.has_further_roots |= self.pending.size > 1
        done: u64 = 0
        while done < self.pending.size:
            file_id = self.pending.at(done)
            done += 1
            for index in range(file_ids[file_id].first_region, file_ids[file_id].end_region):
                if regions[index].kind == EXPANSION:
                    file_ids[regions[index].other].root = file_ids[file_id].root
                    self.pending.push(regions[index].other)
        if done < record.file_id_count or not done:
            fail(b"expansion-circle", place, 0)
        record.main_id = self.pending.at(0)
        record.main_file = file_ids[record.main_id].file
        while done:
            done -= 1
            each: FileIds = file_ids + self.pending.at(done)
            if each.expansion == NONE or each.first_region == each.end_region:
                continue
            if regions[each.first_region].kind != DECISION:
                regions[each.expansion].counter = regions[each.first_region].counter
        return 0

    def add_steps(self, record: Records, counter: u64, place: u64) -> cython.int:
        """Append the expressions that the counter needs, each after its operands.

        They can be nested thousands deep, so those under way are kept in a list of our own.
        """
        self.pending.size = 0
        self.is_waiting(record, counter, place)
        while self.pending.size:
            index: u64 = self.pending.at(self.pending.size - 1)
            operands: u64 = self.operands.at(index)
            if self.is_waiting(record, operands >> 32, place):
                continue
            if self.is_waiting(record, operands & U32_MAX, place):
                continue
            self.mappings.steps.push(index << 1 | self.states.at(index) & ADDS)
            self.mappings.steps.push(operands)
            self.states.put(index, self.states.at(index) | ORDERED)
            self.pending.size -= 1
        return 0

    def is_waiting(self, record: Records, counter: u64, place: u64) -> cython.bint:
        """Whether the counter is an expression without a step yet, which is then put under way."""
        index: u64 = counter >> 2
        if counter & 3 <= PROFILE_COUNTER:
            if counter and index >= record.counter_count:
                record.counter_count = index + 1
            return False
        if self.states.at(index) & ORDERED:
            return False
        if self.states.at(index) & STARTED:
            fail(b"expression-circle", place, index)
        self.states.put(index, self.states.at(index) | STARTED)
        self.pending.push(index)
        return True
