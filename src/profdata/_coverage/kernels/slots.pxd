cimport cython

from profdata._coverage.kernels.mappings cimport Mappings, Records
from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._native.pairs cimport PairIndex


@cython.final
cdef class Slots:
    cdef Mappings mappings
    # The record and the build of each slot.
    cdef PairIndex index
    # The slots of one name form a chain, which ends with ABSENT.
    cdef Column first_of_name
    cdef Column next_of_name
    cdef bint has_namesakes

    cdef bint is_alone(self, u64 slot) except -1 nogil
    cdef u64 replacement(self, u64 slot, bint by_name_alone) except 0xBADBADBADBADBAD nogil

    cdef inline Records record(self, u64 slot) noexcept nogil:
        return self.mappings.record(self.index.first(slot))
