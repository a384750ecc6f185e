"""Loops over the sections of a raw profile.

A column of spans holds pairs: a byte offset in a section, and how many items lie there.
"""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, MAX, U32_MAX, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column, Words, all_bits
from cython.cimports.profdata._native.cursor import Cursor, load_u16, load_u32, load_u64
from cython.cimports.profdata._native.pairs import mix

from profdata._native.column import filled

# A smaller file is added in less time than it takes to get the GIL back from another thread.
WORTH_THE_GIL = cython.declare(u64, 64 << 10)


def read_field(section: Cursor, stride: u64, offset: u64, width: u64) -> Column:
    """One field, of 2, 4 or 8 bytes, from each of the records that fill `section`."""
    if offset + width > stride or width not in (2, 4, 8):
        raise ValueError("the field is outside the record")
    column: Column = Column()
    count: u64 = (section.end - section.offset) // stride
    big_endian: cython.bint = section.big_endian
    row: u64
    with cython.nogil:
        field: Bytes = section.span(section.offset, count * stride) + offset
        items: Words = column.append_span(count)
        for row in range(count):
            if width == 8:
                items[row] = load_u64(field + row * stride, big_endian)
            elif width == 4:
                items[row] = load_u32(field + row * stride, big_endian)
            else:
                items[row] = load_u16(field + row * stride, big_endian)
    return column


@cython.final
@cython.cclass
class Pattern:
    """A copy of some stretches of a profile, by which to recognise other runs of its module."""

    # For each stretch: its offset in the profile, its size, and the size of its mask.
    stretches: Column
    # For each stretch, its bytes and then its mask.
    known: Buffer

    def __init__(self) -> None:
        self.stretches = Column()
        self.known = Buffer()

    def __len__(self) -> int:
        return len(self.known)

    def add(self, section: Cursor, origin: u64, mask: bytes = b"") -> None:
        """Copy a section of the profile at `origin`. A `mask` repeats, and only its bits count."""
        size: u64 = section.end - section.offset
        self.stretches.extend((section.offset - origin, size, len(mask)))
        self.known.reserve(size + len(mask))
        with cython.nogil:
            self.known.put_bytes(section.span(section.offset, size), size)
        self.known.put_bytes(mask, len(mask))

    def matches(self, profile: Cursor) -> bool:
        """Whether the profile that starts at the cursor has the same bytes in every stretch."""
        with cython.nogil:
            same: cython.bint = self.is_in(profile)
        return bool(same)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def is_in(self, profile: Cursor) -> cython.bint:
        done: u64 = 0
        stretch: u64
        for stretch in range(self.stretches.size // 3):
            start: u64 = profile.offset + self.stretches.at(3 * stretch)
            size: u64 = self.stretches.at(3 * stretch + 1)
            period: u64 = self.stretches.at(3 * stretch + 2)
            known: Bytes = self.known.span(done, size + period)
            if start + size > profile.end or not same_bits(
                profile.span(start, size), known, size, known + size, period
            ):
                return False
            done += size + period
        return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def same_bits(found: Bytes, known: Bytes, size: u64, mask: Bytes, period: u64) -> cython.bint:
    if not period:
        return not memcmp(found, known, size)
    difference: cython.uchar = 0
    start: u64 = 0
    index: u64
    while start < size and not difference:
        for index in range(min(period, size - start)):
            difference |= (found[start + index] ^ known[start + index]) & mask[index]
        start += period
    return not difference


@cython.final
@cython.cclass
class CounterSum:
    """The sum of the counters of files that have `size` bytes and match `pattern`.

    The counters have eight bytes, little-endian. They lie in `spans`, whose offsets count from
    `section`. No sum is above `bound`, which stays below `limit`.
    """

    totals = cython.declare(Column, visibility="readonly")
    bound = cython.declare(u64, visibility="readonly")
    pattern: Pattern
    size: u64
    section: u64
    spans: Column
    limit: u64

    def __init__(
        self, pattern: Pattern, size: u64, section: u64, spans: Column, limit: u64
    ) -> None:
        self.totals = Column()
        self.pattern = pattern
        self.size = size
        self.section = section
        self.spans = spans
        self.limit = limit

    def add(self, content: memoryview) -> bool:
        """False, with nothing added, for another module's file or for counts near the limit."""
        file: Cursor = Cursor(content)
        if file.end < WORTH_THE_GIL:
            return bool(self.add_if_fitting(file))
        with cython.nogil:
            fits: cython.bint = self.add_if_fitting(file)
        return bool(fits)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_if_fitting(self, file: Cursor) -> cython.bint:
        if file.end != self.size or not self.pattern.is_in(file):
            return False
        bits: u64 = self.add_times(file, 1)
        if bits >= self.limit - self.bound:
            # Sums wrap around, so adding -1 times each count takes it back exactly.
            self.add_times(file, MAX)
            return False
        self.bound += bits
        return True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def add_times(self, file: Cursor, factor: u64) -> u64:
        """Add each counter `factor` times, and return all their bits or-ed together."""
        bits: u64 = 0
        done: u64 = 0
        span: u64
        index: u64
        for span in range(self.spans.size // 2):
            length: u64 = self.spans.at(2 * span + 1)
            source: Bytes = file.span(self.section + self.spans.at(2 * span), 8 * length)
            self.totals.grow_to(done + length, 0)
            totals: Words = self.totals.span(done, length)
            for index in range(length):
                count: u64 = load_u64(source + 8 * index, False)
                totals[index] += count if factor == 1 else count * factor
                bits |= count
            done += length
        return bits


def section_offsets(pointers: Column, delta: u64, stride: u64, pointer_size: u64) -> Column:
    """Offsets from pointers. With a `stride`, each pointer is relative to its own record."""
    offsets: Column = Column()
    count: u64 = pointers.size
    mask: u64 = MAX >> 64 - 8 * pointer_size
    row: u64
    with cython.nogil:
        items: Words = offsets.append_span(count)
        found: Words = pointers.span(0, count)
        for row in range(count):
            items[row] = found[row] - delta + row * stride & mask
    return offsets


def plan_spans(
    offsets: Column, lengths: Column, section_size: u64, width: u64, skipped: u64, least: u64
) -> tuple[Column, Column]:
    """Each row's start among all items, and the spans from which to gather the items.

    A row has `lengths[row]` items of 1 or 8 bytes, of which the first `skipped` are left out and
    `least` must remain. Items are aligned in memory, but the section need not be, so all offsets
    must leave the same remainder as the first. A fault's place is the row.
    """
    starts: Column = Column([0])
    spans: Column = Column()
    total: u64 = 0
    span_end: u64 = ABSENT
    row: u64
    with cython.nogil:
        ends: Words = starts.append_span(offsets.size)
        for row in range(offsets.size):
            offset: u64 = offsets.at(row)
            length: u64 = lengths.at(row)
            if length < skipped + least:
                fail(b"no-counters", row, length)
            if length:
                if offset > section_size or offset - offsets.at(0) & width - 1 or length > U32_MAX:
                    fail(b"outside-section", row, offset)
                if length * width > section_size - offset:
                    fail(b"outside-section", row, offset)
                offset += skipped * width
                length -= skipped
                if offset != span_end:
                    spans.push(offset)
                    spans.push(0)
                spans.span(spans.size - 1, 1)[0] += length
                span_end = offset + length * width
                total += length
            ends[row] = total
    return starts, spans


def gather_words(section: Cursor, spans: Column) -> tuple[Column, int]:
    """The 8-byte items of the spans, and all their bits or-ed together."""
    column: Column = Column()
    bits: u64 = 0
    span: u64
    index: u64
    with cython.nogil:
        for span in range(spans.size // 2):
            length: u64 = spans.at(2 * span + 1)
            source: Bytes = section.span(section.offset + spans.at(2 * span), 8 * length)
            items: Words = column.append_span(length)
            if section.big_endian:
                for index in range(length):
                    items[index] = load_u64(source + 8 * index, True)
                    bits |= items[index]
            else:
                for index in range(length):
                    items[index] = load_u64(source + 8 * index, False)
                    bits |= items[index]
    return column, bits


def gather_bytes(section: Cursor, spans: Column, *, zero_is_covered: cython.bint) -> Column:
    """The bytes of the spans. With `zero_is_covered`, 0 becomes 1 and all else becomes 0."""
    column: Column = Column()
    span: u64
    index: u64
    with cython.nogil:
        for span in range(spans.size // 2):
            length: u64 = spans.at(2 * span + 1)
            source: Bytes = section.span(section.offset + spans.at(2 * span), length)
            items: Words = column.append_span(length)
            for index in range(length):
                items[index] = source[index] == 0 if zero_is_covered else source[index]
    return column


def read_words_at(section: Cursor, offsets: Column) -> Column:
    """The 8-byte word at each offset."""
    column: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(offsets.size):
            word: Bytes = section.span(section.offset + offsets.at(row), 8)
            column.push(load_u64(word, section.big_endian))
    return column


def plan_sites(rows: u64, counts_by_kind: list[Column], most: u64) -> tuple[Column, Column]:
    """Each row's first site, and each site's kind, from how many sites a row has of each kind."""
    counts: Column = Column()
    part: Column
    for part in counts_by_kind:
        counts.push_range(part, 0, rows)
    if not all_bits(counts):
        return filled(rows + 1, 0), Column()
    kinds: u64 = len(counts_by_kind)
    starts: Column = Column([0])
    site_kinds: Column = Column()
    row: u64
    kind: u64
    with cython.nogil:
        for row in range(rows):
            for kind in range(kinds):
                sites: u64 = counts.at(kind * rows + row)
                if sites > most - site_kinds.size:
                    fail(b"too-many-sites", row, sites)
                if sites:
                    site_kinds.grow_to(site_kinds.size + sites, kind)
            starts.push(site_kinds.size)
    return starts, site_kinds


def fill_exactly(offsets: Column, lengths: Column, start: u64, end: u64, width: u64) -> bool:
    """Whether each byte from `start` to `end` belongs to exactly one row, in any order of rows.

    If so, every row ends where another starts, but for the two ends. The hashes of all those
    offsets then cancel out, which needs no sorting to see.
    """
    balance: u64 = mix(start, 0) - mix(end, 0)
    row: u64
    with cython.nogil:
        for row in range(offsets.size):
            balance += mix(offsets.at(row) + lengths.at(row) * width, 0) - mix(offsets.at(row), 0)
    return not balance
