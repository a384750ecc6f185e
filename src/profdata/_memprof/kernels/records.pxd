cimport cython

from profdata._memprof.kernels.blocks cimport Blocks
from profdata._memprof.kernels.stacks cimport Stacks
from profdata._native.column cimport Column


@cython.final
cdef class Records:
    cdef readonly Stacks stacks
    cdef readonly Blocks blocks
    # For each record. A column of starts has one more item, which is the end of the last.
    cdef readonly Column guid
    cdef readonly Column allocation_starts
    cdef readonly Column call_starts
    # For each allocation site.
    cdef readonly Column allocation_stack
    cdef readonly Column allocation_block
    # For each call site.
    cdef readonly Column call_stack
    cdef readonly Column callee_starts
    cdef readonly Column callees
