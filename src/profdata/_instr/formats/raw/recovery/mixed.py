"""Interprets the records of an executable that links objects of several compilers.

The runtime copies the section of records unseen, rounded up to a whole number of its own records,
under a header of its own version. Name hashes show where each record starts, and so its layout.
"""

from __future__ import annotations

from collections import Counter
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from profdata._base.diagnostics import KernelFault, ProfileError, error
from profdata._core.releases import Release
from profdata._instr.formats.layouts import RAW_VERSIONS
from profdata._instr.formats.raw.header import Encoding, Header, RecordLayout
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.recovery.pointers import AMBIGUOUS, Pointers
from profdata._instr.kernels.irregular import (
    Walker,
    flag_either,
    joined,
    picked,
    read_scattered,
    tally,
)
from profdata._instr.model.kinds import IR, VALUE_KINDS
from profdata._native.column import Column, counting
from profdata._native.cursor import Cursor

REMEDY = (
    "build every instrumented object of one executable or shared library with one LLVM release; "
    "separate shared libraries may each have their own"
)
_LARGEST_PROFILE = 1 << 48


class Mixture(NamedTuple):
    records: Descriptors
    foreign: int
    """How many records do not follow the header's version."""
    runtime_knows_layouts: bool
    """If not, the runtime misread records as it wrote their value profiles."""
    table: Table


class _Reading(NamedTuple):
    mixture: Mixture
    flaw: str | None
    beyond_damage: bool
    """More of it is foreign than damage could explain."""
    doubtful_row: int | None
    """The only foreign record, if one damaged field could have made it so."""


class _Layout(NamedTuple):
    record: RecordLayout
    value_kinds: int
    blanks: tuple[int, ...]


def find_mixture(content: memoryview, header: Header, names: NameReader) -> Mixture | None:
    """None if there is no sign of a second compiler. Raises if there is, but no sure reading."""
    try:
        objects = names.begin_profile(header.section(content, "names"))
        readings = _readings(content, header, names)
    except (ProfileError, KernelFault):
        return None
    readings = [each for each in readings if _follows_objects(each, objects)]
    holding = [each.mixture for each in readings if not each.flaw]
    if holding and all(_same_counts(holding[0].records, each.records) for each in holding):
        return holding[0] if all(each.foreign for each in holding) else None
    if holding:
        raise _unreadable(header, AMBIGUOUS)
    for reading in readings:
        if reading.beyond_damage and reading.flaw:
            raise _unreadable(header, reading.flaw)
    return None


def blame_crash(content: memoryview, header: Header) -> None:
    """Raise if the file is cut short after records of several layouts."""
    if header.sections["records"][1] > len(content) or header.end > _LARGEST_PROFILE:
        return
    readings = _readings(content, header, None)
    holding = [each.mixture for each in readings if not each.flaw and each.beyond_damage]
    if holding and not any(each.runtime_knows_layouts for each in holding):
        raise _unreadable(
            header,
            "the runtime crashes on records of another size, and this file is cut short: "
            f"it has {len(content)} bytes and needs at least {header.end}",
        )


def _unreadable(header: Header, cause: str) -> ProfileError:
    return error(
        "mixed-compilers-unreadable",
        "malformed instrumentation profile data: the executable links objects of different "
        f"compilers under a runtime of raw version {header.encoding.version.number}; {cause}",
        hint=REMEDY,
    )


def _follows_objects(reading: _Reading, objects: list[Column]) -> bool:
    """Each object brings its own chunk of names, and has one compiler."""
    records, foreign, *_ = reading.mixture
    if reading.doubtful_row is None:
        return len(objects) > 1 or foreign in (0, len(records.name))
    name = records.name[reading.doubtful_row]
    # An inline function is named by every object that has it.
    mentions = Counter(chain.from_iterable(objects))
    native = {other for other in records.name if other != name and mentions[other] == 1}
    return any(name in names and native.isdisjoint(names) for names in objects)


def _same_counts(one: Descriptors, other: Descriptors) -> bool:
    return one._replace(sites_by_kind=[], bitmap_offset=other.bitmap_offset) == other._replace(
        sites_by_kind=[]
    )


def _value_kinds(release: Release) -> int:
    return sum(kind.since <= release for kind in VALUE_KINDS)


@cache
def _layouts(encoding: Encoding) -> tuple[_Layout, ...]:
    """Every layout, by size; within a size the header's comes first, then the newest."""
    encodings = [encoding]
    for version in reversed(RAW_VERSIONS.values()):
        if not version.names_by_pointer:
            kinds = _value_kinds(version.written_by.last)
            encodings.append(encoding._replace(version=version, value_kinds=kinds))
    distinct = {(each.record.stable_bits, each.value_kinds): each for each in reversed(encodings)}
    ordered = sorted(distinct.values(), key=lambda each: (each.record.size, encodings.index(each)))
    return tuple(_Layout(each.record, each.value_kinds, _blanks(each)) for each in ordered)


def _blanks(encoding: Encoding) -> tuple[int, ...]:
    """The bytes of a record that are always zero. They tell layouts of one size apart.

    Besides padding: only front ends make bitmaps, and only IR instrumentation profiles vtables.
    """
    is_ir = encoding.flags & IR.mask
    used: set[int] = set()
    for name, (offset, width) in encoding.record.fields.items():
        if name == "sites":
            kinds = VALUE_KINDS[: encoding.value_kinds]
            width *= sum(bool(is_ir) or kind.names != "vtables" for kind in kinds)
        if not (is_ir and name == "bitmap_size"):
            used.update(range(offset, offset + width))
    return tuple(offset for offset in range(encoding.record.size) if offset not in used)


def _readings(content: memoryview, header: Header, names: NameReader | None) -> list[_Reading]:
    """One for each size that the last record could have."""
    version = header.encoding.version
    if version.names_by_pointer or header.fields["uniform_count"]:
        return []
    fewest, most = map(_value_kinds, version.written_by)
    if not fewest <= header.encoding.value_kinds <= most:
        return []
    section = header.section(content, "records")
    layouts = _layouts(header.encoding)
    most_counters = header.fields["counter_count"]
    walker = Walker(section, names.pool.names if names else None, most_counters)
    for layout in layouts:
        count_offset, _ = layout.record.fields["counter_count"]
        walker.add_layout(layout.record.size, count_offset, list(layout.blanks))
    starts, chosen = walker.walk()
    last = starts[len(chosen)]
    # Layouts of one size that both fit differ only in fields that are zero.
    by_size: dict[int, int] = {}
    for number, layout in enumerate(layouts):
        left_over = section.remaining - last - layout.record.size
        if walker.fits(last, number) and left_over < header.encoding.record.size:
            by_size.setdefault(layout.record.size, number)
    return [
        Table(header, starts, joined([chosen, Column([number])])).read(section, names)
        for number in by_size.values()
    ]


class Table:
    """Records whose starts and layouts are settled."""

    def __init__(self, header: Header, starts: Column, chosen: Column) -> None:
        self._header = header
        self._starts = starts
        self._chosen = chosen
        self._layouts = _layouts(header.encoding)

    def read(self, section: Cursor, names: NameReader | None) -> _Reading:
        column = partial(self._column, section)
        name = column("name_hash")
        unplaced = Descriptors(
            name=names.pool.resolve(name) if names else name,
            hash=column("hash"),
            counter_offset=column("counter_pointer"),
            counter_count=column("counter_count"),
            bitmap_offset=column("bitmap_pointer"),
            bitmap_size=column("bitmap_size"),
            sites_by_kind=[column("sites", kind) for kind in range(len(VALUE_KINDS))],
        )
        records, other_rule, flaw = Pointers(self._header, self._starts).follow(unplaced)
        own = self._header.encoding.record
        other_layout = self._flag_rows([layout.record != own for layout in self._layouts])
        other_size = self._flag_rows([layout.record.size != own.size for layout in self._layouts])
        rows = counting(len(name))
        foreign, first = tally(rows, flag_either(other_rule, other_layout))
        is_doubtful = foreign == 1 and not (other_size[first] or records.bitmap_size[first])
        return _Reading(
            Mixture(records, foreign, not tally(rows, other_layout)[0], self),
            flaw,
            beyond_damage=tally(rows, other_rule)[0] > 1
            or tally(rows, other_size)[1] < len(rows) - 1,
            doubtful_row=first if is_doubtful else None,
        )

    def stable_bits(self) -> bytes:
        """A mask of what every run has in common, less counter pointers: those may move."""
        masks = []
        for record, _, _ in self._layouts:
            offset, width = record.fields["counter_pointer"]
            mask = record.stable_bits[: record.size]
            masks.append(mask[:offset] + bytes(width) + mask[offset + width :])
        start, end = self._header.sections["records"]
        return b"".join(map(masks.__getitem__, self._chosen)).ljust(end - start, b"\0")

    def steady_pointers(self, content: memoryview, header: Header) -> Column:
        """The counter pointers of any run, with addresses freed of where the image was loaded."""
        pointers = self._column(header.section(content, "records"), "counter_pointer")
        return Pointers(header, self._starts).steady(pointers)

    def _column(self, section: Cursor, field: str, kind: int = 0) -> Column:
        places = Column()
        for layout in self._layouts:
            offset, width = layout.record.fields.get(field, (0, 0))
            places.extend((offset + kind * width, width) if kind < layout.value_kinds else (0, 0))
        column: Column = read_scattered(section, self._starts, self._chosen, places)
        return column

    def _flag_rows(self, by_layout: list[bool]) -> Column:
        flags: Column = picked(Column(by_layout), self._chosen)
        return flags
