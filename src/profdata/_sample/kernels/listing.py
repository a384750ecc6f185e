"""Prints functions for people to read, and as JSON."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._sample.kernels.line_start import start_line
from cython.cimports.profdata._sample.kernels.table import (
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
    discriminator_of,
    line_of,
    size_of,
    write_location,
)

from profdata._base.hints import Any, Callable
from profdata._native.column import filled

# Each level of inlining indents further, so the text grows with the square of the depth. It is
# therefore passed on in pieces of about this many bytes, each of which ends with a whole line.
PIECE_BYTES = cython.declare(u64, 1 << 18)


@cython.final
@cython.cclass
class Speller:
    """Writes a table's names through `respell`, which sees each once, and only if it is printed.

    Hashes are written in decimal.
    """

    table: SampleTable
    respell: object
    plain: cython.bint
    spellings: Buffer
    # For each name, the start and the length of its spelling.
    spans: Column
    frames: Column

    def __init__(self, table: SampleTable, respell: Callable[[bytes], bytes] | None = None) -> None:
        self.table = table
        self.respell = respell
        self.plain = respell is None or table.hashed
        self.spellings = Buffer()
        self.spans = filled(0 if self.plain else 2 * len(table.names), ABSENT)
        self.frames = Column()

    def title(self, function: u64) -> bytes:
        """The function's name or context, without brackets."""
        out: Buffer = Buffer()
        self.write_title(self.table.function(function), out)
        return bytes(out.view())

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_title(self, function: RecordRow, out: Buffer) -> cython.int:
        self.table.context(function.name, function.location, self.frames)
        frame: u64
        for frame in range(self.frames.size // 2 - 1):
            self.write(self.frames.at(2 * frame), out)
            out.put_byte(ord(":"))
            write_location(self.frames.at(2 * frame + 1), out)
            out.put_text(b" @ ")
        return self.write(function.name, out)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write(self, name: u64, out: Buffer) -> cython.int:
        if self.plain:
            return self.table.write_name(name, out)
        span: Words = self.spans.span(2 * name, 2)
        if span[0] == ABSENT:
            span[0] = self.spellings.size
            with cython.gil:
                self.spellings.write(self.respell(self.table.names[name]))  # type: ignore[operator]
            span[1] = self.spellings.size - span[0]
        return out.put_bytes(self.spellings.span(span[0], span[1]), span[1])


@cython.final
@cython.cclass
class Sink:
    """Passes the text that a listing has made so far to a function."""

    write: object

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.write = write

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def drain(self, out: Buffer) -> cython.int:
        with cython.gil:
            self.write(bytes(out.view()))  # type: ignore[operator]
        out.size = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def end_line(self, out: Buffer) -> cython.int:
        out.put_byte(ord("\n"))
        return self.drain(out) if out.size >= PIECE_BYTES else 0


@cython.final
@cython.cclass
class Listing:
    """The text that `show` prints. `wording` has a bytes attribute for each phrase below."""

    table: SampleTable
    names: Speller
    out: Buffer
    sink: Sink
    wording: object
    function: cython.p_const_char
    checksum: cython.p_const_char
    line_count: cython.p_const_char
    lines: cython.p_const_char
    no_lines: cython.p_const_char
    calls: cython.p_const_char
    vtables: cython.p_const_char
    inlinees: cython.p_const_char
    no_inlinees: cython.p_const_char
    inlinee: cython.p_const_char

    def __init__(self, names: Speller, wording: Any) -> None:
        self.table = names.table
        self.names = names
        self.out = Buffer()
        self.wording = wording  # which keeps the phrases alive
        self.function = address_of(wording.function)
        self.checksum = address_of(wording.checksum)
        self.line_count = address_of(wording.line_count)
        self.lines = address_of(wording.lines)
        self.no_lines = address_of(wording.no_lines)
        self.calls = address_of(wording.calls)
        self.vtables = address_of(wording.vtables)
        self.inlinees = address_of(wording.inlinees)
        self.no_inlinees = address_of(wording.no_inlinees)
        self.inlinee = address_of(wording.inlinee)

    def write(self, sink: Sink) -> None:
        self.sink = sink
        index: u64
        with cython.nogil:
            for index in range(self.table.functions.size):
                self.out.put_text(self.function)
                self.names.write_title(self.table.function(index), self.out)
                self.write_record(self.table.function(index), 0)
            self.sink.drain(self.out)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_record(self, record: RecordRow, indent: u64) -> cython.int:
        """Everything after the name."""
        self.out.put_text(b": ")
        if record.checksum:
            self.out.put_text(self.checksum)
            self.out.put_decimal(record.checksum)
            self.sink.end_line(self.out)
        self.out.put_decimal(record.total)
        self.out.put_text(b", ")
        self.out.put_decimal(record.head)
        self.out.put_text(b", ")
        self.out.put_decimal(size_of(record.lines))
        self.write_phrase(self.line_count, 0)
        self.write_lines(record, indent)
        return self.write_inlinees(record, indent)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_lines(self, record: RecordRow, indent: u64) -> cython.int:
        if not size_of(record.lines):
            return self.write_phrase(self.no_lines, indent)
        self.write_phrase(self.lines, indent)
        target: u64 = record.targets.start
        vtables: Range = record.vtables
        row: u64
        for row in range(record.lines.start, record.lines.stop):
            location: u64 = self.table.line(row).location
            start_line(location, indent + 2, self.out)
            self.out.put_decimal(self.table.line(row).count)
            stop: u64 = self.table.after_site(target, record.targets.stop, location)
            if target < stop:
                self.out.put_text(self.calls)
                self.write_tallies(Range(target, stop))
                target = stop
            self.sink.end_line(self.out)
            if size_of(vtables):
                self.write_vtables(cython.address(vtables), location, indent + 2)
        return self.write_phrase(b"}", indent)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_inlinees(self, record: RecordRow, indent: u64) -> cython.int:
        if not size_of(record.inlinees):
            return self.write_phrase(self.no_inlinees, indent)
        self.write_phrase(self.inlinees, indent)
        vtables: Range = record.vtables
        row: u64
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            start_line(inlinee.location, indent + 2, self.out)
            self.out.put_text(self.inlinee)
            self.names.write(inlinee.name, self.out)
            self.write_record(inlinee, indent + 4)
            if size_of(vtables) and (
                row + 1 == record.inlinees.stop
                or self.table.record(row + 1).location != inlinee.location
            ):
                self.write_vtables(cython.address(vtables), inlinee.location, indent + 2)
        return self.write_phrase(b"}", indent)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_vtables(self, rest: cython.pointer[Range], location: u64, indent: u64) -> cython.int:
        """Write the vtables at `location`, and drop those before it from the range `rest`."""
        while rest.start < rest.stop and self.table.tally(rest.start).location < location:
            rest.start += 1
        stop: u64 = self.table.after_site(rest.start, rest.stop, location)
        if rest.start < stop:
            start_line(location, indent, self.out)
            self.out.put_text(self.vtables)
            self.write_tallies(Range(rest.start, stop))
            self.out.put_text(b" \n")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_tallies(self, rows: Range) -> cython.int:
        row: u64
        for row in range(rows.start, rows.stop):
            self.out.put_byte(ord(" "))
            self.names.write(self.table.tally(row).name, self.out)
            self.out.put_byte(ord(":"))
            self.out.put_decimal(self.table.tally(row).count)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_phrase(self, phrase: cython.p_const_char, indent: u64) -> cython.int:
        self.out.put_repeated(ord(" "), indent)
        self.out.put_text(phrase)
        return self.sink.end_line(self.out)


@cython.cfunc
def address_of(phrase: bytes) -> cython.p_const_char:
    return cython.cast(cython.p_const_char, phrase)


@cython.final
@cython.cclass
class JsonListing:
    """An array of functions, one value a line. `names` must do the escaping."""

    table: SampleTable
    names: Speller
    out: Buffer
    sink: Sink
    depth: u64
    # Whether the innermost open array or object has nothing in it yet.
    empty: cython.bint

    def __init__(self, names: Speller) -> None:
        self.table = names.table
        self.names = names
        self.out = Buffer()

    def write(self, sink: Sink) -> None:
        self.sink = sink
        index: u64
        with cython.nogil:
            self.out.put_byte(ord("["))
            self.depth = 1
            self.empty = True
            for index in range(self.table.functions.size):
                self.write_record(self.table.function(index), True)
            self.close(ord("]"))
            self.sink.end_line(self.out)
            self.sink.drain(self.out)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_record(self, record: RecordRow, top: cython.bint) -> cython.int:
        self.open(b"{")
        self.write_name(b'"name": ', record.name)
        self.write_number(b'"total": ', record.total)
        if top:
            self.write_number(b'"head": ', record.head)
        if size_of(record.lines):
            self.write_lines(record)
        if size_of(record.inlinees):
            self.write_inlinees(record.inlinees)
        return self.close(ord("}"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_lines(self, record: RecordRow) -> cython.int:
        self.open(b'"body": [')
        target: u64 = record.targets.start
        row: u64
        for row in range(record.lines.start, record.lines.stop):
            location: u64 = self.table.line(row).location
            self.open_at(location)
            self.write_number(b'"samples": ', self.table.line(row).count)
            stop: u64 = self.table.after_site(target, record.targets.stop, location)
            if target < stop:
                self.write_targets(Range(target, stop))
                target = stop
            self.close(ord("}"))
        return self.close(ord("]"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_targets(self, rows: Range) -> cython.int:
        self.open(b'"calls": [')
        row: u64
        for row in range(rows.start, rows.stop):
            target: TallyRow = self.table.tally(row)
            self.open(b"{")
            self.write_name(b'"function": ', target.name)
            self.write_number(b'"samples": ', target.count)
            self.close(ord("}"))
        return self.close(ord("]"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_inlinees(self, rows: Range) -> cython.int:
        self.open(b'"callsites": [')
        row: u64
        for row in range(rows.start, rows.stop):
            self.open_at(self.table.record(row).location)
            self.open(b'"samples": [')
            self.write_record(self.table.record(row), False)
            self.close(ord("]"))
            self.close(ord("}"))
        return self.close(ord("]"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def open_at(self, location: u64) -> cython.int:
        self.open(b"{")
        self.write_number(b'"line": ', line_of(location))
        if discriminator_of(location):
            self.write_number(b'"discriminator": ', discriminator_of(location))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_name(self, key: cython.p_const_char, name: u64) -> cython.int:
        self.start_item(key)
        self.out.put_byte(ord('"'))
        self.names.write(name, self.out)
        return self.out.put_byte(ord('"'))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_number(self, key: cython.p_const_char, value: u64) -> cython.int:
        self.start_item(key)
        return self.out.put_decimal(value)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def start_item(self, text: cython.p_const_char) -> cython.int:
        if not self.empty:
            self.out.put_byte(ord(","))
        self.empty = False
        self.sink.end_line(self.out)
        self.out.put_repeated(ord(" "), 2 * self.depth)
        return self.out.put_text(text)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def open(self, text: cython.p_const_char) -> cython.int:
        self.start_item(text)
        self.depth += 1
        self.empty = True
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def close(self, bracket: cython.uchar) -> cython.int:
        self.depth -= 1
        if not self.empty:
            self.sink.end_line(self.out)
            self.out.put_repeated(ord(" "), 2 * self.depth)
        self.empty = False
        return self.out.put_byte(bracket)
