from profdata._native.checks cimport u64
from profdata._native.column cimport Words

cdef int sort_pairs(Words keys, Words items, u64 count) except -1 nogil
