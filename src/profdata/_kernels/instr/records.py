"""The table of instrumentation records, and ways to pick from it."""

from __future__ import annotations

import cython
from cython.cimports.profdata._kernels.checks import u64
from cython.cimports.profdata._kernels.column import Column
from cython.cimports.profdata._kernels.instr.records import extent
from cython.cimports.profdata._kernels.names import Names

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


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class Records:
    """One row for each function. Once built, a table is never changed, so tables share columns.

    Row r owns `counters[counter_starts[r]:counter_starts[r + 1]]`, at least one, and likewise its
    bitmap bytes, uniformity bytes and value sites. A row's sites are in order of kind. Site s
    owns `entry_starts[s]:entry_starts[s + 1]` of `values` and `value_counts`.
    """

    def __init__(self, names: Names) -> None:
        self.names = names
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

    def push_row(self, source: Records, row: u64) -> cython.int:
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
        self.end_row(self.names.add(name), hashed)

    def append(self, source: Records, rows: Column) -> None:
        index: u64
        with cython.nogil:
            for index in range(rows.size):
                self.push_row(source, rows.at(index))

    def select(self, rows: Column) -> Records:
        selected = Records(self.names)
        selected.append(self, rows)
        return selected

    def replace(self, **columns: object) -> Records:
        """A table that shares all but the given columns, or `names`, with this one."""
        changed: Records = Records.__new__(Records)
        for field in ("names", *COLUMNS):
            setattr(changed, field, columns[field] if field in columns else getattr(self, field))
        return changed


@cython.cfunc
@cython.inline
@cython.nogil
def push_part(target: Column, source: Column, starts: Column, index: u64) -> cython.int:
    return target.push_range(source, starts.at(index), extent(starts, index))


@cython.cfunc
@cython.nogil
def any_set(items: Column, starts: Column, first_row: u64, end_row: u64) -> cython.bint:
    index: u64
    for index in range(starts.at(first_row), starts.at(end_row)):
        if items.at(index):
            return True
    return False


def rows_of_names_that_ran(records: Records) -> Column:
    """Leave out a name if all its records, which must be adjacent, hold only zeros."""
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


def has_repeated_name(records: Records) -> bool:
    """Records of one name must be adjacent."""
    row: u64
    for row in range(1, records.name.size):
        if records.name.at(row) == records.name.at(row - 1):
            return True
    return False
