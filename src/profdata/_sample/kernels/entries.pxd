from profdata._native.checks cimport u64
from profdata._sample.kernels.table cimport RecordRow, SampleTable

cdef u64 entry_count(SampleTable table, RecordRow record, bint trust_head) except? 0xBADBADBADBADBAD nogil
