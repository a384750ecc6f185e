"""The records of a text profile, read and written."""

import cython
from cython.cimports.libc.string import memchr, memcmp
from cython.cimports.profdata._instr.kernels.records import Records, extent
from cython.cimports.profdata._instr.kernels.values import count_kinds, end_of_kind
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, Bytes, fail, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.lines import Lines
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.prefetch import prefetch

AHEAD = cython.declare(u64, 8)
UNKNOWN_TARGET = cython.declare(cython.p_const_char, b"** External Symbol **")
UNKNOWN_TARGET_LENGTH = cython.declare(u64, 21)


@cython.final
@cython.cclass
class TextReader:
    """Fills `records`. `target_names` lists (kind, name) for each value that is a name."""

    records = cython.declare(Records, visibility="readonly")
    target_names = cython.declare(Column, visibility="readonly")
    kinds_in_order = cython.declare(cython.bint, visibility="readonly")
    name = cython.declare(u64, visibility="readonly")
    lines: Lines
    kind_is_named: Column

    def __init__(self, lines: Lines, names: Names, kind_is_named: Column) -> None:
        self.records = Records(names)
        self.target_names = Column()
        self.kinds_in_order = True
        self.lines = lines
        self.kind_is_named = kind_is_named

    def read(self) -> None:
        with cython.nogil:
            while self.lines.length:
                self.read_record()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def take_number(self, start: u64, any_base: cython.bint) -> u64:
        if not self.lines.length:
            fail(b"truncated", self.lines.number, 0)
        base: u64 = 10
        if any_base and self.lines.at(start) == ord("0") and self.lines.length > start + 1:
            mark: u8 = self.lines.at(start + 1) | 0x20
            base = 16 if mark == ord("x") else 2 if mark == ord("b") else 8
            start += 2 if mark in b"xbo" else 1
        value: u64 = self.lines.integer(start, self.lines.length, base)
        self.lines.advance()
        return value

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_record(self) -> cython.int:
        self.name = self.records.names.intern(self.lines.text, self.lines.length)
        self.lines.advance()
        hashed: u64 = self.take_number(0, True)
        line: u64 = self.lines.number
        count: u64 = self.take_number(0, False)
        if count == 0:
            fail(b"no-counters", line, 0)
        _: u64
        for _ in range(count):
            self.records.counters.push(self.take_number(0, False))
        if opens_bitmap(self.lines.text, self.lines.length):
            self.read_bitmap()
        if is_number(self.lines.text, self.lines.length):
            self.read_values()
        return self.records.end_row(self.name, hashed)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_bitmap(self) -> cython.int:
        start: u64 = 1
        while self.lines.at(start) == ord(" "):
            start += 1
        _: u64
        for _ in range(self.take_number(start, True)):
            line: u64 = self.lines.number
            byte: u64 = self.take_number(0, True)
            if byte > 0xFF:
                fail(b"number-too-large", line, byte)
            self.records.bitmaps.push(byte)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_values(self) -> cython.int:
        line: u64 = self.lines.number
        kinds: u64 = self.take_number(0, False)
        if not 0 < kinds <= self.kind_is_named.size:
            fail(b"bad-kind-count", line, kinds)
        seen: u64 = 0
        while kinds:
            line = self.lines.number
            kind: u64 = self.take_number(0, False)
            if kind >= self.kind_is_named.size:
                fail(b"unknown-value-kind", line, kind)
            if seen >> kind & 1:
                fail(b"repeated-kind", line, kind)
            if seen >> kind:
                self.kinds_in_order = False
            seen |= 1 << kind
            sites: u64 = self.take_number(0, False)
            while sites:
                self.read_site(kind)
                sites -= 1
            kinds -= 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_site(self, kind: u64) -> cython.int:
        _: u64
        for _ in range(self.take_number(0, False)):
            if not self.lines.length:
                fail(b"truncated", self.lines.number, 0)
            count_start: u64 = self.lines.length
            while count_start and self.lines.at(count_start - 1) != ord(":"):
                count_start -= 1
            if count_start == 0:
                fail(b"bad-value", self.lines.number, 0)
            self.records.values.push(self.read_value(kind, count_start - 1))
            while self.lines.at(count_start) == ord(" "):
                count_start += 1
            self.records.value_counts.push(self.take_number(count_start, False))
        return self.records.end_site(kind)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_value(self, kind: u64, length: u64) -> u64:
        if not self.kind_is_named.at(kind):
            return self.lines.integer(0, length, 10)
        # Releases up to 6 print an unknown target as an empty name.
        if length == 0:
            return 0
        if length == UNKNOWN_TARGET_LENGTH and not memcmp(self.lines.text, UNKNOWN_TARGET, length):
            return 0
        name: u64 = self.records.names.intern(self.lines.text, length)
        self.target_names.push(kind)
        self.target_names.push(name)
        return self.records.names.hash_of(name)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_number(text: Bytes, length: u64) -> cython.bint:
    index: u64
    for index in range(length):
        if not ord("0") <= text[index] <= ord("9"):
            return False
    return length > 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def opens_bitmap(text: Bytes, length: u64) -> cython.bint:
    """`$` and a number. Swift's names start with `$` and a letter."""
    return length > 1 and text[0] == ord("$") and text[1] in b" 0123456789"


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def takes_name_for_bitmap(records: Records, row: u64) -> cython.bint:
    """Whether the row ends with its counters, and the name after it starts with `$`."""
    if row + 1 == records.name.size:
        return False
    name: u64 = records.name.at(row + 1)
    return (
        records.names.length_of(name) != 0
        and records.names.bytes_of(name)[0] == ord("$")
        and not extent(records.bitmap_starts, row)
        and not extent(records.site_starts, row)
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def is_ambiguous(records: Records, row: u64, empty_bitmaps: cython.bint) -> cython.bint:
    text: Bytes = records.names.bytes_of(records.name.at(row))
    length: u64 = records.names.length_of(records.name.at(row))
    if length == 0 or text[0] in b"# \t\r" or text[length - 1] in b" \t\r":
        return True
    if memchr(text, ord("\n"), length) or memchr(text, 0, length):
        return True
    if row == 0:
        return text[0] == ord(":")
    return (extent(records.site_starts, row - 1) == 0 and is_number(text, length)) or (
        not empty_bitmaps and opens_bitmap(text, length) and takes_name_for_bitmap(records, row - 1)
    )


@cython.final
@cython.cclass
class TextWriter:
    """A value is spelled as a name if `targets` has its hash. `kind_titles` go into comments.

    From 18 on, LLVM takes any `$` after the counters for the size of a bitmap, and Swift's names
    start with one. With `empty_bitmaps`, a bitmap of no bytes comes before such a name.
    """

    records: Records
    out: Buffer
    targets: Names
    kind_titles: Names
    kind_is_named: Column
    empty_bitmaps: cython.bint

    def __init__(
        self,
        records: Records,
        out: Buffer,
        targets: Names,
        kind_titles: Names,
        kind_is_named: Column,
        *,
        empty_bitmaps: cython.bint,
    ) -> None:
        self.empty_bitmaps = empty_bitmaps
        self.records = records
        self.out = out
        self.targets = targets
        self.kind_titles = kind_titles
        self.kind_is_named = kind_is_named

    def write(self, start: u64, stop: u64) -> None:
        """Write the rows from `start` up to `stop`."""
        row: u64
        with cython.nogil:
            for row in range(start, stop):
                self.write_record(row)

    def write_until_ambiguous(self, start: u64, stop: u64) -> int | None:
        """As `write`, but give the first row whose name would read back as something else."""
        records: Records = self.records
        row: u64 = start
        line: u64
        with cython.nogil:
            while row < stop and not is_ambiguous(records, row, self.empty_bitmaps):
                # The names of sorted rows lie all over the memory.
                if row + 2 * AHEAD < stop:
                    prefetch(records.names.starts.items + records.name.at(row + 2 * AHEAD))
                    for line in range(3):
                        prefetch(records.names.bytes_of(records.name.at(row + AHEAD)) + 64 * line)
                self.write_record(row)
                row += 1
        return int(row) if row < stop else None

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def write_number(self, before: cython.p_const_char, value: u64) -> cython.int:
        self.out.put_text(before)
        self.out.put_decimal(value)
        return self.out.put_byte(ord("\n"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_record(self, row: u64) -> cython.int:
        self.records.names.write(self.records.name.at(row), self.out)
        self.write_number(b"\n# Func Hash:\n", self.records.hash.at(row))
        count: u64 = extent(self.records.counter_starts, row)
        self.write_number(b"# Num Counters:\n", count)
        self.out.put_text(b"# Counter Values:\n")
        start: u64 = self.records.counter_starts.at(row)
        index: u64
        for index in range(start, start + count):
            self.write_number(b"", self.records.counters.at(index))
        if extent(self.records.bitmap_starts, row):
            self.write_bitmap(row)
        elif self.empty_bitmaps and takes_name_for_bitmap(self.records, row):
            self.write_number(b"# Num Bitmap Bytes:\n$", 0)
        if extent(self.records.site_starts, row):
            self.write_values(row)
        return self.out.put_byte(ord("\n"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_bitmap(self, row: u64) -> cython.int:
        count: u64 = extent(self.records.bitmap_starts, row)
        self.write_number(b"# Num Bitmap Bytes:\n$", count)
        self.out.put_text(b"# Bitmap Byte Values:\n")
        start: u64 = self.records.bitmap_starts.at(row)
        index: u64
        for index in range(start, start + count):
            self.out.put_text(b"0x")
            self.out.put_hex(self.records.bitmaps.at(index), 1)
            self.out.put_byte(ord("\n"))
        return self.out.put_byte(ord("\n"))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_values(self, row: u64) -> cython.int:
        self.write_number(b"# Num Value Kinds:\n", count_kinds(self.records, row))
        first: u64 = self.records.site_starts.at(row)
        stop: u64 = self.records.site_starts.at(row + 1)
        site: u64
        while first < stop:
            kind: u64 = self.records.site_kinds.at(first)
            end: u64 = end_of_kind(self.records, first, stop)
            self.out.put_text(b"# ValueKind = ")
            self.kind_titles.write(kind, self.out)
            self.write_number(b":\n", kind)
            self.write_number(b"# NumValueSites:\n", end - first)
            for site in range(first, end):
                self.write_site(site, self.kind_is_named.at(kind))
            first = end
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_site(self, site: u64, named: cython.bint) -> cython.int:
        count: u64 = extent(self.records.entry_starts, site)
        self.write_number(b"", count)
        start: u64 = self.records.entry_starts.at(site)
        index: u64
        for index in range(start, start + count):
            value: u64 = self.records.values.at(index)
            if not named:
                self.out.put_decimal(value)
            elif self.targets.find(value) == ABSENT:
                self.out.put_text(UNKNOWN_TARGET)
            else:
                self.targets.write(self.targets.find(value), self.out)
            self.write_number(b":", self.records.value_counts.at(index))
        return 0
