from profdata._native.checks cimport u64

# The lines of a record and of all its inlinees.
cdef struct Heat:
    u64 samples
    u64 peak
    u64 hot_lines
    bint wrapped

# How many things are in the base profile, in the test profile, and in both.
cdef struct Shares:
    u64 base
    u64 test
    u64 both

# One function, in one profile or both.
cdef struct Pair:
    u64 base  # its index, or ABSENT
    u64 test
    u64 base_samples
    u64 test_samples
    u64 base_peak
    u64 test_peak
    u64 base_only  # samples on lines that the other lacks
    u64 test_only
    u64 common  # line by line, the smaller count
    u64 combined  # and the larger
    double distance  # between the two distributions over its lines, from 0 to 2

ctypedef Heat* HeatRow
ctypedef Pair* PairRow

cdef enum:
    PAIR_WORDS = 11
