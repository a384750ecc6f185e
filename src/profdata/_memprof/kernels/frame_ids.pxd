from profdata._native.checks cimport u64

cdef u64 frame_id(u64 guid, u64 line, u64 column, bint is_inline) noexcept nogil
