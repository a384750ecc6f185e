"""Writes records as LLVM's YAML, and as its listing of a raw file."""

from __future__ import annotations

import cython
from cython.cimports.profdata._memprof.kernels.blocks import (
    HISTOGRAM_LENGTH,
    HISTOGRAM_SIZE,
    HISTOGRAM_START,
    KNOWN,
    Block,
)
from cython.cimports.profdata._memprof.kernels.records import Records
from cython.cimports.profdata._memprof.kernels.stacks import Stacks
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names

# LLVM's YAML writer starts a new line for an item of a bracketed list beyond this column.
WRAP_COLUMN = cython.declare(u64, 80)


@cython.cfunc
@cython.nogil
def put_list(
    out: Buffer, values: Column, first: u64, stop: u64, column: u64, as_guids: cython.bint
) -> cython.int:
    """`[ a, b ]` and the end of the line, from `column` on."""
    line_start: u64 = out.size - column
    out.put_text(b"[ ")
    index: u64
    for index in range(first, stop):
        if index > first:
            out.put_text(b", ")
        if out.size - line_start > WRAP_COLUMN:
            out.put_byte(ord("\n"))
            line_start = out.size
            out.put_repeated(ord(" "), column + 2)
        if as_guids:
            out.put_text(b"0x")
            out.put_hex(values.at(index), 1)
        else:
            out.put_decimal(values.at(index))
    return out.put_text(b" ]\n")


def number_list(values: Column, column: u64) -> bytes:
    """The values as a bracketed list that starts at `column`, with the end of its line."""
    out: Buffer = Buffer()
    put_list(out, values, 0, values.size, column, False)
    return bytes(out.view())


@cython.cfunc
@cython.nogil
def put_fields(out: Buffer, block: cython.pointer[u64], shown: u64, keys: Names) -> cython.int:
    """Name n - 1 of `keys` is what stands in front of the value with tag n."""
    tag: cython.int
    for tag in range(1, HISTOGRAM_START):
        if shown >> tag & 1:
            keys.write(tag - 1, out)
            out.put_decimal(block[tag])
            out.put_byte(ord("\n"))
    return 0


@cython.final
@cython.cclass
class YamlWriter:
    """`has_empty_lists` and `has_bare_calls` give the forms of the releases before 22 and 21."""

    records: Records
    stacks: Stacks
    keys: Names
    has_empty_lists: cython.bint
    has_bare_calls: cython.bint

    def __init__(
        self,
        records: Records,
        keys: Names,
        *,
        has_empty_lists: bool,
        has_bare_calls: bool,
    ) -> None:
        self.records = records
        self.stacks = records.stacks
        self.keys = keys
        self.has_empty_lists = has_empty_lists
        self.has_bare_calls = has_bare_calls

    def write(self, order: Column, first: u64, stop: u64) -> Buffer:
        """The records that `order` lists from `first` to `stop`."""
        out: Buffer = Buffer()
        index: u64
        with cython.nogil:
            for index in range(first, stop):
                out.put_text(b"  - GUID:            0x")
                out.put_hex(self.records.guid.at(order.at(index)), 1)
                out.put_byte(ord("\n"))
                self.write_allocations(out, order.at(index))
                self.write_calls(out, order.at(index))
        return out

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_allocations(self, out: Buffer, record: u64) -> cython.int:
        first: u64 = self.records.allocation_starts.at(record)
        stop: u64 = self.records.allocation_starts.at(record + 1)
        if first < stop:
            out.put_text(b"    AllocSites:\n")
        elif self.has_empty_lists:
            out.put_text(b"    AllocSites:      []\n")
        block = cython.declare(Block)
        site: u64
        for site in range(first, stop):
            stack: u64 = self.records.allocation_stack.at(site)
            out.put_text(b"      - Callstack:")
            self.write_frames(out, stack, b"       []\n")
            self.records.blocks.as_stored(self.records.allocation_block.at(site), block)
            out.put_text(b"        MemInfoBlock:")
            if not block[KNOWN]:
                out.put_text(b"    {}")
            out.put_byte(ord("\n"))
            put_fields(out, block, block[KNOWN], self.keys)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_calls(self, out: Buffer, record: u64) -> cython.int:
        first: u64 = self.records.call_starts.at(record)
        stop: u64 = self.records.call_starts.at(record + 1)
        if first < stop:
            out.put_text(b"    CallSites:\n")
        elif self.has_empty_lists:
            out.put_text(b"    CallSites:       []\n")
        site: u64
        for site in range(first, stop):
            out.put_text(b"      -")
            if not self.has_bare_calls:
                out.put_text(b" Frames:")
            self.write_frames(out, self.records.call_stack.at(site), b"          []\n")
            callee: u64 = self.records.callee_starts.at(site)
            end: u64 = self.records.callee_starts.at(site + 1)
            if callee < end and not self.has_bare_calls:
                out.put_text(b"        CalleeGuids:     ")
                put_list(out, self.records.callees, callee, end, 25, True)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_frames(self, out: Buffer, stack: u64, if_empty: cython.p_const_char) -> cython.int:
        if not stack:
            return out.put_text(if_empty)
        out.put_byte(ord("\n"))
        while stack:
            frame: u64 = self.stacks.innermost(stack)
            out.put_text(b"          - { Function: 0x")
            out.put_hex(self.stacks.guid(frame), 1)
            out.put_text(b", LineOffset: ")
            out.put_decimal(self.stacks.line(frame))
            out.put_text(b", Column: ")
            out.put_decimal(self.stacks.column(frame))
            if frame & 1:
                out.put_text(b", IsInlineFrame: true }\n")
            else:
                out.put_text(b", IsInlineFrame: false }\n")
            stack = self.stacks.callers(stack)
        return 0


@cython.final
@cython.cclass
class ListingWriter:
    """`names` has the text to print for each of the names of the records' stacks."""

    records: Records
    stacks: Stacks
    keys: Names
    names: Names

    def __init__(self, records: Records, keys: Names, names: Names) -> None:
        self.records = records
        self.stacks = records.stacks
        self.keys = keys
        self.names = names

    def write(self, first: u64, stop: u64) -> Buffer:
        """The records from `first` to `stop`."""
        records: Records = self.records
        out: Buffer = Buffer()
        record: u64
        site: u64
        with cython.nogil:
            for record in range(first, stop):
                out.put_text(b"  -\n    FunctionGUID: ")
                out.put_decimal(records.guid.at(record))
                out.put_byte(ord("\n"))
                start: u64 = records.allocation_starts.at(record)
                for site in range(start, records.allocation_starts.at(record + 1)):
                    if site == start:
                        out.put_text(b"    AllocSites:\n")
                    out.put_text(b"    -\n      Callstack:\n")
                    self.write_frames(out, records.allocation_stack.at(site), b"")
                    self.write_block(out, records.allocation_block.at(site))
                start = records.call_starts.at(record)
                for site in range(start, records.call_starts.at(record + 1)):
                    if site == start:
                        out.put_text(b"    CallSites:\n")
                    # LLVM lists each frame of a call site as if it were a site.
                    self.write_frames(out, records.call_stack.at(site), b"    -\n")
        return out

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_frames(self, out: Buffer, stack: u64, before_each: cython.p_const_char) -> cython.int:
        while stack:
            frame: u64 = self.stacks.innermost(stack)
            out.put_text(before_each)
            out.put_text(b"      -\n        Function: ")
            out.put_decimal(self.stacks.guid(frame))
            out.put_text(b"\n        SymbolName: ")
            name: u64 = self.stacks.names.find(self.stacks.guid(frame))
            if name == ABSENT:
                out.put_text(b"<None>")
            else:
                self.names.write(name, out)
            out.put_text(b"\n        LineOffset: ")
            out.put_decimal(self.stacks.line(frame))
            out.put_text(b"\n        Column: ")
            out.put_decimal(self.stacks.column(frame))
            out.put_text(b"\n        Inline: ")
            out.put_decimal(frame & 1)
            out.put_byte(ord("\n"))
            stack = self.stacks.callers(stack)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_block(self, out: Buffer, number: u64) -> cython.int:
        block = cython.declare(Block)
        self.records.blocks.as_stored(number, block)
        out.put_text(b"      MemInfoBlock:\n")
        # Raw versions without histograms have those two fields shown all the same.
        put_fields(out, block, block[KNOWN] | 3 << HISTOGRAM_SIZE, self.keys)
        if not block[HISTOGRAM_LENGTH]:
            return 0
        out.put_text(b"        AccessHistogramValues:")
        index: u64
        for index in range(block[HISTOGRAM_LENGTH]):
            out.put_byte(ord(" "))
            out.put_decimal(self.records.blocks.histograms.at(block[HISTOGRAM_START] + index))
        return out.put_byte(ord("\n"))
