"""Lists the regions and branch sides of mappings at their places in one source file.

What a macro brings is put at the macro's outermost use, which is where a reader sees it.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.profdata._coverage.kernels.functions import (
    Function,
    Functions,
)
from cython.cimports.profdata._coverage.kernels.mappings import (
    CODE,
    EXPANSION,
    Regions,
    column_of,
    is_branch,
    line_of,
)
from cython.cimports.profdata._coverage.kernels.report_places import ROW_WORDS
from cython.cimports.profdata._coverage.kernels.segments import HAS_COUNT, IS_GAP, Sweep
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, saturating_add, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.pairs import mix
from cython.cimports.profdata._native.sorting import sort_pairs

# A file id that waits is its next region, the end of its regions, and a hash of the way to it.
FRAME_WORDS = cython.declare(u64, 3)
# Sorting by insertion gives up once it has moved the rows by this many places on average.
MOST_STEPS = cython.declare(u64, 8)


@cython.final
@cython.cclass
class Places:
    """The regions and branch sides of some functions, each once and with the sum of its counts."""

    def __init__(self, wants_regions: cython.bint) -> None:
        self.region_rows, self.side_rows, self.frames = Column(), Column(), Column()
        self.order, self.keys = Column(), Column()
        self.wants_regions = wants_regions
        self.region_guess = self.side_guess = ABSENT

    def find(self, functions: Functions, members: Column, file: u64, only: u64) -> cython.int:
        """Those in a file, or in its file id `only`. It is quickest if the members are by start."""
        self.region_rows.size = self.side_rows.size = 0
        function = cython.declare(Function)
        start: u64 = ABSENT
        first_region: u64 = 0
        first_side: u64 = 0
        member: u64
        top: u64
        for member in range(members.size):
            functions.get(members.at(member), cython.address(function))
            if function.record.start != start:
                start = function.record.start
                first_region, first_side = self.region_rows.size, self.side_rows.size
            # Most instantiations of a template have the rows of its first.
            self.region_guess, self.side_guess = first_region, first_side
            for top in range(function.record.file_id_count):
                is_root: cython.bint = function.file_ids[top].root == top
                is_wanted: cython.bint = is_root if only == ABSENT else top == only
                if is_wanted and function.file_ids[top].file == file:
                    self.add_tree(cython.address(function), top)
        return self.finish()

    def finish(self) -> cython.int:
        self.region_guess = self.side_guess = ABSENT
        unite(self.region_rows, self.order, self.keys)
        return unite(self.side_rows, self.order, self.keys)

    def count_as_in(self, sweep: Sweep) -> cython.int:
        """A region that never ran takes the count that the sum of all builds gives its start.

        Compilers cut a function into different regions, and so do the releases of one. A region
        that only one build has is covered all the same if another build ran its code.
        """
        passed: u64 = 0
        index: u64
        for index in range(self.region_rows.size // ROW_WORDS):
            row: Words = self.region_rows.span(index * ROW_WORDS, ROW_WORDS)
            while passed < sweep.places.size and sweep.places.at(passed) <= row[0]:
                passed += 1
            is_open: cython.bint = passed and not (row[2] or row[4])
            if is_open and sweep.flags.at(passed - 1) & (HAS_COUNT | IS_GAP) == HAS_COUNT:
                row[4] = sweep.counts.at(passed - 1)
        return 0

    def add_tree(self, function: cython.pointer[Function], top: u64) -> cython.int:
        """Go through a file id and all that it expands, in the order of the source."""
        index: u64 = function.file_ids[top].first_region
        stop: u64 = function.file_ids[top].end_region
        way_here: u64 = 0
        shown: Regions = function.regions
        # How many conditions the present outermost use of a macro has brought so far.
        conditions: u64 = 0
        # The last code region. Those of equal extent follow each other, and each counts.
        previous: Regions = cython.NULL
        repeats: u64 = 0
        frame: Words
        while index < stop or self.frames.size:
            if index == stop:
                frame = self.frames.span(self.frames.size - FRAME_WORDS, FRAME_WORDS)
                index, stop, way_here = frame[0], frame[1], frame[2]
                self.frames.size -= FRAME_WORDS
                continue
            region: Regions = function.regions + index
            counts: Words = function.counts + 2 * index
            index += 1
            way: u64 = 0
            if self.frames.size:
                way = mix(mix(way_here, region.start), region.end) | 1
            else:
                shown, conditions = region, 0
            if region.kind == CODE and self.wants_regions:
                is_repeat: cython.bint = (
                    previous != cython.NULL
                    and previous.file_id == region.file_id
                    and previous.start == region.start
                    and previous.end == region.end
                )
                previous, repeats = region, repeats + 1 if is_repeat else 0
                self.region_guess = add_row(
                    self.region_rows, self.region_guess, shown, way + 2 * repeats, 0, counts[0]
                )
            elif is_branch(region):
                conditions += way != 0
                within: u64 = conditions << 32 | way & U32_MAX
                guess: u64 = self.side_guess
                # A side whose counter is the constant 0 is one that the compiler ruled out.
                if region.counter:
                    guess = add_row(self.side_rows, guess, shown, within, 0, counts[0])
                if region.other:
                    guess = add_row(self.side_rows, guess, shown, within, 1, counts[1])
                self.side_guess = guess
            elif region.kind == EXPANSION:
                frame = self.frames.append_span(FRAME_WORDS)
                frame[0], frame[1], frame[2] = index, stop, way_here
                index = function.file_ids[region.other].first_region
                stop, way_here = function.file_ids[region.other].end_region, way
        return 0


def count_covered(rows: Column) -> tuple[u64, u64]:
    """How many of the rows have a count, and how many they are."""
    covered: u64 = 0
    index: u64
    for index in range(rows.size // ROW_WORDS):
        covered += rows.items[index * ROW_WORDS + 4] != 0
    return covered, rows.size // ROW_WORDS


def sides_of(functions: Functions, members: Column, file: u64, file_id: int | None) -> list[Column]:
    """The columns of a `Branches` table for the members in a file, or in one file id."""
    only: u64 = ABSENT if file_id is None else file_id
    places: Places = Places(wants_regions=False)
    columns: PlaceColumns = PlaceColumns()
    with cython.nogil:
        places.find(functions, members, file, only)
        columns.fill(places.side_rows, True)
    return columns.of_branches()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(0xBADBADBADBADBAD, check=False)
def add_row(rows: Column, guess: u64, shown: Regions, within: u64, side: u64, count: u64) -> u64:
    """The count goes to the row at `guess` if that has this place. Return the next guess."""
    row: Words
    if guess < rows.size:
        row = rows.span(guess, ROW_WORDS)
        if row[0] == shown.start and row[1] == shown.end and row[2] == within and row[3] == side:
            row[4] = saturating_add(row[4], count)
            return guess + ROW_WORDS
    row = rows.append_span(ROW_WORDS)
    row[0], row[1], row[2], row[3], row[4] = shown.start, shown.end, within, side, count
    return ABSENT


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def comes_before(row: Words, other: Words) -> cython.bint:
    word: u64 = 0
    while word < ROW_WORDS - 2 and row[word] == other[word]:
        word += 1
    return row[word] < other[word]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sort_by_insertion(rows: Words, count: u64) -> cython.bint:
    """A function's rows come almost in order. False, with the work half done, if these do not."""
    held = cython.declare(u64[5])
    steps: u64 = 0
    index: u64
    for index in range(1, count):
        row: Words = rows + index * ROW_WORDS
        if not comes_before(row, row - ROW_WORDS):
            continue
        memcpy(held, row, 8 * ROW_WORDS)
        while row > rows and comes_before(held, row - ROW_WORDS):
            memcpy(row, row - ROW_WORDS, 8 * ROW_WORDS)
            row -= ROW_WORDS
            steps += 1
        memcpy(row, held, 8 * ROW_WORDS)
        if steps > MOST_STEPS * count:
            return False
    return True


@cython.cfunc
@cython.nogil
def sort_by_keys(rows: Column, order: Column, keys: Column) -> cython.int:
    """By start, and then those with one start by the other words. The two others are scratch."""
    count: u64 = rows.size // ROW_WORDS
    order.size = keys.size = 0
    index: u64
    for index in range(count):
        order.push(index * ROW_WORDS)
        keys.push(rows.items[index * ROW_WORDS])
    sort_pairs(keys.items, order.items, count)
    first: u64 = 0
    word: u64
    while first < count:
        stop: u64 = first + 1
        while stop < count and keys.items[stop] == keys.items[first]:
            stop += 1
        # The sort is stable, so the word that matters least comes first.
        for word in range(1, ROW_WORDS - 1 if stop - first > 1 else 0):
            for index in range(first, stop):
                keys.items[index] = rows.items[order.items[index] + ROW_WORDS - 1 - word]
            sort_pairs(keys.items + first, order.items + first, stop - first)
        first = stop
    keys.size = 0
    for index in range(count):
        memcpy(keys.append_span(ROW_WORDS), rows.items + order.items[index], 8 * ROW_WORDS)
    rows.size = 0
    return rows.push_range(keys, 0, keys.size)


@cython.cfunc
@cython.nogil
def unite(rows: Column, order: Column, keys: Column) -> cython.int:
    """Sort the rows, and add up those that differ only in their counts. The others are scratch."""
    count: u64 = rows.size // ROW_WORDS
    if not count:
        return 0
    if not sort_by_insertion(rows.items, count):
        sort_by_keys(rows, order, keys)
    last: Words = rows.items
    index: u64
    for index in range(1, count):
        row: Words = rows.items + index * ROW_WORDS
        if comes_before(last, row):
            last += ROW_WORDS
            if last != row:
                memcpy(last, row, 8 * ROW_WORDS)
        else:
            last[ROW_WORDS - 1] = saturating_add(last[ROW_WORDS - 1], row[ROW_WORDS - 1])
    rows.size = last - rows.items + ROW_WORDS
    return 0


@cython.final
@cython.cclass
class PlaceColumns:
    """The rows of `Places` as a column for each field."""

    def __init__(self) -> None:
        self.lines, self.columns = Column(), Column()
        self.end_lines, self.end_columns = Column(), Column()
        self.within, self.sides, self.counts = Column(), Column(), Column()

    def fill(self, rows: Column, has_sides: cython.bint) -> cython.int:
        count: u64 = rows.size // ROW_WORDS
        lines: Words = self.lines.append_span(count)
        columns: Words = self.columns.append_span(count)
        end_lines: Words = self.end_lines.append_span(count)
        end_columns: Words = self.end_columns.append_span(count)
        within: Words = self.within.append_span(count)
        sides: Words = self.sides.append_span(count if has_sides else 0)
        counts: Words = self.counts.append_span(count)
        index: u64
        for index in range(count):
            row: Words = rows.items + index * ROW_WORDS
            lines[index], columns[index] = line_of(row[0]), column_of(row[0])
            end_lines[index], end_columns[index] = line_of(row[1]), column_of(row[1])
            within[index], counts[index] = row[2], row[4]
            if has_sides:
                sides[index] = row[3]
        return 0

    def of_regions(self) -> list[Column]:
        """The columns of a `Regions` table."""
        columns = self.of_branches()
        return [*columns[:5], self.counts]

    def of_branches(self) -> list[Column]:
        """The columns of a `Branches` table."""
        places = self.lines, self.columns, self.end_lines, self.end_columns
        return [*places, self.within, self.sides, self.counts]


def outermost_use(
    functions: Functions, number: u64, file_id: u64, file: u64, top: int | None
) -> tuple[int, ...] | None:
    """Where a view of a file, or of the file id `top`, shows a file id of a function.

    None if it does not, and empty if the file id is the view's own. Otherwise the four numbers of
    the place of the macro's outermost use, and a hash of the way from there to the file id.
    """
    function = cython.declare(Function)
    functions.get(number, cython.address(function))
    if file_id >= function.record.file_id_count:
        raise IndexError(file_id)
    root: u64 = function.file_ids[file_id].root
    wanted: u64 = root if top is None else top
    use: Regions = cython.NULL
    way: u64 = 0
    while file_id != wanted and file_id != root:
        use = function.regions + function.file_ids[file_id].expansion
        way = mix(way, use.start)
        file_id = use.file_id
    if file_id != wanted or function.file_ids[file_id].file != file:
        return None
    if use == cython.NULL:
        return ()
    return line_of(use.start), column_of(use.start), line_of(use.end), column_of(use.end), way
