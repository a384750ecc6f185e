"""Reads many small files while another thread runs Python. Only `_io` calls this.

Python gives up the GIL for each system call and must wait to get it back, so its own calls on a
second thread would be no faster than one thread alone.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import strlen
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.small_files import profdata_read_file, profdata_regular_size


def read_files(paths: bytes, sizes: Column) -> list[bytes | None]:
    """The content of each file. `paths` has their names, each with a NUL after it.

    A file whose size is given as 0 is not opened. One whose size is given as 2**64 - 1 is opened
    only if it is a regular file. What is not opened, has another size or cannot be read gives None,
    as does every file on Windows. The caller then reads it in the usual way.
    """
    if paths.count(0) != len(sizes):
        raise ValueError("each path must have one size")
    path: cython.p_const_char = paths
    contents: Buffer = Buffer()
    ends: Column = Column([0])
    index: u64
    with cython.nogil:
        for index in range(sizes.size):
            size: u64 = sizes.at(index)
            if size == ABSENT:
                size = profdata_regular_size(path)
            # Asking for one byte more shows whether the file has grown.
            contents.reserve(size + 1)
            if size and profdata_read_file(path, contents.data + contents.size, size + 1) == size:
                contents.size += size
            ends.push(contents.size)
            path += strlen(path) + 1
    return [
        contents.data[ends.at(index) : ends.at(index + 1)] or None for index in range(sizes.size)
    ]
