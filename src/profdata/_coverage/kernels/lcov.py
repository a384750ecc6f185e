"""Writes the rows of an lcov record that there are many of."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.branches import BranchList
from cython.cimports.profdata._coverage.kernels.functions import (
    Function,
    Functions,
    first_source_region,
)
from cython.cimports.profdata._coverage.kernels.mappings import line_of
from cython.cimports.profdata._coverage.kernels.segments import Sweep
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.names import Names


def write_functions(functions: Functions, file: u64, names: Names, out: Buffer) -> None:
    """FN rows, then FNDA rows. `names` has the mappings' names, made fit for one line."""
    members: Column = functions.in_file(file)
    function = cython.declare(Function)
    with_counts: u64
    member: u64
    with cython.nogil:
        for with_counts in range(2):
            for member in range(members.size):
                functions.get(members.at(member), cython.address(function))
                if function.file_ids[0].file != file:
                    continue
                first: u64 = first_source_region(cython.address(function))
                if with_counts:
                    out.put_text(b"FNDA:")
                    out.put_decimal(function.counts[2 * first])
                else:
                    out.put_text(b"FN:")
                    out.put_decimal(line_of(function.regions[first].start))
                out.put_byte(ord(","))
                names.write(function.record.shown_name, out)
                out.put_byte(ord("\n"))


def write_lines(sweep: Sweep, out: Buffer) -> None:
    """DA rows."""
    index: u64
    line: u64
    with cython.nogil:
        for index in range(sweep.spans.size // 3):
            span: Words = sweep.spans.span(3 * index, 3)
            for line in range(span[0], span[1]):
                out.put_text(b"DA:")
                out.put_decimal(line)
                out.put_byte(ord(","))
                out.put_decimal(span[2])
                out.put_byte(ord("\n"))


def write_branches(branches: BranchList, out: Buffer) -> None:
    """Two BRDA rows for each condition, numbered within their line."""
    pair: u64 = 0
    index: u64
    side: u64
    with cython.nogil:
        for index in range(branches.places.size):
            line: u64 = line_of(branches.places.at(index))
            pair = pair + 1 if index and line == line_of(branches.places.at(index - 1)) else 0
            true: u64 = branches.true_counts.at(index)
            false: u64 = branches.false_counts.at(index)
            for side in range(2):
                out.put_text(b"BRDA:")
                out.put_decimal(line)
                out.put_byte(ord(","))
                out.put_decimal(pair)
                out.put_byte(ord(","))
                out.put_decimal(2 * pair + side)
                out.put_byte(ord(","))
                if true or false:
                    out.put_decimal(false if side else true)
                else:
                    out.put_byte(ord("-"))
                out.put_byte(ord("\n"))
