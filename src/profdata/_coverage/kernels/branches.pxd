cimport cython

from profdata._coverage.kernels.functions cimport Function
from profdata._native.checks cimport u64
from profdata._native.column cimport Column


@cython.final
cdef class BranchList:
    cdef readonly Column places
    cdef readonly Column true_counts
    cdef readonly Column false_counts


cdef int list_nested_branches(
    Function* function, u64 file_id, Column pending, Column found
) except -1 nogil
