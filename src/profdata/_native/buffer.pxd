cimport cython
from libc.string cimport memcpy, memset, strlen

from profdata._native.checks cimport Bytes, out_of_bounds, u8, u64
from profdata._native.cursor cimport HOST_IS_BIG_ENDIAN


@cython.final
cdef class Buffer:
    cdef u8* data
    cdef u64 size
    cdef u64 capacity
    # How many views are open. The bytes must not move while there is one.
    cdef Py_ssize_t exports
    # A buffer made by `window` holds a view of the buffer that owns the bytes. Otherwise None.
    cdef object borrowed

    cdef int reserve(self, u64 more) except -1 nogil
    cdef int put_decimal(self, u64 value) except -1 nogil
    cdef int put_hex(self, u64 value, u64 least_digits) except -1 nogil

    # Add `count` bytes, which the caller must fill, and return where they begin.
    cdef inline u8* append_span(self, u64 count) except NULL nogil:
        if count > self.capacity - self.size:
            self.reserve(count)
        self.size += count
        return self.data + self.size - count

    # Check a range once for a whole loop. The pointer is valid until the buffer grows.
    cdef inline u8* span(self, u64 start, u64 count) except NULL nogil:
        if start > self.size or count > self.size - start:
            out_of_bounds(start + count, self.size)
        return self.data + start

    cdef inline int put_byte(self, u8 value) except -1 nogil:
        self.append_span(1)[0] = value
        return 0

    cdef inline int put_bytes(self, Bytes source, u64 count) except -1 nogil:
        memcpy(self.append_span(count), source, count)
        return 0

    # Append a C string, without its closing zero.
    cdef inline int put_text(self, const char* text) except -1 nogil:
        return self.put_bytes(<Bytes>text, strlen(text))

    cdef inline int put_repeated(self, u8 value, u64 count) except -1 nogil:
        memset(self.append_span(count), value, count)
        return 0

    # Append an integer of `width` bytes. Like all fixed-width integers here, it is little-endian.
    cdef inline int put_uint(self, u64 value, u64 width) except -1 nogil:
        store(self.append_span(width), value, width)
        return 0

    cdef inline int put_u64(self, u64 value) except -1 nogil:
        return self.put_uint(value, 8)

    cdef inline int put_words(self, const u64* words, u64 count) except -1 nogil:
        cdef u64 index
        if not HOST_IS_BIG_ENDIAN:
            return self.put_bytes(<Bytes>words, 8 * count)
        for index in range(count):
            self.put_u64(words[index])
        return 0

    # Overwrite an integer that was written before, such as a size that is known only now.
    cdef inline int patch_uint(self, u64 offset, u64 value, u64 width) except -1 nogil:
        store(self.span(offset, width), value, width)
        return 0

    # Append an unsigned LEB128 number.
    cdef inline int put_uleb(self, u64 value) except -1 nogil:
        while value >= 0x80:
            self.put_byte(value & 0x7F | 0x80)
            value >>= 7
        return self.put_byte(value)


# Write a number as decimal digits where there is room for twenty, and return their end.
# The lengths of counts are unpredictable, so up to four digits take no branch.
cdef inline u8* decimal_at(u8* target, u64 value) noexcept nogil:
    cdef u64 digits = 1 + (value >= 10) + (value >= 100) + (value >= 1000)
    cdef u64 rest = value // 10_000
    cdef u64 index
    if not rest:
        # Two pairs of digits side by side, and then the tens and the ones of both at once.
        value = value // 100 | value % 100 << 16
        rest = value * 103 >> 10 & 0xF000F
        store(target, (rest | value - 10 * rest << 8 | 0x30303030) >> 32 - 8 * digits, 4)
        return target + digits
    while rest:
        digits += 1
        rest //= 10
    for index in range(digits):
        target[digits - 1 - index] = 0x30 + value % 10
        value //= 10
    return target + digits


# Write a little-endian integer of `width` bytes. The caller has checked the bounds.
cdef inline void store(u8* target, u64 value, u64 width) noexcept nogil:
    cdef u64 index
    for index in range(width):
        target[index] = value >> 8 * index & 0xFF
