"""Reads the MemProf section of an indexed file. All its offsets count from the file's start."""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault, error
from profdata._base.hints import NamedTuple
from profdata._core.origin import Origin
from profdata._core.releases import Releases
from profdata._memprof.formats import errors
from profdata._memprof.formats.data_accesses import read_data_accesses
from profdata._memprof.kernels.read_section import Items, SectionReader
from profdata._memprof.kernels.sites import Sites
from profdata._memprof.model.data_accesses import NO_DATA_ACCESSES, DataAccesses
from profdata._memprof.model.fields import FIELDS, Schema, layout
from profdata._memprof.model.profile import MemoryModel, Order
from profdata._memprof.model.versions import SECTION_VERSIONS, release_to_write_for
from profdata._native.cursor import Cursor

# Version 0 starts with an offset in the place of a version, and no offset is below this.
_LEAST_OFFSET = 24
_NOUN = "the memory profile"


class _Section(NamedTuple):
    """All of a section but its frames, stacks and records."""

    version: int
    header: dict[str, int]
    schema: Schema
    body: int
    """Where the schema ends."""
    table_ends: dict[str, int]
    data_accesses: DataAccesses


def decode_section(content: memoryview, start: int, container: Origin) -> MemoryModel:
    """`container` describes the indexed file around the section."""
    try:
        section = _open(content, start)
        sites = _read_sites(content, section)
    except KernelFault as fault:
        raise errors.from_fault(fault) from None
    releases = SECTION_VERSIONS[section.version].releases
    writers = _common(releases, container.written_by)
    return MemoryModel(
        sites,
        release_to_write_for(writers),
        Order.TABLE,
        section.data_accesses,
        origin=container._replace(written_by=writers, read_by=_common(releases, container.read_by)),
        section_version=section.version,
    )


def _common(section: Releases, container: Releases | None) -> Releases:
    """The releases that suit both. In a file that no release wrote, the section decides."""
    container = container or section
    first, last = max(section.first, container.first), min(section.last, container.last)
    return Releases(first, last) if first <= last else section


def _cursor(content: memoryview, start: int, size: int) -> Cursor:
    """From `start` to the end of the file, which must be at least `size` bytes on."""
    if start + size > len(content):
        raise errors.cut_short(len(content), start + size, _NOUN)
    return Cursor(content, start)


def _open(content: memoryview, start: int) -> _Section:
    number = _cursor(content, start, 8).uint(8)
    number = 0 if number >= _LEAST_OFFSET else number
    if number not in SECTION_VERSIONS:
        raise errors.unknown_version(_NOUN, number, list(SECTION_VERSIONS), start)
    version = SECTION_VERSIONS[number]
    cursor = _cursor(content, start, 8 * len(version.header))
    header = {name: cursor.uint(8) for name in version.header}
    table_ends = {
        name: _table_end(content, offset) for name, offset in header.items() if "table" in name
    }
    if version.has_summary:
        cursor.skip(8 * cursor.uint(4))
    schema = _read_schema(cursor)
    data_accesses = NO_DATA_ACCESSES
    if header.get("data_accesses"):
        data_accesses = read_data_accesses(_cursor(content, header["data_accesses"], 8))
    return _Section(number, header, schema, cursor.offset, table_ends, data_accesses)


def _table_end(content: memoryview, start: int) -> int:
    buckets: int = _cursor(content, start, 16).uint(8)
    if buckets.bit_count() != 1:
        raise errors.malformed(f"a hash table of {_NOUN} has {buckets:,} buckets", offset=start)
    _cursor(content, start, 16 + 8 * buckets)
    return start + 16 + 8 * buckets


def _read_schema(cursor: Cursor) -> Schema:
    tags: list[int] = []
    for _ in range(cursor.uint(8)):
        offset, tag = cursor.offset, cursor.uint(8)
        if tag not in FIELDS:
            message = f"the schema of {_NOUN} has the unknown field {tag}"
            raise error("unknown-feature", message, offset=offset)
        if tag in tags:
            raise errors.malformed(f"the schema has {FIELDS[tag].name} twice", offset=offset)
        tags.append(tag)
    return tuple(tags)


def _read_sites(content: memoryview, section: _Section) -> Sites:
    header = section.header

    def items(start: int, table: str, *, has_key_length: bool = True) -> Items:
        buckets = Cursor(content, header[table], section.table_ends[table])
        return Items(Cursor(content, start, header[table]), buckets, has_key_length=has_key_length)

    sites = Sites()
    reader = SectionReader(sites)
    if "stack_array" in header:
        reader.read_frame_array(Cursor(content, section.body, header["stack_array"]))
        reader.use_stack_array(Cursor(content, header["stack_array"], header["record_items"]))
    else:
        reader.read_frame_table(items(header["frame_items"], "frame_table"))
    if "stack_table" in header:
        reader.read_stack_table(items(header["stack_items"], "stack_table", has_key_length=False))
    reader.read_records(
        items(header.get("record_items", section.body), "record_table"),
        layout(section.schema),
        has_callees=SECTION_VERSIONS[section.version].has_callees,
    )
    return sites
