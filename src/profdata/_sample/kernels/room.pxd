cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column, Words


@cython.final
cdef class Room:
    cdef Column column
    cdef u64 width
    cdef u64 block
    # The rows of its current block that are still free.
    cdef u64 next
    cdef u64 stop

    cdef u64 take_more(self, u64 count) except 0xBADBADBADBADBAD nogil
    cdef int clear(self, u64 start, u64 stop) except -1 nogil

    # The first of `count` rows in a line, which the caller must fill or give back.
    cdef inline u64 take(self, u64 count) except 0xBADBADBADBADBAD nogil:
        if count > self.stop - self.next:
            return self.take_more(count)
        self.next += count
        return self.next - count

    # Of the rows that were taken last and that reach to `stop`, those from `start` on are not used.
    cdef inline int give_back(self, u64 start, u64 stop) except -1 nogil:
        if stop != self.next:
            return self.clear(start, stop)
        self.next = start
        return 0

    cdef inline Words row(self, u64 row) noexcept nogil:
        return self.column.items + row * self.width
