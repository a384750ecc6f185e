"""The rows of a sample profile. Their layout, their order and the accessors are in table.pxd."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr, memcmp
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._sample.kernels.table import (
    MAX_DEPTH,
    MAX_LINE,
    NO_CALLERS,
    Range,
    RecordRow,
    discriminator_of,
    line_of,
)

DEPTH_LIMIT: int = MAX_DEPTH
"""How deep inlinees may nest."""
LINE_LIMIT: int = MAX_LINE
"""The largest line offset that a reader accepts."""


def write_location(location: u64, out: Buffer) -> cython.int:
    """Write `LINE`, or `LINE.DISCRIMINATOR` if the discriminator is not 0."""
    out.put_decimal(line_of(location))
    if discriminator_of(location):
        out.put_byte(ord("."))
        out.put_decimal(discriminator_of(location))
    return 0


def has_unique_suffix(names: Names, name: u64) -> cython.bint:
    """Whether the name holds the mark of -funique-internal-linkage-names."""
    text: Bytes = names.bytes_of(name)
    end: Bytes = text + names.length_of(name)
    while True:
        text = cython.cast(Bytes, memchr(text, ord("."), end - text))
        if not text or end - text < 8:
            return False
        if not memcmp(text, b".__uniq.", 8):
            return True
        text += 1


@cython.final
@cython.cclass
class SampleTable:
    """Never changed once it is filled, so tables may share rows.

    Python refers to a function by its index in `functions`, and to a record by its row.
    """

    def __init__(self, names: Names, hashed: bool) -> None:
        self.names = names
        self.hashed = hashed
        self.functions = Column()
        self.records = Column()
        self.lines = Column()
        self.tallies = Column()
        self.frames = PairIndex()

    def compare_names(self, a: u64, b: u64) -> cython.int:
        if a == b:
            return 0
        if self.hashed:
            return -1 if self.names.hash_of(a) < self.names.hash_of(b) else 1
        a_length: u64 = self.names.length_of(a)
        b_length: u64 = self.names.length_of(b)
        sign: cython.int = memcmp(
            self.names.bytes_of(a), self.names.bytes_of(b), min(a_length, b_length)
        )
        return -1 if sign < 0 or (sign == 0 and a_length < b_length) else 1

    def context(self, name: u64, callers: u64, out: Column) -> cython.int:
        """Set `out` to a name and a location for each frame, outermost first, the leaf at 0."""
        out.size = 0
        out.push(0)
        out.push(name)
        while callers != NO_CALLERS:
            out.push(self.frames.second(callers - 1))
            out.push(self.frames.first(callers - 1) & U32_MAX)
            callers = self.frames.first(callers - 1) >> 32
        words: Words = out.span(0, out.size)
        index: u64
        for index in range(out.size // 2):
            words[index], words[out.size - 1 - index] = words[out.size - 1 - index], words[index]
        return 0

    def write_name(self, name: u64, out: Buffer) -> cython.int:
        if self.hashed:
            return out.put_decimal(self.names.hash_of(name))
        return self.names.write(name, out)

    def write_context(self, record: u64, scratch: Column, out: Buffer) -> cython.int:
        """`main:3 @ leaf`, without brackets. A function without callers is just its name."""
        self.context(self.record(record).name, self.record(record).location, scratch)
        frame: u64
        for frame in range(scratch.size // 2 - 1):
            self.write_name(scratch.at(2 * frame), out)
            out.put_byte(ord(":"))
            write_location(scratch.at(2 * frame + 1), out)
            out.put_text(b" @ ")
        return self.write_name(scratch.at(scratch.size - 2), out)

    def find_inlinee(self, record: u64, location: u64, name: u64) -> u64:
        """The inlinee's row, or ABSENT."""
        rows: Range = self.record(record).inlinees
        while rows.start < rows.stop:
            middle: u64 = (rows.start + rows.stop) // 2
            found: RecordRow = self.record(middle)
            if found.location == location and found.name == name:
                return middle
            if found.location < location or (
                found.location == location and self.compare_names(found.name, name) < 0
            ):
                rows.start = middle + 1
            else:
                rows.stop = middle
        return ABSENT

    def __len__(self) -> int:
        return len(self.functions)

    def name(self, function: u64) -> bytes | int:
        """The function's name, or its hash if that is all there is. Of a context, the leaf."""
        return self._name(self.function(function).name)

    def name_hash(self, function: u64) -> int:
        return int(self.names.hash_of(self.function(function).name))

    def title(self, function: u64) -> bytes:
        """The name or the context as LLVM prints it: hashes in decimal, no brackets."""
        out: Buffer = Buffer()
        self.write_context(self.functions.at(function), Column(), out)
        return bytes(out.view())

    def total(self, function: u64) -> int:
        return int(self.function(function).total)

    def head(self, function: u64) -> int:
        return int(self.function(function).head)

    def callers(self, function: u64) -> list[tuple[bytes | int, int]]:
        """The name and location of each caller in the context, outermost first."""
        record: RecordRow = self.function(function)
        frames: Column = Column()
        self.context(record.name, record.location, frames)
        return [(self._name(frames[at]), frames[at + 1]) for at in range(0, len(frames) - 2, 2)]

    def fields(self, row: u64) -> tuple[bytes | int, int, int, int, int, int]:
        """A record's name, location, total, head, checksum and attributes."""
        record: RecordRow = self.record(row)
        name = self._name(record.name)
        return name, record.location, record.total, record.head, record.checksum, record.attributes

    def lines_of(self, row: u64) -> list[tuple[int, int]]:
        """A record's (location, count)."""
        rows: Range = self.record(row).lines
        return [
            (self.line(at).location, self.line(at).count) for at in range(rows.start, rows.stop)
        ]

    def targets_of(self, row: u64) -> list[tuple[int, bytes | int, int]]:
        """A record's (location, name, count)."""
        rows: Range = self.record(row).targets
        return [self._tally(at) for at in range(rows.start, rows.stop)]

    def vtables_of(self, row: u64) -> list[tuple[int, bytes | int, int]]:
        rows: Range = self.record(row).vtables
        return [self._tally(at) for at in range(rows.start, rows.stop)]

    def inlinees_of(self, row: u64) -> range:
        rows: Range = self.record(row).inlinees
        return range(rows.start, rows.stop)

    def _tally(self, row: u64) -> tuple[int, bytes | int, int]:
        return self.tally(row).location, self._name(self.tally(row).name), self.tally(row).count

    def _name(self, name: u64) -> bytes | int:
        return self.names.hash(name) if self.hashed else self.names[name]  # type: ignore[no-any-return]

    def with_functions(self, rows: Column) -> SampleTable:
        """A table that shares these rows and has `rows` for its `functions`."""
        return _assemble(
            self.names, self.hashed, rows, self.records, self.lines, self.tallies, self.frames
        )

    def __reduce__(self) -> tuple[object, ...]:
        rows = (self.functions, self.records, self.lines, self.tallies, self.frames)
        return _assemble, (self.names, self.hashed, *rows)


def _assemble(
    names: Names,
    hashed: cython.bint,
    functions: Column,
    records: Column,
    lines: Column,
    tallies: Column,
    frames: PairIndex,
) -> SampleTable:
    table: SampleTable = SampleTable(names, hashed)
    table.functions = functions
    table.records = records
    table.lines = lines
    table.tallies = tallies
    table.frames = frames
    return table
