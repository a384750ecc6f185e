"""Gets several partial sums ready to be added: one numbering of their names, and who meets whom."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import MAX, U32_MAX, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex, mix
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs
from cython.cimports.profdata._sample.kernels.addends import (
    MOST_ADDENDS,
    AddendRow,
    first_input_of,
    name_in_sum,
)
from cython.cimports.profdata._sample.kernels.partial_sum import HistoryRow, PartialSum
from cython.cimports.profdata._sample.kernels.table import (
    LINE_WORDS,
    NO_CALLERS,
    RECORD_WORDS,
    TALLY_WORDS,
    LineRow,
    RecordRow,
    SampleTable,
    TallyRow,
    frame_in,
    has_unique_suffix,
)

ADDEND_LIMIT: int = MOST_ADDENDS
"""How many partial sums can be added in one pass."""

AHEAD = cython.declare(u64, 16)


@cython.final
@cython.cclass
class NameMap:
    """The number in the sum of each name of another table of names."""

    numbers: Column
    same_below: u64

    def __init__(self) -> None:
        self.numbers = Column()


@cython.final
@cython.cclass
class Numbering:
    """The names and the frames of a sum.

    `suffixed` lists the names that came with a unique suffix, even if their hash came first.
    """

    def __init__(self) -> None:
        self.names = Names()
        self.frames = PairIndex()
        self.suffixed = Column()
        self.maps = {}

    def adopt_suffixed(self, other: Numbering) -> None:
        name: u64
        for name in other.suffixed:
            self.suffixed.push(self.names.adopt(other.names, name))

    def __reduce__(self) -> tuple[object, ...]:
        return Numbering, (), (self.names, self.frames, self.suffixed)

    def __setstate__(self, state: tuple[Names, PairIndex, Column]) -> None:
        self.names, self.frames, self.suffixed = state


@cython.cfunc
def complete_map(numbering: Numbering, source: Names) -> NameMap:
    """A reader's names grow from file to file, and only the new ones are looked up."""
    found: NameMap = numbering.maps.get(source) or NameMap()
    names: Names = numbering.names
    count: u64 = source.index.size
    name: u64
    with cython.nogil:
        if not names.index.size:
            names.index.make_room(count)
            names.text.reserve(2 * source.text.size)
        for name in range(found.numbers.size, count):
            ahead: u64 = mix(source.hash_of(min(name + AHEAD, count - 1)), 0)
            prefetch(names.index.slots.items + (ahead & names.index.mask))
            number: u64 = names.adopt(source, name)
            found.numbers.push(number)
            found.same_below += number == name and found.same_below == name
            if has_unique_suffix(source, name):
                numbering.suffixed.push(number)
    return found


@cython.final
@cython.cclass
class Addends:
    """At most `ADDEND_LIMIT` partial sums, whose names all have their numbers in the sum."""

    def __init__(self, parts: list[PartialSum], numbering: Numbering) -> None:
        if len(parts) > MOST_ADDENDS:
            raise ValueError("too many addends")
        self.held = [*parts]
        maps: dict = {}
        part: PartialSum
        for part in parts:
            addend: AddendRow = cython.address(self.each[self.count])
            self.count += 1
            self.checksums |= part.checksums
            self.has_variants |= part.has_variants
            point_at(addend, part)
            source: Names = part.table.names
            if source is not numbering.names:
                found: NameMap = maps.get(source) or complete_map(numbering, source)
                maps[source] = found
                addend.numbers, addend.name_count = found.numbers.items, found.numbers.size
                addend.same_below = found.same_below
        # A table of names that none of these uses is not likely to come again.
        numbering.maps = maps or numbering.maps
        self.held.append(maps)


@cython.cfunc
def point_at(addend: AddendRow, part: PartialSum) -> cython.int:
    table: SampleTable = part.table
    addend.records = cython.cast(RecordRow, table.records.items)
    addend.lines = cython.cast(LineRow, table.lines.items)
    addend.tallies = cython.cast(TallyRow, table.tallies.items)
    addend.record_count = table.records.size // RECORD_WORDS
    addend.line_count = table.lines.size // LINE_WORDS
    addend.tally_count = table.tallies.size // TALLY_WORDS
    if part.is_sum():
        part.history(addend.record_count - 1)
        addend.histories = cython.cast(HistoryRow, part.histories.items)
    addend.weight, addend.position, addend.same_below = part.weight, part.position, MAX
    return 0


@cython.final
@cython.cclass
class Groups:
    """Groups the records of the addends that are to be added up. Callers use it as a stack."""

    def __init__(self, addends: Addends) -> None:
        self.addends = addends
        self.keys = Column()
        self.members = Column()
        self.rows = Column()
        self.scratch = Column()

    def close(self, first: u64) -> cython.int:
        """Make groups of the members from `first` on, which are functions or share a call site."""
        count: u64 = self.keys.size - first
        keys: Words = self.keys.span(first, count)
        index: u64
        for index in range(1, count):
            if keys[index] < keys[index - 1]:
                sort_pairs(keys, self.members.span(first, count), count)
                break
        start: u64 = 0
        for index in range(1, count + 1):
            if index < count and keys[index] == keys[start]:
                continue
            if self.addends.checksums and index - start > 1:
                self.split_variants(first + start, first + index)
            else:
                self.push_group(first + start, first + index)
            start = index
        return 0

    def variant_of(self, member: u64, by_checksum: cython.bint) -> u64:
        """Records of one name differ by their checksums, or without one by their first inputs."""
        checksum: u64 = self.addends.record(member).checksum
        if by_checksum:
            return checksum
        return 0 if checksum else first_input_of(self.addends.of(member), member & U32_MAX)

    def split_variants(self, first: u64, stop: u64) -> cython.int:
        count: u64 = stop - first
        members: Words = self.members.span(first, count)
        self.scratch.size = 0
        keys: Words = self.scratch.append_span(count)
        by_checksum: cython.int
        index: u64
        for by_checksum in range(2):
            for index in range(count):
                keys[index] = self.variant_of(members[index], by_checksum)
            sort_pairs(keys, members, count)
        start: u64 = 0
        for index in range(1, count):
            same_input: cython.bint = self.variant_of(members[index], False) == self.variant_of(
                members[start], False
            )
            if keys[index] != keys[start] or not same_input:
                self.push_group(first + start, first + index)
                self.has_variants = True
                start = index
        return self.push_group(first + start, stop)


def function_groups(addends: Addends, numbering: Numbering) -> Groups:
    """A group for each function of the sum. Their callers get frames in `numbering`."""
    groups: Groups = Groups(addends)
    frames: Column = Column()
    part: PartialSum
    source: u64
    index: u64
    frame: u64
    for source in range(addends.count):
        part = addends.held[source]
        table: SampleTable = part.table
        addend: AddendRow = cython.address(addends.each[source])
        is_foreign: cython.bint = table.frames is not numbering.frames
        with cython.nogil:
            count: u64 = table.functions.size
            for index in range(count):
                prefetch(addend.records + table.functions.at(min(index + AHEAD, count - 1)))
                record: RecordRow = table.function(index)
                callers: u64 = record.location
                if is_foreign and callers != NO_CALLERS:
                    table.context(record.name, callers, frames)
                    callers = NO_CALLERS
                    for frame in range(frames.size // 2 - 1):
                        name: u64 = name_in_sum(addend, frames.at(2 * frame))
                        callers = frame_in(
                            numbering.frames, callers, name, frames.at(2 * frame + 1)
                        )
                key: u64 = name_in_sum(addend, record.name) << 32 | callers
                groups.push_member(key, source << 32 | table.functions.at(index))
    with cython.nogil:
        groups.close(0)
    return groups
