"""The versions of raw files and of the indexed section, and what each release makes of them."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._core.releases import Release, Releases
from profdata._memprof.model.fields import FIRST_SCHEMA, FULL_SCHEMA, WITH_DENSITIES, Schema


class RawVersion(NamedTuple):
    """One value of `MEMPROF_RAW_VERSION` in LLVM's MemProfData.inc."""

    written_by: Releases
    read_by: Releases
    schema: Schema
    has_build_ids: bool = True
    """Without them, a segment is a line of /proc/self/maps."""
    histogram_width: int = 8


RAW_VERSIONS = {
    1: RawVersion(Releases(14, 15), Releases(15, 15), FIRST_SCHEMA, has_build_ids=False),
    2: RawVersion(Releases(16, 16), Releases(16, 16), WITH_DENSITIES, has_build_ids=False),
    3: RawVersion(Releases(17, 18), Releases(17), WITH_DENSITIES),
    4: RawVersion(Releases(19, 21), Releases(19), FULL_SCHEMA),
    5: RawVersion(Releases(22), Releases(22), FULL_SCHEMA, histogram_width=2),
}


class SectionVersion(NamedTuple):
    """One value of `IndexedVersion` in LLVM's MemProf.h; IndexedMemProfData.cpp has the layouts."""

    releases: Releases
    """Those that read and write it."""
    header: tuple[str, ...]
    """The words that it starts with. All but the version are offsets in the file."""
    reference_width: int
    """The bytes by which a record refers to a stack; 0 if it holds the stack's frame IDs."""
    has_every_field: bool = False
    """Whether its schema has all fields by default, or only those that clang reads."""
    has_summary: bool = False
    has_callees: bool = False


_TABLES = ("record_table", "frame_items", "frame_table")
_ARRAYS = ("version", "stack_array", "record_items", "record_table")

SECTION_VERSIONS = {
    0: SectionVersion(Releases(15, 19), _TABLES, 0, has_every_field=True),
    1: SectionVersion(Releases(19, 19), ("version", *_TABLES), 0, has_every_field=True),
    2: SectionVersion(Releases(19), ("version", *_TABLES, "stack_items", "stack_table"), 8),
    3: SectionVersion(Releases(19), _ARRAYS, 4),
    4: SectionVersion(
        Releases(21), (*_ARRAYS, "data_accesses"), 4, has_summary=True, has_callees=True
    ),
}

INDEXED_SINCE = 15
"""The first release whose indexed files can hold a memory profile."""
YAML_SINCE = 20
"""The first release that reads and prints YAML (MemProfYAML.h)."""
CALLEES_SINCE = 21
"""From here on, a call site has callees and a profile has data accesses, in YAML too."""
OPTIONAL_YAML_LISTS_SINCE = 22
"""Earlier releases want `AllocSites` and `CallSites` in every record of YAML."""
_DEFAULTS_TO_3_SINCE = 20


def default_section_version(release: Release) -> int:
    """The default of that release's `--memprof-version`."""
    return 3 if release >= _DEFAULTS_TO_3_SINCE else 0


def full_schema(release: Release) -> Schema:
    """Every field that the release knows. It rejects a schema with any other."""
    return next(raw.schema for raw in RAW_VERSIONS.values() if raw.written_by.include(release))


def release_to_write_for(producers: Releases) -> Release:
    """Of the releases that can have made a file, the oldest whose default output all can read.

    Raw version 4 does not tell 19 from 20 and 21, and those two cannot read what 19 writes.
    """
    if producers.include(_DEFAULTS_TO_3_SINCE):
        return _DEFAULTS_TO_3_SINCE
    return max(producers.first, INDEXED_SINCE)
