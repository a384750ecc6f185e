"""Checks a module's records, and plans how to gather their data from any run of it."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import KernelFault, ProfileError, Warn
from profdata._base.functions import cache
from profdata._base.hints import TYPE_CHECKING, Callable, NamedTuple, Protocol
from profdata._base.text import to_text
from profdata._instr.formats.errors import malformed
from profdata._instr.formats.raw.header import Encoding, Header
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.kernels.raw import fill_exactly, plan_sites, plan_spans, section_offsets
from profdata._instr.kernels.raw_names import RecordFields
from profdata._instr.kernels.records import Records
from profdata._instr.model.bitmaps import BitmapLayout
from profdata._instr.model.kinds import ENTRIES_ONLY, IR, TEMPORAL
from profdata._instr.model.producers import Hashes, classify_hashes
from profdata._native.column import Column, filled
from profdata._native.names import Names

if TYPE_CHECKING:
    from profdata._instr.formats.raw import values as value_data
else:
    value_data = optional.later("profdata._instr.formats.raw.values")

# Records may share counters, so a small damaged file could describe a huge table. The limit on the
# counters, bitmap bytes or sites of all records is a fixed allowance, plus a number for each byte
# of the profile.
_ITEMS_ALWAYS_ALLOWED = 1 << 20
_MOST_ITEMS_PER_BYTE = 8


class Descriptors(NamedTuple):
    """The records of a module, as a column for each field. Offsets are bytes into a section."""

    name: Column
    hash: Column
    counter_offset: Column
    counter_count: Column
    bitmap_offset: Column
    bitmap_size: Column
    sites_by_kind: list[Column]
    uniform_offset: Column | None = None

    def counter_range(self, header: Header) -> tuple[int, int]:
        """The offsets between which the counters section holds whole, aligned counters.

        On Windows the section starts after a marker of one byte (compiler-rt's
        InstrProfilingPlatformWindows.c), so the first 8-byte counter is at offset 7. The runtime
        rounds the size up to whole counters, which leaves one byte over at the end.
        """
        width = header.encoding.counter_size
        size = header.fields["counter_count"] * width
        start = self.counter_offset[0] % width if len(self.counter_offset) else 0
        return start, size - -start % width

    def fill_sections(self, header: Header) -> bool:
        """Whether every counter and bitmap byte belongs to exactly one record."""
        start, end = self.counter_range(header)
        width, bitmap_bytes = header.encoding.counter_size, header.fields["bitmap_size"]
        return bool(
            fill_exactly(self.counter_offset, self.counter_count, start, end, width)
            and fill_exactly(self.bitmap_offset, self.bitmap_size, 0, bitmap_bytes, 1)
        )


class RecordSource(Protocol):
    """Supplies the records that a build for correlation keeps in the binary."""

    def complete(
        self, content: memoryview, header: Header, own: Descriptors, names: NameReader
    ) -> Descriptors:
        """The profile's `own` records and the binary's. Raises `binary-mismatch` if none fits."""


class Plan(NamedTuple):
    """How to read any run of one module. Spans are (offset, length) pairs within a section."""

    template: Records
    """The module's table without what a run measures."""
    counter_spans: Column
    bitmap_spans: Column
    uniform_spans: Column | None
    timestamp_offsets: Column
    """In a temporal profile, where each record's timestamp lies among the counters."""
    hashes: Hashes | None
    """What the functions' hashes say of the compiler; None for IR instrumentation."""
    values: value_data.ModuleValues | None
    """None if no record has value sites."""
    check_run: Callable[[memoryview, Header, Warn], None] | None = None
    """Set by recovery, like the fields below. It warns of a run that loses counts, or raises."""
    mixes_compilers: bool = False
    bitmap_layouts: frozenset[BitmapLayout] = frozenset()
    """Those of a mixture, whose header says only what the runtime's compiler would write."""
    values_are_garbage: bool = False
    """The runtime misread another compiler's records while it wrote the value data."""


def plan_in_order(content: memoryview, header: Header, names: NameReader) -> Plan | None:
    """The plan of `plan_as_stated` in one pass, if the counters lie in the order of the records.

    It saves a quarter of the time where each input is another program. None for any other file.
    """
    encoding, fields = header.encoding, header.fields
    if encoding.version.names_by_pointer or encoding.flags & TEMPORAL.mask:
        return None
    if fields["bitmap_size"] or fields["uniform_count"] or not fields["record_count"]:
        return None
    # Counters are aligned in memory, even where their section is not: see `counter_range`.
    start = -fields["counters_delta"] % encoding.counter_size
    counters = fields["counter_count"] - (start > 0)
    if counters <= 0:
        return None
    names.begin_profile(header.section(content, "names"))
    records = header.section(content, "records")
    first_counter = (fields["counters_delta"] + start) % 2**64
    found = names.resolver.read_in_order(records, _record_fields(encoding), first_counter, counters)
    if found is None:
        return None
    template, has_sites = found
    rows = len(template)
    template.bitmap_starts = template.uniform_starts = template.site_starts = filled(rows + 1, 0)
    if has_sites:
        sites = [encoding.record.column(records, "sites", k) for k in range(encoding.value_kinds)]
        template.site_starts, template.site_kinds = plan_sites(rows, sites, _most_items(header))
        template.entry_starts = filled(len(template.site_kinds) + 1, 0)
    return _plan(template, header, Column([start, counters]), Column(), None, Column())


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


def _plan(
    template: Records,
    header: Header,
    counters: Column,
    bitmaps: Column,
    uniforms: Column | None,
    timestamps: Column,
) -> Plan:
    hashes = None if header.encoding.flags & IR.mask else classify_hashes(template)
    values = value_data.ModuleValues(template) if len(template.site_kinds) else None
    return Plan(template, counters, bitmaps, uniforms, timestamps, hashes, values)


def _most_items(header: Header) -> int:
    return _ITEMS_ALWAYS_ALLOWED + _MOST_ITEMS_PER_BYTE * (header.end - header.start)


def plan_as_stated(
    content: memoryview, header: Header, names: NameReader
) -> tuple[Descriptors, Plan]:
    """Read every record as the header's version lays it out. They may leave gaps, or overlap."""

    def plan(*, relative: bool) -> tuple[Descriptors, Plan]:
        descriptors = _read_descriptors(content, header, names, relative=relative)
        return descriptors, plan_records(descriptors, header, names.resolver.names)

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
            name = names.resolver.add_ranges(name_section, name_offsets, sizes)
        else:
            names.begin_profile(name_section)
            name = names.resolver.resolve(layout.column(records, "name_hash"))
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


def plan_records(descriptors: Descriptors, header: Header, names: Names) -> Plan:
    """Check that every record lies within its sections, and plan how to gather them."""
    encoding = header.encoding
    rows = len(descriptors.hash)
    most_items = _most_items(header)

    def plan(
        section: str, offsets: Column, lengths: Column, width: int, skipped: int = 0, least: int = 0
    ) -> tuple[Column, Column]:
        start, end = header.sections[section]
        try:
            starts, spans = plan_spans(offsets, lengths, end - start, width, skipped, least)
        except KernelFault as fault:
            raise _misplaced(fault, section, end - start, descriptors, names) from None
        if starts[rows] > most_items:
            raise malformed(f"the records claim {starts[rows]:,} {section}", offset=start)
        return starts, spans

    counts, width = descriptors.counter_count, encoding.counter_size
    timestamp = 8 // width if _has_timestamps(encoding, counts) else 0
    counter_starts, counter_spans = plan(
        "counters", descriptors.counter_offset, counts, width, timestamp, least=1
    )
    bitmap_starts, bitmap_spans = plan(
        "bitmaps", descriptors.bitmap_offset, descriptors.bitmap_size, 1
    )
    uniform_spans = None
    if descriptors.uniform_offset is not None:
        _, uniform_spans = plan(
            "uniform counters", descriptors.uniform_offset, counts, 8, timestamp
        )
    site_starts, site_kinds = plan_sites(rows, descriptors.sites_by_kind, most_items)
    template = Records(names).replace(
        name=descriptors.name,
        hash=descriptors.hash,
        counter_starts=counter_starts,
        bitmap_starts=bitmap_starts,
        uniform_starts=filled(rows + 1, 0),
        site_starts=site_starts,
        site_kinds=site_kinds,
        entry_starts=filled(len(site_kinds) + 1, 0),
    )
    timestamps = descriptors.counter_offset if timestamp else Column()
    return _plan(template, header, counter_spans, bitmap_spans, uniform_spans, timestamps)


def _has_timestamps(encoding: Encoding, counter_counts: Column) -> bool:
    """With function entry coverage, clang 22 sets the temporal flag but adds no timestamps."""
    if not encoding.flags & TEMPORAL.mask:
        return False
    return not (encoding.flags & ENTRIES_ONLY.mask and set(counter_counts) == {1})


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
