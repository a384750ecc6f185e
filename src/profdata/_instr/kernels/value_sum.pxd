cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._instr.kernels.records cimport Records
from profdata._native.pairs cimport PairIndex


@cython.final
cdef class ValueSum:
    cdef PairIndex index
    cdef Column counts
    cdef Column kind_is_named
    cdef Column unknown
    cdef Column slots
    cdef Column used

    cdef bint add(self, u64 place, u64 value, u64 count, u64 weight) except -1 nogil
    cdef int add_table(self, Records source, Column targets, u64 weight, Column overflowed) except -1 nogil
    cdef int prefetch_entries(self, Records source, Column targets) except -1 nogil
    cdef bint add_site(self, u64 target, Records source, u64 site, u64 weight) except -1 nogil
