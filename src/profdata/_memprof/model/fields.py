"""The fields of a MemInfoBlock, as LLVM's MIBEntryDef.inc lists them."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._native.column import Column


class Field(NamedTuple):
    """One statistic of an allocation context."""

    tag: int
    """Its number in a schema."""
    name: str
    width: int
    """Its bytes in a file."""


FIELDS = {
    field.tag: field
    for field in (
        Field(1, "AllocCount", 4),
        Field(2, "TotalAccessCount", 8),
        Field(3, "MinAccessCount", 8),
        Field(4, "MaxAccessCount", 8),
        Field(5, "TotalSize", 8),
        Field(6, "MinSize", 4),
        Field(7, "MaxSize", 4),
        Field(8, "AllocTimestamp", 4),
        Field(9, "DeallocTimestamp", 4),
        Field(10, "TotalLifetime", 8),
        Field(11, "MinLifetime", 4),
        Field(12, "MaxLifetime", 4),
        Field(13, "AllocCpuId", 4),
        Field(14, "DeallocCpuId", 4),
        Field(15, "NumMigratedCpu", 4),
        Field(16, "NumLifetimeOverlaps", 4),
        Field(17, "NumSameAllocCpu", 4),
        Field(18, "NumSameDeallocCpu", 4),
        Field(19, "DataTypeId", 8),
        Field(20, "TotalAccessDensity", 8),
        Field(21, "MinAccessDensity", 4),
        Field(22, "MaxAccessDensity", 4),
        Field(23, "TotalLifetimeAccessDensity", 8),
        Field(24, "MinLifetimeAccessDensity", 4),
        Field(25, "MaxLifetimeAccessDensity", 4),
        Field(26, "AccessHistogramSize", 4),
        Field(27, "AccessHistogram", 8),
    )
}
"""By tag. kernels/blocks.py says how each adds up."""

FIELD_NAMED = {field.name: field for field in FIELDS.values()}
"""Each field of a block, by LLVM's name for it."""

ALLOC_COUNT = FIELD_NAMED["AllocCount"].tag
TOTAL_SIZE = FIELD_NAMED["TotalSize"].tag
TOTAL_LIFETIME = FIELD_NAMED["TotalLifetime"].tag
LIFETIME_DENSITY = FIELD_NAMED["TotalLifetimeAccessDensity"].tag
HISTOGRAM_SIZE = FIELD_NAMED["AccessHistogramSize"].tag

Schema = tuple[int, ...]
"""The tags of the fields that a stored block has, in their order."""

FIRST_SCHEMA: Schema = tuple(range(1, 20))
WITH_DENSITIES: Schema = tuple(range(1, 26))
FULL_SCHEMA: Schema = tuple(FIELDS)
"""Every field that we know."""
HOT_COLD_SCHEMA: Schema = (ALLOC_COUNT, TOTAL_SIZE, TOTAL_LIFETIME, LIFETIME_DENSITY)
"""All that clang reads: `getHotColdSchema` in LLVM's MemProf.cpp."""


def layout(schema: Schema) -> Column:
    """The tag and the width of each field, which is how kernels take a schema."""
    return Column(number for tag in schema for number in (tag, FIELDS[tag].width))


def tags_in(mask: int) -> Schema:
    """The tags whose bits are set."""
    return tuple(tag for tag in FIELDS if mask >> tag & 1)
