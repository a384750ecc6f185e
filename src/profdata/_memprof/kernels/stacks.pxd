cimport cython

from profdata._native.checks cimport U32_MAX, u64
from profdata._native.column cimport Column
from profdata._native.names cimport Names
from profdata._native.pairs cimport PairIndex


@cython.final
cdef class Stacks:
    # Frame 2n is at place n, and frame 2n + 1 is the same but inlined.
    # The key of a place is its function's GUID, then its line offset above its column.
    cdef PairIndex places
    # Stack n + 1 is entry n. Its key is the stack of its callers, then its innermost frame.
    cdef PairIndex nodes
    cdef Column depths
    cdef readonly Names names

    cdef u64 push(self, u64 callers, u64 frame) except 0xBADBADBADBADBAD nogil
    cdef int adopt(self, Stacks other, Column numbers) except -1 nogil

    cdef inline u64 frame(self, u64 guid, u64 position, bint is_inline) except 0xBADBADBADBADBAD nogil:
        return 2 * self.places.intern(guid, position) + is_inline

    cdef inline u64 guid(self, u64 frame) except? 0xBADBADBADBADBAD nogil:
        return self.places.first(frame >> 1)

    cdef inline u64 line(self, u64 frame) except 0xBADBADBADBADBAD nogil:
        return self.places.second(frame >> 1) >> 32

    cdef inline u64 column(self, u64 frame) except 0xBADBADBADBADBAD nogil:
        return self.places.second(frame >> 1) & U32_MAX

    # These two are for a stack that is not empty.
    cdef inline u64 callers(self, u64 stack) except 0xBADBADBADBADBAD nogil:
        return self.nodes.first(stack - 1)

    cdef inline u64 innermost(self, u64 stack) except 0xBADBADBADBADBAD nogil:
        return self.nodes.second(stack - 1)


cdef int sort_by(Column items, Column keys) except -1 nogil
