cimport cython

from profdata._native.checks cimport out_of_bounds, u64

ctypedef u64* Words


@cython.final
cdef class Column:
    cdef u64* items
    cdef u64 size
    cdef u64 capacity
    # How many views are open, and the size that they see. The items must not move meanwhile.
    cdef Py_ssize_t exports
    cdef Py_ssize_t exported_size

    cdef int reserve(self, u64 more) except -1 nogil
    cdef int grow_to(self, u64 size, u64 fill) except -1 nogil
    cdef int push_range(self, Column source, u64 start, u64 count) except -1 nogil

    # Read an item. The odd exception value is one that real data is unlikely to hold.
    cdef inline u64 at(self, u64 index) except? 0xBADBADBADBADBAD nogil:
        if index >= self.size:
            out_of_bounds(index, self.size)
        return self.items[index]

    # Overwrite an item.
    cdef inline int put(self, u64 index, u64 value) except -1 nogil:
        if index >= self.size:
            out_of_bounds(index, self.size)
        self.items[index] = value
        return 0

    # Append an item.
    cdef inline int push(self, u64 value) except -1 nogil:
        if self.size == self.capacity:
            self.reserve(1)
        self.items[self.size] = value
        self.size += 1
        return 0

    # Check a range once for a whole loop. The pointer is valid until the column grows.
    cdef inline Words span(self, u64 start, u64 count) except NULL nogil:
        if start > self.size or count > self.size - start:
            out_of_bounds(start + count, self.size)
        return self.items + start

    # Add `count` items, which the caller must fill, and return where they begin.
    cdef inline Words append_span(self, u64 count) except NULL nogil:
        if count > self.capacity - self.size:
            self.reserve(count)
        self.size += count
        return self.items + self.size - count


# The bitwise OR of all items. No item is larger, and it is quicker to find than the maximum.
cdef inline u64 all_bits(Column column) noexcept nogil:
    cdef u64* items = column.items
    cdef u64 bits = 0
    cdef u64 index
    for index in range(column.size):
        bits |= items[index]
    return bits
