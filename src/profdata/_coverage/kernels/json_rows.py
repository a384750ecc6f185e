"""Writes the long lists of llvm-cov's JSON export, without the brackets around them."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.profdata._coverage.kernels.branches import list_nested_branches
from cython.cimports.profdata._coverage.kernels.functions import (
    Function,
    Functions,
    first_source_region,
)
from cython.cimports.profdata._coverage.kernels.mappings import (
    EXPANSION,
    FileIds,
    Regions,
    column_of,
    is_branch,
    is_source,
    line_of,
)
from cython.cimports.profdata._coverage.kernels.segments import HAS_COUNT, IS_ENTRY, IS_GAP, Sweep
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, MAX, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def put_item(out: Buffer, value: u64) -> cython.int:
    """A number and a comma. Readers of the format take numbers as signed 64-bit integers."""
    if value >= 100:
        out.put_decimal(min(value, MAX >> 1))
        return out.put_byte(ord(","))
    # Most numbers are columns, kinds and file ids, and this path halves the time of an export.
    text: cython.pointer[u8] = out.append_span(3)
    is_long: u64 = value >= 10
    text[0] = ord("0") + value // 10
    text[is_long] = ord("0") + value % 10
    text[is_long + 1] = ord(",")
    out.size -= 1 - is_long
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def drop_comma(out: Buffer) -> cython.void:
    """Every item is written with a comma after it, which the last of a list must lose."""
    if out.size and out.data[out.size - 1] == ord(","):
        out.size -= 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def end_list(out: Buffer, text: cython.p_const_char) -> cython.int:
    drop_comma(out)
    return out.put_text(text)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def put_region(out: Buffer, function: cython.pointer[Function], index: u64) -> cython.int:
    region: Regions = function.regions + index
    out.put_byte(ord("["))
    put_item(out, line_of(region.start))
    put_item(out, column_of(region.start))
    put_item(out, line_of(region.end))
    put_item(out, column_of(region.end))
    put_item(out, function.counts[2 * index])
    if is_branch(region):
        put_item(out, function.counts[2 * index + 1])
    put_item(out, region.file_id)
    put_item(out, region.other if region.kind == EXPANSION else 0)
    put_item(out, region.kind)
    return end_list(out, b"],")


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def put_source_regions(out: Buffer, function: cython.pointer[Function]) -> cython.int:
    index: u64
    for index in range(function.record.region_count):
        if is_source(function.regions + index):
            put_region(out, function, index)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def put_unfolded(out: Buffer, function: cython.pointer[Function], index: u64) -> cython.int:
    region: Regions = function.regions + index
    if is_branch(region) and (region.counter or region.other):
        put_region(out, function, index)
    return 0


@cython.final
@cython.cclass
class JsonRows:
    """`names` and `paths` are the mappings', escaped for JSON. Threads can share one of these."""

    functions: Functions
    names: Names
    paths: Names
    # The MC/DC records of a function are the text whose hash is the function's number.
    decisions: Names

    def __init__(
        self, functions: Functions, names: Names, paths: Names, decisions: dict[int, bytes]
    ) -> None:
        self.functions = functions
        self.names = names
        self.paths = paths
        self.decisions = Names()
        text: bytes
        for number, text in decisions.items():
            self.decisions.intern_hashed(number, text, len(text))

    def branches(self, members: Column, file: u64, out: Buffer) -> None:
        """Those of a file, folded ones included."""
        function = cython.declare(Function)
        member: u64
        index: u64
        with cython.nogil:
            for member in range(members.size):
                self.functions.get(members.at(member), cython.address(function))
                for index in range(function.record.region_count):
                    region: Regions = function.regions + index
                    if is_branch(region) and function.file_ids[region.file_id].file == file:
                        put_region(out, cython.address(function), index)
            drop_comma(out)

    def segments(self, sweep: Sweep, out: Buffer) -> None:
        index: u64
        with cython.nogil:
            for index in range(sweep.places.size):
                flags: u64 = sweep.flags.at(index)
                out.put_byte(ord("["))
                put_item(out, line_of(sweep.places.at(index)))
                put_item(out, column_of(sweep.places.at(index)))
                put_item(out, sweep.counts.at(index))
                put_flag(out, flags & HAS_COUNT)
                put_flag(out, flags & IS_ENTRY)
                put_flag(out, flags & IS_GAP)
                end_list(out, b"],")
            drop_comma(out)

    def expansion_batches(self, members: Column, most_regions: u64) -> list[Column]:
        """The expansions in the members' bodies, as pairs of a function and a region.

        Each expansion repeats all regions of its function, so one file's can take gigabytes. A
        batch ends when it has `most_regions` to write.
        """
        function = cython.declare(Function)
        batches = []
        batch: Column = Column()
        regions: u64 = MAX
        member: u64
        index: u64
        for member in range(members.size):
            self.functions.get(members.at(member), cython.address(function))
            main: FileIds = function.file_ids + function.record.main_id
            for index in range(main.first_region, main.end_region):
                if function.regions[index].kind == EXPANSION:
                    if regions >= most_regions:
                        batch = Column()
                        batches.append(batch)
                        regions = 0
                    batch.push(members.at(member))
                    batch.push(index)
                    regions += function.record.region_count
        return batches

    def expansions(self, batch: Column, out: Buffer) -> None:
        function = cython.declare(Function)
        pending: Column = Column()
        found: Column = Column()
        number: u64 = ABSENT
        # Where the regions of that function were written, to be copied for its other expansions.
        start: u64 = 0
        size: u64 = 0
        pair: u64
        index: u64
        with cython.nogil:
            for pair in range(batch.size // 2):
                self.functions.get(batch.at(2 * pair), cython.address(function))
                region: u64 = batch.at(2 * pair + 1)
                out.put_text(b'{"branches":[')
                file_id: u64 = function.regions[region].other
                list_nested_branches(cython.address(function), file_id, pending, found)
                for index in range(found.size):
                    put_unfolded(out, cython.address(function), found.at(index))
                end_list(out, b"],")
                self.put_paths(out, cython.address(function))
                out.put_text(b'"source_region":')
                put_region(out, cython.address(function), region)
                out.put_text(b'"target_regions":[')
                if batch.at(2 * pair) == number:
                    copy: cython.pointer[u8] = out.append_span(size)
                    memcpy(copy, out.span(start, size), size)
                else:
                    number = batch.at(2 * pair)
                    start = out.size
                    put_source_regions(out, cython.address(function))
                    drop_comma(out)
                    size = out.size - start
                out.put_text(b"]},")
            drop_comma(out)

    def function_list(self, first: u64, stop: u64, out: Buffer) -> None:
        function = cython.declare(Function)
        number: u64
        index: u64
        with cython.nogil:
            for number in range(first, stop):
                self.functions.get(number, cython.address(function))
                out.put_text(b'{"branches":[')
                for index in range(function.record.region_count):
                    put_unfolded(out, cython.address(function), index)
                end_list(out, b'],"count":')
                put_item(out, function.counts[2 * first_source_region(cython.address(function))])
                self.put_paths(out, cython.address(function))
                out.put_text(b'"mcdc_records":[')
                if function.record.has_decisions:
                    self.decisions.write(self.decisions.find(number), out)
                out.put_text(b'],"name":"')
                self.names.write(function.record.shown_name, out)
                out.put_text(b'","regions":[')
                put_source_regions(out, cython.address(function))
                end_list(out, b"]},")
            drop_comma(out)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_paths(self, out: Buffer, function: cython.pointer[Function]) -> cython.int:
        out.put_text(b'"filenames":[')
        index: u64
        for index in range(function.record.file_id_count):
            out.put_byte(ord('"'))
            self.paths.write(function.file_ids[index].file, out)
            out.put_text(b'",')
        return end_list(out, b"],")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def put_flag(out: Buffer, flag: u64) -> cython.int:
    return out.put_text(b"true,") if flag else out.put_text(b"false,")
