"""Lays a profile out as columns, with one row for each counter or sample line."""

from __future__ import annotations

import cython
from cython.cimports.profdata._instr.kernels.records import COUNT_LIMIT, Records, extent
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import mix
from cython.cimports.profdata._sample.kernels.table import (
    LineRow,
    RecordRow,
    SampleTable,
    discriminator_of,
    line_of,
    size_of,
    write_location,
)

from profdata._native.column import filled


@cython.final
@cython.cclass
class CounterRows:
    """The counters of all records but those with a warm or hot mark.

    `spellings` has each of the records' names under its own number, as it is to be shown. A text
    is listed once even if two names are spelled alike, as pandas demands of categories.
    """

    functions = cython.declare(Names, visibility="readonly")
    function = cython.declare(Column, visibility="readonly")
    hash = cython.declare(Column, visibility="readonly")
    counter = cython.declare(Column, visibility="readonly")
    count = cython.declare(Column, visibility="readonly")

    def __init__(self, records: Records, spellings: Names) -> None:
        self.functions = Names()
        self.function, self.hash, self.counter, self.count = Column(), Column(), Column(), Column()
        column: Column
        for column in (self.function, self.hash, self.counter, self.count):
            column.reserve(records.counters.size)
        row: u64
        index: u64
        with cython.nogil:
            for row in range(records.hash.size):
                if records.first_counter(row) > COUNT_LIMIT:
                    continue
                name: u64 = records.name.at(row)
                name = self.functions.intern(spellings.bytes_of(name), spellings.length_of(name))
                size: u64 = extent(records.counter_starts, row)
                self.count.push_range(records.counters, records.counter_starts.at(row), size)
                self.function.grow_to(self.count.size, name)
                self.hash.grow_to(self.count.size, records.hash.at(row))
                for index in range(size):
                    self.counter.push(index)


@cython.final
@cython.cclass
class LineRows:
    """The lines of each function, and then those of its inlinees. `spellings` is as above.

    A stack is a hash of the names and call sites that lead to a line. As texts, the stacks of a C++
    program would take many times the room of the whole profile.
    """

    functions = cython.declare(Names, visibility="readonly")
    contexts = cython.declare(Names, visibility="readonly")
    leaves = cython.declare(Names, visibility="readonly")
    function = cython.declare(Column, visibility="readonly")
    context = cython.declare(Column, visibility="readonly")
    leaf = cython.declare(Column, visibility="readonly")
    stack = cython.declare(Column, visibility="readonly")
    depth = cython.declare(Column, visibility="readonly")
    line = cython.declare(Column, visibility="readonly")
    discriminator = cython.declare(Column, visibility="readonly")
    count = cython.declare(Column, visibility="readonly")
    table: SampleTable
    spellings: Names
    # For each of the table's names, its number in `leaves`, or ABSENT.
    leaf_of: Column
    text: Buffer
    # Three words for each record that waits: its row, its depth, and its caller's stack.
    pending: Column

    def __init__(self, table: SampleTable, spellings: Names) -> None:
        self.functions, self.contexts, self.leaves = Names(), Names(), Names()
        self.function, self.context, self.leaf = Column(), Column(), Column()
        self.stack, self.depth = Column(), Column()
        self.line, self.discriminator, self.count = Column(), Column(), Column()
        self.table, self.spellings = table, spellings
        self.leaf_of = filled(table.names.index.size, ABSENT)
        self.text, self.pending = Buffer(), Column()
        frames: Column = Column()
        index: u64
        with cython.nogil:
            for index in range(table.functions.size):
                self.add_function(table.function(index), frames)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_function(self, top: RecordRow, frames: Column) -> cython.int:
        self.table.context(top.name, top.location, frames)
        self.text.size = 0
        callers: u64 = 0
        frame: u64
        for frame in range(frames.size // 2 - 1):
            name: u64 = frames.at(2 * frame)
            self.write_name(name)
            self.text.put_byte(ord(":"))
            write_location(frames.at(2 * frame + 1), self.text)
            self.text.put_text(b" @ ")
            callers = mix(mix(callers, self.table.names.hash_of(name)), frames.at(2 * frame + 1))
        start: u64 = self.text.size
        self.write_name(top.name)
        size: u64 = self.text.size - start
        function: u64 = self.functions.intern(self.text.span(start, size), size)
        context: u64 = self.contexts.intern(self.text.data, self.text.size)
        self.add_record(top, 0, callers)
        while self.pending.size:
            place: u64 = self.pending.size - 3
            record: RecordRow = self.table.record(self.pending.at(place))
            depth: u64 = self.pending.at(place + 1)
            callers = mix(self.pending.at(place + 2), record.location)
            self.pending.size = place
            self.add_record(record, depth, callers)
        self.context.grow_to(self.count.size, context)
        return self.function.grow_to(self.count.size, function)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_record(self, record: RecordRow, depth: u64, callers: u64) -> cython.int:
        stack: u64 = mix(callers, self.table.names.hash_of(record.name))
        lines: LineRow = self.table.lines_in(record.lines)
        index: u64
        for index in range(size_of(record.lines)):
            self.line.push(line_of(lines[index].location))
            self.discriminator.push(discriminator_of(lines[index].location))
            self.count.push(lines[index].count)
        if size_of(record.lines) and self.leaf_of.at(record.name) == ABSENT:
            self.text.size = 0
            self.write_name(record.name)
            self.leaf_of.put(record.name, self.leaves.intern(self.text.data, self.text.size))
        self.leaf.grow_to(self.count.size, self.leaf_of.at(record.name))
        self.stack.grow_to(self.count.size, stack)
        self.depth.grow_to(self.count.size, depth)
        for index in range(size_of(record.inlinees)):
            self.pending.push(record.inlinees.stop - 1 - index)
            self.pending.push(depth + 1)
            self.pending.push(stack)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_name(self, name: u64) -> cython.int:
        if self.table.hashed:
            return self.table.write_name(name, self.text)
        return self.spellings.write(name, self.text)
