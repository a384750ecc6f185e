"""Records with a count for each region, and the functions that each file has."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import Function, is_in_view
from cython.cimports.profdata._coverage.kernels.mappings import (
    DECISION,
    EXPANSION,
    PROFILE_COUNTER,
    ZERO,
    FileIds,
    Mappings,
    Records,
    Regions,
    column_of,
    is_branch,
    is_source,
    line_of,
)
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, saturating_add, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs

AHEAD = cython.declare(u64, 3)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def value_of(counter: u64, counters: Words, values: Words) -> u64:
    if counter & 3 == ZERO:
        return 0
    return counters[counter >> 2] if counter & 3 == PROFILE_COUNTER else values[counter >> 2]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def count_of(counter: u64, counters: Words, values: Words) -> u64:
    """After a longjmp, or a race between threads, a difference can be negative. It counts as 0."""
    value: u64 = value_of(counter, counters, values)
    return 0 if counter & 3 > PROFILE_COUNTER and value >> 63 else value


def first_source_region(function: cython.pointer[Function]) -> u64:
    """The region whose count is the function's. The reader keeps no record without one."""
    index: u64 = 0
    while not is_source(function.regions + index):
        index += 1
    return index


@cython.final
@cython.cclass
class Functions:
    """Function i has the record `records[i]`. The counts are all 0 until they are added."""

    def __init__(self, mappings: Mappings, records: Column) -> None:
        self.mappings = mappings
        paths: Names = mappings.paths
        self.paths = paths
        self.records = records
        self.count_starts = Column()
        self.counts = Column()
        self.values = Column()
        self.file_starts = Column()
        self.file_members = Column()
        self.conditions = Column()
        number: u64
        with cython.nogil:
            self.count_starts.grow_to(records.size, 0)
            self.conditions.grow_to(records.size, 0)
            for number in range(records.size):
                self.counts.grow_to(2 * mappings.record(records.at(number)).region_count, 0)
            self.index_files()

    def add_counts(self, number: u64, counters: Words) -> cython.int:
        """`counters` has the record's `counter_count` items."""
        record: Records = self.mappings.record(self.records.at(number))
        if not self.count_starts.at(number):
            self.count_starts.put(number, self.counts.size)
            self.counts.grow_to(self.counts.size + 2 * record.region_count, 0)
        self.values.grow_to(record.expression_count, 0)
        values: Words = self.values.items
        steps: Words = self.mappings.steps.span(2 * record.first_step, 2 * record.step_count)
        index: u64
        for index in range(record.step_count):
            left: u64 = value_of(steps[2 * index + 1] >> 32, counters, values)
            right: u64 = value_of(steps[2 * index + 1] & U32_MAX, counters, values)
            values[steps[2 * index] >> 1] = left + right if steps[2 * index] & 1 else left - right
        region: Regions = self.mappings.regions_of(record)
        counts: Words = self.counts.span(self.count_starts.at(number), 2 * record.region_count)
        for index in range(record.region_count):  # noqa: B007
            if region.kind != DECISION:
                counts[0] = saturating_add(counts[0], count_of(region.counter, counters, values))
            if is_branch(region):
                counts[1] = saturating_add(counts[1], count_of(region.other, counters, values))
            region += 1
            counts += 2
        return 0

    def index_files(self) -> cython.int:
        """Count each file's functions, then go through them again to put them in place."""
        files: u64 = self.paths.index.size
        self.file_starts.grow_to(files + 2, 0)
        starts: Words = self.file_starts.span(0, files + 2)
        placing: u64
        number: u64
        index: u64
        for placing in range(2):
            # The last function that was listed for each file.
            self.values.size = 0
            self.values.grow_to(files, ABSENT)
            for number in range(self.records.size):
                record: Records = self.mappings.record(self.records.at(number))
                file_ids: FileIds = self.mappings.file_ids_of(record)
                for index in range(record.file_id_count):
                    file: u64 = file_ids[index].file
                    if self.values.at(file) != number:
                        self.values.put(file, number)
                        if placing:
                            self.file_members.put(starts[file + 1], number)
                        starts[file + 2 - placing] += 1
            if not placing:
                for index in range(files):
                    starts[index + 2] += starts[index + 1]
                self.file_members.grow_to(starts[files + 1], 0)
        return 0

    def list_by_start(self, file: u64, members: Column, starts: Column) -> cython.int:
        """Fill the columns with those of `in_file`, in the order of the source, and their starts.

        Functions without code of their own in the file come last, with the start ABSENT.
        """
        first: u64 = self.file_starts.at(file)
        members.size = starts.size = 0
        members.push_range(self.file_members, first, self.file_starts.at(file + 1) - first)
        index: u64
        for index in range(members.size):
            # The whole record is asked for, since the callers go on to the function's regions.
            ahead: u64 = members.at(min(index + 4 * AHEAD, members.size - 1))
            record: Records = self.mappings.record(self.records.at(ahead))
            prefetch(cython.address(record.first_file_id))
            prefetch(cython.address(record.counter_count))
            prefetch(cython.address(record.is_unused))
            record = self.mappings.record(self.records.at(members.at(index)))
            has_code: cython.bint = record.main_file == file and not record.is_unused
            starts.push(record.start if has_code else ABSENT)
        return sort_pairs(starts.items, members.items, members.size)

    def fetch_ahead(self, members: Column, index: u64, file: u64) -> cython.int:
        """For a loop that is at `index`, ask for what the next members have in the file."""
        if index + 2 * AHEAD >= members.size:
            return 0
        number: u64 = members.at(index + 2 * AHEAD)
        prefetch(self.mappings.file_ids_of(self.mappings.record(self.records.at(number))))
        function = cython.declare(Function)
        self.get(members.at(index + AHEAD), cython.address(function))
        file_id: u64
        for file_id in range(function.record.file_id_count):
            if function.file_ids[file_id].file == file:
                region: u64 = function.file_ids[file_id].first_region
                while region < function.file_ids[file_id].end_region:
                    prefetch(function.regions + region)
                    prefetch(function.counts + 2 * region)
                    region += 2
        return 0

    def __len__(self) -> int:
        return self.records.size  # type: ignore[no-any-return]

    def has_file(self, file: u64) -> bool:
        return bool(self.file_starts.at(file + 1) > self.file_starts.at(file))

    def count_in(self, file: u64) -> int:
        """How many functions `in_file` gives."""
        return int(self.file_starts.at(file + 1) - self.file_starts.at(file))

    def files(self) -> list[int]:
        return [file for file in range(self.file_starts.size - 2) if self.has_file(file)]

    def files_that_ran(self) -> list[int]:
        """The files in which some function ran."""
        files = []
        file: u64
        index: u64
        for file in range(self.file_starts.size - 2):
            for index in range(self.file_starts.at(file), self.file_starts.at(file + 1)):
                if self.count_starts.at(self.file_members.at(index)):
                    files.append(file)
                    break
        return files

    def in_file(self, file: u64) -> Column:
        """The functions that have a file id in the file."""
        members: Column = Column()
        start: u64 = self.file_starts.at(file)
        members.push_range(self.file_members, start, self.file_starts.at(file + 1) - start)
        return members

    def defined_in(self, file: u64) -> Column:
        """The functions whose body is in the file."""
        members: Column = Column()
        self.list_defined(file, members)
        return members

    def list_defined(self, file: u64, members: Column) -> cython.int:
        members.size = 0
        index: u64
        for index in range(self.file_starts.at(file), self.file_starts.at(file + 1)):
            number: u64 = self.file_members.at(index)
            if self.mappings.record(self.records.at(number)).main_file == file:
                members.push(number)
        return 0

    def is_rust(self, file: u64) -> bool:
        return bool(self.paths[file].endswith(b".rs"))

    def source_starts(self, members: Column) -> Column:
        """For each function of one file, the earliest start among those that end where it does.

        Releases of Clang start a constructor at its initializers or at its body. In Rust, only the
        start tells a closure from the one that it returns.
        """
        starts: Column = Column()
        if members.size:
            file: u64 = self.mappings.record(self.records.at(members.at(0))).main_file
            self.list_source_starts(members, self.is_rust(file), PairIndex(), Column(), starts)
        return starts

    def list_source_starts(
        self,
        members: Column,
        is_rust: cython.bint,
        ends: PairIndex,
        earliest: Column,
        starts: Column,
    ) -> cython.int:
        """Fill the empty `starts` as `source_starts` does. `ends` and `earliest` are scratch."""
        ends.clear()
        ends.make_room(members.size)
        earliest.size = 0
        index: u64
        for index in range(members.size):
            record: Records = self.mappings.record(self.records.at(members.at(index)))
            entry: u64 = ends.intern(record.end, record.start if is_rust else 0)
            earliest.grow_to(ends.size, record.start)
            earliest.put(entry, min(earliest.at(entry), record.start))
            starts.push(entry)
        for index in range(members.size):
            starts.put(index, earliest.at(starts.at(index)))
        return 0

    def with_decisions(self) -> list[int]:
        numbers = []
        number: u64
        for number in range(self.records.size):
            if self.mappings.record(self.records.at(number)).has_decisions:
                numbers.append(number)
        return numbers

    def set_conditions(self, number: u64, covered: u64, total: u64) -> None:
        self.conditions.put(number, covered << 32 | total)

    def main_id(self, number: u64) -> int:
        return int(self.mappings.record(self.records.at(number)).main_id)

    def file_of(self, number: u64, file_id: u64) -> int:
        record: Records = self.mappings.record(self.records.at(number))
        if file_id >= record.file_id_count:
            raise IndexError(file_id)
        return int(self.mappings.file_ids_of(record)[file_id].file)

    def describe(self, number: u64) -> tuple[bytes, int, int, int, int, int]:
        """The name, the count, the main file id, and the body's line, column and last line."""
        function = cython.declare(Function)
        self.get(number, cython.address(function))
        return (
            self.mappings.names[function.record.shown_name],
            function.counts[2 * first_source_region(cython.address(function))],
            function.record.main_id,
            line_of(function.record.start),
            column_of(function.record.start),
            line_of(function.record.end),
        )

    def branches(self, members: Column, file: u64, file_id: int | None) -> list[tuple[int, ...]]:
        """The fields of `model.Branch` for each branch of a view."""
        only: u64 = ABSENT if file_id is None else file_id
        function = cython.declare(Function)
        rows = []
        member: u64
        index: u64
        for member in range(members.size):
            self.get(members.at(member), cython.address(function))
            for index in range(function.record.region_count):
                each: Regions = function.regions + index
                if is_branch(each) and is_in_view(
                    cython.address(function), each.file_id, file, only
                ):
                    true: u64 = function.counts[2 * index]
                    false: u64 = function.counts[2 * index + 1]
                    rows.append((*extent(each), true, false, each.counter == 0, each.other == 0))
        return rows

    def expansions(self, members: Column, file: u64, file_id: int | None) -> list[tuple[int, ...]]:
        """(function, expanded file id, fields of `model.Region`) for each expansion of a view.

        A file has only the expansions in the bodies of its functions.
        """
        function = cython.declare(Function)
        rows = []
        member: u64
        index: u64
        for member in range(members.size):
            self.get(members.at(member), cython.address(function))
            only: u64 = function.record.main_id if file_id is None else file_id
            if only >= function.record.file_id_count or function.file_ids[only].file != file:
                continue
            for index in range(
                function.file_ids[only].first_region, function.file_ids[only].end_region
            ):
                each: Regions = function.regions + index
                if each.kind == EXPANSION:
                    count: u64 = function.counts[2 * index]
                    rows.append((members.at(member), each.other, *extent(each), count))
        return rows


@cython.cfunc
def extent(region: Regions) -> tuple:  # type: ignore[type-arg]
    start: u64 = region.start
    return line_of(start), column_of(start), line_of(region.end), column_of(region.end)
