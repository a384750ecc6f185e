cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column, Words
from profdata._native.cursor cimport Cursor

# The words of a block. A field lies at its tag, which model/fields.py lists.
cdef enum:
    # Bit n says whether the field with tag n is known.
    KNOWN = 0
    ALLOC_COUNT = 1
    TOTAL_ACCESS_COUNT = 2
    TOTAL_SIZE = 5
    MAX_SIZE = 7
    ALLOC_TIMESTAMP = 8
    DEALLOC_TIMESTAMP = 9
    TOTAL_LIFETIME = 10
    ALLOC_CPU = 13
    DEALLOC_CPU = 14
    MIGRATED_CPU = 15
    LIFETIME_OVERLAPS = 16
    SAME_ALLOC_CPU = 17
    SAME_DEALLOC_CPU = 18
    TOTAL_DENSITY = 20
    TOTAL_LIFETIME_DENSITY = 23
    HISTOGRAM_SIZE = 26
    HISTOGRAM_POINTER = 27
    # Where the histogram's values are in `histograms`. Only raw files have them.
    HISTOGRAM_START = 28
    HISTOGRAM_LENGTH = 29
    BLOCK_WORDS = 30

ctypedef u64[BLOCK_WORDS] Block


@cython.final
cdef class Blocks:
    cdef Column words
    cdef Column histograms
    cdef bint estimates_density
    cdef readonly bint has_estimates
    cdef readonly bint has_overflowed
    cdef readonly u64 incomplete_fields

    cdef Words start_only_block(self) except NULL nogil
    cdef int read_only_block(self, Cursor cursor, Column layout) except -1 nogil
    cdef u64 add(self, u64 target, Blocks source, u64 block, u64 weight, bint is_later) except 0xBADBADBADBADBAD nogil
    cdef void weigh(self, Words added, u64 weight) noexcept nogil
    cdef void combine(self, Words total, Words added, bint is_later) noexcept nogil
    cdef int add_histogram(self, Words total, Blocks source, Words added, u64 weight) except -1 nogil
    cdef u64 sum(self, u64 total, u64 value, u64 weight) noexcept nogil
    cdef int as_stored(self, u64 block, Words stored) except -1 nogil

    # The pointer holds until a block is added.
    cdef inline Words at(self, u64 block) except NULL nogil:
        return self.words.span(block * BLOCK_WORDS, BLOCK_WORDS)


cdef bint is_cold(Words block) noexcept nogil
