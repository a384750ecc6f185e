cimport cython

from profdata._coverage.kernels.mappings cimport FileIds, Mappings, Records, Regions
from profdata._native.checks cimport ABSENT, u64
from profdata._native.column cimport Column, Words
from profdata._native.names cimport Names
from profdata._native.pairs cimport PairIndex

# All that a loop over one function needs. Region i has the count `counts[2 * i]`, and if it is a
# branch, the false count after that.
cdef struct Function:
    Records record
    FileIds file_ids
    Regions regions
    Words counts


@cython.final
cdef class Functions:
    cdef readonly Mappings mappings
    cdef readonly Names paths
    cdef readonly Column records
    # Functions that never ran share the zeros at the start of `counts`.
    cdef Column count_starts
    cdef Column counts
    cdef Column values
    # File f has the functions file_members[file_starts[f]:file_starts[f + 1]].
    cdef Column file_starts
    cdef Column file_members
    # Of each function's MC/DC conditions, `covered << 32 | total`.
    cdef Column conditions

    cdef int add_counts(self, u64 number, Words counters) except -1 nogil
    cdef int index_files(self) except -1 nogil
    cdef int list_by_start(self, u64 file, Column members, Column starts) except -1 nogil
    cdef int list_defined(self, u64 file, Column members) except -1 nogil
    cdef int list_source_starts(
        self, Column members, bint is_rust, PairIndex ends, Column earliest, Column starts
    ) except -1 nogil
    cdef int fetch_ahead(self, Column members, u64 index, u64 file) except -1 nogil

    cdef inline int get(self, u64 number, Function* function) except -1 nogil:
        function.record = self.mappings.record(self.records.at(number))
        function.file_ids = self.mappings.file_ids_of(function.record)
        function.regions = self.mappings.regions_of(function.record)
        function.counts = self.counts.span(
            self.count_starts.at(number), 2 * function.record.region_count
        )
        return 0


# A view takes one file id, or with ABSENT all that stand for its file.
cdef inline bint is_in_view(Function* function, u64 file_id, u64 file, u64 only) noexcept nogil:
    return file_id == only if only != ABSENT else function.file_ids[file_id].file == file

cdef u64 first_source_region(Function* function) noexcept nogil
