"""A sample table on its way through a merge: one input, or the sum of several.

A sum is not yet in a table's order. Its functions, and the rows that share a location, are in no
particular order.

With checksums, which record wins depends on the order of the inputs, and that is only known at
the end. So a sum keeps one variant of a record for each checksum. A record without a checksum is
accepted only before the first that has one, so it has a variant for each input.
"""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.table import (
    SampleTable,
)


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
        """The bytes of its rows."""
        return 8 * int(self.table.records.size + self.table.lines.size + self.table.tallies.size)

    def is_as_read(self, hashed: cython.bint) -> bool:
        """Whether it is one input without a weight, and so already the table of its own merge."""
        return bool(not self.is_sum() and self.weight == 1 and self.table.hashed == hashed)
