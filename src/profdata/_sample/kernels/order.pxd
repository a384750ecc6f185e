cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._native.pairs cimport PairIndex
from profdata._sample.kernels.table cimport Range, SampleTable

cdef struct Key:
    u64 major
    u64 minor
    u64 name
    u64 callers

ctypedef Key* KeyRow


@cython.final
cdef class Order:
    cdef SampleTable table
    # Whether sorting met two rows with the same key, which the caller must then add up.
    cdef readonly bint repeats
    # If not empty, for each name of the table a number that orders it as its text would.
    cdef Column ranks
    cdef Column keys
    # After `sort`, the numbers of the keys in order.
    cdef Column ranking
    cdef Column spare
    cdef Column left
    cdef Column right
    cdef PairIndex seen

    cdef int push(self, u64 major, u64 minor, u64 name, u64 callers) except -1 nogil
    cdef int compare_names(self, u64 a, u64 b) except? -2 nogil
    cdef int compare(self, u64 a, u64 b) except? -2 nogil
    cdef int compare_contexts(self, KeyRow a, KeyRow b) except? -2 nogil
    cdef int merge_halves(self, u64 start, u64 middle, u64 stop) except -1 nogil
    cdef int sort(self) except -1 nogil
    cdef int arrange(self, Column rows, u64 start, u64 width) except -1 nogil
    cdef int sort_lines(self, Range rows) except -1 nogil
    cdef int sort_tallies(self, Range rows, bint by_count) except -1 nogil
    cdef int sort_inlinees(self, Range rows) except -1 nogil
    cdef int sort_functions(self) except -1 nogil
