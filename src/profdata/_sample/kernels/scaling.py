"""Scales the counts of a sample table."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.order import Order
from cython.cimports.profdata._sample.kernels.table import (
    LINE_WORDS,
    RECORD_WORDS,
    TALLY_WORDS,
    RecordRow,
    SampleTable,
)

from profdata._base.hints import Any

# Which words of a Record, a Line and a Tally are counts. See table.pxd.
_TOTAL_AND_HEAD = (2, 3)
_LINE_COUNT = (1,)
_TALLY_COUNT = (2,)


def scaled_table(source: SampleTable, scaling: Any) -> SampleTable:
    """Apply a `Scaling` to every total, head, line, call target and vtable, inlinees' too."""
    table: SampleTable = SampleTable(source.names, source.hashed)
    table.frames = source.frames
    table.functions.push_range(source.functions, 0, source.functions.size)
    table.records = scaling.scaled(source.records, RECORD_WORDS, _TOTAL_AND_HEAD)
    table.lines = scaling.scaled(source.lines, LINE_WORDS, _LINE_COUNT)
    table.tallies = scaling.scaled(source.tallies, TALLY_WORDS, _TALLY_COUNT)
    # Rounding makes counts equal, and then the names decide the order.
    order: Order = Order(table)
    pending: Column = Column()
    row: u64
    with cython.nogil:
        pending.push_range(table.functions, 0, table.functions.size)
        while pending.size:
            record: RecordRow = table.record(pending.at(pending.size - 1))
            pending.size -= 1
            order.sort_tallies(record.targets, True)
            for row in range(record.inlinees.start, record.inlinees.stop):
                pending.push(row)
        order.sort_functions()
    return table
