"""Reads and writes the names and functions of GCC's AutoFDO encoding."""

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._sample.kernels.builder import TOP, NodeRow, SampleBuilder, add_to
from cython.cimports.profdata._sample.kernels.name_cache import NameCache
from cython.cimports.profdata._sample.kernels.table import (
    MAX_DEPTH,
    NO_CALLERS,
    RecordRow,
    SampleTable,
    discriminator_of,
    line_of,
    location_at,
    size_of,
)

CALL_TARGET_HISTOGRAM = cython.declare(u64, 7)


@cython.cfunc
@cython.nogil
def read_location(cursor: Cursor) -> u64:
    word: u64 = cursor.read_u32()
    return location_at(word >> 16, word & 0xFFFF)


@cython.final
@cython.cclass
class GccReader:
    """Reads a file's table of names, and then its functions, into `builder`."""

    builder: SampleBuilder
    cache: NameCache
    names: Column

    def __init__(self, builder: SampleBuilder, cache: NameCache) -> None:
        self.builder = builder
        self.cache = cache
        self.names = Column()

    def read_names(self, cursor: Cursor, length_unit: u64) -> None:
        _: u64
        with cython.nogil:
            for _ in range(cursor.read_u32()):
                size: u64 = cursor.read_u32() * length_unit
                name: Bytes = cursor.read_bytes(size)
                end: Bytes = cython.cast(Bytes, memchr(name, 0, size))
                self.names.push(self.cache.intern(name, end - name if end else size))

    def read_functions(self, cursor: Cursor) -> None:
        total: u64 = 0
        _: u64
        with cython.nogil:
            for _ in range(cursor.read_u32()):
                head: u64 = cursor.read_u64()
                name: u64 = self.name(cursor.read_u32(), cursor.offset)
                row: u64 = self.builder.child(TOP, NO_CALLERS, name)
                node: NodeRow = self.builder.node(row)
                add_to(cython.address(node.head), head, 1, node)
                # An alias repeats the samples of the function that it stands for.
                self.read_record(cursor, ABSENT if node.total else row, cython.address(total), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def name(self, index: u64, place: u64) -> u64:
        if index >= self.names.size:
            fail(b"bad-name-index", place, index)
        return self.names.at(index)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_record(
        self, cursor: Cursor, row: u64, total: cython.pointer[u64], depth: u64
    ) -> cython.int:
        """Read into the node `row`, or skip if that is ABSENT. Set `total` to what was added."""
        if depth > MAX_DEPTH:
            fail(b"too-deep", cursor.offset, depth)
        lines: u64 = cursor.read_u32()
        inlinees: u64 = cursor.read_u32()
        total[0] = 0
        part: u64 = 0
        _: u64
        for _ in range(lines):
            self.read_line(cursor, row, total)
        for _ in range(inlinees):
            location: u64 = read_location(cursor)
            name: u64 = self.name(cursor.read_u32(), cursor.offset)
            inlinee: u64 = ABSENT if row == ABSENT else self.builder.child(row, location, name)
            self.read_record(cursor, inlinee, cython.address(part), depth + 1)
            if row != ABSENT:
                add_to(total, part, 1, self.builder.node(row))
        if row != ABSENT:
            node: NodeRow = self.builder.node(row)
            add_to(cython.address(node.total), total[0], 1, node)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_line(self, cursor: Cursor, row: u64, total: cython.pointer[u64]) -> cython.int:
        location: u64 = read_location(cursor)
        targets: u64 = cursor.read_u32()
        count: u64 = cursor.read_u64()
        if row != ABSENT:
            self.builder.add_line(row, location, count)
            add_to(total, count, 1, self.builder.node(row))
        _: u64
        for _ in range(targets):
            kind: u64 = cursor.read_u32()
            if kind != CALL_TARGET_HISTOGRAM:
                fail(b"bad-histogram", cursor.offset - 4, kind)
            name: u64 = self.name(cursor.read_u64(), cursor.offset)
            count = cursor.read_u64()
            if row != ABSENT:
                self.builder.add_target(row, location, name, count, 1)
        return 0


def write_names(table: SampleTable, used: Column, length_unit: u64, out: Buffer) -> None:
    """The empty name, then those in `used`."""
    index: u64
    with cython.nogil:
        out.put_uint(used.size + 1, 4)
        out.put_uint(1, 4)
        out.put_repeated(0, length_unit)
        for index in range(used.size):
            length: u64 = table.names.length_of(used.at(index))
            out.put_uint(length // length_unit + 1, 4)
            table.names.write(used.at(index), out)
            out.put_repeated(0, length_unit - length % length_unit)


@cython.cfunc
@cython.nogil
def put_location(location: u64, out: Buffer) -> cython.int:
    return out.put_uint(line_of(location) << 16 | discriminator_of(location), 4)


@cython.cfunc
@cython.nogil
def write_record(
    table: SampleTable, record: RecordRow, index_of: Column, out: Buffer
) -> cython.int:
    out.put_uint(index_of.at(record.name) + 1, 4)
    out.put_uint(size_of(record.lines), 4)
    out.put_uint(size_of(record.inlinees), 4)
    target: u64 = record.targets.start
    row: u64
    for row in range(record.lines.start, record.lines.stop):
        stop: u64 = table.after_site(target, record.targets.stop, table.line(row).location)
        put_location(table.line(row).location, out)
        out.put_uint(stop - target, 4)
        out.put_u64(table.line(row).count)
        while target < stop:
            out.put_uint(CALL_TARGET_HISTOGRAM, 4)
            out.put_u64(index_of.at(table.tally(target).name) + 1)
            out.put_u64(table.tally(target).count)
            target += 1
    for row in range(record.inlinees.start, record.inlinees.stop):
        put_location(table.record(row).location, out)
        write_record(table, table.record(row), index_of, out)
    return 0


def write_functions(table: SampleTable, index_of: Column, out: Buffer) -> None:
    """Every discriminator must fit 16 bits."""
    index: u64
    with cython.nogil:
        out.put_uint(table.functions.size, 4)
        for index in range(table.functions.size):
            record: RecordRow = table.function(index)
            out.put_u64(record.head)
            write_record(table, record, index_of, out)
