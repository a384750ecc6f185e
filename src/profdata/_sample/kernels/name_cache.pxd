cimport cython

from profdata._native.checks cimport Bytes, u64
from profdata._native.column cimport Column
from profdata._native.cursor cimport Cursor
from profdata._native.names cimport Names
from profdata._native.pairs cimport PairIndex


@cython.final
cdef class NameCache:
    cdef readonly Names names
    # A cheap digest and the length of each name seen, and its number in `names`.
    cdef PairIndex digests
    cdef Column numbers
    cdef u64 latest
    # Room for the reader to note where each name stands in its file.
    cdef Column ranks

    cdef u64 intern(self, Bytes name, u64 length) except 0xBADBADBADBADBAD nogil
    cdef int intern_all(self, Cursor text, Column starts, Column lengths, Column out) except -1 nogil
    cdef u64 find(self, Bytes name, u64 length) except 0xBADBADBADBADBAD nogil
    cdef u64 keep(self, u64 hashed, Bytes name, u64 length) except 0xBADBADBADBADBAD nogil
    cdef u64 intern_hash(self, u64 hashed) except 0xBADBADBADBADBAD nogil
