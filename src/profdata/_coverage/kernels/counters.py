"""The sums of the profiles' counters, kept apart for each build."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import Functions
from cython.cimports.profdata._coverage.kernels.mappings import Records
from cython.cimports.profdata._coverage.kernels.slots import Slots
from cython.cimports.profdata._instr.kernels.records import Records as Table
from cython.cimports.profdata._native.checks import (
    ABSENT,
    MAX,
    saturating_add,
    saturating_multiply,
    u64,
)
from cython.cimports.profdata._native.column import Column, Words

from profdata._native.column import filled

# Each thread of a merge has one table of names.
MOST_TRANSLATIONS = 256

# The bits of a slot's state, which say what the profiles had under its name.
MATCHED = cython.declare(u64, 1)
# A function that fits no binary.
STRANGER = cython.declare(u64, 2)
# A function that belongs to another binary of the same build.
NAMESAKE = cython.declare(u64, 4)
# Counts that may as well belong to another slot.
AMBIGUOUS = cython.declare(u64, 8)

# A slot's rank for a profile is the place of its binary among the candidates, or one of these.
SAME_BUILD = cython.declare(u64, 1 << 30)
OTHER_BUILD = cython.declare(u64, (1 << 30) + 1)


@cython.final
@cython.cclass
class Counters:
    """Adds each function of a profile to the slot that it most likely came from."""

    slots: Slots
    states: Column
    # A slot has no counters, and its start is ABSENT, until one of them is not 0.
    starts: Column
    sums: Column
    bitmap_starts: Column
    bitmap_sizes: Column
    bitmaps: Column
    # For the profile being added: each slot's rank, and the build of the first candidate.
    ranks: Column
    ranked: Column
    build: u64
    # For each file, the serial number of the last row that one of its functions took.
    file_rows: Column
    row_serial: u64
    # For a name with only one slot that can take counts, once it has matched: the hash, the number
    # of counters, and the start of the sums. Profiles list functions in the order of their names,
    # so this spares `add_row`'s scattered reads, which were an eighth of a whole export.
    shortcuts: Column
    # For each table of names that profiles come with, our number for each of its names.
    translations: dict  # type: ignore[type-arg]

    def __init__(self, slots: Slots) -> None:
        count: u64 = slots.index.size
        self.slots = slots
        self.states = filled(count, 0)
        self.starts = filled(count, ABSENT)
        self.sums = Column()
        self.bitmap_starts = filled(count, 0)
        self.bitmap_sizes = filled(count, 0)
        self.bitmaps = Column()
        self.ranks = filled(count, ABSENT)
        self.ranked = Column()
        self.file_rows = filled(slots.mappings.paths.index.size, 0)
        self.row_serial = 0
        self.shortcuts = filled(3 * slots.first_of_name.size, MAX)
        self.translations = {}

    def prefer(self, candidates: list[Column], build: u64) -> None:
        """Set the slots of the binaries that may have written the next tables.

        The likeliest comes first, and is of `build`. Functions that they all lack go to any binary.
        """
        self.build = build
        if not self.slots.has_namesakes:
            return
        index: u64
        for index in range(self.ranked.size):
            self.ranks.put(self.ranked.items[index], ABSENT)
        self.ranked.size = 0
        place: u64
        count: u64 = len(candidates)
        for place in range(count):
            slots: Column = candidates[place]
            for index in range(slots.size):
                if self.ranks.at(slots.items[index]) == ABSENT:
                    self.ranks.put(slots.items[index], place)
                    self.ranked.push(slots.items[index])

    def add(self, table: Table, weight: u64) -> int:
        """Return how many of the table's functions had a slot."""
        if len(self.translations) > MOST_TRANSLATIONS:
            self.translations.clear()
        our_names: Column = self.translations.setdefault(table.names, Column())
        taken: u64 = 0
        row: u64
        with cython.nogil:
            for row in range(table.hash.size):
                theirs: u64 = table.name.at(row)
                while our_names.size <= theirs:
                    name_hash: u64 = table.names.hash_of(our_names.size)
                    our_names.push(self.slots.mappings.names.find(name_hash))
                name: u64 = our_names.items[theirs]
                if name < self.slots.first_of_name.size:
                    taken += self.add_by_shortcut(table, row, weight, name) or self.add_row(
                        table, row, weight, name
                    )
        return int(taken)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add_by_shortcut(self, table: Table, row: u64, weight: u64, name: u64) -> cython.int:
        """Return whether the row is dealt with."""
        shortcut: Words = self.shortcuts.span(3 * name, 3)
        start: u64 = table.counter_starts.at(row)
        count: u64 = shortcut[1]
        if shortcut[0] != table.hash.at(row) or count > table.counter_starts.at(row + 1) - start:
            return False
        counts: Words = table.counters.span(start, count)
        if not any_bits(counts, count):
            return True
        if shortcut[2] == ABSENT:
            return False
        add_weighted(self.sums.span(shortcut[2], count), counts, count, weight)
        return True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def note(self, slot: u64, state: u64) -> cython.int:
        return self.states.put(slot, self.states.at(slot) | state)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(0xBADBADBADBADBAD, check=False)
    def rank_of(self, slot: u64) -> u64:
        if self.ranks.at(slot) != ABSENT:
            return self.ranks.at(slot)
        return SAME_BUILD if self.slots.index.second(slot) == self.build else OTHER_BUILD

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_row(self, table: Table, row: u64, weight: u64, name: u64) -> cython.int:
        """Return whether one of the name's slots took the row."""
        first: u64 = self.slots.first_of_name.at(name)
        hashed: u64 = table.hash.at(row)
        start: u64 = table.counter_starts.at(row)
        length: u64 = table.counter_starts.at(row + 1) - start
        ran: u64 = any_bits(table.counters.span(start, length), length)

        best: u64 = ABSENT
        best_order: u64 = MAX
        nearest: u64 = OTHER_BUILD
        slot: u64 = first
        while slot != ABSENT:
            nearest = min(nearest, self.rank_of(slot))
            order: u64 = self.rank_of(slot) << 32 | self.slots.index.second(slot)
            if order < best_order and fits(self.slots.record(slot), hashed, length):
                best = slot
                best_order = order
            slot = self.slots.next_of_name.at(slot)

        self.row_serial += 1
        if best != ABSENT and ran:
            self.take(best, table, row, weight)
        slot = first
        while slot != ABSENT:
            record: Records = self.slots.record(slot)
            if best == ABSENT:
                is_near: cython.bint = self.rank_of(slot) <= max(nearest, SAME_BUILD)
                if is_near and (ran or hashed or not record.is_unused):
                    self.note(slot, STRANGER)
            elif fits(record, hashed, length):
                self.note(slot, MATCHED)
                is_rival: cython.bint = self.rank_of(slot) <= max(best_order >> 32, SAME_BUILD - 1)
                if ran and is_rival and record != self.slots.record(best):
                    self.share(slot, best, table, row, weight)
            elif self.slots.index.second(slot) == self.slots.index.second(best):
                self.note(slot, NAMESAKE)
            slot = self.slots.next_of_name.at(slot)
        if (
            best != ABSENT
            and self.slots.is_alone(best)
            and not self.slots.record(best).has_decisions
        ):
            self.shortcuts.put(3 * name, hashed)
            self.shortcuts.put(3 * name + 1, self.slots.record(best).counter_count)
            self.shortcuts.put(3 * name + 2, self.starts.at(best))
        return best != ABSENT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def share(self, slot: u64, best: u64, table: Table, row: u64, weight: u64) -> cython.int:
        """Either slot may have made the row. Each file gets the counts, but only once."""
        self.note(slot, AMBIGUOUS)
        self.note(best, AMBIGUOUS)
        if self.file_rows.at(self.slots.record(slot).main_file) != self.row_serial:
            self.take(slot, table, row, weight)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take(self, slot: u64, table: Table, row: u64, weight: u64) -> cython.int:
        record: Records = self.slots.record(slot)
        self.file_rows.put(record.main_file, self.row_serial)
        if self.starts.at(slot) == ABSENT:
            self.starts.put(slot, self.sums.size)
            self.sums.grow_to(self.sums.size + record.counter_count, 0)
        sums: Words = self.sums.span(self.starts.at(slot), record.counter_count)
        counts: Words = table.counters.span(table.counter_starts.at(row), record.counter_count)
        add_weighted(sums, counts, record.counter_count, weight)
        if not record.has_decisions:
            return 0
        index: u64
        start: u64 = table.bitmap_starts.at(row)
        size: u64 = table.bitmap_starts.at(row + 1) - start
        old_size: u64 = self.bitmap_sizes.at(slot)
        if size > old_size:
            moved: u64 = self.bitmaps.size
            self.bitmaps.push_range(self.bitmaps, self.bitmap_starts.at(slot), old_size)
            self.bitmaps.grow_to(moved + size, 0)
            self.bitmap_starts.put(slot, moved)
            self.bitmap_sizes.put(slot, size)
        bits: Words = self.bitmaps.span(self.bitmap_starts.at(slot), size)
        for index in range(size):
            bits[index] |= table.bitmaps.at(start + index)
        return 0

    def sort_out(self, keep_all: cython.bint) -> tuple[Column, dict[int, bool], list[int]]:
        """The slots to report, those with mismatched data, and those with ambiguous counts.

        With each mismatched slot comes whether the profile's function is another binary's.
        With `keep_all`, such a slot is reported too, and another binary's function is no mismatch.
        """
        kept: Column = Column()
        mismatched = {}
        ambiguous = []
        unwanted: u64 = STRANGER if keep_all else STRANGER | NAMESAKE
        is_kept: Column = filled(self.states.size, False)
        slot: u64
        for slot in range(self.states.size):
            state: u64 = self.states.at(slot)
            if state & AMBIGUOUS:
                ambiguous.append(slot)
            is_fit: cython.bint = state & MATCHED or not state & unwanted
            if not (is_fit or self.slots.record(slot).is_unused):
                mismatched[slot] = not state & STRANGER
            shown: u64 = self.slots.replacement(slot, not keep_all)
            if shown == ABSENT and (is_fit or keep_all):
                shown = slot
            elif shown == ABSENT or not self.passes_for_unused(shown):
                continue
            if not is_kept.at(shown):
                is_kept.put(shown, True)
                kept.push(shown)
        return kept, mismatched, ambiguous

    @cython.cfunc
    def passes_for_unused(self, slot: u64) -> cython.bint:
        """llvm-cov lists such a function where the first binary has it, even if only as unused."""
        is_idle: cython.bint = self.states.at(slot) & MATCHED and self.starts.at(slot) == ABSENT
        return is_idle and not self.slots.record(slot).hash

    def that_ran(self) -> Column:
        slots: Column = Column()
        slot: u64
        for slot in range(self.starts.size):
            if self.starts.items[slot] != ABSENT:
                slots.push(slot)
        return slots

    def by_build(self, slots: Column, builds: u64) -> list[Column]:
        parts = [Column() for _ in range(builds)]
        index: u64
        for index in range(slots.size):
            part: Column = parts[self.slots.index.second(slots.at(index))]
            part.push(slots.at(index))
        return parts

    def evaluate(self, slots: Column) -> tuple[Functions, dict[int, int]]:
        """A function for each record of the slots, and the MC/DC bitmaps by function."""
        records: Column = Column()
        numbers: Column = filled(self.slots.mappings.size, ABSENT)
        index: u64
        slot: u64
        for index in range(slots.size):
            record: u64 = self.slots.index.first(slots.at(index))
            if numbers.at(record) == ABSENT:
                numbers.put(record, records.size)
                records.push(record)
        functions: Functions = Functions(self.slots.mappings, records)
        with cython.nogil:
            room: u64 = 0
            for index in range(slots.size):
                if self.starts.at(slots.at(index)) != ABSENT:
                    room += 2 * self.slots.record(slots.at(index)).region_count
            functions.counts.reserve(room)
            for index in range(slots.size):
                slot = slots.at(index)
                if self.starts.at(slot) != ABSENT:
                    count: u64 = self.slots.record(slot).counter_count
                    sums: Words = self.sums.span(self.starts.at(slot), count)
                    functions.add_counts(numbers.at(self.slots.index.first(slot)), sums)
        bitmaps: dict[int, int] = {}
        for index in range(slots.size if self.bitmaps.size else 0):
            slot = slots.at(index)
            start: u64 = self.bitmap_starts.at(slot)
            if self.bitmap_sizes.at(slot):
                bits = self.bitmaps.view()[start : start + self.bitmap_sizes.at(slot)].tolist()
                number = numbers.at(self.slots.index.first(slot))
                bitmaps[number] = bitmaps.get(number, 0) | int.from_bytes(bytes(bits), "little")
        return functions, bitmaps


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fits(record: Records, hashed: u64, counters: u64) -> cython.bint:
    return record.hash == hashed and record.counter_count <= counters and not record.is_unused


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def any_bits(counts: Words, count: u64) -> u64:
    bits: u64 = 0
    index: u64
    for index in range(count):
        bits |= counts[index]
    return bits


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add_weighted(sums: Words, counts: Words, count: u64, weight: u64) -> cython.void:
    index: u64
    for index in range(count):
        sums[index] = saturating_add(sums[index], saturating_multiply(counts[index], weight))


def split_off(table: Table, name_hash: u64) -> tuple[Column, Column]:
    """The rows with that name, and the other rows."""
    named: Column = Column()
    others: Column = Column()
    row: u64
    for row in range(table.hash.size):
        if table.names.hash_of(table.name.at(row)) == name_hash:
            named.push(row)
        else:
            others.push(row)
    return named, others
