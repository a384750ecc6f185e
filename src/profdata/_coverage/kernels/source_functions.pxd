cimport cython

from profdata._coverage.kernels.functions cimport Functions
from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._native.pairs cimport PairIndex


@cython.final
@cython.no_gc
cdef class SourceFunction:
    cdef readonly u64 line
    cdef readonly u64 hits
    # Its instantiations are the rows from `first` to `stop` of a table that its file shares.
    # A row is a count, after the number of a symbol in `names`: a list, `Names` or `ReadableNames`.
    cdef object names
    cdef Column rows
    cdef u64 first
    cdef u64 stop
    # None until `least_names` has found it.
    cdef str name

    cdef bytes symbol(self, u64 row)


@cython.final
cdef class FunctionRows:
    # Where each instantiation's function starts, ascending, and its row for a `SourceFunction`.
    cdef Column starts
    cdef Column rows

    cdef int fill(
        self, Functions functions, Column members, bint is_rust, PairIndex ends
    ) except -1 nogil
    cdef (u64, u64) tally(self) noexcept nogil
