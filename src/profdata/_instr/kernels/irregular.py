"""Raw records that differ in size or pointer rule, or that leave gaps in their section."""

import cython
from cython.cimports.profdata._native.checks import ABSENT, MAX, Bytes, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor, load_u16, load_u32, load_u64
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.sorting import sort_pairs


@cython.final
@cython.cclass
class RecordFinder:
    """Finds where records start, when each may have any of several layouts.

    A record starts with the hash of one of the `names`. If the file was cut before those, only
    the record's other fields show whether it is one.
    """

    section: Cursor
    names: Names
    has_names: cython.bint
    most_counters: u64
    sizes: Column
    count_offsets: Column
    blank_starts: Column
    blanks: Column
    last_name: u64

    def __init__(self, section: Cursor, names: Names | None, most_counters: u64) -> None:
        self.section = section
        self.names = Names() if names is None else names
        self.has_names = names is not None
        self.most_counters = most_counters
        self.sizes = Column()
        self.count_offsets = Column()
        self.blank_starts = Column([0])
        self.blanks = Column()
        self.last_name = 0

    def add_layout(self, size: u64, count_offset: u64, blanks: list[int]) -> None:
        """`blanks` are the offsets of bytes that must be zero. Earlier layouts are preferred."""
        self.sizes.push(size)
        self.count_offsets.push(count_offset)
        self.blanks.extend(blanks)
        self.blank_starts.push(self.blanks.size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def count_at(self, start: u64, layout: u64) -> u64:
        at: u64 = self.section.offset + start + self.count_offsets.at(layout)
        return load_u32(self.section.span(at, 4), self.section.big_endian)

    @cython.ccall
    @cython.nogil
    @cython.exceptval(-1)
    def fits(self, start: u64, layout: u64) -> cython.bint:
        """Whether the bytes at `start` can be a record of this layout."""
        at: u64 = self.section.offset + start
        if self.sizes.at(layout) > self.section.end - at:
            return False
        count: u64 = self.count_at(start, layout)
        if count == 0 or count > self.most_counters:
            return False
        index: u64
        for index in range(self.blank_starts.at(layout), self.blank_starts.at(layout + 1)):
            if self.section.span(at + self.blanks.at(index), 1)[0]:
                return False
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def is_record(self, start: u64) -> cython.bint:
        at: u64 = self.section.offset + start
        layout: u64
        if not self.has_names:
            for layout in range(self.sizes.size):
                if self.fits(start, layout):
                    return True
            return False
        if self.section.end - at < 8:
            return False
        hashed: u64 = load_u64(self.section.span(at, 8), self.section.big_endian)
        self.last_name = self.names.find_near(hashed, self.last_name + 1)
        return self.last_name != ABSENT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def layout_before_another(self, start: u64) -> u64:
        layout: u64
        for layout in range(self.sizes.size):
            if self.fits(start, layout):
                if self.is_record(start + self.sizes.at(layout)):
                    return layout
                if not self.has_names:
                    break
        return ABSENT

    def walk(self) -> tuple[Column, Column]:
        """Each record's start, and the layout of all but the last, whose end nothing marks."""
        starts: Column = Column([0])
        layouts: Column = Column()
        start: u64 = 0
        claimed: u64 = 0
        with cython.nogil:
            layout: u64 = self.layout_before_another(start)
            while layout != ABSENT:
                claimed += self.count_at(start, layout)
                # Without names, what follows the last record in memory can pass for another.
                if claimed >= self.most_counters and not self.has_names:
                    break
                start += self.sizes.at(layout)
                starts.push(start)
                layouts.push(layout)
                layout = self.layout_before_another(start)
        return starts, layouts


def read_scattered(section: Cursor, starts: Column, layouts: Column, places: Column) -> Column:
    """One field of each record. `places` has its offset and width in each layout; 0 is absent."""
    column: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(starts.size):
            width: u64 = places.at(2 * layouts.at(row) + 1)
            offset: u64 = starts.at(row) + places.at(2 * layouts.at(row))
            field: Bytes = section.span(section.offset + offset, width)
            if width == 8:
                column.push(load_u64(field, section.big_endian))
            elif width == 4:
                column.push(load_u32(field, section.big_endian))
            else:
                column.push(load_u16(field, section.big_endian) if width == 2 else 0)
    return column


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def distance(a: u64, b: u64, mask: u64) -> u64:
    return min(a - b & mask, b - a & mask)


def split_pointers(
    pointers: Column, starts: Column, lengths: Column, landmark: u64, reach: u64, mask: u64
) -> tuple[Column, Column, Column]:
    """Tell addresses, within `reach` of the `landmark`, from distances, which are as near to 0.

    Gives the pointers, with distances measured from the first record; then the lengths of the
    rows with addresses, and of those with distances, each with 0 for the other rows.
    """
    targets: Column = Column()
    absolute: Column = Column()
    relative: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(pointers.size):
            pointer: u64 = pointers.at(row)
            from_zero: u64 = distance(pointer, 0, mask)
            is_address: cython.bint = distance(pointer, landmark, mask) < min(from_zero, reach)
            targets.push(pointer if is_address else pointer + starts.at(row) & mask)
            absolute.push(lengths.at(row) if is_address else 0)
            relative.push(lengths.at(row) if from_zero < reach and not is_address else 0)
    return targets, absolute, relative


def count_and_lowest(targets: Column, lengths: Column) -> tuple[int, int]:
    """How many rows have a length, and the lowest of their targets."""
    rows: u64 = 0
    lowest: u64 = MAX
    row: u64
    with cython.nogil:
        for row in range(targets.size):
            if lengths.at(row):
                rows += 1
                lowest = min(lowest, targets.at(row))
    return rows, lowest


def flag_either(one: Column, other: Column) -> Column:
    """Not 0 in the rows where one of the columns is not."""
    flags: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(one.size):
            flags.push(one.at(row) | other.at(row))
    return flags


def have_a_key_in_common(keys: Column, one: Column, other: Column) -> bool:
    """Whether a row where `one` is not 0 has the key of a row where `other` is not."""
    seen: PairIndex = PairIndex()
    found: cython.bint = False
    row: u64
    with cython.nogil:
        for row in range(keys.size):
            if one.at(row):
                seen.intern(keys.at(row), 0)
        for row in range(keys.size):
            if other.at(row) and seen.find(keys.at(row), 0) != ABSENT:
                found = True
    return bool(found)


def rebase(targets: Column, base: u64, others: Column, other_base: u64, mask: u64) -> Column:
    """Offsets from `base`, or from `other_base` in the rows where `others` is not 0."""
    offsets: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(targets.size):
            offsets.push(targets.at(row) - (other_base if others.at(row) else base) & mask)
    return offsets


def find_gaps(
    offsets: Column, lengths: Column, owners: Column, first: u64, stop: u64, width: u64
) -> tuple[Column, int, int | None]:
    """What rows of `width`-byte items leave out of the bytes from `first` to `stop`.

    Gives the gaps, as (offset, length) spans; how many rows start where another of the same owner
    does; and a row that otherwise overlaps another or lies outside, if there is one.
    Of rows that share a start, only the shortest must fit: an overridden weak function's record
    keeps its own length, and points at the counters of the definition that the linker chose.
    """
    keys: Column = Column()
    rows: Column = Column()
    gaps: Column = Column()
    repeats: u64 = 0
    stray: u64 = ABSENT
    end: u64 = first
    owned_end: u64 = first
    row: u64
    index: u64
    with cython.nogil:
        for row in range(offsets.size):
            if lengths.at(row):
                keys.push(offsets.at(row))
                rows.push(row)
        sort_pairs(keys.span(0, keys.size), rows.span(0, rows.size), keys.size)
        for index in range(rows.size):
            row = rows.at(index)
            start: u64 = keys.at(index)
            if start < first or start > stop or lengths.at(row) > (stop - start) // width:
                stray = row
                break
            if start > end:
                gaps.push(end)
                gaps.push((start - end) // width)
            row_end: u64 = start + lengths.at(row) * width
            if start >= owned_end:
                owned_end = row_end
            elif start == keys.at(index - 1) and owners.at(row) == owners.at(rows.at(index - 1)):
                owned_end = min(owned_end, row_end)
                repeats += 1
            else:
                stray = row
                break
            end = max(end, row_end)
        if end < stop:
            gaps.push(end)
            gaps.push((stop - end) // width)
    return gaps, repeats, None if stray == ABSENT else int(stray)


def joined(parts: list[Column]) -> Column:
    """The parts, one after another."""
    column: Column = Column()
    part: Column
    for part in parts:
        column.push_range(part, 0, part.size)
    return column


def rows_with_new_keys(keys: Column, kept: u64) -> Column:
    """The first `kept` rows, and each later one whose key has not come up."""
    seen: PairIndex = PairIndex()
    rows: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(keys.size):
            known: u64 = seen.size
            if seen.intern(keys.at(row), 0) == known or row < kept:
                rows.push(row)
    return rows


def picked(source: Column, rows: Column) -> Column:
    """The items of `source` at the given rows."""
    column: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(rows.size):
            column.push(source.at(rows.at(index)))
    return column
