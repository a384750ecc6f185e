cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._native.cursor cimport Cursor
from profdata._native.pairs cimport PairIndex

# What the number that a form stores stands for. `MEANINGS` has the same order.
cdef enum:
    NUMBER
    BLOCK_SIZE
    INLINE_STRING
    STRING_OFFSET
    LINE_STRING_OFFSET
    SUPPLEMENT_STRING_OFFSET
    STRING_INDEX
    ADDRESS
    ADDRESS_INDEX
    UNIT_REFERENCE
    SECTION_REFERENCE
    SUPPLEMENT_REFERENCE
    LIST_INDEX


@cython.final
cdef class Forms:
    cdef readonly u64 version
    cdef readonly u64 address_size
    cdef readonly u64 offset_size
    # Of the last value read.
    cdef u64 meaning

    cdef u64 size_of(self, u64 form) except? 0xBADBADBADBADBAD nogil
    cdef u64 read(self, Cursor cursor, u64 form) except? 0xBADBADBADBADBAD nogil


@cython.final
cdef class Abbreviations:
    cdef Cursor table
    cdef readonly Forms forms
    cdef bint is_complete
    # Gives each code its row in the next four columns.
    cdef PairIndex codes
    cdef Column tags
    cdef Column has_children
    # The size of all attributes together, or ABSENT if it varies.
    cdef Column sizes
    cdef Column starts
    # The attribute, the form and the implicit constant of each attribute.
    cdef Column specifications

    cdef int read_next(self) except -1 nogil
    cdef u64 row_of(self, u64 code, u64 place) except? 0xBADBADBADBADBAD nogil


@cython.final
cdef class Entries:
    cdef Cursor info
    cdef readonly u64 first
    cdef readonly Abbreviations abbreviations
    cdef Forms forms
    cdef Cursor addresses
    cdef public u64 address_base
    # Of the entry that `begin` last came to.
    cdef u64 row
    cdef u64 tag
    cdef bint has_children
    cdef u64 next_specification
    # Of the attribute that `next_attribute` last read.
    cdef u64 attribute
    cdef u64 value
    cdef u64 meaning

    cdef bint begin(self) except -1 nogil
    cdef bint next_attribute(self) except -1 nogil
    cdef int skip(self) except -1 nogil
    cdef u64 address_at(self, u64 index) except? 0xBADBADBADBADBAD nogil


cdef u64 read_uint(Cursor cursor, u64 width) except? 0xBADBADBADBADBAD nogil
cdef u64 read_sleb(Cursor cursor) except? 0xBADBADBADBADBAD nogil
cdef u64 look_up(Cursor table, u64 base, u64 index, u64 width) except? 0xBADBADBADBADBAD nogil


cdef inline int seek(Cursor cursor, u64 offset) except -1 nogil:
    cursor.span(offset, 0)
    cursor.offset = offset
    return 0


# The highest address of that size.
cdef inline u64 all_ones(u64 address_size) noexcept nogil:
    return ~<u64>0 >> (64 - 8 * address_size)


# Linkers write 0, -1 or -2 for the address of something that they discarded.
cdef inline bint is_discarded(u64 address, u64 address_size) noexcept nogil:
    return address == 0 or address >= all_ones(address_size) - 1


# The index of the first of the sorted `addresses` that is not below `address`.
cdef inline u64 lower_bound(Column addresses, u64 address) noexcept nogil:
    cdef u64 low = 0
    cdef u64 high = addresses.size
    while low < high:
        if addresses.items[(low + high) // 2] < address:
            low = (low + high) // 2 + 1
        else:
            high = (low + high) // 2
    return low
