"""Every version of the raw and indexed formats, as data."""

from profdata._base.hints import NamedTuple
from profdata._core.releases import Release, Releases
from profdata._instr.model.kinds import VALUE_KINDS

RAW_MAGICS = {0xFF6C70726F667281: 8, 0xFF6C70726F665281: 4}
"""Each gives the size of a pointer."""
INDEXED_MAGIC = 0x8169666F72706CFF
MEMPROF_MAGIC = 0xFF6D70726F667281
CORRELATED_FLAG = 1 << 59
MEMPROF_FLAG = 1 << 62

POINTER = 0
LATEST = 1 << 32


class Field(NamedTuple):
    """Present in versions `first` to `last`. A width of `POINTER` is the producer's."""

    name: str
    first: int = 1
    last: int = LATEST
    width: int = 8


def present(fields: tuple[Field, ...], version: int) -> tuple[Field, ...]:
    return tuple(field for field in fields if field.first <= version <= field.last)


class RawVersion(NamedTuple):
    number: int
    written_by: Releases
    assumed: Release
    """For a front-end profile, whose hashes depend on the release."""
    relative_pointers: bool = False
    """A record's pointers count from the record itself."""
    may_be_relative: bool = False
    """Trunk switched to relative pointers some weeks before it raised the version."""
    names_by_pointer: bool = False
    names_padded: bool = True
    """If not, any zeros after them are skipped as those between two profiles are."""
    released: bool = True


RAW_VERSIONS = {
    version.number: version
    for version in (
        RawVersion(1, Releases(3.5, 3.7), 3.5, names_by_pointer=True, names_padded=False),
        RawVersion(2, Releases(3.8, 3.8), 3.8, names_by_pointer=True),
        RawVersion(3, Releases(3.9, 3.9), 3.9, released=False),
        RawVersion(4, Releases(3.9, 9), 6),
        RawVersion(5, Releases(10, 12), 10),
        RawVersion(6, Releases(13, 13), 13, released=False),
        RawVersion(7, Releases(13, 13), 13, may_be_relative=True),
        RawVersion(8, Releases(14, 17), 14, relative_pointers=True),
        RawVersion(9, Releases(18, 18), 18, relative_pointers=True),
        RawVersion(10, Releases(19, 22), 19, relative_pointers=True),
        RawVersion(11, Releases(23, 23), 23, relative_pointers=True),
    )
}

# After the magic and the version word.
RAW_HEADER = (
    Field("binary_ids_size", 7),
    Field("record_count"),
    Field("padding_before_counters", 5),
    Field("counter_count"),
    Field("padding_after_counters", 5),
    Field("bitmap_size", 9),
    Field("padding_after_bitmaps", 9),
    Field("uniform_count", 11),
    Field("padding_after_uniforms", 11),
    Field("uniforms_delta", 11),
    Field("names_size"),
    Field("counters_delta"),
    Field("bitmaps_delta", 9),
    Field("names_delta"),
    Field("vtable_count", 10),
    Field("vtable_names_size", 10),
    Field("last_value_kind", 2),
    Field("value_data_size", 2, 3),
    Field("value_data_delta", 2, 3),
    Field("binary_ids_size", 6, 6),
)

# Each field sits at its natural alignment. `sites` repeats for each value kind.
RAW_RECORD = (
    Field("name_size", 1, 2, width=4),
    Field("counter_count", 1, 2, width=4),
    Field("name_hash", 3),
    Field("hash"),
    Field("name_pointer", 1, 2, width=POINTER),
    Field("counter_pointer", width=POINTER),
    Field("uniform_pointer", 11, width=POINTER),
    Field("bitmap_pointer", 9, width=POINTER),
    Field("function_address", 2, width=POINTER),
    Field("values_address", 2, width=POINTER),
    Field("counter_count", 3, width=4),
    Field("sites", 2, width=2),
    Field("wave_size", 11, width=2),
    Field("bitmap_size", 9, width=4),
)
VARYING_FIELDS = ("function_address", "values_address")
"""These change from run to run of one binary."""

VTABLE_RECORD = (Field("name_hash"), Field("address", width=POINTER), Field("size", width=4))

# After the magic and the version word.
INDEXED_HEADER = (
    Field("largest_first_counter", 1, 3),
    Field("unused", 4),
    Field("hash_type"),
    Field("table_offset"),
    Field("memprof_offset", 8),
    Field("binary_ids_offset", 9),
    Field("traces_offset", 10),
    Field("vtable_names_offset", 12),
)

# The rest of an indexed file. A bitmap's width is that of one stored byte.
INDEXED_CONTENT = (
    Field("summary", 4),
    Field("counter_count", 2),
    Field("bitmap", 11, 13),
    Field("bitmap", 14, width=1),
    Field("uniformity", 14),
    Field("values", 3),
)


def content_widths(version: int) -> dict[str, int]:
    return {field.name: field.width for field in present(INDEXED_CONTENT, version)}


def item_format(version: int) -> dict[str, int]:
    """The kernels' `ItemFormat`."""
    content = content_widths(version)
    return {
        "counter_count": "counter_count" in content,
        "bitmap_width": content.get("bitmap", 0),
        "uniformity": "uniformity" in content,
        "value_kinds": len(VALUE_KINDS) if "values" in content else 0,
    }


class SummaryRule(NamedTuple):
    """How the releases from `since` on compute the summary."""

    since: Release
    splits_contexts: bool = True
    skip_saturated: bool = False
    skip_pseudo_records: bool = False


SUMMARY_RULES = (
    SummaryRule(16, skip_pseudo_records=True),
    SummaryRule(12, skip_saturated=True),
    SummaryRule(9),
    SummaryRule(0, splits_contexts=False),
)
