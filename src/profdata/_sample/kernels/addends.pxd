cimport cython

from profdata._native.checks cimport out_of_bounds, u64
from profdata._native.column cimport Column, Words
from profdata._native.names cimport Names
from profdata._native.pairs cimport PairIndex
from profdata._sample.kernels.partial_sum cimport HistoryRow
from profdata._sample.kernels.table cimport LineRow, Range, RecordRow, TallyRow

cdef enum:
    MOST_ADDENDS = 16

# One of the partial sums that are being added, as loops without the GIL read it.
cdef struct Addend:
    RecordRow records
    LineRow lines
    TallyRow tallies
    u64 record_count, line_count, tally_count
    # NULL for a single input, which has a weight and a position instead.
    HistoryRow histories
    u64 weight, position
    # The number in the sum of each of its names. Those below `same_below` keep their own.
    Words numbers
    u64 name_count, same_below

ctypedef Addend* AddendRow

# Records of the addends that become one record of the sum. They are `first:stop` of the members.
cdef struct Group:
    # The name in the high half. A function has its callers in the low half.
    u64 key
    u64 first
    u64 stop

ctypedef Group* GroupRow

cdef enum:
    GROUP_WORDS = 3


cdef inline RecordRow records_in(AddendRow addend, u64 start, u64 stop) except NULL nogil:
    if start > stop or stop > addend.record_count:
        out_of_bounds(stop, addend.record_count)
    return addend.records + start


cdef inline LineRow lines_in(AddendRow addend, Range rows) except NULL nogil:
    if rows.start > rows.stop or rows.stop > addend.line_count:
        out_of_bounds(rows.stop, addend.line_count)
    return addend.lines + rows.start


cdef inline TallyRow tallies_in(AddendRow addend, Range rows) except NULL nogil:
    if rows.start > rows.stop or rows.stop > addend.tally_count:
        out_of_bounds(rows.stop, addend.tally_count)
    return addend.tallies + rows.start


cdef inline u64 name_in_sum(AddendRow addend, u64 name) except 0xBADBADBADBADBAD nogil:
    if name < addend.same_below:
        return name
    if name >= addend.name_count:
        out_of_bounds(name, addend.name_count)
    return addend.numbers[name]


cdef inline u64 first_input_of(AddendRow addend, u64 row) noexcept nogil:
    return addend.histories[row].first_input if addend.histories else addend.position


@cython.final
cdef class Numbering:
    cdef readonly Names names
    cdef PairIndex frames
    cdef readonly Column suffixed
    cdef dict maps


@cython.final
cdef class Addends:
    cdef Addend each[MOST_ADDENDS]
    cdef u64 count
    cdef bint checksums
    cdef bint has_variants
    # What the pointers lead into.
    cdef list held

    # A member is one record of one addend: the addend's index in the high half, and then the row.
    cdef inline AddendRow of(self, u64 member) noexcept nogil:
        return &self.each[(member >> 32) % MOST_ADDENDS]

    cdef inline RecordRow record(self, u64 member) except NULL nogil:
        return records_in(self.of(member), member & 0xFFFFFFFFU, (member & 0xFFFFFFFFU) + 1)


@cython.final
cdef class Groups:
    cdef Addends addends
    cdef Column keys
    cdef Column members
    cdef Column rows
    cdef Column scratch
    cdef bint has_variants

    cdef int close(self, u64 first) except -1 nogil
    cdef int split_variants(self, u64 first, u64 stop) except -1 nogil
    cdef u64 variant_of(self, u64 member, bint by_checksum) except? 0xBADBADBADBADBAD nogil

    cdef inline u64 count(self) noexcept nogil:
        return self.rows.size // GROUP_WORDS

    cdef inline GroupRow group(self, u64 index) except NULL nogil:
        return <GroupRow>self.rows.span(index * GROUP_WORDS, GROUP_WORDS)

    cdef inline int push_member(self, u64 key, u64 member) except -1 nogil:
        self.keys.push(key)
        return self.members.push(member)

    cdef inline int push_group(self, u64 first, u64 stop) except -1 nogil:
        (<GroupRow>self.rows.append_span(GROUP_WORDS))[0] = Group(self.keys.at(first), first, stop)
        return 0
