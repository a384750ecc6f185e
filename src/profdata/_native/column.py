"""A growable array of unsigned 64-bit integers. The checked accessors are in column.pxd."""

from __future__ import annotations

import sys

import cython
from cython.cimports.cpython.buffer import PyBUF_WRITABLE
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.profdata._native.checks import resized, u64
from cython.cimports.profdata._native.column import Words

from profdata._base import optional
from profdata._base.hints import Iterable, Iterator

SMALL = cython.declare(u64, 4096)


@cython.final
@cython.cclass
class Column:
    """Kernels fill it; Python reads it by index, or as a read-only buffer through `view`."""

    def __cinit__(self) -> None:
        self.items = cython.cast(Words, resized(cython.NULL, 0, 8))
        self.size = self.capacity = self.exports = 0

    def __init__(self, values: Iterable[int] = ()) -> None:
        for value in values:
            self.push(value)

    def __dealloc__(self) -> None:
        free(self.items)

    def reserve(self, more: u64) -> cython.int:
        """Make room for `more` items. Pointers into the column may become invalid."""
        if more <= self.capacity - self.size:
            return 0
        if self.exports:
            with cython.gil:
                raise BufferError("a column cannot grow while it is viewed")
        # Each reallocation takes the allocator's lock, so a small column grows in larger steps.
        step: u64 = 3 * self.capacity + 8 if self.capacity < SMALL else self.capacity // 2
        capacity: u64 = max(self.size + more, more, self.capacity + step)
        self.items = cython.cast(Words, resized(self.items, capacity, 8))
        self.capacity = capacity
        return 0

    def grow_to(self, size: u64, fill: u64) -> cython.int:
        """Append copies of `fill` until there are `size` items."""
        index: u64
        if size > self.size:
            self.reserve(size - self.size)
            items: Words = self.items
            for index in range(self.size, size):
                items[index] = fill
            self.size = size
        return 0

    def push_range(self, source: Column, start: u64, count: u64) -> cython.int:
        """Append `source[start : start + count]`."""
        self.reserve(count)
        memcpy(self.items + self.size, source.span(start, count), count * 8)
        self.size += count
        return 0

    def append(self, value: u64) -> None:
        self.reserve(1)
        self.items[self.size] = value
        self.size += 1

    def extend(self, values: Iterable[int]) -> None:
        for value in values:
            self.append(value)

    def view(self) -> memoryview:
        """The items, without a copy. The column cannot grow while the view is open."""
        return memoryview(self)

    def tolist(self) -> list[int]:
        return self.view().tolist()

    def part(self, start: u64, stop: u64) -> Column:
        """A copy of the items from `start` up to `stop`."""
        part: Column = Column()
        part.push_range(self, start, stop - start)
        return part

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[int]:
        return iter(self.view())

    def __getitem__(self, index: u64) -> int:
        if index >= self.size:
            raise IndexError(index)
        value: u64 = self.items[index]
        return int(value)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Column):
            return NotImplemented
        twin: Column = other
        return self.size == twin.size and not memcmp(self.items, twin.items, self.size * 8)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.view().tobytes(), sys.byteorder)

    def __getbuffer__(self, view: cython.pointer[cython.Py_buffer], flags: cython.int) -> None:
        if flags & PyBUF_WRITABLE:
            raise BufferError("a column is read-only")
        self.exported_size = self.size
        view.buf = self.items
        view.obj = self
        view.len = self.size * 8
        view.readonly = 1
        view.itemsize = 8
        view.format = "Q"
        view.ndim = 1
        view.shape = cython.address(self.exported_size)
        view.strides = cython.address(view.itemsize)
        view.suboffsets = cython.NULL
        view.internal = cython.NULL
        self.exports += 1

    def __releasebuffer__(self, view: cython.pointer[cython.Py_buffer]) -> None:
        self.exports -= 1


def _unpickle(words: bytes, byteorder: str) -> Column:
    if byteorder != sys.byteorder:
        swapped = optional.array.array("Q", words)
        swapped.byteswap()
        words = swapped.tobytes()
    column: Column = Column()
    column.grow_to(len(words) // 8, 0)
    memcpy(column.items, cython.cast(cython.p_char, words), column.size * 8)
    return column


def filled(size: u64, value: u64) -> Column:
    """A column of `size` items, each equal to `value`."""
    column: Column = Column()
    column.grow_to(size, value)
    return column


def counting(size: u64) -> Column:
    """A column of the numbers from 0 to `size - 1`."""
    column: Column = filled(size, 0)
    index: u64
    for index in range(size):
        column.items[index] = index
    return column
