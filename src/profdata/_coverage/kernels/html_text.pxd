cimport cython

from profdata._native.buffer cimport Buffer
from profdata._native.checks cimport Bytes, u8, u64
from profdata._native.column cimport Column
from profdata._native.cursor cimport Cursor

cdef int put_escaped(Buffer out, u8 byte) except -1 nogil
cdef int put_short_count(Buffer out, u64 count) except -1 nogil


# Copies the bytes up to the first that needs escaping, which most texts do not have.
cdef inline int put_escaped_text(Buffer out, Bytes text, u64 size) except -1 nogil:
    # A bit for each control character, and for the signs with the codes 38, 60 and 62.
    cdef u64 special = 0x50000040FFFFFFFFULL
    cdef u8* target = out.append_span(size)
    cdef u64 plain = 0
    cdef u64 index
    while plain < size and not (text[plain] < 64) & (special >> (text[plain] & 63)):
        target[plain] = text[plain]
        plain += 1
    out.size -= size - plain
    for index in range(plain, size):
        put_escaped(out, text[index])
    return 0


# No tag may come before such a byte of UTF-8.
cdef inline bint continues_character(u8 byte) noexcept nogil:
    return byte & 0xC0 == 0x80


@cython.final
cdef class SourceText:
    cdef Cursor held
    cdef Buffer colours
    # Line n is text[starts[n - 1]:starts[n]], with its line ending.
    cdef Column starts
    cdef readonly u64 line_count

    cdef u64 line_end(self, u64 line) noexcept nogil
    cdef u64 offset_of(self, u64 line, u64 column) noexcept nogil
    cdef int put_excerpt(self, Buffer out, u64 start, u64 stop) except -1 nogil
