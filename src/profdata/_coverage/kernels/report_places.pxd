cimport cython

from profdata._coverage.kernels.functions cimport Function
from profdata._native.checks cimport u64
from profdata._native.column cimport Column

# A row is gathered as its start, its end, `within`, its side and its count.
cdef enum:
    ROW_WORDS = 5


@cython.final
cdef class Places:
    cdef Column region_rows
    cdef Column side_rows
    cdef Column frames
    cdef Column order
    cdef Column keys
    cdef bint wants_regions

    cdef int enter(self, Function* function, u64 file_id, u64 way) except -1 nogil
    cdef int add_tree(self, Function* function, u64 top) except -1 nogil
    cdef int finish(self) except -1 nogil
