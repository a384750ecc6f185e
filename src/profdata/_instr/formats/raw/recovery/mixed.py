"""Interprets the records of an executable that links objects of several compilers.

The runtime copies the section of records unseen, rounded up to a whole number of its own records,
under a header of its own version. Name hashes show where each record starts, and so its layout.
"""

from __future__ import annotations

from collections import Counter
from itertools import chain

from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError, error
from profdata._base.functions import cache, partial
from profdata._base.hints import NamedTuple
from profdata._base.text import counted
from profdata._core.releases import Release
from profdata._instr.formats.layouts import RAW_VERSIONS
from profdata._instr.formats.raw.header import Encoding, Header, RecordLayout
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.plan import Descriptors
from profdata._instr.formats.raw.recovery.pointers import AMBIGUOUS, Pointers
from profdata._instr.kernels.irregular import (
    RecordFinder,
    count_and_lowest,
    flag_either,
    joined,
    picked,
    read_scattered,
)
from profdata._instr.model.bitmaps import BitmapLayout, layout_written_by
from profdata._instr.model.kinds import IR, VALUE_KINDS
from profdata._native.column import Column, counting
from profdata._native.cursor import Cursor

_REMEDY = (
    "build every instrumented object of one executable or shared library with one LLVM release; "
    "separate shared libraries may each have their own"
)
# A header that states more than this is damaged, whatever the records look like.
_LARGEST_PROFILE = 1 << 48


class Mixture(NamedTuple):
    """The records of several compilers, each read by its own layout."""

    records: Descriptors
    foreign: int
    """How many records do not follow the header's version."""
    runtime_knows_layouts: bool
    """If not, the runtime misread records as it wrote their value profiles."""
    table: MixedTable


class _Reading(NamedTuple):
    """One way to read the section of records."""

    mixture: Mixture
    flaw: str | None
    """Why it cannot be right."""
    has_other_pointers: bool
    """Some pointers are addresses where the header's version has distances, or the reverse."""
    beyond_damage: bool
    """So many records differ from the header's version that damage cannot be the cause."""
    doubtful_row: int | None
    """The only record that differs from that version, if one damaged field could explain it."""


class _Layout(NamedTuple):
    record: RecordLayout
    value_kinds: int
    blanks: tuple[int, ...]
    bitmap_layout: BitmapLayout


def find_mixture(
    content: memoryview, header: Header, names: NameReader, readable_as_stated: bool
) -> Mixture | None:
    """None if there is no sign of a second compiler. Raises if there is, but no sure reading.

    If the profile is `readable_as_stated`, all its pointers follow the header's rule. Their values
    alone may suggest otherwise where addresses are as small as distances, as in WebAssembly.
    """
    try:
        objects = names.begin_profile(header.section(content, "names"))
        readings = _readings(content, header, names)
    except (ProfileError, KernelFault):
        return None
    readings = [each for each in readings if not (readable_as_stated and each.has_other_pointers)]
    readings = [each for each in readings if _follows_objects(each, objects)]
    valid = [each.mixture for each in readings if not each.flaw]
    if valid and all(_same_counts(valid[0].records, each.records) for each in valid):
        return valid[0] if all(each.foreign for each in valid) else None
    if valid:
        raise _unreadable(header, AMBIGUOUS)
    for reading in readings:
        if reading.beyond_damage and reading.flaw:
            raise _unreadable(header, reading.flaw)
    return None


def refuse_if_runtime_crashed(content: memoryview, header: Header) -> None:
    """Raise if the file is cut short after records of several layouts."""
    if header.sections["records"][1] > len(content) or header.end > _LARGEST_PROFILE:
        return
    readings = _readings(content, header, None)
    valid = [each.mixture for each in readings if not each.flaw and each.beyond_damage]
    if valid and not any(each.runtime_knows_layouts for each in valid):
        raise _unreadable(
            header,
            "the runtime crashes on records of another size, and this file is cut short: "
            f"it has {len(content)} bytes and needs at least {header.end}",
        )


def describe(
    mixture: Mixture, header: Header, *, has_sites: bool, lost_bitmaps: bool
) -> Diagnostic:
    """The warning that each run of a recovered executable draws."""
    message = (
        f"the executable links objects of different compilers: {mixture.foreign:,} of "
        f"{counted(len(mixture.records.name), 'record')} are not of raw version "
        f"{header.encoding.version.number}; all counters were recovered"
    )
    if has_sites and not mixture.runtime_knows_layouts:
        message += ", but not the value profiles, which the runtime misreads"
    if lost_bitmaps:
        message += "; MC/DC bitmaps are empty, since this runtime writes none"
    return Diagnostic("mixed-compilers", message, hint=_REMEDY)


def _unreadable(header: Header, cause: str) -> ProfileError:
    return error(
        "mixed-compilers-unreadable",
        "malformed instrumentation profile data: the executable links objects of different "
        f"compilers under a runtime of raw version {header.encoding.version.number}; {cause}",
        hint=_REMEDY,
    )


def _follows_objects(reading: _Reading, objects: list[Column]) -> bool:
    """Whether the foreign records can be whole object files. Each has its own chunk of names."""
    records, foreign, *_ = reading.mixture
    if reading.doubtful_row is None:
        # Without a bitmap, a record of version 9 is also one of version 10.
        with_bitmaps = sum(map(bool, records.bitmap_size))
        return len(objects) > 1 or foreign in (0, with_bitmaps, len(records.name))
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
    return tuple(
        _Layout(
            each.record, each.value_kinds, _blanks(each), layout_written_by(each.version.written_by)
        )
        for each in ordered
    )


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
    """One reading for each size that the last record could have."""
    version = header.encoding.version
    if version.names_by_pointer or header.fields["uniform_count"]:
        return []
    fewest, most = map(_value_kinds, version.written_by)
    if not fewest <= header.encoding.value_kinds <= most:
        return []
    section = header.section(content, "records")
    layouts = _layouts(header.encoding)
    most_counters = header.fields["counter_count"]
    finder = RecordFinder(section, names.resolver.names if names else None, most_counters)
    for layout in layouts:
        count_offset, _ = layout.record.fields["counter_count"]
        finder.add_layout(layout.record.size, count_offset, list(layout.blanks))
    starts, chosen = finder.walk()
    last = starts[len(chosen)]
    # Layouts of one size that both fit differ only in fields that are zero.
    by_size: dict[int, int] = {}
    for number, layout in enumerate(layouts):
        left_over = section.remaining - last - layout.record.size
        if finder.fits(last, number) and left_over < header.encoding.record.size:
            by_size.setdefault(layout.record.size, number)
    return [
        MixedTable(header, starts, joined([chosen, Column([number])])).read(section, names)
        for number in by_size.values()
    ]


class MixedTable:
    """A section of records, with the offset and the layout of each."""

    def __init__(self, header: Header, starts: Column, chosen: Column) -> None:
        self._header = header
        self._starts = starts
        self._chosen = chosen
        self._layouts = _layouts(header.encoding)

    def read(self, section: Cursor, names: NameReader | None) -> _Reading:
        """Read the records. Without `names`, their name hashes stand for their names."""
        column = partial(self._column, section)
        name = column("name_hash")
        unplaced = Descriptors(
            name=names.resolver.resolve(name) if names else name,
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
        foreign, first = count_and_lowest(rows, flag_either(other_rule, other_layout))
        other_pointers, _ = count_and_lowest(rows, other_rule)
        is_doubtful = foreign == 1 and not (other_size[first] or records.bitmap_size[first])
        return _Reading(
            Mixture(records, foreign, not count_and_lowest(rows, other_layout)[0], self),
            flaw,
            has_other_pointers=other_pointers > 0,
            beyond_damage=other_pointers > 1
            or count_and_lowest(rows, other_size)[1] < len(rows) - 1,
            doubtful_row=first if is_doubtful else None,
        )

    def bitmap_layouts(self, sizes: Column) -> frozenset[BitmapLayout]:
        """Those of the compilers whose records have bitmaps, by each record's bitmap size."""
        numbers = {number for number, size in zip(self._chosen, sizes, strict=True) if size}
        return frozenset(self._layouts[number].bitmap_layout for number in numbers)

    def stable_bits(self) -> bytes:
        """A mask of what every run has in common, less counter pointers: those may move."""
        masks = []
        for record, *_ in self._layouts:
            offset, width = record.fields["counter_pointer"]
            mask = record.stable_bits[: record.size]
            masks.append(mask[:offset] + bytes(width) + mask[offset + width :])
        start, end = self._header.sections["records"]
        return b"".join(map(masks.__getitem__, self._chosen)).ljust(end - start, b"\0")

    def stable_pointers(self, content: memoryview, header: Header) -> Column:
        """A run's counter pointers, in a form that the load address does not change."""
        pointers = self._column(header.section(content, "records"), "counter_pointer")
        return Pointers(header, self._starts).stable(pointers)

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
