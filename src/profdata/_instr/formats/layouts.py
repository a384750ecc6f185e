"""Every version of the raw and indexed formats, as data.

LLVM defines the raw header, the records and the flags in InstrProfData.inc, which every clang
installs, and the indexed format in llvm/ProfileData/InstrProf.h.
"""

from profdata._base.hints import NamedTuple
from profdata._core.releases import Release, Releases
from profdata._instr.model.kinds import VALUE_KINDS

RAW_MAGICS = {0xFF6C70726F667281: 8, 0xFF6C70726F665281: 4}
"""The first word of a raw profile, and the size of a pointer that it stands for."""
INDEXED_MAGIC = 0x8169666F72706CFF
"""The first word of an indexed file, which is always little-endian."""
CORRELATED_FLAG = 1 << 59
"""`VARIANT_MASK_DBG_CORRELATE`. Only some correlated profiles have it, so it is ignored."""
MEMPROF_FLAG = 1 << 62
"""`VARIANT_MASK_MEMPROF`: the indexed file holds a memory profile."""

POINTER = 0
"""As a field's width: that of a pointer in the profiled program."""
LATEST = 1 << 32
"""As a field's last version: no version has removed it."""


class Field(NamedTuple):
    """A field of `width` bytes that versions `first` to `last` have."""

    name: str
    first: int = 1
    last: int = LATEST
    width: int = 8


def present(fields: tuple[Field, ...], version: int) -> tuple[Field, ...]:
    """The fields that this version has, in order."""
    return tuple(field for field in fields if field.first <= version <= field.last)


class RawVersion(NamedTuple):
    """What a raw version means, beyond the fields that it has."""

    number: int
    written_by: Releases
    assumed: Release
    """The release taken to have written a front-end profile, whose hashes depend on it."""
    value_kinds: int | None = None
    """How many kinds of value site a record counts. If None, the header says.

    From version 5 on the number follows from the version. LLVM's reader (InstrProfReader.cpp) takes
    it from its own record type, so other writers may put anything into the header's field.
    """
    relative_pointers: bool = False
    """A record's pointers count from the record itself."""
    may_be_relative: bool = False
    """Some files of this version have relative pointers: trunk changed them before the number."""
    names_by_pointer: bool = False
    """A record points at its name, where later versions hold the name's hash."""
    names_padded: bool = True
    """The names are padded to 8 bytes. If not, zeros after them are skipped all the same."""
    released: bool = True
    """If not, only LLVM's trunk wrote it, between two releases."""


RAW_VERSIONS = {
    version.number: version
    for version in (
        # The comment on `RawInstrProf::Version` in InstrProf.h describes versions 1 to 4.
        RawVersion(1, Releases(3.5, 3.7), 3.5, names_by_pointer=True, names_padded=False),
        # Adds value profiles.
        RawVersion(2, Releases(3.8, 3.8), 3.8, names_by_pointer=True),
        # Names can be compressed, and `NameRef` replaces the pointer to a name.
        RawVersion(3, Releases(3.9, 3.9), 3.9, released=False),
        # Drops the size and address of the value data. LLVM 5 added `IPVK_MemOPSize` to it.
        RawVersion(4, Releases(3.9, 9), 6),
        # From here on, the names are those of InstrProfData.inc.
        # Adds `PaddingBytesBeforeCounters` and `PaddingBytesAfterCounters`, for continuous mode.
        RawVersion(5, Releases(10, 12), 10, value_kinds=2),
        # Adds `BinaryIdsSize`, at the end of the header.
        RawVersion(6, Releases(13, 13), 13, value_kinds=2, released=False),
        # Moves `BinaryIdsSize` to the front.
        RawVersion(7, Releases(13, 13), 13, value_kinds=2, may_be_relative=True),
        # `CounterPtr` holds `RelativeCounterPtr`.
        RawVersion(8, Releases(14, 17), 14, value_kinds=2, relative_pointers=True),
        # Adds `BitmapPtr` and `NumBitmapBytes`, for MC/DC.
        RawVersion(9, Releases(18, 18), 18, value_kinds=2, relative_pointers=True),
        # Adds `NumVTables`, `VNamesSize` and `IPVK_VTableTarget`.
        RawVersion(10, Releases(19, 22), 19, value_kinds=3, relative_pointers=True),
        # Adds `UniformCounterPtr` and `NumUniformCounters`, for GPUs.
        RawVersion(11, Releases(23, 23), 23, value_kinds=3, relative_pointers=True),
    )
}
"""Every raw version, by its number."""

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
"""`INSTR_PROF_RAW_HEADER`, after the magic and the version word."""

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
"""`INSTR_PROF_DATA`. Each field has its natural alignment; `sites` repeats for each value kind."""
VARYING_FIELDS = ("function_address", "values_address")
"""These change from run to run of one binary."""

VTABLE_RECORD = (Field("name_hash"), Field("address", width=POINTER), Field("size", width=4))
"""`INSTR_PROF_VTABLE_DATA`."""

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
"""`IndexedInstrProf::Header`, after the magic and the version word."""

INDEXED_CONTENT = (
    Field("summary", 4),
    Field("counter_count", 2),
    Field("bitmap", 11, 13),
    Field("bitmap", 14, width=1),
    Field("uniformity", 14),
    Field("values", 3),
)
"""The rest of an indexed file; see `ProfVersion` in InstrProf.h.

A bitmap's width is the room that each of its bytes takes in the file.
"""


def content_widths(version: int) -> dict[str, int]:
    """The width of each field of `INDEXED_CONTENT` that this version has."""
    return {field.name: field.width for field in present(INDEXED_CONTENT, version)}


def item_format(version: int) -> dict[str, int]:
    """What an indexed version stores for each record, as the kernels' `ItemFormat`."""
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
    """Context-sensitive records, whose hashes have bit 60, go into a summary of their own."""
    skip_saturated: bool = False
    """Counters of 2^64 - 1 are left out."""
    skip_pseudo_records: bool = False
    """Records with a warm or hot mark are left out."""


SUMMARY_RULES = (
    SummaryRule(16, skip_pseudo_records=True),
    SummaryRule(12, skip_saturated=True),
    SummaryRule(9),
    SummaryRule(0, splits_contexts=False),
)
"""Newest first. LLVM's rule is `InstrProfSummaryBuilder::addRecord`.

The releases at which it changed were found from the output of each llvm-profdata.
"""
