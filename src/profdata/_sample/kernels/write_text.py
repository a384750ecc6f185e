"""Writes the text encoding."""

import cython
from cython.cimports.libc.string import memchr, memcmp
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.line_start import start_line
from cython.cimports.profdata._sample.kernels.table import (
    LINE_WORDS,
    RECORD_WORDS,
    TALLY_WORDS,
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
    size_of,
)

from profdata._native.column import filled

# What would make a name read back as something else, as bits.
CHECKED = cython.declare(u64, 1)
BREAKS_LINE = cython.declare(u64, 2)
OPENS_HEADER = cython.declare(u64, 4)
OPENS_OTHER_LINE = cython.declare(u64, 8)  # in place of an inlinee's
HOLDS_COUNT = cython.declare(u64, 16)
HOLDS_SEPARATOR = cython.declare(u64, 32)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def starts_like_body_line(name: Bytes, length: u64) -> cython.bint:
    """`3: ` or `3.1: `, with which LLVM 3.7 began body lines in the first column."""
    index: u64 = 0
    while index < length and name[index] in b"0123456789.":
        index += 1
    return index != 0 and index + 2 <= length and not memcmp(name + index, b": ", 2)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hazards_of(name: Bytes, length: u64) -> u64:
    if not length:
        return CHECKED | HOLDS_COUNT | HOLDS_SEPARATOR
    if name[0] in b" \t" or memchr(name, 0, length):
        return CHECKED | BREAKS_LINE
    if memchr(name, ord("\n"), length) or memchr(name, ord("\r"), length):
        return CHECKED | BREAKS_LINE
    hazards: u64 = CHECKED
    if name[0] in b"#[" or starts_like_body_line(name, length):
        hazards |= OPENS_HEADER
    if length >= 3 and not memcmp(name, b"\xef\xbb\xbf", 3):  # a byte-order mark
        hazards |= OPENS_HEADER
    if name[0] == ord(":"):  # LLVM takes it for the end of an empty name.
        hazards |= HOLDS_COUNT
    if ord("0") <= name[0] <= ord("9") or (length >= 8 and not memcmp(name, b"vtables ", 8)):
        hazards |= OPENS_OTHER_LINE
    if not memchr(name, ord(" "), length) and not memchr(name, ord(":"), length):
        return hazards
    after_colon: u64 = 0  # 1 for a colon, and 1 more for each digit after it
    index: u64
    for index in range(length):
        if name[index] in b" \t" and after_colon > 1:
            hazards |= HOLDS_COUNT
        if after_colon and ord("0") <= name[index] <= ord("9"):
            after_colon += 1
        else:
            after_colon = name[index] == ord(":")
    return hazards | HOLDS_SEPARATOR


@cython.final
@cython.cclass
class TextWriter:
    """A name that would not read back is the fault "unwritable-name", with its number.

    With `hashed`, the file is marked as holding hashes, so every name may be a number.
    """

    table: SampleTable
    out: Buffer
    frames: Column
    hazards: Column
    contexts: cython.bint
    checksums: cython.bint
    nested_metadata: cython.bint
    zero_attributes: cython.bint
    mark_flat: cython.bint
    target_hazards: u64

    def __init__(
        self,
        table: SampleTable,
        out: Buffer,
        *,
        contexts: bool,
        checksums: bool,
        nested_metadata: bool,
        zero_attributes: bool,
        mark_flat: bool,
        plain_targets: bool,
        hashed: bool,
    ) -> None:
        self.table = table
        self.out = out
        self.frames = Column()
        self.hazards = filled(len(table.names), CHECKED if hashed else 0)
        self.contexts = contexts
        self.checksums = checksums
        self.nested_metadata = nested_metadata
        self.zero_attributes = zero_attributes
        self.mark_flat = mark_flat
        self.target_hazards = HOLDS_SEPARATOR if plain_targets else HOLDS_COUNT

    def write(self, functions: Column) -> None:
        """`functions` are indexes into the table's."""
        index: u64
        with cython.nogil:
            for index in range(functions.size):
                self.write_function(self.table.functions.at(functions.at(index)))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def check_name(self, name: u64, hazards: u64) -> cython.int:
        if not self.hazards.at(name):
            length: u64 = self.table.names.length_of(name)
            self.hazards.put(name, hazards_of(self.table.names.bytes_of(name), length))
        if self.hazards.at(name) & (hazards | BREAKS_LINE):
            fail(b"unwritable-name", 0, name)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_function(self, row: u64) -> cython.int:
        record: RecordRow = self.table.record(row)
        if self.contexts:
            self.out.put_byte(ord("["))
            self.table.write_context(row, self.frames, self.out)
            self.out.put_byte(ord("]"))
            frame: u64
            for frame in range(self.frames.size // 2):
                self.check_name(self.frames.at(2 * frame), BREAKS_LINE)
        else:
            self.check_name(record.name, OPENS_HEADER)
            self.table.write_name(record.name, self.out)
        self.write_count(record.total)
        self.write_count(record.head)
        self.out.put_byte(ord("\n"))
        self.write_body(record, 1)
        if self.mark_flat and not size_of(record.inlinees):
            self.out.put_text(b" !Flat\n")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_body(self, record: RecordRow, depth: u64) -> cython.int:
        self.write_lines(record, depth)
        row: u64
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            self.check_name(inlinee.name, OPENS_OTHER_LINE)
            start_line(inlinee.location, depth, self.out)
            self.table.write_name(inlinee.name, self.out)
            self.write_count(inlinee.total)
            self.out.put_byte(ord("\n"))
            self.write_body(inlinee, depth + 1)
            last: cython.bint = (
                row + 1 == record.inlinees.stop
                or self.table.record(row + 1).location != inlinee.location
            )
            if last and size_of(record.vtables) and not self.has_line(record, inlinee.location):
                self.write_vtables_at(record, inlinee.location, depth)
        if size_of(record.vtables):
            self.write_lone_vtables(record, depth)
        if depth == 1 or self.nested_metadata:
            self.write_metadata(record, depth)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_lines(self, record: RecordRow, depth: u64) -> cython.int:
        target: u64 = record.targets.start
        row: u64
        for row in range(record.lines.start, record.lines.stop):
            location: u64 = self.table.line(row).location
            start_line(location, depth, self.out)
            self.out.put_decimal(self.table.line(row).count)
            stop: u64 = self.table.after_site(target, record.targets.stop, location)
            self.write_tallies(Range(target, stop))
            self.out.put_byte(ord("\n"))
            target = stop
            if size_of(record.vtables):
                self.write_vtables_at(record, location, depth)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_tallies(self, rows: Range) -> cython.int:
        row: u64
        for row in range(rows.start, rows.stop):
            tally: TallyRow = self.table.tally(row)
            self.check_name(tally.name, self.target_hazards)
            self.out.put_byte(ord(" "))
            self.table.write_name(tally.name, self.out)
            self.write_count(tally.count)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_vtables_at(self, record: RecordRow, location: u64, depth: u64) -> cython.int:
        start: u64 = first_from(self.table.tallies, record.vtables, TALLY_WORDS, location)
        stop: u64 = self.table.after_site(start, record.vtables.stop, location)
        if start < stop:
            start_line(location, depth, self.out)
            self.out.put_text(b"vtables")
            self.write_tallies(Range(start, stop))
            self.out.put_text(b" \n")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_lone_vtables(self, record: RecordRow, depth: u64) -> cython.int:
        """Those at a location with neither a line nor an inlinee to follow."""
        row: u64 = record.vtables.start
        while row < record.vtables.stop:
            location: u64 = self.table.tally(row).location
            if not self.has_line(record, location) and not self.has_inlinee(record, location):
                self.write_vtables_at(record, location, depth)
            row = self.table.after_site(row, record.vtables.stop, location)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def has_line(self, record: RecordRow, location: u64) -> cython.bint:
        row: u64 = first_from(self.table.lines, record.lines, LINE_WORDS, location)
        return row < record.lines.stop and self.table.line(row).location == location

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def has_inlinee(self, record: RecordRow, location: u64) -> cython.bint:
        row: u64 = first_from(self.table.records, record.inlinees, RECORD_WORDS, location)
        return row < record.inlinees.stop and self.table.record(row).location == location

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_metadata(self, record: RecordRow, depth: u64) -> cython.int:
        if self.checksums:
            self.write_property(b"!CFGChecksum: ", record.checksum, depth)
        if record.attributes or self.zero_attributes:
            self.write_property(b"!Attributes: ", record.attributes, depth)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_property(self, label: cython.p_const_char, value: u64, depth: u64) -> cython.int:
        self.out.put_repeated(ord(" "), depth)
        self.out.put_text(label)
        self.out.put_decimal(value)
        return self.out.put_byte(ord("\n"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_count(self, count: u64) -> cython.int:
        self.out.put_byte(ord(":"))
        return self.out.put_decimal(count)


@cython.cfunc
@cython.nogil
def first_from(rows: Column, part: Range, width: u64, location: u64) -> u64:
    """The first row at or after `location`, of rows that are sorted by it."""
    while part.start < part.stop:
        middle: u64 = (part.start + part.stop) // 2
        if rows.at(middle * width) < location:
            part.start = middle + 1
        else:
            part.stop = middle
    return part.start
