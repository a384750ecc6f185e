cimport cython

from profdata._coverage.kernels.functions cimport Function
from profdata._native.checks cimport u64
from profdata._native.column cimport Column

# The bits of a segment's flags, as in model.py.
cdef enum:
    HAS_COUNT = 1
    IS_ENTRY = 2
    IS_GAP = 4

cdef enum:
    FEW_LINES = 6
    GUESS_SLOTS = 512


@cython.final
cdef class Sweep:
    cdef readonly Column places
    cdef readonly Column counts
    cdef readonly Column flags
    # Three words for each stretch of lines with one count: the first, the one after, the count.
    cdef readonly Column spans
    # It is the sum of several sweeps.
    cdef readonly bint is_sum
    # The regions: once sorted, region i starts at starts[i] and has the rest at index order[i].
    cdef Column starts
    cdef Column order
    cdef Column ends
    cdef Column kinds
    cdef Column region_counts
    # The regions that are open, outermost first, each with the lowest end among it and those below.
    cdef Column open
    cdef Column lowest_ends
    cdef Column keys
    cdef Column closed
    # By a hash of its first region, where a file id may have been gathered before.
    cdef u64 guesses[GUESS_SLOTS]

    cdef int clear(self) except -1 nogil
    cdef int gather(self, Function* function, u64 file_id, bint is_counted) except -1 nogil
    cdef int run(self) except -1 nogil
    cdef int sort(self) except -1 nogil
    cdef int combine(self) except -1 nogil
    cdef int push_open(self, u64 region) except -1 nogil
    cdef int close_until(self, u64 place) except -1 nogil
    cdef int start_segment(self, u64 region, u64 place, bint is_entry, bint is_blank) except -1 nogil
    cdef int push_segment(self, u64 place, u64 count, u64 flags) except -1 nogil
    cdef int find_lines(self) except -1 nogil
    cdef int push_span(self, u64 first, u64 stop, u64 count) except -1 nogil
    cdef (u64, u64) line_tally(self) noexcept nogil
    cdef int put_lines(self, Column numbers, Column counts, bint only_run) except -1 nogil
    cdef int put_outline(self, Column numbers, Column counts) except -1 nogil
    cdef int add(self, Sweep other, Sweep scratch) except -1 nogil
    cdef int become_sum(self, Sweep one, Sweep other) except -1 nogil
    cdef int take(self, Sweep other) except -1 nogil
    cdef int sum_segments(self, Sweep one, Sweep other) except -1 nogil
    cdef int sum_spans(self, Column one, Column other) except -1 nogil
