cimport cython

from profdata._coverage.kernels.functions cimport Function, Functions
from profdata._coverage.kernels.segments cimport Sweep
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
    # Where the rows begin that the next ones are likely to repeat, or ABSENT.
    cdef u64 region_guess
    cdef u64 side_guess

    cdef int find(self, Functions functions, Column members, u64 file, u64 only) except -1 nogil
    cdef int add_tree(self, Function* function, u64 top) except -1 nogil
    cdef int finish(self) except -1 nogil
    cdef int count_as_in(self, Sweep sweep) except -1 nogil


cdef (u64, u64) count_covered(Column rows) noexcept nogil


@cython.final
cdef class PlaceColumns:
    cdef Column lines
    cdef Column columns
    cdef Column end_lines
    cdef Column end_columns
    cdef Column within
    cdef Column sides
    cdef Column counts

    cdef int fill(self, Column rows, bint has_sides) except -1 nogil
