"""Rearranges a table, or leaves parts of it out, for older readers and other encodings."""

import cython
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import U32_MAX, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.builder import TOP, NodeRow, SampleBuilder, add_to
from cython.cimports.profdata._sample.kernels.table import (
    NO_CALLERS,
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
    size_of,
)

from profdata._native.column import counting


@cython.final
@cython.cclass
class Reduction:
    """Says what to leave out. Counts whose locations become equal add up."""

    vtables = cython.declare(cython.bint, visibility="public")
    attributes = cython.declare(cython.bint, visibility="public")
    inlinee_metadata = cython.declare(cython.bint, visibility="public")
    # All but the hottest inlinee at a call site.
    colder_inlinees = cython.declare(cython.bint, visibility="public")
    discriminator_bits = cython.declare(u64, visibility="public")
    builder: SampleBuilder
    table: SampleTable

    def __bool__(self) -> bool:
        metadata = self.attributes or self.inlinee_metadata
        return bool(self.vtables or metadata or self.colder_inlinees or self.discriminator_bits)

    def apply(self, table: SampleTable) -> SampleTable:
        self.table = table
        self.builder = SampleBuilder(table.names, table.hashed)
        self.builder.frames = table.frames
        index: u64
        with cython.nogil:
            for index in range(table.functions.size):
                record: RecordRow = table.function(index)
                self.copy(record, self.builder.child(TOP, record.location, record.name), True)
        return self.builder.finish()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def copy(self, record: RecordRow, node: u64, top: cython.bint) -> cython.int:
        owner: NodeRow = self.builder.node(node)
        add_to(cython.address(owner.total), record.total, 1, owner)
        owner.head = record.head
        if top or not self.inlinee_metadata:
            owner.checksum = record.checksum
            owner.attributes = 0 if self.attributes else record.attributes
        kept: u64 = ~(self.discriminator_bits & U32_MAX)
        row: u64
        tally: TallyRow
        for row in range(record.lines.start, record.lines.stop):
            location: u64 = self.table.line(row).location & kept
            self.builder.add_line(node, location, self.table.line(row).count)
        for row in range(record.targets.start, record.targets.stop):
            tally = self.table.tally(row)
            self.builder.add_target(node, tally.location & kept, tally.name, tally.count, 1)
        if not self.vtables:
            for row in range(record.vtables.start, record.vtables.stop):
                tally = self.table.tally(row)
                self.builder.add_vtable(node, tally.location & kept, tally.name, tally.count, 1)
        rest: Range = record.inlinees
        while size_of(rest):
            inlinee: RecordRow = self.table.record(self.next_inlinee(cython.address(rest)))
            child: u64 = self.builder.child(node, inlinee.location & kept, inlinee.name)
            self.copy(inlinee, child, False)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def next_inlinee(self, rest: cython.pointer[Range]) -> u64:
        """Take the next one to keep from the front of `rest`."""
        best: u64 = rest.start
        rest.start += 1
        while self.colder_inlinees and size_of(rest[0]):
            rival: RecordRow = self.table.record(rest.start)
            if rival.location != self.table.record(best).location:
                break
            if rival.total > self.table.record(best).total:
                best = rest.start
            rest.start += 1
        return best


def contexts_as_names(table: SampleTable) -> SampleTable:
    """Each context becomes a function that is named `[main:3 @ leaf]`. Needs names."""
    builder: SampleBuilder = SampleBuilder()
    builder.read_from(table)
    title: Buffer = Buffer()
    frames: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(table.functions.size):
            title.size = 0
            title.put_byte(ord("["))
            table.write_context(table.functions.at(index), frames, title)
            title.put_byte(ord("]"))
            name: u64 = builder.names.intern(title.data, title.size)
            builder.add_tree(builder.child(TOP, NO_CALLERS, name), table.functions.at(index), 1)
    return builder.finish()


def split_by_inlinees(table: SampleTable, functions: Column) -> tuple[Column, Column]:
    """Of these indexes, the functions that have inlinees, and those that have none."""
    nested: Column = Column()
    flat: Column = Column()
    index: u64
    for index in range(functions.size):
        if size_of(table.record(table.functions.at(functions.at(index))).inlinees):
            nested.push(functions.at(index))
        else:
            flat.push(functions.at(index))
    return nested, flat


def ties_reversed(table: SampleTable) -> Column:
    """The functions' indexes, with those of equal totals in descending order of name."""
    order: Column = counting(table.functions.size)
    start: u64 = 0
    while start < order.size:
        total: u64 = table.function(start).total
        stop: u64 = start + 1
        while stop < order.size and table.function(stop).total == total:
            stop += 1
        index: u64
        for index in range(start, stop):
            order.put(index, start + stop - 1 - index)
        start = stop
    return order
