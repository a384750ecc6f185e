"""Numbers the records of each build, and finds those that share a name."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.mappings import Mappings
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex


@cython.final
@cython.cclass
class Slots:
    """A *slot* is a record in one build. All binaries of the build that have it share its sum."""

    def __init__(self, mappings: Mappings) -> None:
        self.mappings = mappings
        self.index = PairIndex()
        self.first_of_name = Column()
        self.first_of_name.grow_to(mappings.names.index.size, ABSENT)
        self.next_of_name = Column()
        self.has_namesakes = False

    def add(self, records: Column, build: u64) -> Column:
        """The slots of a binary's records."""
        slots: Column = Column()
        index: u64
        for index in range(records.size):
            slot: u64 = self.index.intern(records.at(index), build)
            if slot == self.next_of_name.size:
                name: u64 = self.mappings.record(records.at(index)).name
                self.has_namesakes |= self.first_of_name.at(name) != ABSENT
                self.next_of_name.push(self.first_of_name.at(name))
                self.first_of_name.put(name, slot)
            slots.push(slot)
        return slots

    def record_of(self, slot: u64) -> int:
        return int(self.index.first(slot))

    def records_of(self, slots: Column) -> Column:
        records: Column = Column()
        index: u64
        for index in range(slots.size):
            records.push(self.index.first(slots.at(index)))
        return records

    def is_alone(self, slot: u64) -> cython.bint:
        """Whether every other slot of its name is an unused function."""
        other: u64 = self.first_of_name.at(self.record(slot).name)
        while other != ABSENT and (other == slot or self.record(other).is_unused):
            other = self.next_of_name.at(other)
        return other == ABSENT

    def replacement(self, slot: u64, by_name_alone: cython.bint) -> u64:
        """If the slot is an unused function, the slot of its code in the same build; or ABSENT."""
        if not self.record(slot).is_unused:
            return ABSENT
        other: u64 = self.first_of_name.at(self.record(slot).name)
        while other != ABSENT:
            is_same_build: cython.bint = self.index.second(other) == self.index.second(slot)
            is_same_function: cython.bint = (
                by_name_alone or self.record(other).main_file == self.record(slot).main_file
            )
            if is_same_build and is_same_function and not self.record(other).is_unused:
                return other
            other = self.next_of_name.at(other)
        return ABSENT
