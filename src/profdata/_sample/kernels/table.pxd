cimport cython

from profdata._native.buffer cimport Buffer
from profdata._native.checks cimport fail, u32, u64
from profdata._native.column cimport Column
from profdata._native.names cimport Names
from profdata._native.pairs cimport PairIndex

cdef enum:
    # Every table keeps to these, so a walk over inlinees may recurse.
    MAX_DEPTH = 1000
    MAX_LINE = 0xFFFF
    NO_CALLERS = 0
    # The sum of two row numbers still fits a `Range`.
    MAX_ROWS = 0x7FFFFFFF

# Narrow numbers make a record smaller by more than a quarter. `row_number` checks that they fit.
cdef struct Range:
    u32 start
    u32 stop

# A function, or one inlined copy of a function. Every kind of row begins with its location.
cdef struct Record:
    # An inlinee's call site. At top level, its innermost caller's frame, or NO_CALLERS.
    u64 location
    u64 name
    u64 total
    u64 head
    u64 checksum
    u64 attributes
    Range lines  # by location
    Range targets  # by location, then count descending, then name; each is at one of the lines
    Range vtables  # by location, then name
    Range inlinees  # records, by location, then name

cdef struct Line:
    u64 location
    u64 count

# A call target or a vtable.
cdef struct Tally:
    u64 location
    u64 name
    u64 count

ctypedef Record* RecordRow
ctypedef Line* LineRow
ctypedef Tally* TallyRow

cdef enum:
    RECORD_WORDS = 10
    LINE_WORDS = 2
    TALLY_WORDS = 3


# A row's pointer holds until a row of its kind is added.
@cython.final
cdef class SampleTable:
    cdef readonly Names names
    # Only the names' hashes are known, and names compare as those numbers.
    cdef readonly bint hashed
    # Top-level records, by total descending, then context. Rows they do not lead to mean nothing.
    cdef readonly Column functions
    cdef Column records
    cdef Column lines
    cdef Column tallies
    # The callers in contexts, as a tree; see `frame_in`.
    cdef PairIndex frames

    cdef int compare_names(self, u64 a, u64 b) except? -2 nogil
    cdef int context(self, u64 name, u64 callers, Column out) except -1 nogil
    cdef int write_name(self, u64 name, Buffer out) except -1 nogil
    cdef int write_context(self, u64 record, Column scratch, Buffer out) except -1 nogil
    cdef u64 find_inlinee(self, u64 record, u64 location, u64 name) except? 0xBADBADBADBADBAD nogil

    cdef inline RecordRow record(self, u64 row) except NULL nogil:
        return <RecordRow>self.records.span(row * RECORD_WORDS, RECORD_WORDS)

    cdef inline RecordRow function(self, u64 index) except NULL nogil:
        return self.record(self.functions.at(index))

    cdef inline LineRow line(self, u64 row) except NULL nogil:
        return <LineRow>self.lines.span(row * LINE_WORDS, LINE_WORDS)

    cdef inline LineRow lines_in(self, Range rows) except NULL nogil:
        return <LineRow>self.lines.span(<u64>rows.start * LINE_WORDS, size_of(rows) * LINE_WORDS)

    cdef inline TallyRow tally(self, u64 row) except NULL nogil:
        return <TallyRow>self.tallies.span(row * TALLY_WORDS, TALLY_WORDS)

    # Where the tallies at `location` end, of those in `start:stop` that begin with them.
    cdef inline u64 after_site(self, u64 start, u64 stop, u64 location) except? 0xBADBADBADBADBAD nogil:
        while start < stop and self.tally(start).location == location:
            start += 1
        return start

    # The rest is for filling a table. `Order` sorts the rows afterwards.
    cdef inline u64 line_rows(self) except 0xBADBADBADBADBAD nogil:
        return row_number(self.lines.size // LINE_WORDS)

    cdef inline u64 tally_rows(self) except 0xBADBADBADBADBAD nogil:
        return row_number(self.tallies.size // TALLY_WORDS)

    # The first of `count` new records, all zero.
    cdef inline u64 new_records(self, u64 count) except 0xBADBADBADBADBAD nogil:
        cdef u64 first = self.records.size // RECORD_WORDS
        if count:
            self.records.grow_to(row_number(first + count) * RECORD_WORDS, 0)
        return first

    cdef inline int push_line(self, u64 location, u64 count) except -1 nogil:
        (<LineRow>self.lines.append_span(LINE_WORDS))[0] = Line(location, count)
        return 0

    cdef inline int push_tally(self, u64 location, u64 name, u64 count) except -1 nogil:
        (<TallyRow>self.tallies.append_span(TALLY_WORDS))[0] = Tally(location, name, count)
        return 0


cdef int write_location(u64 location, Buffer out) except -1 nogil
cdef bint has_unique_suffix(Names names, u64 name) except -1 nogil

cdef inline u64 row_number(u64 row) except 0xBADBADBADBADBAD nogil:
    if row > MAX_ROWS:
        fail(b"too-many-lines", 0, MAX_ROWS)
    return row

cdef inline u64 size_of(Range rows) noexcept nogil:
    return rows.stop - rows.start

cdef inline u64 location_at(u64 line, u64 discriminator) noexcept nogil:
    return line << 32 | discriminator

cdef inline u64 line_of(u64 location) noexcept nogil:
    return location >> 32

cdef inline u64 discriminator_of(u64 location) noexcept nogil:
    return <u32>location

# The frame for a call at `location` in `name`, itself reached through the frame `callers`.
cdef inline u64 frame_in(PairIndex frames, u64 callers, u64 name, u64 location) except 0 nogil:
    return frames.intern(callers << 32 | name, location) + 1
