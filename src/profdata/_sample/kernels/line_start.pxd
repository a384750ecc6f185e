from profdata._native.buffer cimport Buffer
from profdata._native.checks cimport u64
from profdata._sample.kernels.table cimport write_location

cdef inline int start_line(u64 location, u64 indent, Buffer out) except -1 nogil:
    out.put_repeated(ord(" "), indent)
    write_location(location, out)
    return out.put_text(b": ")
