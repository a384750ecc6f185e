cimport cython

from profdata._native.checks cimport u64
from profdata._native.column cimport Column
from profdata._native.names cimport Names

cdef extern from *:
    # Counts stop here. The two values above, as a first counter, mean "warm" and "hot".
    const u64 COUNT_LIMIT "(UINT64_MAX - 2)"


@cython.final
cdef class Records:
    cdef public Names names
    cdef public object module_key
    cdef readonly u64 count_bound
    cdef public Column name
    cdef public Column hash
    cdef public Column counter_starts
    cdef public Column counters
    cdef public Column bitmap_starts
    cdef public Column bitmaps
    cdef public Column uniform_starts
    cdef public Column uniforms
    cdef public Column site_starts
    cdef public Column site_kinds
    cdef public Column entry_starts
    cdef public Column values
    cdef public Column value_counts

    cdef int end_row(self, u64 name, u64 hashed) except -1 nogil
    cdef int reserve(self, u64 rows, u64 counters) except -1 nogil
    cdef int push_row(self, Records source, u64 row) except -1 nogil

    cdef inline u64 first_counter(self, u64 row) except? 0xBADBADBADBADBAD nogil:
        return self.counters.at(self.counter_starts.at(row))

    cdef inline int end_site(self, u64 kind) except -1 nogil:
        self.site_kinds.push(kind)
        return self.entry_starts.push(self.values.size)


cdef u64 same_sizes(Records a, u64 a_row, Records b, u64 b_row, u64 most) except? 0xBADBADBADBADBAD nogil
cdef u64 alike_rows(Records a, u64 a_row, Records b, u64 b_row) except? 0xBADBADBADBADBAD nogil


cdef int list_owners(Column starts, Column owners) except -1 nogil


# How many items a column of starts gives to `index`.
cdef inline u64 extent(Column starts, u64 index) except? 0xBADBADBADBADBAD nogil:
    return starts.at(index + 1) - starts.at(index)
