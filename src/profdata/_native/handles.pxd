cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column


@cython.final
cdef class Handles:
    cdef tuple objects
    cdef Column addresses

    cdef inline u64 size(self) noexcept nogil:
        return self.addresses.size

    # Cast the result to the class of the objects.
    cdef inline void* at(self, u64 index) except NULL nogil:
        return <void*><size_t>self.addresses.at(index)
