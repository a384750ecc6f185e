"""How often functions were entered and how hot they are, wherever they were inlined."""

import cython
from cython.cimports.profdata._native.checks import ABSENT, saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.table import RecordRow, SampleTable, size_of

from profdata._native.column import filled


def entry_count(table: SampleTable, record: RecordRow, trust_head: cython.bint) -> u64:
    """An estimate: the count at the first location, and at least 1 if there are samples at all."""
    if trust_head and record.head:
        return record.head
    count: u64 = 0
    if size_of(record.lines):
        count = table.line(record.lines.start).count
    if size_of(record.inlinees):
        first: u64 = table.record(record.inlinees.start).location
        if not size_of(record.lines) or first <= table.line(record.lines.start).location:
            count = 0
            row: u64 = record.inlinees.start
            while row < record.inlinees.stop and table.record(row).location == first:
                count = saturating_add(count, entry_count(table, table.record(row), trust_head))
                row += 1
    return 1 if record.total and not count else count


@cython.final
@cython.cclass
class HeatBuckets:
    """Finds how hot each of some numbered groups of records is.

    A record counts for the bucket that its name was assigned, or else for that of the record into
    which it was inlined.
    """

    table: SampleTable
    trust_head: cython.bint
    # For each name, its bucket or ABSENT, and whether several functions share the name.
    bucket_of: Column
    ambiguous: Column
    # For each bucket.
    sampled: Column
    entries: Column
    peaks: Column

    def __init__(self, table: SampleTable, trust_head: cython.bint, buckets: u64) -> None:
        self.table = table
        self.trust_head = trust_head
        self.bucket_of = filled(len(table.names), ABSENT)
        self.ambiguous = filled(len(table.names), False)
        self.sampled = filled(buckets, False)
        self.entries = filled(buckets, 0)
        self.peaks = filled(buckets, 0)

    def assign(self, name: u64, bucket: u64, *, ambiguous: cython.bint = False) -> None:
        """An ambiguous name counts for its bucket only where it is not inlined."""
        self.bucket_of.put(name, bucket)
        self.ambiguous.put(name, ambiguous)

    def measure(self) -> dict[int, int]:
        """For each bucket with a record, the larger of its entries and its hottest line."""
        index: u64
        with cython.nogil:
            for index in range(self.table.functions.size):
                record: RecordRow = self.table.function(index)
                self.visit(record, self.bucket_of.at(record.name))
        return {
            bucket: max(self.entries[bucket], self.peaks[bucket])
            for bucket, sampled in enumerate(self.sampled)
            if sampled
        }

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def visit(self, record: RecordRow, bucket: u64) -> cython.int:
        known: cython.bint = self.bucket_of.at(record.name) != ABSENT
        if known and not self.ambiguous.at(record.name):
            bucket = self.bucket_of.at(record.name)
        row: u64
        if bucket != ABSENT:
            self.sampled.put(bucket, True)
            if known:
                entries: u64 = entry_count(self.table, record, self.trust_head)
                self.entries.put(bucket, saturating_add(self.entries.at(bucket), entries))
            for row in range(record.lines.start, record.lines.stop):
                self.peaks.put(bucket, max(self.peaks.at(bucket), self.table.line(row).count))
        for row in range(record.inlinees.start, record.inlinees.stop):
            self.visit(self.table.record(row), bucket)
        return 0
