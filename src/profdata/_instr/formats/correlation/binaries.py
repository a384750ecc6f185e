"""What a binary knows of its profile's records, decoded into plain data that can be pickled."""

from __future__ import annotations

from typing import Literal, TypeAlias

from profdata._base.diagnostics import Warn
from profdata._base.hints import NamedTuple
from profdata._instr.formats.correlation.probes import Probe, read_probes, require_probes
from profdata._instr.formats.correlation.sections import (
    CORRELATED_RECORDS,
    ORDINARY_RECORDS,
    bitmaps_extent,
    cannot_correlate,
    counters_extent,
)
from profdata._instr.formats.raw.header import Encoding
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.formats.sections import NAME_SEPARATOR
from profdata._instr.kernels.raw import section_offsets
from profdata._instr.kernels.raw_names import JoinedNames
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._objects.object_file import ObjectFile
from profdata._objects.opening import linked_objects

Source: TypeAlias = Literal["debug-info", "binary"]
"""Where a build for correlation keeps its records."""


class ProbeTable(NamedTuple):
    """Records from debug information."""

    joined_names: bytes
    columns: tuple[Column, ...]
    """The fields of `Descriptors` from the hash to the bitmap's size."""

    def describe(self, encoding: Encoding, names: NameReader) -> Descriptors:
        """The records as columns. Raises ValueError or KernelFault if they are damaged."""
        (name,) = names.resolver.add_joined(JoinedNames([self.joined_names], ord(NAME_SEPARATOR)))
        if len(name) != len(self.columns[0]):
            raise ValueError("a name holds the separator")
        hashes, counter_offset, counter_count, bitmap_offset, bitmap_size = self.columns
        return Descriptors(
            name, hashes, counter_offset, counter_count, bitmap_offset, bitmap_size, []
        )


class RecordTable(NamedTuple):
    """Records as a raw profile would hold them. Only the profile says of which version they are."""

    records: bytes
    names: bytes
    counters_delta: int
    bitmaps_delta: int
    relative: bool

    def describe(self, encoding: Encoding, names: NameReader) -> Descriptors:
        """The records as columns. Raises ValueError or KernelFault if the encoding is wrong."""
        layout = encoding.record
        # The last record may lack its padding.
        records = self.records + bytes(-len(self.records) % 8)
        if len(records) % layout.size:
            raise ValueError("the records have another size")
        section = Cursor(records, big_endian=encoding.big_endian)

        def offsets(pointer: str, delta: int) -> Column:
            stride = layout.size if self.relative else 0
            pointers = layout.column(section, pointer)
            found: Column = section_offsets(pointers, delta % 2**64, stride, encoding.pointer_size)
            return found

        names.begin_profile(Cursor(self.names))
        return Descriptors(
            name=names.resolver.resolve(layout.column(section, "name_hash")),
            hash=layout.column(section, "hash"),
            counter_offset=offsets("counter_pointer", self.counters_delta),
            counter_count=layout.column(section, "counter_count"),
            bitmap_offset=offsets("bitmap_pointer", self.bitmaps_delta),
            bitmap_size=layout.column(section, "bitmap_size"),
            sites_by_kind=[layout.column(section, "sites", k) for k in range(encoding.value_kinds)],
        )


class Binary(NamedTuple):
    """What is needed to tell whether it wrote a profile, and to complete that profile."""

    path: str
    build_id: bytes | None
    pointer_size: int
    big_endian: bool
    counters_size: int
    correlated: ProbeTable | RecordTable
    ordinary: RecordTable | None
    """Up to LLVM 17, one correlated object makes the runtime leave out all other records too."""


def read_binaries(path: str, source: Source, warn: Warn, most_warnings: int) -> list[Binary]:
    """The binaries at a path: one, unless it is a universal file or a dSYM bundle of several."""
    binaries: list[Binary] = []
    for file in linked_objects(path):
        binary = _read_binary(file, source, warn, most_warnings)
        # A profile from macOS has no build ID, so it cannot choose among slices that are alike.
        if not any(each._replace(build_id=binary.build_id) == binary for each in binaries):
            binaries.append(binary)
    return binaries


def _read_binary(file: ObjectFile, source: Source, warn: Warn, most_warnings: int) -> Binary:
    counters = counters_extent(file)
    correlated: ProbeTable | RecordTable | None
    if source == "debug-info":
        correlated = probe_table(require_probes(read_probes(file, warn, most_warnings), file))
    else:
        correlated = _record_table(file, CORRELATED_RECORDS, relative=False)
    if correlated is None:
        raise cannot_correlate(
            f"could not find section ({CORRELATED_RECORDS[0]})",
            file.name,
            "--binary-file needs a build with -mllvm -profile-correlate=binary, not stripped",
        )
    # Correlation came to Windows in LLVM 18, when the runtime no longer left these out.
    ordinary = None if file.format == "PE" else _record_table(file, ORDINARY_RECORDS, relative=True)
    return Binary(
        file.name,
        file.build_id(),
        file.pointer_size,
        file.big_endian,
        counters.size,
        correlated,
        ordinary,
    )


def probe_table(probes: list[Probe]) -> ProbeTable:
    """The probes, of which there is at least one, as columns."""
    names, *fields, _ = zip(*probes, strict=True)
    return ProbeTable(NAME_SEPARATOR.join(names), tuple(map(Column, fields)))


def _record_table(
    file: ObjectFile, sections: tuple[str, str], *, relative: bool
) -> RecordTable | None:
    records, names = map(file.content, sections)
    section = file.section(sections[0])
    if not (records and section):
        return None
    origin = section.address if relative else 0
    counters, bitmaps = counters_extent(file).address, bitmaps_extent(file).address
    return RecordTable(records, names, counters - origin, bitmaps - origin, relative)
