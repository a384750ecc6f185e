"""Follows the counter pointers of an executable that mixes compilers.

There are two rules. Up to LLVM 13 a pointer is an address; from 14 it is the distance from its
record. The header says where the counters start under the runtime's rule only. The records of the
other rule show only how far apart their counters are, so those are tried at each free place.
"""

from __future__ import annotations

from itertools import islice

from profdata._base.hints import Iterator, NamedTuple
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.formats.raw.recovery.gaps import bitmap_gaps, counter_gaps
from profdata._instr.kernels.irregular import (
    count_and_lowest,
    find_gaps,
    have_a_key_in_common,
    rebase,
    split_pointers,
)
from profdata._native.column import Column, filled

AMBIGUOUS = "its records can be read in more than one way"
"""One of the reasons why a mixed executable's profile is refused."""
_NOT_FILLED = "its records do not account for each counter exactly once"
_SHARED = "both compilers define one inline or weak function, so counters cannot be placed"

# How far apart two sections of one image can be, by the size of a pointer.
_REACH = {8: 1 << 31, 4: 1 << 28}
# Bitmaps that the runtime left out have no section whose size would limit theirs.
_MOST_UNWRITTEN_BITMAP = 1 << 22
# Each counter that belongs to no record is one more place to try.
_MOST_SPARE_COUNTERS = 256


class Followed(NamedTuple):
    """Records with offsets in place of their pointers."""

    records: Descriptors
    other_rule: Column
    """Not 0 in the rows whose pointers do not follow the header's rule."""
    flaw: str | None
    """Why the offsets cannot be trusted."""


def writes_bitmaps(header: Header) -> bool:
    """Whether the runtime knows of MC/DC bitmaps."""
    return "bitmap_size" in header.encoding.record.fields


def _significant_bytes(header: Header) -> int:
    """64-bit Windows cuts distances to 32 bits (compiler-rt's InstrProfilingWriter.c).

    That shows only in a negative distance, and matters only then.
    """
    deltas = header.fields["counters_delta"], header.fields["bitmaps_delta"]
    is_cut = header.encoding.version.relative_pointers and any(each >> 31 == 1 for each in deltas)
    return 4 if is_cut else header.encoding.pointer_size


class Pointers:
    """The pointers of one profile, whose records start at the given offsets."""

    def __init__(self, header: Header, record_starts: Column) -> None:
        self._header = header
        self._starts = record_starts
        self._pointer_size = _significant_bytes(header)
        self._mask = (1 << 8 * self._pointer_size) - 1
        self._delta = header.fields["counters_delta"]
        self._width = header.encoding.counter_size
        self._size = header.fields["counter_count"] * self._width
        version = header.encoding.version
        self._delta_is_address = not version.relative_pointers
        if version.may_be_relative:
            self._delta_is_address = bool(self._split(Column([self._delta]), Column([1]))[1][0])

    def follow(self, records: Descriptors) -> Followed:
        """The records come with pointers in place of their offsets."""
        records, bitmaps_fit = self._place_bitmaps(records)
        targets, absolute, relative = self._split(records.counter_offset, records.counter_count)
        own, other = (absolute, relative) if self._delta_is_address else (relative, absolute)

        def placed(base: int) -> Descriptors:
            offsets = rebase(targets, self._delta, other, base, self._mask)
            return records._replace(counter_offset=offsets)

        other_rows, lowest = count_and_lowest(targets, other)
        from_zero = placed(lowest)
        if not bitmaps_fit or count_and_lowest(targets, own)[0] + other_rows != len(targets):
            return Followed(from_zero, other, _NOT_FILLED)
        # If both rules have a record of one name, the linker points both at one set of counters and
        # leaves the other set unused. A wrong place for the other rule's records can then fit too.
        if other_rows and have_a_key_in_common(records.name, own, other):
            return Followed(from_zero, other, _SHARED)
        bases = self._bases(from_zero, own, other, lowest) if other_rows else [0]
        tried = map(placed, bases)
        fitting = (each for each in tried if counter_gaps(each, self._header).are_explained)
        found = list(islice(fitting, 2))
        if len(found) == 1:
            return Followed(found[0], other, None)
        return Followed(from_zero, other, AMBIGUOUS if found else _NOT_FILLED)

    def stable(self, pointers: Column) -> Column:
        """The pointers and the header's delta, in a form that the load address does not change."""
        landmark = self._header.fields["names_delta"]
        targets, absolute, _ = self._split(pointers, filled(len(pointers), 1))
        stable: Column = rebase(targets, 0, absolute, landmark, self._mask)
        stable.append(self._delta - (landmark if self._delta_is_address else 0) & self._mask)
        return stable

    def _split(self, pointers: Column, lengths: Column) -> tuple[Column, Column, Column]:
        landmark = self._header.fields["names_delta"]
        reach = _REACH[self._pointer_size]
        return split_pointers(pointers, self._starts, lengths, landmark, reach, self._mask)

    def _bases(self, records: Descriptors, own: Column, other: Column, lowest: int) -> list[int]:
        """The values to try as the start of the counters, for the records of the other rule.

        There is one if the records use every counter, and one more for each unused counter.
        """
        offsets = records.counter_offset
        free, unused = (
            find_gaps(offsets, lengths, records.name, 0, self._size, self._width)[0]
            for lengths in (own, other)
        )
        needed = self._size // self._width - sum(unused.view()[1::2])
        spare = sum(free.view()[1::2]) - needed
        if not 0 <= spare <= _MOST_SPARE_COUNTERS:
            return []
        bases = [lowest - offset & self._mask for offset in islice(self._places(free), spare + 1)]
        if not self._delta_is_address:
            return bases
        # The base is then the distance from the records to the counters, which cannot overlap.
        last = self._starts[len(self._starts) - 1]
        return [base for base in bases if last < base <= self._mask + 1 - self._size]

    def _places(self, gaps: Column) -> Iterator[int]:
        for offset, length in zip(gaps.view()[::2], gaps.view()[1::2], strict=True):
            yield from range(offset, offset + length * self._width, self._width)

    def _place_bitmaps(self, records: Descriptors) -> tuple[Descriptors, bool]:
        """Also whether they fill their section. All versions that have bitmaps use distances."""
        sizes = records.bitmap_size
        targets, _, _ = self._split(records.bitmap_offset, sizes)
        base, size = self._header.fields["bitmaps_delta"], self._header.fields["bitmap_size"]
        rows, lowest = count_and_lowest(targets, sizes)
        if rows and not writes_bitmaps(self._header):
            base, size = lowest, min(sum(sizes), _MOST_UNWRITTEN_BITMAP)
        offsets = rebase(targets, base, sizes, base, self._mask) if rows else filled(len(sizes), 0)
        records = records._replace(bitmap_offset=offsets)
        return records, bitmap_gaps(records, size).are_explained
