cimport cython
from libc.string cimport memcpy

from profdata._native.checks cimport Bytes, fail, u8, u32, u64

cdef extern from "Python.h":
    const bint HOST_IS_BIG_ENDIAN "PY_BIG_ENDIAN"


@cython.final
cdef class Cursor:
    cdef Py_buffer held
    cdef Bytes data
    cdef readonly u64 offset
    cdef readonly u64 end
    cdef readonly bint big_endian

    cdef u64 read_long_uleb(self) except? 0xBADBADBADBADBAD nogil

    # Check that `count` items of `width` bytes can follow. Call it before allocating for them.
    cdef inline int expect(self, u64 count, u64 width) except -1 nogil:
        if count > (self.end - self.offset) // width:
            fail("truncated", self.offset, count)
        return 0

    # Check a range once for a whole loop, without moving the cursor.
    cdef inline Bytes span(self, u64 start, u64 count) except NULL nogil:
        if start > self.end or count > self.end - start:
            fail("truncated", start, count)
        return self.data + start

    # Move past `count` bytes, and return where they begin.
    cdef inline Bytes read_bytes(self, u64 count) except NULL nogil:
        if count > self.end - self.offset:
            fail("truncated", self.offset, count)
        self.offset += count
        return self.data + self.offset - count

    cdef inline u64 read_u64(self) except? 0xBADBADBADBADBAD nogil:
        return load_u64(self.read_bytes(8), self.big_endian)

    cdef inline u64 read_u32(self) except 0xBADBADBADBADBAD nogil:
        return load_u32(self.read_bytes(4), self.big_endian)

    cdef inline u64 read_u16(self) except 0xBADBADBADBADBAD nogil:
        return load_u16(self.read_bytes(2), self.big_endian)

    # Read an unsigned LEB128 number. Most have one byte.
    cdef inline u64 read_uleb(self) except? 0xBADBADBADBADBAD nogil:
        if self.offset < self.end and self.data[self.offset] < 0x80:
            self.offset += 1
            return self.data[self.offset - 1]
        return self.read_long_uleb()


# The `load` functions read at any alignment. The caller has checked the bounds.
cdef inline u64 load_u16(Bytes at, bint big_endian) noexcept nogil:
    if big_endian:
        return <u32>at[0] << 8 | at[1]
    return <u32>at[1] << 8 | at[0]

# Compilers turn memcpy into one load, which they do not always do for shifts of single bytes.
cdef inline u64 load_u32(Bytes at, bint big_endian) noexcept nogil:
    cdef u32 word
    memcpy(&word, at, 4)
    return word if big_endian == HOST_IS_BIG_ENDIAN else swapped(word)

cdef inline u64 load_u64(Bytes at, bint big_endian) noexcept nogil:
    cdef u64 word
    memcpy(&word, at, 8)
    if big_endian == HOST_IS_BIG_ENDIAN:
        return word
    return <u64>swapped(<u32>word) << 32 | swapped(word >> 32)

cdef inline u32 swapped(u32 word) noexcept nogil:
    return word << 24 | (word & 0xFF00) << 8 | word >> 8 & 0xFF00 | word >> 24
