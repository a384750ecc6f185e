from profdata._kernels.checks cimport u64

# What follows a function's hash in an indexed file. Python gives it as a dict.
cdef struct ItemFormat:
    bint counter_count
    u64 bitmap_width  # of one stored byte, or 0
    bint uniformity
    u64 value_kinds

cdef enum:
    # A name's hash, its length, and the length of its records.
    ITEM_HEAD = 24
