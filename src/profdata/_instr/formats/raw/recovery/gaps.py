"""How the records of a raw profile cover its counters and bitmaps."""

from __future__ import annotations

from typing import NamedTuple

from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.kernels.irregular import survey_cover
from profdata._instr.model.kinds import TEMPORAL
from profdata._native.column import Column

_TIMESTAMP_ALIGNMENT = 8


class Cover(NamedTuple):
    gaps: Column
    """The (offset, length) runs that belong to no record."""
    repeats: int
    """Records that share the range of a namesake, as those of overridden weak functions do."""
    stray: int | None
    """A record that overlaps another function's range or leaves the section."""


def counter_cover(records: Descriptors, header: Header) -> Cover:
    width = header.encoding.counter_size
    size = header.fields["counter_count"] * width
    cover = Cover(
        *survey_cover(records.counter_offset, records.counter_count, records.name, size, width)
    )
    if width == 1 and header.encoding.flags & TEMPORAL.mask:
        return cover._replace(gaps=_without_padding(cover.gaps))
    return cover


def bitmap_cover(records: Descriptors, size: int) -> Cover:
    return Cover(*survey_cover(records.bitmap_offset, records.bitmap_size, records.name, size, 1))


def _without_padding(gaps: Column) -> Column:
    """Timestamps are aligned even among counters of one byte."""
    kept = Column()
    for offset, length in zip(gaps.view()[::2], gaps.view()[1::2], strict=True):
        padding = -offset % _TIMESTAMP_ALIGNMENT
        if length > padding:
            kept.extend((offset + padding, length - padding))
    return kept
