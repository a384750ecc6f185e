from profdata._kernels.checks cimport Bytes, u64

cdef u64 hash_name(Bytes name, u64 length) noexcept nogil
