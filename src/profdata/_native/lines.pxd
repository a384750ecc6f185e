cimport cython

from profdata._native.checks cimport Bytes, u8, u64
from profdata._native.cursor cimport Cursor


@cython.final
cdef class Lines:
    cdef Cursor cursor
    # The current line, without the white space around it. `length` is 0 after the last one.
    cdef Bytes text
    cdef u64 length
    cdef readonly u64 indent
    cdef readonly u64 number

    cdef int advance(self) except -1 nogil
    cdef u64 integer(self, u64 start, u64 stop, u64 base) except? 0xBADBADBADBADBAD nogil

    # The byte at `index`, or 0 past the end of the line.
    cdef inline u8 at(self, u64 index) noexcept nogil:
        return self.text[index] if index < self.length else 0

    # Where the digits that begin at `start` end.
    cdef inline u64 after_digits(self, u64 start) noexcept nogil:
        while ord("0") <= self.at(start) <= ord("9"):
            start += 1
        return start
