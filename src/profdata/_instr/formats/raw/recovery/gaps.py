"""Finds the counters and bitmaps of a raw profile that belong to no record."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.kernels.irregular import find_gaps
from profdata._instr.model.kinds import TEMPORAL
from profdata._native.column import Column

_TIMESTAMP_ALIGNMENT = 8


class Gaps(NamedTuple):
    """How the records of a module differ from filling a section exactly."""

    spans: Column
    """The (offset, length) pairs that belong to no record."""
    repeats: int
    """How many records share another's range and name, as those of overridden weak functions do."""
    stray: int | None
    """A record that overlaps another function's range or leaves the section."""

    @property
    def are_explained(self) -> bool:
        """There are none, or an overridden weak function can have left them."""
        return self.stray is None and (not len(self.spans) or self.repeats > 0)


def counter_gaps(records: Descriptors, header: Header) -> Gaps:
    """The padding that aligns counters and timestamps is no gap."""
    width = header.encoding.counter_size
    offsets = records.counter_offset
    start, end = records.counter_range(header)
    gaps = Gaps(*find_gaps(offsets, records.counter_count, records.name, start, end, width))
    if width == 1 and header.encoding.flags & TEMPORAL.mask and len(offsets):
        return gaps._replace(spans=without_padding(gaps.spans, _TIMESTAMP_ALIGNMENT, offsets[0]))
    return gaps


def bitmap_gaps(records: Descriptors, size: int) -> Gaps:
    """The gaps in a section of `size` bitmap bytes."""
    return Gaps(*find_gaps(records.bitmap_offset, records.bitmap_size, records.name, 0, size, 1))


def without_padding(spans: Column, alignment: int, aligned_offset: int = 0) -> Column:
    """Spans of bytes, each cut to start at a multiple of `alignment` from `aligned_offset`."""
    kept = Column()
    for offset, length in zip(spans.view()[::2], spans.view()[1::2], strict=True):
        padding = (aligned_offset - offset) % alignment
        if length > padding:
            kept.extend((offset + padding, length - padding))
    return kept
