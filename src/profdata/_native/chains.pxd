from profdata._native.checks cimport u64
from profdata._native.column cimport Column

cdef u64 buckets_for(u64 items) noexcept nogil
cdef int order_from_back(Column hashes, Column order) except -1 nogil
