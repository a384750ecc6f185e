"""Lists the regions and branch sides of mappings at their places in one source file.

What a macro brings is put at the macro's outermost use, which is where a reader sees it.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp, memcpy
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
from cython.cimports.profdata._native.checks import ABSENT, MAX, U32_MAX, saturating_add, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.pairs import mix
from cython.cimports.profdata._native.sorting import sort_pairs

# A file id under way is its next region, the end of its regions, and a hash of the way to it.
FRAME_WORDS = cython.declare(u64, 3)


@cython.final
@cython.cclass
class Places:
    """The regions and branch sides of some functions, each once and with the sum of its counts."""

    def __init__(
        self,
        functions: Functions,
        members: Column,
        file: u64,
        file_id: int | None,
        wants_regions: cython.bint,
    ) -> None:
        self.region_rows, self.side_rows, self.frames = Column(), Column(), Column()
        self.order, self.keys = Column(), Column()
        self.wants_regions = wants_regions
        only: u64 = ABSENT if file_id is None else file_id
        function = cython.declare(Function)
        member: u64
        top: u64
        with cython.nogil:
            for member in range(members.size):
                functions.get(members.at(member), cython.address(function))
                for top in range(function.record.file_id_count):
                    is_root: cython.bint = function.file_ids[top].root == top
                    is_wanted: cython.bint = is_root if only == ABSENT else top == only
                    if is_wanted and function.file_ids[top].file == file:
                        self.add_tree(cython.address(function), top)
            self.finish()

    def finish(self) -> cython.int:
        unite(self.region_rows, self.order, self.keys)
        return unite(self.side_rows, self.order, self.keys)

    def enter(self, function: cython.pointer[Function], file_id: u64, way: u64) -> cython.int:
        self.frames.push(function.file_ids[file_id].first_region)
        self.frames.push(function.file_ids[file_id].end_region)
        return self.frames.push(way)

    def add_tree(self, function: cython.pointer[Function], top: u64) -> cython.int:
        """Go through a file id and all that it expands, in the order of the source."""
        self.enter(function, top, 0)
        shown: Regions = function.regions
        # How many conditions the present outermost use of a macro has brought so far.
        conditions: u64 = 0
        # The last code region. Those of equal extent follow each other, and each counts.
        previous: Regions = cython.NULL
        repeats: u64 = 0
        while self.frames.size:
            frame: Words = self.frames.span(self.frames.size - FRAME_WORDS, FRAME_WORDS)
            if frame[0] == frame[1]:
                self.frames.size -= FRAME_WORDS
                continue
            region: Regions = function.regions + frame[0]
            counts: Words = function.counts + 2 * frame[0]
            frame[0] += 1
            way: u64 = 0
            if self.frames.size == FRAME_WORDS:
                shown, conditions = region, 0
            else:
                way = mix(mix(frame[2], region.start), region.end) | 1
            if region.kind == EXPANSION:
                self.enter(function, region.other, way)
            elif region.kind == CODE and self.wants_regions:
                is_repeat: cython.bint = (
                    previous != cython.NULL
                    and previous.file_id == region.file_id
                    and previous.start == region.start
                    and previous.end == region.end
                )
                previous, repeats = region, repeats + 1 if is_repeat else 0
                add_row(self.region_rows, shown, way + 2 * repeats, 0, counts[0])
            elif is_branch(region):
                conditions += way != 0
                within: u64 = conditions << 32 | way & U32_MAX
                # A side whose counter is the constant 0 is one that the compiler ruled out.
                if region.counter:
                    add_row(self.side_rows, shown, within, 0, counts[0])
                if region.other:
                    add_row(self.side_rows, shown, within, 1, counts[1])
        return 0

    def regions(self) -> list[Column]:
        """The columns of a `Regions` table."""
        columns = split(self.region_rows)
        return [*columns[:5], columns[6]]

    def sides(self) -> list[Column]:
        """The columns of a `Branches` table."""
        return split(self.side_rows)


@cython.cfunc
@cython.inline
@cython.nogil
def add_row(rows: Column, shown: Regions, within: u64, side: u64, count: u64) -> cython.int:
    row: Words = rows.append_span(ROW_WORDS)
    row[0], row[1], row[2], row[3], row[4] = shown.start, shown.end, within, side, count
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def are_in_order(rows: Column, order: Words, count: u64) -> cython.bint:
    """For rows with one start. The two sides of a condition are, and so need no sorting."""
    index: u64
    for index in range(1, count):
        before: Words = rows.items + order[index - 1]
        row: Words = rows.items + order[index]
        word: u64 = 1
        while word < ROW_WORDS - 2 and row[word] == before[word]:
            word += 1
        if row[word] < before[word]:
            return False
    return True


@cython.cfunc
@cython.nogil
def unite(rows: Column, order: Column, keys: Column) -> cython.int:
    """Sort the rows, and add up those that differ only in their counts. The others are scratch."""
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
        if not are_in_order(rows, order.items + first, stop - first):
            # The sort is stable, so the word that matters least comes first.
            for word in range(1, ROW_WORDS - 1):
                for index in range(first, stop):
                    keys.items[index] = rows.items[order.items[index] + ROW_WORDS - 1 - word]
                sort_pairs(keys.items + first, order.items + first, stop - first)
        first = stop
    keys.size = 0
    last: Words = cython.NULL
    for index in range(count):
        row: Words = rows.items + order.items[index]
        if last != cython.NULL and not memcmp(last, row, 8 * (ROW_WORDS - 1)):
            last[ROW_WORDS - 1] = saturating_add(last[ROW_WORDS - 1], row[ROW_WORDS - 1])
        else:
            last = keys.append_span(ROW_WORDS)
            memcpy(last, row, 8 * ROW_WORDS)
    rows.size = 0
    return rows.push_range(keys, 0, keys.size)


@cython.cfunc
def field_of(rows: Column, word: u64, shift: u64, mask: u64) -> Column:
    field: Column = Column()
    values: Words = field.append_span(rows.size // ROW_WORDS)
    row: u64
    for row in range(field.size):
        values[row] = rows.items[row * ROW_WORDS + word] >> shift & mask
    return field


@cython.cfunc
def split(rows: Column) -> list[Column]:
    """A column for each field, with the two places as lines and columns."""
    columns = []
    word: u64
    for word in range(ROW_WORDS):
        if word < 2:
            columns.append(field_of(rows, word, 32, U32_MAX))
        columns.append(field_of(rows, word, 0, U32_MAX if word < 2 else MAX))
    return columns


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
