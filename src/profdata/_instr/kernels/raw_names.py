"""The names of raw profiles, and the records that refer to them."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._instr.kernels.records import Records
from cython.cimports.profdata._native.checks import MAX, Bytes, fail, out_of_bounds, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import Cursor, load_u16, load_u32, load_u64
from cython.cimports.profdata._native.md5 import hash_names
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.prefetch import prefetch

# How many rows ahead of a loop memory is prefetched.
AHEAD = cython.declare(u64, 32)
# A guess at the bytes in a name, to make room for names that are not split yet.
USUAL_NAME = cython.declare(u64, 100)


@cython.final
@cython.cclass
class RecordFields:
    """Offsets in a record that starts with its name hash, hash and counter pointer."""

    size: u64
    stride: u64
    pointer_size: u64
    counter_size: u64
    counter_count: u64
    sites: u64
    value_kinds: u64
    bitmap_size: u64

    def __init__(
        self,
        offsets: dict[str, int],
        size: int,
        *,
        relative: bool,
        pointer_size: int,
        counter_size: int,
        value_kinds: int,
    ) -> None:
        self.size = size
        self.stride = size if relative else 0
        self.pointer_size = pointer_size
        self.counter_size = counter_size
        self.counter_count = offsets["counter_count"]
        self.sites = offsets["sites"]
        self.value_kinds = value_kinds
        self.bitmap_size = offsets.get("bitmap_size", 0)
        if (offsets["name_hash"], offsets["hash"], offsets["counter_pointer"]) != (0, 8, 16):
            raise ValueError("the record starts with other fields")


@cython.final
@cython.cclass
class JoinedNames:
    """Texts split into names and hashed. This changes nothing shared, so any thread can do it."""

    text: Cursor
    starts: Column
    lengths: Column
    hashes: Column
    # For each text, how many names there are up to its end.
    ends: Column

    def __init__(self, texts: list[bytes | bytearray], separator: cython.uchar) -> None:
        self.text = Cursor(b"".join(texts))
        self.starts = Column()
        self.lengths = Column()
        self.hashes = Column()
        self.ends = Column()
        sizes: Column = Column(map(len, texts))
        index: u64
        with cython.nogil:
            for index in range(sizes.size):
                self.split(self.text.offset + sizes.at(index), separator)
                self.ends.push(self.starts.size)
            count: u64 = self.starts.size
            hash_names(
                self.text.span(0, self.text.end),
                self.text.end,
                self.starts.span(0, count),
                self.lengths.span(0, count),
                self.hashes.append_span(count),
                count,
            )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def split(self, end: u64, separator: cython.uchar) -> cython.int:
        while self.text.offset < end:
            start: u64 = self.text.offset
            rest: u64 = end - start
            name: Bytes = self.text.span(start, rest)
            stop: Bytes = cython.cast(Bytes, memchr(name, separator, rest))
            length: u64 = stop - name if stop else rest
            self.text.read_bytes(min(length + 1, rest))
            if length:
                self.starts.push(start)
                self.lengths.push(length)
        return 0


@cython.final
@cython.cclass
class NameResolver:
    """Finds a record's name by its hash, among the names of the profile that is being read.

    `names` holds the names of all files so far. A record may use only those of its own profile, or
    the result would depend on which files came before.
    """

    names = cython.declare(Names, visibility="readonly")
    last_seen: Column
    profile: u64

    def __init__(self, names: Names) -> None:
        self.names = names
        self.last_seen = Column()
        self.profile = 0

    def add_joined(self, joined: JoinedNames, bytes_to_come: u64 = 0) -> list[Column]:
        """Add the names, and give each text's numbers. Room is made for `bytes_to_come` too."""
        numbers: Column = Column()
        index: u64
        with cython.nogil:
            self.names.index.make_room(joined.hashes.size + bytes_to_come // USUAL_NAME)
            self.names.text.reserve(joined.text.end + bytes_to_come)
            numbers.reserve(joined.hashes.size)
            for index in range(joined.hashes.size):
                if index + AHEAD < joined.hashes.size:
                    self.names.expect(joined.hashes.at(index + AHEAD))
                length: u64 = joined.lengths.at(index)
                name: Bytes = joined.text.span(joined.starts.at(index), length)
                numbers.push(self.names.intern_hashed(joined.hashes.at(index), name, length))
        parts = []
        start: u64 = 0
        for index in range(joined.ends.size):
            part: Column = Column()
            part.push_range(numbers, start, joined.ends.at(index) - start)
            parts.append(part)
            start = joined.ends.at(index)
        return parts

    def add_ranges(self, section: Cursor, offsets: Column, lengths: Column) -> Column:
        """Add the names at these places, and give their numbers. A fault's place is the row."""
        numbers: Column = Column()
        size: u64 = section.end - section.offset
        row: u64
        with cython.nogil:
            for row in range(offsets.size):
                offset: u64 = offsets.at(row)
                length: u64 = lengths.at(row)
                if length == 0 or offset > size or length > size - offset:
                    fail(b"unknown-name", row, offset)
                name: Bytes = section.span(section.offset + offset, length)
                numbers.push(self.names.intern(name, length))
        return numbers

    def begin_profile(self, chunks: list[Column]) -> None:
        """Make the names with these numbers the only ones that `resolve` finds."""
        self.profile += 1
        self.last_seen.grow_to(self.names.index.size, 0)
        numbers: Column
        index: u64
        profile: u64 = self.profile
        size: u64 = self.last_seen.size
        last_seen: Words = self.last_seen.span(0, size)
        for numbers in chunks:
            count: u64 = numbers.size
            listed: Words = numbers.span(0, count)
            for index in range(count):
                if listed[index] >= size:
                    out_of_bounds(listed[index], size)
                last_seen[listed[index]] = profile

    def resolve(self, hashes: Column) -> Column:
        """The number of each hash's name. A fault's place is the row."""
        numbers: Column = Column()
        with cython.nogil:
            numbers.push_range(hashes, 0, hashes.size)
            row: u64 = self.number_hashes(numbers.span(0, numbers.size), numbers.size)
            if row < numbers.size:
                fail(b"unknown-name", row, hashes.at(row))
        return numbers

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def number_hashes(self, items: Words, count: u64) -> u64:
        """Replace each hash by the number of its name. Stop at one that the profile lacks."""
        known: u64 = self.last_seen.size
        last_seen: Words = self.last_seen.span(0, known)
        keys: Words = self.names.index.keys.span(0, 2 * known)
        profile: u64 = self.profile
        number: u64 = MAX
        row: u64
        for row in range(count):
            # Records tend to come in the order of their names.
            number += 1
            if number >= known or keys[2 * number] != items[row]:
                number = self.names.find(items[row])
            if number >= known or last_seen[number] != profile:
                return row
            items[row] = number
        return count

    def read_in_order(
        self, section: Cursor, fields: RecordFields, delta: u64, counters: u64
    ) -> tuple[Records, bool] | None:
        """A table of the records without their counts, and whether any of them has value sites.

        This reads records as a linker usually leaves them: each one's counters follow those of the
        one before, and none has a bitmap. Any other section, valid or not, gives None.
        """
        rows: u64 = (section.end - section.offset) // fields.size
        template: Records = Records(self.names)
        big_endian: cython.bint = section.big_endian
        mask: u64 = MAX >> 64 - 8 * fields.pointer_size
        total: u64 = 0
        unusual: u64 = 0
        sites: u64 = 0
        # As locals, these are not read again after each store.
        size: u64 = fields.size
        stride: u64 = fields.stride
        counter_size: u64 = fields.counter_size
        count_at: u64 = fields.counter_count
        sites_at: u64 = fields.sites
        bitmap_at: u64 = fields.bitmap_size
        is_wide: cython.bint = fields.pointer_size == 8
        kinds: u64 = fields.value_kinds
        kind: u64
        row: u64
        with cython.nogil:
            record: Bytes = section.span(section.offset, rows * size)
            names: Words = template.name.append_span(rows)
            hashes: Words = template.hash.append_span(rows)
            ends: Words = template.counter_starts.append_span(rows)
            for row in range(rows):
                prefetch(record + min(AHEAD, rows - row) * size)
                names[row] = load_u64(record, big_endian)
                hashes[row] = load_u64(record + 8, big_endian)
                pointer: u64 = (
                    load_u64(record + 16, big_endian)
                    if is_wide
                    else load_u32(record + 16, big_endian)
                )
                offset: u64 = pointer - delta + row * stride & mask
                count: u64 = load_u32(record + count_at, big_endian)
                unusual |= offset ^ total * counter_size | (count == 0)
                total += count
                ends[row] = total
                if bitmap_at:
                    unusual |= load_u32(record + bitmap_at, False)
                for kind in range(kinds):
                    sites |= load_u16(record + sites_at + 2 * kind, False)
                record += size
            is_usual: cython.bint = (
                not unusual and total == counters and self.number_hashes(names, rows) == rows
            )
        return (template, sites != 0) if is_usual else None
