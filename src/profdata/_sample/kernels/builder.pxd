cimport cython

from profdata._native.checks cimport MAX, U32_MAX, product_overflows, u64
from profdata._native.column cimport Column
from profdata._native.names cimport Names
from profdata._native.pairs cimport PairIndex
from profdata._sample.kernels.order cimport Order
from profdata._sample.kernels.table cimport Range, SampleTable

cdef extern from *:
    # The parent of a top-level node, and the end of a list.
    const u64 TOP "UINT32_MAX"
    const u64 END "UINT32_MAX"

# A record under construction. What it holds is in linked lists.
cdef struct Node:
    u64 total
    u64 head
    u64 checksum
    u64 attributes
    u64 first_line
    u64 last_line
    u64 first_target
    u64 first_vtable
    u64 first_inlinee
    u64 next
    u64 overflowed

cdef struct Link:
    u64 key  # a line's location
    u64 count
    u64 next

ctypedef Node* NodeRow
ctypedef Link* LinkRow

cdef enum:
    NODE_WORDS = 11
    LINK_WORDS = 3


# Keys of the form (owner, location, name), numbered in the order they were first seen.
@cython.final
cdef class Sites:
    cdef PairIndex index

    cdef inline u64 intern(self, u64 owner, u64 location, u64 name) except 0xBADBADBADBADBAD nogil:
        return self.index.intern(owner << 32 | name, location)

    cdef inline u64 owner(self, u64 entry) except? 0xBADBADBADBADBAD nogil:
        return self.index.first(entry) >> 32

    cdef inline u64 name(self, u64 entry) except? 0xBADBADBADBADBAD nogil:
        return self.index.first(entry) & U32_MAX

    cdef inline u64 location(self, u64 entry) except? 0xBADBADBADBADBAD nogil:
        return self.index.second(entry)


# Call targets or vtables: a link for each site.
@cython.final
cdef class Tallies:
    cdef Sites sites
    cdef Column links

    cdef inline LinkRow link(self, u64 entry) except NULL nogil:
        return <LinkRow>self.links.span(entry * LINK_WORDS, LINK_WORDS)


# A row's pointer holds until a row of its kind is added.
@cython.final
cdef class SampleBuilder:
    cdef readonly Names names
    cdef public bint hashed
    cdef PairIndex frames
    cdef Sites sites
    cdef Column nodes
    cdef Column lines
    cdef Tallies targets
    cdef Tallies vtables

    # What `read_from` chose, and the number here of each of its names.
    cdef SampleTable source
    cdef Names source_names
    cdef Column name_map
    # The names that came with a unique suffix, though their hash may have come first.
    cdef readonly Column suffixed
    cdef Column scratch

    # The top-level nodes under which a count saturated, as `finish` found them.
    cdef readonly Column overflowed

    cdef u64 child(self, u64 parent, u64 location, u64 name) except 0xBADBADBADBADBAD nogil
    cdef int add_line(self, u64 node, u64 location, u64 count) except -1 nogil
    cdef u64 insert_line(self, NodeRow owner, u64 previous, u64 location) except 0xBADBADBADBADBAD nogil
    cdef int add_target(self, u64 node, u64 location, u64 name, u64 count, u64 weight) except -1 nogil
    cdef int add_vtable(self, u64 node, u64 location, u64 name, u64 count, u64 weight) except -1 nogil

    cdef u64 adopt_name(self, u64 name) except 0xBADBADBADBADBAD nogil
    cdef u64 adopt_callers(self, u64 record) except 0xBADBADBADBADBAD nogil
    cdef int add_counts(self, u64 node, u64 record, u64 weight) except -1 nogil
    cdef int add_tree(self, u64 node, u64 record, u64 weight) except -1 nogil

    cdef bint emit(self, u64 node, u64 row, Order order, u64 depth) except -1 nogil
    cdef bint emit_lines(self, NodeRow node, Order order, Range* rows) except -1 nogil

    cdef inline NodeRow node(self, u64 row) except NULL nogil:
        return <NodeRow>self.nodes.span(row * NODE_WORDS, NODE_WORDS)

    cdef inline LinkRow line(self, u64 row) except NULL nogil:
        return <LinkRow>self.lines.span(row * LINK_WORDS, LINK_WORDS)

    # Add to a line of `owner`, searching on from the line `previous` (END: from the first), and
    # return the line. Lines that come in order cost one pass over the list.
    cdef inline u64 merge_line(
        self, NodeRow owner, u64 previous, u64 location, u64 count, u64 weight
    ) except 0xBADBADBADBADBAD nogil:
        cdef u64 row = owner.first_line if previous == END else previous
        cdef LinkRow link
        while row != END:
            link = self.line(row)
            if link.key == location:
                add_to(&link.count, count, weight, owner)
                return row
            if link.key > location:
                break
            previous = row
            row = link.next
        row = self.insert_line(owner, previous, location)
        add_to(&self.line(row).count, count, weight, owner)
        return row


cdef inline void add_to(u64* sum, u64 count, u64 weight, NodeRow owner) noexcept nogil:
    cdef u64 result = sum[0] + count * weight
    if result < sum[0] or product_overflows(count, weight):
        result = MAX
        owner.overflowed = True
    sum[0] = result
