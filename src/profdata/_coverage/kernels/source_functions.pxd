cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column


@cython.final
@cython.no_gc
cdef class SourceFunction:
    cdef readonly u64 line
    cdef readonly u64 hits
    # Its instantiations are the rows from `first` to `stop` of a table that its file shares.
    # A row is the number of a name in `names`, which is a list or a `Names`, and a count.
    cdef object names
    cdef Column rows
    cdef u64 first
    cdef u64 stop
    # None until `least_names` has found it.
    cdef str name

    cdef bytes symbol(self, u64 row)
