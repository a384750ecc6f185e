"""Reads small files while another thread runs Python. Only `_io` calls this.

Python gives up the GIL for each system call and must wait to get it back, so its own calls on a
second thread would be no faster than one thread alone.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.buffer import PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.libc.string import strlen
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.small_files import profdata_read_file, profdata_regular_size


def read_into(path: bytes, buffer: memoryview) -> int:
    """How many bytes one read of the file gives. 0 after any failure, and always on Windows."""
    name: cython.p_const_char = path
    room = cython.declare(cython.Py_buffer)
    PyObject_GetBuffer(buffer, cython.address(room), PyBUF_WRITABLE)
    with cython.nogil:
        size: u64 = profdata_read_file(name, cython.cast(cython.p_uchar, room.buf), room.len)
    PyBuffer_Release(cython.address(room))
    return int(size)


def read_files(paths: bytes, sizes: Column | None) -> list[bytes | None]:
    """The content of each file. `paths` has their names, each with a NUL after it.

    A file whose size is given as 0 is not opened. Without `sizes`, only regular files are. What is
    not opened, has another size or cannot be read gives None, as does every file on Windows. The
    caller then reads it in the usual way.
    """
    count: u64 = paths.count(0)
    if sizes is not None and sizes.size != count:
        raise ValueError("each path must have one size")
    path: cython.p_const_char = paths
    contents: Buffer = Buffer()
    ends: Column = Column([0])
    index: u64
    with cython.nogil:
        for index in range(count):
            size: u64 = profdata_regular_size(path) if sizes is None else sizes.at(index)
            # Asking for one byte more shows whether the file has grown.
            contents.reserve(size + 1)
            if size and profdata_read_file(path, contents.data + contents.size, size + 1) == size:
                contents.size += size
            ends.push(contents.size)
            path += strlen(path) + 1
    return [contents.data[ends.at(index) : ends.at(index + 1)] or None for index in range(count)]
