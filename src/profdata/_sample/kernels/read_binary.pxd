from profdata._native.checks cimport u64
from profdata._native.cursor cimport Cursor, load_u64


# As `read_uleb`, but with no branch on the length, which for a count cannot be predicted.
cdef inline u64 read_count(Cursor cursor) except? 0xBADBADBADBADBAD nogil:
    if cursor.end - cursor.offset < 8:
        return cursor.read_long_uleb()
    cdef u64 word = load_u64(cursor.span(cursor.offset, 8), False)
    cdef u64 last_bytes = ~word & 0x8080808080808080ULL
    if not last_bytes:
        return cursor.read_long_uleb()
    cdef u64 mask = last_bytes ^ (last_bytes - 1)
    cursor.offset += (mask & 0x0101010101010101ULL) * 0x0101010101010101ULL >> 56
    word &= mask
    word = word & 0x007F007F007F007FULL | (word & 0x7F007F007F007F00ULL) >> 1
    word = word & 0x00003FFF00003FFFULL | (word & 0x3FFF00003FFF0000ULL) >> 2
    return word & 0x000000000FFFFFFFULL | (word & 0x0FFFFFFF00000000ULL) >> 4
