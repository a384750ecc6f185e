from profdata._native.checks cimport u64
from profdata._native.column cimport Words
from profdata._sample.kernels.addends cimport MOST_ADDENDS, AddendRow

# The rows of one member that are still to be added. Every kind of row begins with its location.
cdef struct Rest:
    AddendRow addend
    Words words
    u64 count
    # For inlinees, the next of them as a member.
    u64 member

ctypedef Rest[MOST_ADDENDS] Rests
