from profdata._native.checks cimport u64

# The registers of the line number program that we need.
cdef struct Row:
    u64 address
    u64 file
    u64 line
    u64 column
