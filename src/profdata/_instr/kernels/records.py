"""The table of instrumentation records, and ways to pick from it."""

from __future__ import annotations

import cython
from cython.cimports.profdata._instr.kernels.records import extent
from cython.cimports.profdata._native.checks import MAX, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._native.column import counting, filled

# `alike_rows` compares names before sizes. Without a limit, two tables whose names all agree and
# whose sizes differ would have their names compared to the end for every row.
LONGEST_STRETCH = cython.declare(u64, 256)
# How many rows ahead of a loop memory is prefetched.
AHEAD = cython.declare(u64, 16)

COLUMNS = (
    "name",
    "hash",
    "counter_starts",
    "counters",
    "bitmap_starts",
    "bitmaps",
    "uniform_starts",
    "uniforms",
    "site_starts",
    "site_kinds",
    "entry_starts",
    "values",
    "value_counts",
)
"""The names of the columns of `Records`."""
# The columns in which two runs of one module may differ.
MEASURED = frozenset(("counters", "bitmaps", "uniforms", "entry_starts", "values", "value_counts"))


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class Records:
    """One row for each function. Once built, a table is never changed, so tables share columns.

    Row r owns `counters[counter_starts[r]:counter_starts[r + 1]]`, at least one, and likewise its
    bitmap bytes, uniformity bytes and value sites. A row's sites are in order of kind. Site s
    owns `entry_starts[s]:entry_starts[s + 1]` of `values` and `value_counts`.

    Tables with the same `module_key`, unless that is None, are runs of one module: they list the
    same functions in the same order, and differ only in what was measured. No counter is above
    `count_bound`.
    """

    def __init__(self, names: Names) -> None:
        self.names = names
        self.module_key: object = None
        self.count_bound = MAX
        self.name = Column()
        self.hash = Column()
        self.counter_starts = Column([0])
        self.counters = Column()
        self.bitmap_starts = Column([0])
        self.bitmaps = Column()
        self.uniform_starts = Column([0])
        self.uniforms = Column()
        self.site_starts = Column([0])
        self.site_kinds = Column()
        self.entry_starts = Column([0])
        self.values = Column()
        self.value_counts = Column()

    def end_row(self, name: u64, hashed: u64) -> cython.int:
        """Make a row of all that was pushed since the last one."""
        self.name.push(name)
        self.hash.push(hashed)
        self.counter_starts.push(self.counters.size)
        self.bitmap_starts.push(self.bitmaps.size)
        self.uniform_starts.push(self.uniforms.size)
        self.site_starts.push(self.site_kinds.size)
        return 0

    def reserve(self, rows: u64, counters: u64) -> cython.int:
        """Make room at once. Growing by steps copies the columns and leaves holes in the heap."""
        self.name.reserve(rows)
        self.hash.reserve(rows)
        self.counter_starts.reserve(rows)
        self.bitmap_starts.reserve(rows)
        self.uniform_starts.reserve(rows)
        self.site_starts.reserve(rows)
        return self.counters.reserve(counters)

    def push_row(self, source: Records, row: u64) -> cython.int:
        """Append a copy of one row of another table."""
        push_part(self.counters, source.counters, source.counter_starts, row)
        if source.bitmaps.size:
            push_part(self.bitmaps, source.bitmaps, source.bitmap_starts, row)
        if source.uniforms.size:
            push_part(self.uniforms, source.uniforms, source.uniform_starts, row)
        site: u64
        if source.site_kinds.size:
            for site in range(source.site_starts.at(row), source.site_starts.at(row + 1)):
                push_part(self.values, source.values, source.entry_starts, site)
                push_part(self.value_counts, source.value_counts, source.entry_starts, site)
                self.site_kinds.push(source.site_kinds.at(site))
                self.entry_starts.push(self.values.size)
        name: u64 = self.names.adopt(source.names, source.name.at(row))
        return self.end_row(name, source.hash.at(row))

    def __len__(self) -> int:
        return len(self.hash)

    def close_row(self, name: bytes, hashed: int) -> None:
        """`end_row` for Python callers, who give the name itself."""
        self.end_row(self.names.add(name), hashed)

    def append(self, source: Records, rows: Column) -> None:
        """Append copies of the given rows of another table."""
        index: u64
        with cython.nogil:
            self.reserve(rows.size, 0)
            for index in range(rows.size):
                self.push_row(source, rows.at(index))

    def select(self, rows: Column) -> Records:
        """A new table of the given rows, in the given order."""
        selected: Records = Records(self.names)
        site_numbers: Column = counting(self.site_kinds.size)
        sites: Column = Column()
        with cython.nogil:
            pick(self.name, rows, selected.name)
            pick(self.hash, rows, selected.hash)
            pick_parts(
                self.counters, self.counter_starts, rows, selected.counters, selected.counter_starts
            )
            pick_parts(
                self.bitmaps, self.bitmap_starts, rows, selected.bitmaps, selected.bitmap_starts
            )
            pick_parts(
                self.uniforms, self.uniform_starts, rows, selected.uniforms, selected.uniform_starts
            )
            pick_parts(site_numbers, self.site_starts, rows, sites, selected.site_starts)
            pick(self.site_kinds, sites, selected.site_kinds)
            pick_parts(
                self.values, self.entry_starts, sites, selected.values, selected.entry_starts
            )
            selected.entry_starts.size = 1
            pick_parts(
                self.value_counts,
                self.entry_starts,
                sites,
                selected.value_counts,
                selected.entry_starts,
            )
        selected.complete_starts()
        return selected

    def complete_starts(self) -> None:
        """Finish a table whose columns of starts stop where the rest would only repeat itself.

        They may share one column afterwards, so no row can be added.
        """
        self.entry_starts.grow_to(self.site_kinds.size + 1, self.values.size)
        size: u64 = self.hash.size + 1
        zeros: Column = filled(size, 0)
        self.bitmap_starts = completed(self.bitmap_starts, self.bitmaps, zeros)
        self.uniform_starts = completed(self.uniform_starts, self.uniforms, zeros)
        self.site_starts = completed(self.site_starts, self.site_kinds, zeros)

    def name_hashes(self) -> Column:
        """The MD5 hash of each row's name, by which values and traces refer to it."""
        hashes: Column = Column()
        row: u64
        for row in range(self.name.size):
            hashes.push(self.names.hash_of(self.name.at(row)))
        return hashes

    def with_names_in(self, names: Names) -> Records:
        """The same table with its names numbered in `names`, which gains those that it lacks."""
        numbers: Column = Column()
        with cython.nogil:
            names.adopt_all(self.names, self.name, numbers)
        return self.replace(names=names, name=numbers)

    def replace(self, **columns: object) -> Records:
        """A table that shares all but the given columns, or `names`, with this one."""
        changed: Records = Records.__new__(Records)
        changed.names = self.names
        changed.module_key = self.module_key if MEASURED.issuperset(columns) else None
        changed.count_bound = MAX if "counters" in columns else self.count_bound
        changed.name = self.name
        changed.hash = self.hash
        changed.counter_starts = self.counter_starts
        changed.counters = self.counters
        changed.bitmap_starts = self.bitmap_starts
        changed.bitmaps = self.bitmaps
        changed.uniform_starts = self.uniform_starts
        changed.uniforms = self.uniforms
        changed.site_starts = self.site_starts
        changed.site_kinds = self.site_kinds
        changed.entry_starts = self.entry_starts
        changed.values = self.values
        changed.value_counts = self.value_counts
        for field, column in columns.items():
            setattr(changed, field, column)
        return changed

    def with_counts(self, counters: Column, bound: u64) -> Records:
        """The same table with other counters, none of which may be above `bound`."""
        changed: Records = self.replace(counters=counters)
        changed.count_bound = bound
        return changed


@cython.cfunc
def completed(starts: Column, items: Column, zeros: Column) -> Column:
    if not items.size:
        return zeros
    starts.grow_to(zeros.size, items.size)
    return starts


@cython.cfunc
@cython.nogil
def pick(items: Column, indexes: Column, picked: Column) -> cython.int:
    target: Words = picked.append_span(indexes.size)
    index: u64
    for index in range(indexes.size):
        target[index] = items.at(indexes.at(index))
    return 0


@cython.cfunc
@cython.nogil
def pick_parts(
    items: Column, starts: Column, owners: Column, picked: Column, picked_starts: Column
) -> cython.int:
    """If there are no items at all, the starts are left for `complete_starts`."""
    if not items.size:
        return 0
    ends: Words = picked_starts.append_span(owners.size)
    total: u64 = 0
    index: u64
    for index in range(owners.size):
        prefetch(starts.items + owners.at(min(index + AHEAD, owners.size - 1)))
        total += extent(starts, owners.at(index))
        ends[index] = total
    picked.reserve(total)
    for index in range(owners.size):
        if index + 2 * AHEAD < owners.size:
            prefetch(starts.items + owners.at(index + 2 * AHEAD))
            prefetch(items.items + starts.at(owners.at(index + AHEAD)))
        push_part(picked, items, starts, owners.at(index))
    return 0


def list_owners(starts: Column, owners: Column) -> cython.int:
    """Set `owners` to the indexes that have items, without a branch that would be mispredicted."""
    count: u64 = starts.size - 1
    bounds: Words = starts.span(0, count + 1)
    owners.size = 0
    found: Words = owners.append_span(count)
    size: u64 = 0
    index: u64
    for index in range(count):
        found[size] = index
        size += bounds[index] != bounds[index + 1]
    owners.size = size
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
def push_part(target: Column, source: Column, starts: Column, index: u64) -> cython.int:
    return target.push_range(source, starts.at(index), extent(starts, index))


@cython.cfunc
@cython.inline
@cython.nogil
def same_extents(a: Column, a_row: u64, b: Column, b_row: u64, most: u64) -> u64:
    a_starts: Words = a.span(a_row, most + 1)
    b_starts: Words = b.span(b_row, most + 1)
    shift: u64 = a_starts[0] - b_starts[0]
    count: u64 = 0
    while count < most and a_starts[count + 1] - b_starts[count + 1] == shift:
        count += 1
    return count


def same_sizes(a: Records, a_row: u64, b: Records, b_row: u64, most: u64) -> u64:
    """How many consecutive rows, up to `most`, have as many counters, bits and sites in both."""
    count: u64 = same_extents(a.counter_starts, a_row, b.counter_starts, b_row, most)
    if a.bitmaps.size or b.bitmaps.size:
        count = same_extents(a.bitmap_starts, a_row, b.bitmap_starts, b_row, count)
    if a.uniforms.size or b.uniforms.size:
        count = same_extents(a.uniform_starts, a_row, b.uniform_starts, b_row, count)
    if not (a.site_kinds.size or b.site_kinds.size):
        return count
    count = same_extents(a.site_starts, a_row, b.site_starts, b_row, count)
    a_site: u64 = a.site_starts.at(a_row)
    b_site: u64 = b.site_starts.at(b_row)
    row: u64
    for row in range(count):
        while a_site < a.site_starts.at(a_row + row + 1):
            if a.site_kinds.at(a_site) != b.site_kinds.at(b_site):
                return row
            a_site += 1
            b_site += 1
    return count


def alike_rows(a: Records, a_row: u64, b: Records, b_row: u64) -> u64:
    """How many consecutive rows agree in name, hash and sizes. The tables share their `names`."""
    most: u64 = min(a.hash.size - a_row, b.hash.size - b_row, LONGEST_STRETCH)
    a_names: Words = a.name.span(a_row, most)
    b_names: Words = b.name.span(b_row, most)
    a_hashes: Words = a.hash.span(a_row, most)
    b_hashes: Words = b.hash.span(b_row, most)
    count: u64 = 0
    while count < most and a_names[count] == b_names[count] and a_hashes[count] == b_hashes[count]:
        count += 1
    return same_sizes(a, a_row, b, b_row, count) if count else 0


@cython.cfunc
@cython.nogil
def any_set(items: Column, starts: Column, first_row: u64, end_row: u64) -> cython.bint:
    index: u64
    for index in range(starts.at(first_row), starts.at(end_row)):
        if items.at(index):
            return True
    return False


def rows_of_names_that_ran(records: Records) -> Column:
    """All rows but those of names that hold only zeros. Records of one name must be adjacent."""
    rows: Column = Column()
    start: u64 = 0
    stop: u64
    row: u64
    with cython.nogil:
        for stop in range(1, records.name.size + 1):
            if stop < records.name.size and records.name.at(stop) == records.name.at(start):
                continue
            if any_set(records.counters, records.counter_starts, start, stop) or any_set(
                records.bitmaps, records.bitmap_starts, start, stop
            ):
                for row in range(start, stop):
                    rows.push(row)
            start = stop
    return rows


def order_hashes(records: Records, rows: Column) -> None:
    """Sort each stretch of `rows` that has one name by hash."""
    hashes: Column = Column()
    start: u64 = 0
    stop: u64
    index: u64
    with cython.nogil:
        for stop in range(1, rows.size + 1):
            prefetch(records.name.items + rows.at(min(stop + AHEAD, rows.size - 1)))
            name: u64 = records.name.at(rows.at(start))
            if stop < rows.size and records.name.at(rows.at(stop)) == name:
                continue
            if stop - start > 1:
                stretch: Words = rows.span(start, stop - start)
                hashes.size = 0
                for index in range(stop - start):
                    hashes.push(records.hash.at(stretch[index]))
                sort_pairs(hashes.span(0, hashes.size), stretch, hashes.size)
            start = stop


def has_repeated_name(records: Records) -> bool:
    """Whether some name has several records. Records of one name must be adjacent."""
    row: u64
    for row in range(1, records.name.size):
        if records.name.at(row) == records.name.at(row - 1):
            return True
    return False


def has_repeated_function(records: Records) -> bool:
    """Whether some name and hash have several records. Those must be adjacent."""
    row: u64
    for row in range(1, records.name.size):
        is_same_name: cython.bint = records.name.at(row) == records.name.at(row - 1)
        if is_same_name and records.hash.at(row) == records.hash.at(row - 1):
            return True
    return False
