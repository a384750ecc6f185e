"""The growable bytes that kernels write to. The checked writers are in buffer.pxd."""

from __future__ import annotations

import cython
from cython.cimports.cpython.buffer import PyBuffer_FillInfo
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy
from cython.cimports.profdata._native.buffer import decimal_at
from cython.cimports.profdata._native.checks import resized, u8, u64
from cython.cimports.profdata._native.cursor import Cursor


@cython.final
@cython.no_gc
@cython.cclass
class Buffer:
    """Python adds to it with `write` and `patch`, and takes the result with `view`."""

    def __cinit__(self) -> None:
        self.data = cython.cast(cython.pointer[u8], resized(cython.NULL, 0, 1))
        self.size = self.capacity = self.exports = 0

    def __init__(self, initial: bytes | bytearray | memoryview = b"") -> None:
        self.write(initial)

    def __dealloc__(self) -> None:
        if self.borrowed is None:
            free(self.data)

    def reserve(self, more: u64) -> cython.int:
        """Make room for `more` bytes. Pointers into the buffer may become invalid."""
        if more <= self.capacity - self.size:
            return 0
        if self.exports or self.borrowed is not None:
            with cython.gil:
                raise BufferError("a buffer cannot grow while it is viewed")
        capacity: u64 = max(self.size + more, more, 2 * self.capacity + 64)
        self.data = cython.cast(cython.pointer[u8], resized(self.data, capacity, 1))
        self.capacity = capacity
        return 0

    def put_decimal(self, value: u64) -> cython.int:
        """Append a number as decimal digits."""
        end: cython.pointer[u8] = decimal_at(self.append_span(20), value)
        self.size = end - self.data
        return 0

    def put_hex(self, value: u64, least_digits: u64) -> cython.int:
        """Append a number as lower-case hexadecimal digits, padded with zeros."""
        alphabet: cython.p_const_char = b"0123456789abcdef"
        digits: u64 = least_digits
        while digits < 16 and value >> 4 * digits:
            digits += 1
        target: cython.pointer[u8] = self.append_span(digits)
        index: u64
        for index in range(digits):
            target[digits - 1 - index] = alphabet[value & 15]
            value >>= 4
        return 0

    def write(self, content: bytes | bytearray | memoryview) -> None:
        """Append the bytes."""
        source: Cursor = Cursor(content)
        self.reserve(source.end)
        memcpy(self.data + self.size, source.data, source.end)
        self.size += source.end

    def patch(self, offset: u64, content: bytes) -> None:
        """Overwrite bytes that were written before."""
        count: u64 = len(content)
        if offset > self.size or count > self.size - offset:
            raise IndexError(offset)
        memcpy(self.data + offset, cython.cast(cython.p_char, content), count)

    def view(self) -> memoryview:
        """The bytes, without a copy. The buffer cannot grow while the view is open."""
        return memoryview(self)

    def window(self) -> Buffer:
        """A second buffer, at first empty, that writes over this one's bytes from their start.

        Threads use one each to fill different parts of the output. Neither buffer can grow while
        the window exists.
        """
        window: Buffer = Buffer()
        window.borrowed = self.view()
        free(window.data)
        window.data = self.data
        window.capacity = self.size
        return window

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[object, ...]:
        return Buffer, (self.view().tobytes(),)

    def __getbuffer__(self, view: cython.pointer[cython.Py_buffer], flags: cython.int) -> None:
        PyBuffer_FillInfo(view, self, self.data, self.size, 1, flags)
        self.exports += 1

    def __releasebuffer__(self, view: cython.pointer[cython.Py_buffer]) -> None:
        self.exports -= 1


def word_bytes(*values: int) -> bytes:
    """The numbers as little-endian words of 8 bytes."""
    out: Buffer = Buffer()
    for value in values:
        out.put_u64(value)
    return bytes(out.view())
