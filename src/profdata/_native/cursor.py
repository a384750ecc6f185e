"""The only way from a kernel to its input. The checked readers are in cursor.pxd."""

import cython
from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.profdata._native.checks import Bytes, fail, u64


@cython.final
@cython.cclass
class Cursor:
    """Reads `content[start:end]`. Offsets count from the start of `content`, as messages do.

    Reading past the end raises the fault "truncated".
    """

    def __init__(
        self,
        content: bytes | bytearray | memoryview,
        start: int = 0,
        end: int | None = None,
        *,
        big_endian: bool = False,
    ) -> None:
        held = cython.declare(cython.Py_buffer)
        PyObject_GetBuffer(content, cython.address(held), PyBUF_SIMPLE)
        self.held = held
        stop = self.held.len if end is None else end
        if not 0 <= start <= stop <= self.held.len:
            fail(b"truncated", min(start, self.held.len), 0)
        self.data = cython.cast(Bytes, self.held.buf)
        self.offset = start
        self.end = stop
        self.big_endian = big_endian

    def __dealloc__(self) -> None:
        PyBuffer_Release(cython.address(self.held))

    def read_long_uleb(self) -> u64:
        """Read an unsigned LEB128 number of any length. `read_uleb` is quicker for short ones."""
        start: u64 = self.offset
        offset: u64 = start
        value: u64 = 0
        shift: u64 = 0
        while True:
            if offset == self.end:
                fail(b"truncated", start, offset - start + 1)
            byte: u64 = self.data[offset]
            offset += 1
            if shift == 63 and byte > 1:
                fail(b"number-too-large", start, 0)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                self.offset = offset
                return value
            shift += 7

    @property
    def remaining(self) -> int:
        """How many bytes are left to read."""
        return self.end - self.offset

    def skip(self, count: u64) -> None:
        if count > self.end - self.offset:
            fail(b"truncated", self.offset, count)
        self.offset += count

    def skip_zeros(self) -> None:
        while self.offset < self.end and self.data[self.offset] == 0:
            self.offset += 1

    def take(self, count: u64) -> bytes:
        """Read `count` bytes."""
        self.skip(count)
        content: bytes = self.data[self.offset - count : self.offset]
        return content

    def uint(self, width: int) -> int:
        """Read an unsigned integer of `width` bytes, in the cursor's byte order."""
        return int.from_bytes(self.take(width), "big" if self.big_endian else "little")

    def words(self, count: u64) -> tuple[int, ...]:
        """Read `count` unsigned integers of 8 bytes, in the cursor's byte order."""
        self.expect(count, 8)
        return tuple([self.read_u64() for _ in range(count)])

    def uleb(self) -> int:
        """Read an unsigned LEB128 number."""
        return int(self.read_long_uleb())
