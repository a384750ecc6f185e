cimport cython

from profdata._coverage.kernels.mappings cimport Mappings, Records
from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._native.cursor cimport Cursor


@cython.final
cdef class Decoder:
    cdef Mappings mappings
    # The rest is for the record being decoded. An expression's operands are `left << 32 | right`.
    cdef Column operands
    cdef Column states
    cdef Column pending

    cdef int decode(self, Cursor source, Column files, Records record) except -1 nogil
    cdef u64 read_counter(self, Cursor source) except 0xBADBADBADBADBAD nogil
    cdef u64 checked(self, u64 counter, u64 place) except 0xBADBADBADBADBAD nogil
    cdef int read_regions(self, Cursor source, Records record, u64 file_id) except -1 nogil
    cdef int link_expansions(self, Records record, u64 place) except -1 nogil
    cdef int add_steps(self, Records record, u64 counter, u64 place) except -1 nogil
    cdef bint is_waiting(self, Records record, u64 counter, u64 place) except -1 nogil
