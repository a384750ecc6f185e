"""A file's bytes where the system's cache has them, without a copy. Only `_io` calls this."""

from __future__ import annotations

import cython
from cython.cimports.cpython.buffer import PyBuffer_FillInfo
from cython.cimports.profdata._native.mapping import profdata_map, profdata_mapping, profdata_unmap


@cython.final
@cython.no_gc
@cython.cclass
class MappedFile:
    """It is empty if the file cannot be mapped, and always but on Linux.

    If the file shrinks while it is read, the process prints `complaint` and ends with status 1.
    """

    mapping: profdata_mapping
    complaint: bytes

    def __cinit__(self, descriptor: cython.int, size: cython.size_t, complaint: bytes) -> None:
        self.complaint = complaint
        self.mapping.complaint = self.complaint
        profdata_map(cython.address(self.mapping), descriptor, size)

    def __dealloc__(self) -> None:
        profdata_unmap(cython.address(self.mapping))

    def __len__(self) -> int:
        return self.mapping.size

    def __getbuffer__(self, view: cython.pointer[cython.Py_buffer], flags: cython.int) -> None:
        PyBuffer_FillInfo(view, self, self.mapping.start, self.mapping.size, 1, flags)
