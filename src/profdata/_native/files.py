"""Reads whole files into a reused buffer.

`open`, `readinto` and `close` give the GIL up four times. Each time another thread may take it,
and waking again after that costs more than reading a file of a megabyte.
"""

import os

import cython
from cython.cimports.libc.errno import errno
from cython.cimports.libc.stdio import FILE, fclose, ferror, fopen, fread
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import u64


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fill(content: Buffer, name: cython.p_const_char) -> cython.int:
    """With as much of the file as it has room for. Return the error's number, or 0."""
    file: cython.pointer[FILE] = fopen(name, b"rb")
    if not file:
        return errno
    content.size = fread(content.data, 1, content.capacity, file)
    failure: cython.int = errno if ferror(file) else 0
    fclose(file)
    return failure


@cython.final
@cython.cclass
class Reader:
    """As fast as mapping the file, and it cannot fault when a running program shrinks it."""

    content: Buffer

    def __init__(self) -> None:
        self.content = Buffer()

    def read(self, path: str, size: u64) -> memoryview:
        """The content holds until the next call. `size` is what the file had when it was listed."""
        if self.content.capacity <= size:
            self.content = Buffer()
            self.content.reserve(size + size // 32 + 1)
        encoded: bytes = os.fsencode(path)
        name: cython.p_const_char = encoded
        with cython.nogil:
            failure: cython.int = fill(self.content, name)
        if failure:
            raise OSError(failure, os.strerror(failure))
        if self.content.size == self.content.capacity:
            return self.read(path, 2 * self.content.size)  # It has grown since.
        return self.content.view()  # type: ignore[no-any-return]
