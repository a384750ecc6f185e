"""Finds what a table may hold, but some encoding would not give back."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr, memcmp
from cython.cimports.profdata._native.checks import MAX, Bytes, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.table import MAX_LINE, RecordRow, SampleTable, line_of

from profdata._native.column import filled


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def overflows(table: SampleTable, record: RecordRow, total: cython.pointer[u64]) -> cython.bint:
    """Add the lines of the record and of its inlinees to `total`, until that would overflow."""
    row: u64
    for row in range(record.lines.start, record.lines.stop):
        if table.line(row).count > MAX - total[0]:
            return True
        total[0] += table.line(row).count
    for row in range(record.inlinees.start, record.inlinees.stop):
        if overflows(table, table.record(row), total):
            return True
    return False


def first_overflowing_function(table: SampleTable) -> int | None:
    """The index of a function whose lines add up to more than 64 bits hold."""
    index: u64
    for index in range(table.functions.size):
        total: u64 = 0
        if overflows(table, table.function(index), cython.address(total)):
            return int(index)
    return None


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def has_far_inlinee(table: SampleTable, record: RecordRow) -> cython.bint:
    row: u64
    for row in range(record.inlinees.start, record.inlinees.stop):
        inlinee: RecordRow = table.record(row)
        if line_of(inlinee.location) > MAX_LINE or has_far_inlinee(table, inlinee):
            return True
    return False


def first_function_with_far_inlinee(table: SampleTable) -> int | None:
    """The index of a function with an inlinee beyond the last line offset that readers accept."""
    index: u64
    for index in range(table.functions.size):
        if has_far_inlinee(table, table.function(index)):
            return int(index)
    return None


def first_name_with_nul(table: SampleTable, names: Column) -> int | None:
    """The first of these numbers whose name has a NUL byte."""
    index: u64
    for index in range(names.size):
        name: u64 = names.at(index)
        if memchr(table.names.bytes_of(name), 0, table.names.length_of(name)):
            return int(name)
    return None


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def ends_like_location(name: Bytes, length: u64) -> cython.bint:
    """Whether the last colon is followed by nothing but what a call site is written with."""
    index: u64 = length
    while index and name[index - 1] in b"0123456789.-":
        index -= 1
    return 1 < index < length and name[index - 1] == ord(":")


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def breaks_context(name: Bytes, length: u64, colons_allowed: cython.bint) -> cython.bint:
    if not length:
        return True
    if memchr(name, ord(":"), length) and (not colons_allowed or ends_like_location(name, length)):
        return True
    index: u64
    if memchr(name, ord("@"), length):
        for index in range(3, length + 1):
            if not memcmp(name + index - 3, b" @ ", 3):
                return True
    return False


def first_name_that_breaks_context(
    table: SampleTable, *, colons_allowed: cython.bint
) -> int | None:
    """The number of a name that would not read back from `[CALLER:LINE @ LEAF]`."""
    checked: Column = filled(len(table.names), False)
    frames: Column = Column()
    index: u64
    frame: u64
    for index in range(table.functions.size):
        table.context(table.function(index).name, table.function(index).location, frames)
        for frame in range(frames.size // 2):
            name: u64 = frames.at(2 * frame)
            if checked.at(name):
                continue
            checked.put(name, True)
            length: u64 = table.names.length_of(name)
            if breaks_context(table.names.bytes_of(name), length, colons_allowed):
                return int(name)
    return None
