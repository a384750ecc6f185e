"""Scales the counts of instrumentation records."""

from __future__ import annotations

import cython
from cython.cimports.profdata._instr.kernels.records import COUNT_LIMIT, Records, extent
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._base.hints import Any


def counters_without_marks(records: Records) -> Column:
    """The counters, with zeros for each record that has a warm or hot mark in place of counts."""
    counters: Column = Column()
    row: u64
    with cython.nogil:
        counters.reserve(records.counters.size)
        for row in range(records.hash.size):
            start: u64 = records.counter_starts.at(row)
            size: u64 = extent(records.counter_starts, row)
            if records.first_counter(row) > COUNT_LIMIT:
                counters.grow_to(start + size, 0)
            else:
                counters.push_range(records.counters, start, size)
    return counters


def scaled_records(records: Records, of_counters: Any, of_values: Any) -> Records:
    """Apply one `Scaling` to the counters, and one to the counts of values. All else stays."""
    counters: Column = of_counters.scaled(counters_without_marks(records))
    counts: Column = of_values.scaled(records.value_counts)
    values: Column = Column()
    row: u64
    index: u64
    with cython.nogil:
        for row in range(records.hash.size):
            if records.first_counter(row) > COUNT_LIMIT:
                starts: Words = records.counter_starts.span(row, 2)
                for index in range(starts[0], starts[1]):
                    counters.put(index, records.counters.at(index))
        values.push_range(records.values, 0, records.values.size)
        for index in range(records.site_kinds.size):
            first: u64 = records.entry_starts.at(index)
            size: u64 = extent(records.entry_starts, index)
            order_site(values.span(first, size), counts.span(first, size), size)
    return records.replace(counters=counters, values=values, value_counts=counts)


@cython.cfunc
@cython.nogil
def order_site(values: Words, counts: Words, size: u64) -> cython.int:
    """Rounding makes counts equal, and of those the lowest value comes first."""
    start: u64 = 0
    stop: u64
    for stop in range(1, size + 1):
        if stop == size or counts[stop] != counts[start]:
            if stop - start > 1:
                sort_pairs(values + start, counts + start, stop - start)
            start = stop
    return 0
