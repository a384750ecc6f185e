cimport cython

from profdata._native.checks cimport Bytes, u64
from profdata._native.mangled cimport UsualNames
from profdata._native.names cimport Names


@cython.final
cdef class Namer:
    cdef UsualNames usual
    cdef object otherwise

    cdef str name_at(self, Bytes symbol, u64 size)


@cython.final
cdef class ReadableNames:
    cdef Names symbols
    cdef Namer namer
    # By the number of a symbol, its name or None.
    cdef list known
    # How many more characters may be kept.
    cdef readonly Py_ssize_t room

    cdef str name_of(self, u64 number)
    cdef str made(self, Names symbols, u64 number)
