cimport cython

from profdata._memprof.kernels.blocks cimport Blocks
from profdata._memprof.kernels.stacks cimport Stacks
from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._native.pairs cimport PairIndex


@cython.final
cdef class Sites:
    cdef readonly Stacks stacks
    cdef readonly Blocks blocks
    # The stacks of raw files, not yet listed under their functions, and the block of each.
    cdef PairIndex contexts
    cdef Column context_blocks
    # The GUID of each function that has a record.
    cdef PairIndex functions
    # The keys of both kinds of site are a function's number and a stack.
    cdef PairIndex allocations
    cdef Column allocation_blocks
    cdef PairIndex calls
    # The key is a call site's number and a GUID.
    cdef PairIndex callees
    # A reader fills this one block, and then says where it belongs.
    cdef Blocks pending
    # The block that a reader listed last, its allocation site, and how often in a row it came.
    cdef Column last_block
    cdef u64 last_allocation
    cdef u64 repeats

    cdef int add_context(self, u64 stack, Blocks source, u64 block, u64 weight, bint is_later) except -1 nogil
    cdef int add_allocation(self, u64 site, Blocks source, u64 block, u64 weight) except -1 nogil
    cdef int list_pending(self, u64 function, u64 stack) except -1 nogil
    cdef u64 times_inlined(self, u64 function, u64 stack) except 0xBADBADBADBADBAD nogil
    cdef int list_allocations(self, Column last_contexts) except -1 nogil
    cdef int list_calls(self, Column is_listed, Column chain) except -1 nogil
    cdef u64 list_call(self, u64 stack, u64 skipped, Column chain) except 0xBADBADBADBADBAD nogil
