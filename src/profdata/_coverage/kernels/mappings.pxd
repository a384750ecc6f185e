cimport cython

from profdata._native.checks cimport u32, u64
from profdata._native.column cimport Column
from profdata._native.names cimport Names

# The kinds of region, numbered as LLVM's JSON export numbers them.
cdef enum:
    CODE = 0
    EXPANSION = 1
    SKIPPED = 2
    GAP = 3
    BRANCH = 4
    DECISION = 5
    CONDITION = 6

# A counter is `index << 2 | tag`. The two tags above these both refer to an expression.
cdef enum:
    ZERO = 0
    PROFILE_COUNTER = 1

# No region, or no file id.
cdef enum:
    NONE = 0x7FFFFFFF

# A place is `line << 32 | column`.
cdef struct Region:
    u64 start
    u64 end
    # Of a decision, its index in the bitmap.
    u32 counter
    # Of a branch, the false counter; of an expansion, the file id that it stands for; of a
    # decision, the number of conditions.
    u32 other
    u32 file_id
    u32 kind

# Regions are numbered within their record.
cdef struct FileId:
    u32 file
    u32 first_region
    u32 end_region
    # The region that expands this file id, or NONE.
    u32 expansion
    # The file id that nothing expands and that leads here.
    u64 root

cdef struct Record:
    u64 name
    # The name without the prefix that repeats its file.
    u64 shown_name
    u64 hash
    u64 first_file_id
    u64 file_id_count
    u64 first_region
    u64 region_count
    u64 first_step
    u64 step_count
    u64 expression_count
    u64 first_link
    # One more than the highest profile counter that a region depends on.
    u64 counter_count
    # The file id of the function's own body, the file that it is in, and its extent.
    u64 main_id
    u64 main_file
    u64 start
    u64 end
    u64 has_decisions
    # The compiler saw the function and generated no code for it.
    u64 is_unused

ctypedef Region* Regions
ctypedef FileId* FileIds
ctypedef Record* Records

cdef enum:
    REGION_WORDS = 4
    FILE_ID_WORDS = 3
    RECORD_WORDS = 18


@cython.final
cdef class Mappings:
    cdef readonly Names names
    cdef readonly Names paths
    cdef readonly u64 size
    # Some function has a file id besides its body that nothing expands.
    cdef bint has_further_roots
    cdef Column records
    cdef Column file_ids
    cdef Column regions
    # Two words for each expression, operands first: `index << 1 | adds`, and `left << 32 | right`.
    cdef Column steps
    # Three words for each MC/DC condition: its id, and the next ids if true and if false.
    cdef Column links

    # These pointers hold until a record is added.
    cdef inline Records record(self, u64 number) except NULL nogil:
        return <Records>self.records.span(number * RECORD_WORDS, RECORD_WORDS)

    cdef inline Regions regions_of(self, Records record) except NULL nogil:
        return <Regions>self.regions.span(
            record.first_region * REGION_WORDS, record.region_count * REGION_WORDS
        )

    cdef inline FileIds file_ids_of(self, Records record) except NULL nogil:
        return <FileIds>self.file_ids.span(
            record.first_file_id * FILE_ID_WORDS, record.file_id_count * FILE_ID_WORDS
        )


cdef inline bint is_branch(Regions region) noexcept nogil:
    return region.kind == BRANCH or region.kind == CONDITION

# Branches and decisions lie on top of the other regions, and give no line a count.
cdef inline bint is_source(Regions region) noexcept nogil:
    return region.kind < BRANCH

cdef inline u64 line_of(u64 place) noexcept nogil:
    return place >> 32

cdef inline u64 column_of(u64 place) noexcept nogil:
    return <u32>place
