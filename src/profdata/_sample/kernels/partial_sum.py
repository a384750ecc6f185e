"""A sample table on its way through a merge: one input, or the sum of several.

A sum is not yet in a table's order. Its functions are by the numbers of their names and callers,
and what shares a location is in no particular order.

With checksums, which record wins depends on the order of the inputs, and that is only known at
the end. So a sum keeps one variant of a record for each checksum. A record without a checksum is
accepted only before the first that has one, so it has a variant for each input.
"""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.order import Order
from cython.cimports.profdata._sample.kernels.partial_sum import culprit
from cython.cimports.profdata._sample.kernels.table import (
    RECORD_WORDS,
    Range,
    RecordRow,
    SampleTable,
    size_of,
)


@cython.cfunc
@cython.nogil
def overflowed_under(total: PartialSum, row: u64) -> cython.bint:
    inlinees: Range = total.table.record(row).inlinees
    inlinee: u64
    for inlinee in range(inlinees.start, inlinees.stop):
        if overflowed_under(total, inlinee):
            return True
    return total.history(row).overflowed != 0


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class PartialSum:
    """One weighted input, or the sum of several, with each record's history."""

    def __init__(
        self, table: SampleTable, checksums: cython.bint, weight: u64 = 1, position: u64 = 0
    ) -> None:
        self.table = table
        self.checksums = checksums
        self.weight = weight
        self.position = position
        self.histories = Column()
        self.has_variants = False

    @property
    def size(self) -> int:
        return int(self.table.records.size + self.table.lines.size + self.table.tallies.size)

    def finish(self, hashed: cython.bint) -> tuple[SampleTable, list[tuple[int, bytes]]]:
        """Sort the rows of a sum that has no variants, after which it cannot be added to.

        Return its table, and the functions in which a count saturated, each with the position of
        the input to blame.
        """
        self.table.hashed = hashed
        overflows = []
        index: u64
        any_overflowed: u64 = 0
        for index in range(self.table.records.size // RECORD_WORDS):
            any_overflowed |= self.history(index).overflowed
        for index in range(self.table.functions.size if any_overflowed else 0):
            row: u64 = self.table.functions.at(index)
            if overflowed_under(self, row):
                overflows.append((culprit(self.history(row)), self.table.title(index)))
        order: Order = Order(self.table)
        with cython.nogil:
            for row in range(self.table.records.size // RECORD_WORDS):
                record: RecordRow = self.table.record(row)
                if size_of(record.targets) > 1:
                    order.sort_tallies(record.targets, True)
                if size_of(record.vtables) > 1:
                    order.sort_tallies(record.vtables, False)
                if size_of(record.inlinees) > 1:
                    order.sort_inlinees(record.inlinees)
            order.sort_functions()
        return self.table, overflows
