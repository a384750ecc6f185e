"""Questions about a whole table: what it holds, its summary, and whether it equals another."""

import cython
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import U32_MAX, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.table import (
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
    discriminator_of,
    size_of,
)

from profdata._native.column import counting
from profdata._native.sorting import sorted_by_key


def as_stored(table: SampleTable) -> Column:
    """The indexes of the functions in the order of their rows, which is the quickest to walk."""
    return sorted_by_key(counting(table.functions.size), table.functions)


@cython.final
@cython.cclass
class Features:
    """What a writer must know of a table before it starts. One walk over the rows finds all."""

    table: SampleTable
    # For each name, whether a function refers to it.
    is_used: Buffer
    # The bits that are set in any record's attributes, and in any inlinee's.
    attributes = cython.declare(u64, visibility="readonly")
    inlinee_attributes = cython.declare(u64, visibility="readonly")
    inlinee_checksums = cython.declare(cython.bint, visibility="readonly")
    vtables = cython.declare(cython.bint, visibility="readonly")
    # Whether two inlinees share a call site.
    shared_sites = cython.declare(cython.bint, visibility="readonly")

    def __init__(self, table: SampleTable) -> None:
        self.table = table
        self.is_used = Buffer(bytes(len(table.names)))
        order: Column = as_stored(table)
        frames: Column = Column()
        index: u64
        frame: u64
        with cython.nogil:
            for index in range(order.size):
                record: RecordRow = table.function(order.at(index))
                self.visit(record)
                table.context(record.name, record.location, frames)
                for frame in range(frames.size // 2):
                    self.is_used.span(frames.at(2 * frame), 1)[0] = True

    def used_names(self) -> Column:
        """The numbers of the names that the functions refer to, ascending."""
        used: Column = Column()
        name: u64
        with cython.nogil:
            for name in range(self.is_used.size):
                if self.is_used.span(name, 1)[0]:
                    used.push(name)
        return used

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def visit(self, record: RecordRow) -> cython.int:
        self.attributes |= record.attributes
        self.is_used.span(record.name, 1)[0] = True
        row: u64
        for row in range(record.targets.start, record.targets.stop):
            self.is_used.span(self.table.tally(row).name, 1)[0] = True
        for row in range(record.vtables.start, record.vtables.stop):
            self.is_used.span(self.table.tally(row).name, 1)[0] = True
            self.vtables = True
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            self.inlinee_attributes |= inlinee.attributes
            self.inlinee_checksums |= inlinee.checksum != 0
            if row > record.inlinees.start:
                self.shared_sites |= self.table.record(row - 1).location == inlinee.location
            self.visit(inlinee)
        return 0


def used_names(table: SampleTable) -> Column:
    """The numbers of the names that the functions refer to, ascending."""
    return Features(table).used_names()


@cython.cfunc
@cython.nogil
def discriminator_bits(table: SampleTable, record: RecordRow) -> u64:
    bits: u64 = 0
    row: u64
    for row in range(record.lines.start, record.lines.stop):
        bits |= discriminator_of(table.line(row).location)
    for row in range(record.inlinees.start, record.inlinees.stop):
        bits |= discriminator_of(table.record(row).location)
        bits |= discriminator_bits(table, table.record(row))
    return bits


def discriminator_width(table: SampleTable) -> int:
    """The bits that the largest discriminator of a line or an inlinee needs."""
    bits: u64 = 0
    index: u64
    with cython.nogil:
        for index in range(table.functions.size):
            bits |= discriminator_bits(table, table.function(index))
    return int(bits & U32_MAX).bit_length()


@cython.cfunc
@cython.nogil
def gather_counts(
    table: SampleTable, record: RecordRow, inlinees: cython.bint, skipped: u64, out: Column
) -> cython.int:
    row: u64
    for row in range(record.lines.start, record.lines.stop):
        out.push(table.line(row).count)
    if inlinees:
        for row in range(record.inlinees.start, record.inlinees.stop):
            if not table.record(row).attributes & skipped:
                gather_counts(table, table.record(row), inlinees, skipped, out)
    return 0


def line_counts(table: SampleTable, inlinees: cython.bint, skipped: u64) -> tuple[Column, int, int]:
    """Every line's count, their sum modulo 2**64, and the largest head count.

    Inlinees with any of the attributes `skipped` are left out.
    """
    counts: Column = Column()
    total: u64 = 0
    max_head: u64 = 0
    order: Column = as_stored(table)
    index: u64
    with cython.nogil:
        counts.reserve(table.line_rows())
        for index in range(order.size):
            record: RecordRow = table.function(order.at(index))
            max_head = max(max_head, record.head)
            gather_counts(table, record, inlinees, skipped, counts)
        for index in range(counts.size):
            total += counts.at(index)
    return counts, total, max_head


@cython.cfunc
@cython.nogil
def same_tallies(a: SampleTable, a_rows: Range, b: SampleTable, b_rows: Range) -> cython.bint:
    if size_of(a_rows) != size_of(b_rows):
        return False
    index: u64
    for index in range(size_of(a_rows)):
        left: TallyRow = a.tally(a_rows.start + index)
        right: TallyRow = b.tally(b_rows.start + index)
        if left.location != right.location or left.count != right.count:
            return False
        if a.names.hash_of(left.name) != b.names.hash_of(right.name):
            return False
    return True


@cython.cfunc
@cython.nogil
def same_record(a: SampleTable, left: RecordRow, b: SampleTable, right: RecordRow) -> cython.bint:
    if not (
        a.names.hash_of(left.name) == b.names.hash_of(right.name)
        and left.total == right.total
        and left.head == right.head
        and left.checksum == right.checksum
        and left.attributes == right.attributes
        and size_of(left.lines) == size_of(right.lines)
        and size_of(left.inlinees) == size_of(right.inlinees)
        and same_tallies(a, left.targets, b, right.targets)
        and same_tallies(a, left.vtables, b, right.vtables)
    ):
        return False
    index: u64
    for index in range(size_of(left.lines)):
        if a.line(left.lines.start + index).location != b.line(right.lines.start + index).location:
            return False
        if a.line(left.lines.start + index).count != b.line(right.lines.start + index).count:
            return False
    for index in range(size_of(left.inlinees)):
        a_inlinee: RecordRow = a.record(left.inlinees.start + index)
        b_inlinee: RecordRow = b.record(right.inlinees.start + index)
        if a_inlinee.location != b_inlinee.location or not same_record(a, a_inlinee, b, b_inlinee):
            return False
    return True


def same_samples(a: SampleTable, b: SampleTable) -> bool:
    """Whether two tables have the same functions and counts, however they number their names."""
    if a.hashed != b.hashed or len(a) != len(b):
        return False
    index: u64
    for index in range(a.functions.size):
        left: RecordRow = a.function(index)
        right: RecordRow = b.function(index)
        if not same_record(a, left, b, right):
            return False
        if (left.location or right.location) and a.callers(index) != b.callers(index):
            return False
    return True
