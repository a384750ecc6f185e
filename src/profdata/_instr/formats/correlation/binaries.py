"""What a binary knows of its profile's records, decoded into plain data that can be pickled."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from profdata._base.diagnostics import Warn
from profdata._instr.formats.correlation.probes import BITMAPS_SECTION, counters_extent, read_probes
from profdata._instr.formats.raw.header import Encoding
from profdata._instr.formats.raw.module import Descriptors
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.sections import NAME_SEPARATOR
from profdata._instr.kernels.name_pool import JoinedNames
from profdata._instr.kernels.raw import section_offsets
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._objects.elf import Elf, Extent, cannot_correlate, open_elf

Source: TypeAlias = Literal["debug-info", "binary"]

_CORRELATED_SECTIONS = ("__llvm_covdata", "__llvm_covnames")
_ORDINARY_SECTIONS = ("__llvm_prf_data", "__llvm_prf_names")


class ProbeTable(NamedTuple):
    """Records from debug information."""

    joined_names: bytes
    columns: tuple[Column, ...]
    """The fields of `Descriptors` from the hash to the bitmap's size."""

    def describe(self, encoding: Encoding, names: NameReader) -> Descriptors:
        (name,) = names.pool.add_joined(JoinedNames([self.joined_names], ord(NAME_SEPARATOR)))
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
            name=names.pool.resolve(layout.column(section, "name_hash")),
            hash=layout.column(section, "hash"),
            counter_offset=offsets("counter_pointer", self.counters_delta),
            counter_count=layout.column(section, "counter_count"),
            bitmap_offset=offsets("bitmap_pointer", self.bitmaps_delta),
            bitmap_size=layout.column(section, "bitmap_size"),
            sites_by_kind=[],
        )


class Binary(NamedTuple):
    path: str
    build_id: bytes | None
    pointer_size: int
    big_endian: bool
    counters_size: int
    correlated: ProbeTable | RecordTable
    ordinary: RecordTable | None
    """Up to LLVM 17, one correlated object makes the runtime leave out all other records too."""


def read_binary(path: str, source: Source, warn: Warn, most_warnings: int) -> Binary:
    with open_elf(path) as elf:
        counters = counters_extent(elf)
        correlated: ProbeTable | RecordTable | None
        if source == "debug-info":
            correlated = _probe_table(elf, warn, most_warnings)
        else:
            correlated = _record_table(elf, _CORRELATED_SECTIONS, relative=False)
        if correlated is None:
            raise cannot_correlate(
                f"could not find section ({_CORRELATED_SECTIONS[0]})",
                path,
                "--binary-file needs a build with -mllvm -profile-correlate=binary, not stripped",
            )
        ordinary = _record_table(elf, _ORDINARY_SECTIONS, relative=True)
        return Binary(
            path,
            elf.build_id(),
            elf.pointer_size,
            elf.big_endian,
            counters.size,
            correlated,
            ordinary,
        )


def _probe_table(elf: Elf, warn: Warn, most_warnings: int) -> ProbeTable:
    names, *fields, _ = zip(*read_probes(elf, warn, most_warnings), strict=True)
    return ProbeTable(NAME_SEPARATOR.join(names), tuple(map(Column, fields)))


def _record_table(elf: Elf, sections: tuple[str, str], *, relative: bool) -> RecordTable | None:
    records, names = map(elf.content, sections)
    place = elf.extent(sections[0])
    if not (records and place):
        return None
    origin = place.address if relative else 0
    bitmaps = elf.extent(BITMAPS_SECTION) or Extent(0, 0)
    counters = counters_extent(elf)
    return RecordTable(
        records, names, counters.address - origin, bitmaps.address - origin, relative
    )
