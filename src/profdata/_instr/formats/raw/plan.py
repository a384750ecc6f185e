"""What every run of one instrumented module has in common, worked out once."""

from __future__ import annotations

from functools import cache

from profdata._base.diagnostics import KernelFault, ProfileError
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._base.text import to_text
from profdata._instr.formats.errors import malformed
from profdata._instr.formats.raw.header import Encoding, Header
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.kernels.raw_names import NamePool, RecordFields
from profdata._instr.kernels.raw import plan_runs, plan_sites, section_offsets, tile
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import IR, TEMPORAL
from profdata._instr.model.producers import Hashes, survey_hashes
from profdata._native.column import Column, filled
from profdata._native.names import Names

if TYPE_CHECKING:
    from profdata._instr.formats.raw.recovery.checks import Quirks
    from profdata._instr.formats.raw.values import ModuleValues

# Records may share counters, but not so many that a small file unfolds into a huge table.
_MOST_ITEMS_PER_BYTE = 8
_SMALL_TABLE = 1 << 20


class Descriptors(NamedTuple):
    """The records of a module, one column a field. Offsets are bytes into their section."""

    name: Column
    hash: Column
    counter_offset: Column
    counter_count: Column
    bitmap_offset: Column
    bitmap_size: Column
    sites_by_kind: list[Column]
    uniform_offset: Column | None = None

    def tile(self, header: Header) -> bool:
        """Whether every counter and bitmap byte belongs to exactly one record."""
        width = header.encoding.counter_size
        size = header.fields["counter_count"] * width
        return bool(
            tile(self.counter_offset, self.counter_count, size, width)
            and tile(self.bitmap_offset, self.bitmap_size, header.fields["bitmap_size"], 1)
        )


class Module(NamedTuple):
    """`shape` lacks what a run fills in; the runs say how to gather that from the sections."""

    shape: Records
    counter_runs: Column
    bitmap_runs: Column
    uniform_runs: Column | None
    counter_offset: Column
    """Where timestamps lie; empty if there are none."""
    hashes: Hashes | None
    values: ModuleValues | None
    quirks: Quirks | None = None


def plan_in_order(content: memoryview, header: Header, names: NameReader) -> Module | None:
    """The short way, for the usual file. None leaves every verdict to `plan_as_stated`."""
    encoding, fields = header.encoding, header.fields
    if encoding.version.names_by_pointer or encoding.flags & TEMPORAL.mask:
        return None
    if fields["bitmap_size"] or fields["uniform_count"] or not fields["record_count"]:
        return None
    names.begin_profile(header.section(content, "names"))
    records = header.section(content, "records")
    counters = fields["counter_count"]
    found = names.pool.shape_in_order(
        records, _record_fields(encoding), fields["counters_delta"], counters
    )
    if found is None:
        return None
    shape, has_sites = found
    nothing = filled(len(shape) + 1, 0)
    shape.bitmap_starts = shape.uniform_starts = shape.site_starts = nothing
    if has_sites:
        sites = [encoding.record.column(records, "sites", k) for k in range(encoding.value_kinds)]
        shape.site_starts, shape.site_kinds = plan_sites(len(shape), sites, _most_items(header))
        shape.entry_starts = filled(len(shape.site_kinds) + 1, 0)
    hashes = None if encoding.flags & IR.mask else survey_hashes(shape)
    return Module(
        shape, Column([0, counters]), Column(), None, Column(), hashes, _values_of(shape), None
    )


@cache
def _record_fields(encoding: Encoding) -> RecordFields:
    return RecordFields(
        {name: offset for name, (offset, _) in encoding.record.fields.items()},
        encoding.record.size,
        relative=encoding.version.relative_pointers,
        pointer_size=encoding.pointer_size,
        counter_size=encoding.counter_size,
        value_kinds=encoding.value_kinds,
    )


def _values_of(shape: Records) -> ModuleValues | None:
    if not len(shape.site_kinds):
        return None
    from profdata._instr.formats.raw.values import ModuleValues

    return ModuleValues(shape)


def _most_items(header: Header) -> int:
    return _SMALL_TABLE + _MOST_ITEMS_PER_BYTE * (header.end - header.start)


def plan_as_stated(
    content: memoryview, header: Header, names: NameReader
) -> tuple[Descriptors, Module]:
    """Read every record as the header's version lays it out."""

    def plan(*, relative: bool) -> tuple[Descriptors, Module]:
        descriptors = _read_descriptors(content, header, names, relative=relative)
        return descriptors, plan_module(descriptors, header, names.pool)

    version = header.encoding.version
    try:
        return plan(relative=version.relative_pointers)
    except ProfileError as first_error:
        if not version.may_be_relative:
            raise
        try:
            return plan(relative=True)
        except ProfileError:
            raise first_error from None


def _read_descriptors(
    content: memoryview, header: Header, names: NameReader, *, relative: bool
) -> Descriptors:
    encoding = header.encoding
    layout = encoding.record
    records = header.section(content, "records")

    def offsets(pointer: str, delta: str, stride: int) -> Column:
        pointers = layout.column(records, pointer)
        found: Column = section_offsets(
            pointers, header.fields[delta], stride, encoding.pointer_size
        )
        return found

    name_section = header.section(content, "names")
    try:
        if encoding.version.names_by_pointer:
            name_offsets = offsets("name_pointer", "names_delta", 0)
            sizes = layout.column(records, "name_size")
            name = names.pool.add_ranges(name_section, name_offsets, sizes)
        else:
            names.begin_profile(name_section)
            name = names.pool.resolve(layout.column(records, "name_hash"))
    except KernelFault as fault:
        if fault.reason != "unknown-name":
            raise
        raise malformed(
            f"the name of record {fault.place} is not among the file's names",
            offset=records.offset + fault.place * layout.size,
        ) from None

    stride = layout.size if relative else 0
    has_uniforms = header.fields["uniform_count"] > 0
    return Descriptors(
        name=name,
        hash=layout.column(records, "hash"),
        counter_offset=offsets("counter_pointer", "counters_delta", stride),
        counter_count=layout.column(records, "counter_count"),
        bitmap_offset=offsets("bitmap_pointer", "bitmaps_delta", stride),
        bitmap_size=layout.column(records, "bitmap_size"),
        sites_by_kind=[layout.column(records, "sites", k) for k in range(encoding.value_kinds)],
        uniform_offset=offsets("uniform_pointer", "uniforms_delta", stride)
        if has_uniforms
        else None,
    )


def plan_module(descriptors: Descriptors, header: Header, pool: NamePool) -> Module:
    """Check that every record lies within its sections, and plan how to gather them."""
    encoding = header.encoding
    rows = len(descriptors.hash)
    most_items = _most_items(header)

    def plan(
        section: str, offsets: Column, lengths: Column, width: int, skipped: int = 0, least: int = 0
    ) -> tuple[Column, Column]:
        start, end = header.sections[section]
        try:
            starts, runs = plan_runs(offsets, lengths, end - start, width, skipped, least)
        except KernelFault as fault:
            raise _misplaced(fault, section, end - start, descriptors, pool.names) from None
        if starts[rows] > most_items:
            raise malformed(f"the records claim {starts[rows]:,} {section}", offset=start)
        return starts, runs

    counts, width = descriptors.counter_count, encoding.counter_size
    timestamp = 8 // width if encoding.flags & TEMPORAL.mask else 0
    counter_starts, counter_runs = plan(
        "counters", descriptors.counter_offset, counts, width, timestamp, least=1
    )
    bitmap_starts, bitmap_runs = plan(
        "bitmaps", descriptors.bitmap_offset, descriptors.bitmap_size, 1
    )
    uniform_runs = None
    if descriptors.uniform_offset is not None:
        _, uniform_runs = plan("uniform counters", descriptors.uniform_offset, counts, 8, timestamp)
    site_starts, site_kinds = plan_sites(rows, descriptors.sites_by_kind, most_items)
    shape = Records(pool.names).replace(
        name=descriptors.name,
        hash=descriptors.hash,
        counter_starts=counter_starts,
        bitmap_starts=bitmap_starts,
        uniform_starts=filled(rows + 1, 0),
        site_starts=site_starts,
        site_kinds=site_kinds,
        entry_starts=filled(len(site_kinds) + 1, 0),
    )
    return Module(
        shape,
        counter_runs,
        bitmap_runs,
        uniform_runs,
        descriptors.counter_offset,
        None if encoding.flags & IR.mask else survey_hashes(shape),
        _values_of(shape),
    )


def _misplaced(
    fault: KernelFault, section: str, size: int, descriptors: Descriptors, names: Names
) -> ProfileError:
    function = to_text(names[descriptors.name[fault.place]])
    if fault.reason == "no-counters":
        return malformed(f"number of counters is zero in record {fault.place} ({function})")
    return malformed(
        f"record {fault.place} ({function}) has its {section} at offset {fault.value}, "
        f"which does not fit their section of {size} bytes"
    )
