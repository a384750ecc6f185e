cimport cython

from profdata._native.checks cimport Bytes, u64


@cython.final
cdef class UsualNames:
    cdef u64 longest
    cdef object load
    cdef object demangle

    cdef str text_at(self, Bytes name, u64 size)
