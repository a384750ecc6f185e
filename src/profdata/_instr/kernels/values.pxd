from profdata._native.buffer cimport Buffer
from profdata._native.checks cimport u64
from profdata._native.cursor cimport Cursor
from profdata._instr.kernels.records cimport Records

cdef int read_value_block(Cursor cursor, Records records, u64 known_kinds) except -1 nogil
cdef int write_value_block(Buffer out, Records records, u64 row) except -1 nogil
cdef u64 end_of_kind(Records records, u64 site, u64 stop) except? 0xBADBADBADBADBAD nogil
cdef u64 count_kinds(Records records, u64 row) except? 0xBADBADBADBADBAD nogil
