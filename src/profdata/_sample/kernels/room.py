"""Lets several threads append rows to one column, each into blocks of its own."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memset
from cython.cimports.profdata._native.checks import out_of_bounds, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.table import MAX_ROWS, row_number

# A request for more than this share of a block gets rows of its own, so a block wastes less.
LARGEST_SHARE = cython.declare(u64, 16)


def rows_to_reserve(most_taken: u64, threads: u64, block: u64) -> int:
    """Enough that the column never moves, if no more rows are asked for than `most_taken`."""
    return int(most_taken + most_taken // (LARGEST_SHARE - 1) + (threads + 1) * block)


@cython.final
@cython.cclass
class Room:
    """One thread's share of a column whose capacity is reserved. Rows that stay unused are zeros.

    With a `block` of 0, the thread has the column to itself, and leaves no such rows.
    """

    def __init__(self, column: Column, width: u64, block: u64) -> None:
        self.column = column
        self.width = width
        self.block = block
        if not block:
            self.stop = min(column.capacity // width, cython.cast(u64, MAX_ROWS))
            column.size = self.stop * width

    def take_more(self, count: u64) -> u64:
        is_large: cython.bint = count > self.block // LARGEST_SHARE
        rows: u64 = count if is_large else self.block
        # The GIL is the lock of the column's size.
        with cython.gil:
            first: u64 = self.column.size // self.width
            if row_number(first + rows) * self.width > self.column.capacity:
                out_of_bounds((first + rows) * self.width, self.column.capacity)
            self.column.size += rows * self.width
        if not is_large:
            self.clear(self.next, self.stop)
            self.next, self.stop = first + count, first + rows
        return first

    def clear(self, start: u64, stop: u64) -> cython.int:
        memset(self.row(start), 0, (stop - start) * self.width * 8)
        return 0

    def close(self) -> None:
        """Call it after the last row."""
        if self.block:
            self.clear(self.next, self.stop)
        else:
            self.column.size = self.next * self.width
