"""Lays a profile out as columns, with one row for each counter or sample line."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.profdata._instr.kernels.records import COUNT_LIMIT, Records, extent
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import Bytes, u64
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


@cython.cfunc
@cython.nogil
def number_in(texts: Names, text: Bytes, length: u64) -> u64:
    """Each text is there once, as pandas demands. MD5 would take most of the time on stacks."""
    hashed: u64 = length
    word: u64 = 0
    index: u64
    for index in range(length // 8):
        memcpy(cython.address(word), text + 8 * index, 8)
        hashed = mix(hashed, word)
    word = 0
    memcpy(cython.address(word), text + length - length % 8, length % 8)
    return texts.intern_hashed(mix(hashed, word), text, length)


@cython.final
@cython.cclass
class CounterRows:
    """The counters of all records but those with a warm or hot mark.

    `spellings` has each of the records' names under its own number, as it is to be shown.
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
                name = number_in(
                    self.functions, spellings.bytes_of(name), spellings.length_of(name)
                )
                size: u64 = extent(records.counter_starts, row)
                self.count.push_range(records.counters, records.counter_starts.at(row), size)
                self.function.grow_to(self.count.size, name)
                self.hash.grow_to(self.count.size, records.hash.at(row))
                for index in range(size):
                    self.counter.push(index)


@cython.final
@cython.cclass
class LineRows:
    """The lines of each function, and then those of its inlinees. `spellings` is as above."""

    functions = cython.declare(Names, visibility="readonly")
    leaves = cython.declare(Names, visibility="readonly")
    stacks = cython.declare(Names, visibility="readonly")
    function = cython.declare(Column, visibility="readonly")
    leaf = cython.declare(Column, visibility="readonly")
    stack = cython.declare(Column, visibility="readonly")
    depth = cython.declare(Column, visibility="readonly")
    line = cython.declare(Column, visibility="readonly")
    discriminator = cython.declare(Column, visibility="readonly")
    count = cython.declare(Column, visibility="readonly")
    table: SampleTable
    spellings: Names
    title: Buffer
    # Three words for each record that waits: its row, its depth, and its caller's size in `title`.
    pending: Column

    def __init__(self, table: SampleTable, spellings: Names) -> None:
        self.functions, self.leaves, self.stacks = Names(), Names(), Names()
        self.function, self.leaf, self.stack, self.depth = Column(), Column(), Column(), Column()
        self.line, self.discriminator, self.count = Column(), Column(), Column()
        self.table, self.spellings = table, spellings
        self.title, self.pending = Buffer(), Column()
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
        self.title.size = 0
        frame: u64
        for frame in range(frames.size // 2 - 1):
            self.write_name(frames.at(2 * frame))
            self.write_call(frames.at(2 * frame + 1))
        start: u64 = self.title.size
        self.add_record(top, 0)
        size: u64 = self.title.size - start
        function: u64 = number_in(self.functions, self.title.span(start, size), size)
        while self.pending.size:
            place: u64 = self.pending.size - 3
            record: RecordRow = self.table.record(self.pending.at(place))
            depth: u64 = self.pending.at(place + 1)
            self.title.size = self.pending.at(place + 2)
            self.pending.size = place
            self.write_call(record.location)
            self.add_record(record, depth)
        return self.function.grow_to(self.count.size, function)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_record(self, record: RecordRow, depth: u64) -> cython.int:
        start: u64 = self.title.size
        self.write_name(record.name)
        lines: LineRow = self.table.lines_in(record.lines)
        index: u64
        for index in range(size_of(record.lines)):
            self.line.push(line_of(lines[index].location))
            self.discriminator.push(discriminator_of(lines[index].location))
            self.count.push(lines[index].count)
        if size_of(record.lines):
            rows: u64 = self.count.size
            size: u64 = self.title.size - start
            self.leaf.grow_to(rows, number_in(self.leaves, self.title.span(start, size), size))
            self.stack.grow_to(rows, number_in(self.stacks, self.title.data, self.title.size))
            self.depth.grow_to(rows, depth)
        for index in range(size_of(record.inlinees)):
            self.pending.push(record.inlinees.stop - 1 - index)
            self.pending.push(depth + 1)
            self.pending.push(self.title.size)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_name(self, name: u64) -> cython.int:
        if self.table.hashed:
            return self.table.write_name(name, self.title)
        return self.spellings.write(name, self.title)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_call(self, location: u64) -> cython.int:
        self.title.put_byte(ord(":"))
        write_location(location, self.title)
        return self.title.put_text(b" @ ")
