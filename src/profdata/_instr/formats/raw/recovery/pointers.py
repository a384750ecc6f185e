"""Follows the pointers of records of which some hold addresses, and others distances.

The header locates the counters for its own rule only. Records of the other rule keep their
distances from each other, and must fit into the counters that are left over.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from profdata._instr.formats.raw.recovery.gaps import Cover, bitmap_cover, counter_cover
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.kernels.irregular import (
    have_a_key_in_common,
    rebase,
    split_pointers,
    survey_cover,
    tally,
)
from profdata._native.column import Column, filled

AMBIGUOUS = "its records can be read in more than one way"
_NO_TILING = "its records do not account for each counter exactly once"
_SHARED = "both compilers define one inline or weak function, so counters cannot be placed"

# How far apart two sections of one image can be, by the size of a pointer.
_REACH = {8: 1 << 31, 4: 1 << 28}
# Bitmaps that the runtime left out have no section to vouch for their size.
_MOST_UNWRITTEN_BITMAP = 1 << 22
# Each counter that belongs to no record is one more place to try.
_MOST_SPARE_COUNTERS = 256


class Followed(NamedTuple):
    records: Descriptors
    other_rule: Column
    """Not 0 in the rows whose pointers do not follow the header's rule."""
    flaw: str | None
    """Why the offsets cannot be trusted."""


def writes_bitmaps(header: Header) -> bool:
    return "bitmap_size" in header.encoding.record.fields


class Pointers:
    def __init__(self, header: Header, record_starts: Column) -> None:
        self._header = header
        self._starts = record_starts
        self._mask = (1 << 8 * header.encoding.pointer_size) - 1
        self._delta = header.fields["counters_delta"]
        self._width = header.encoding.counter_size
        self._size = header.fields["counter_count"] * self._width
        version = header.encoding.version
        self._delta_is_address = not version.relative_pointers
        if version.may_be_relative:
            self._delta_is_address = bool(self._split(Column([self._delta]), Column([1]))[1][0])

    def follow(self, records: Descriptors) -> Followed:
        """The records come with pointers in place of their offsets."""
        records, bitmaps_tile = self._place_bitmaps(records)
        targets, absolute, relative = self._split(records.counter_offset, records.counter_count)
        own, other = (absolute, relative) if self._delta_is_address else (relative, absolute)

        def placed(base: int) -> Descriptors:
            offsets = rebase(targets, self._delta, other, base, self._mask)
            return records._replace(counter_offset=offsets)

        other_rows, lowest = tally(targets, other)
        from_zero = placed(lowest)
        if not bitmaps_tile or tally(targets, own)[0] + other_rows != len(targets):
            return Followed(from_zero, other, _NO_TILING)
        # The linker then points both records at one set of counters and leaves the other set
        # idle, which can tile just as well when all the other rule's records are shifted.
        if other_rows and have_a_key_in_common(records.name, own, other):
            return Followed(from_zero, other, _SHARED)
        bases = self._bases(from_zero, own, other, lowest) if other_rows else [0]
        tried = map(placed, bases)
        fitting = (each for each in tried if _is_complete(counter_cover(each, self._header)))
        found = list(islice(fitting, 2))
        if len(found) == 1:
            return Followed(found[0], other, None)
        return Followed(from_zero, other, AMBIGUOUS if found else _NO_TILING)

    def steady(self, pointers: Column) -> Column:
        """The pointers, then the header's, with each address measured from that of the names."""
        landmark = self._header.fields["names_delta"]
        targets, absolute, _ = self._split(pointers, filled(len(pointers), 1))
        steady: Column = rebase(targets, 0, absolute, landmark, self._mask)
        steady.append(self._delta - (landmark if self._delta_is_address else 0) & self._mask)
        return steady

    def _split(self, pointers: Column, lengths: Column) -> tuple[Column, Column, Column]:
        landmark = self._header.fields["names_delta"]
        reach = _REACH[self._header.encoding.pointer_size]
        return split_pointers(pointers, self._starts, lengths, landmark, reach, self._mask)

    def _bases(self, records: Descriptors, own: Column, other: Column, lowest: int) -> list[int]:
        """Every start of the section that could suit the other rule: one, if no counter is idle."""
        free, unused = (
            survey_cover(records.counter_offset, lengths, records.name, self._size, self._width)[0]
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
        """Also whether they tile their section. All versions that have bitmaps use distances."""
        sizes = records.bitmap_size
        targets, _, _ = self._split(records.bitmap_offset, sizes)
        base, size = self._header.fields["bitmaps_delta"], self._header.fields["bitmap_size"]
        rows, lowest = tally(targets, sizes)
        if rows and not writes_bitmaps(self._header):
            base, size = lowest, min(sum(sizes), _MOST_UNWRITTEN_BITMAP)
        offsets = rebase(targets, base, sizes, base, self._mask) if rows else filled(len(sizes), 0)
        records = records._replace(bitmap_offset=offsets)
        return records, _is_complete(bitmap_cover(records, size))


def _is_complete(cover: Cover) -> bool:
    """Only a repeated record, that of an overridden weak function, excuses a gap."""
    return cover.stray is None and (not len(cover.gaps) or cover.repeats > 0)
