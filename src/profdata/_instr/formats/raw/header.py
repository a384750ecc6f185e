"""The header of one raw profile: its encoding, and where its sections lie."""

from __future__ import annotations

from itertools import accumulate

from profdata._base.functions import cache
from profdata._base.hints import NamedTuple
from profdata._instr.formats import errors
from profdata._instr.formats.layouts import (
    POINTER,
    RAW_HEADER,
    RAW_MAGICS,
    RAW_RECORD,
    RAW_VERSIONS,
    VARYING_FIELDS,
    VTABLE_RECORD,
    Field,
    RawVersion,
    present,
)
from profdata._instr.kernels.raw import read_field
from profdata._instr.model.kinds import SINGLE_BYTE, VALUE_KINDS
from profdata._native.column import Column, filled
from profdata._native.cursor import Cursor


class RecordLayout(NamedTuple):
    """The offset and width of each field of a fixed-size record."""

    fields: dict[str, tuple[int, int]]
    size: int
    stable_bits: bytes
    """A mask of the bits that are the same in every run, repeated for several records."""

    def column(self, section: Cursor, name: str, index: int = 0) -> Column:
        """One field of every record; zeros if this layout lacks it."""
        if name not in self.fields:
            return filled(section.remaining // self.size, 0)
        offset, width = self.fields[name]
        column: Column = read_field(section, self.size, offset + index * width, width)
        return column


@cache
def _lay_out(fields: tuple[Field, ...], pointer_size: int, value_kinds: int) -> RecordLayout:
    places = {}
    mask = bytearray()
    for field in fields:
        width = pointer_size if field.width == POINTER else field.width
        mask += bytes(-len(mask) % width)
        places[field.name] = (len(mask), width)
        repeats = value_kinds if field.name == "sites" else 1
        mask += (b"\x00" if field.name in VARYING_FIELDS else b"\xff") * width * repeats
    mask += bytes(-len(mask) % 8)
    return RecordLayout(places, len(mask), bytes(mask) * 32)


class Encoding(NamedTuple):
    """All that decides how a raw profile's bytes are read."""

    version: RawVersion
    pointer_size: int
    big_endian: bool
    flags: int
    value_kinds: int

    @property
    def counter_size(self) -> int:
        """The bytes in one counter."""
        return 1 if self.flags & SINGLE_BYTE.mask else 8

    @property
    def record(self) -> RecordLayout:
        """The layout of a function's record."""
        return _record_layout(self.version.number, self.pointer_size, self.value_kinds)

    @property
    def vtable_record(self) -> RecordLayout:
        """The layout of a vtable's record."""
        return _lay_out(VTABLE_RECORD, self.pointer_size, 0)


@cache
def _record_layout(version: int, pointer_size: int, value_kinds: int) -> RecordLayout:
    return _lay_out(present(RAW_RECORD, version), pointer_size, value_kinds)


class Header(NamedTuple):
    """The header of one module's profile. All offsets count from the start of the file."""

    encoding: Encoding
    fields: dict[str, int]
    """Every field of `RAW_HEADER`; 0 if this version lacks it."""
    start: int
    sections: dict[str, tuple[int, int]]
    """Where each section starts and ends."""
    end: int
    """Where the value data starts. Its size is not stated."""

    def section(self, content: memoryview, name: str) -> Cursor:
        """A cursor over one section."""
        start, end = self.sections[name]
        return Cursor(content, start, end, big_endian=self.encoding.big_endian)

    def stable_bits(self) -> bytes:
        """A mask of the header without the unused addresses, which change from run to run."""
        in_use = {
            "names_delta": self.encoding.version.names_by_pointer,
            "bitmaps_delta": self.fields["bitmap_size"],
            "uniforms_delta": self.fields["uniform_count"],
            "value_data_size": False,
            "value_data_delta": False,
        }
        fields = ("magic", "version", *_header_names(self.encoding.version.number))
        return b"".join((b"\xff" if in_use.get(field, True) else b"\x00") * 8 for field in fields)


def raw_magic(content: memoryview, start: int = 0) -> tuple[int, bool] | None:
    """The pointer size and whether the file is big-endian, if a raw profile starts here."""
    magic = bytes(content[start : start + 8])
    big_endian = magic[:1] == b"\xff"
    pointer_size = RAW_MAGICS.get(int.from_bytes(magic, "big" if big_endian else "little"))
    return (pointer_size, big_endian) if pointer_size else None


def _header_names(version: int) -> tuple[str, ...]:
    return tuple(field.name for field in present(RAW_HEADER, version))


_SECTIONS = (
    "binary IDs",
    "records",
    "counters",
    "bitmaps",
    "uniform counters",
    "names",
    "vtables",
    "vtable names",
)
_NO_FIELDS = {field.name: 0 for field in RAW_HEADER}


def read_header(content: memoryview, start: int) -> Header:
    """The header at `start`. Its sections may reach past the file's end: see `require_whole`."""
    magic = raw_magic(content, start)
    # A few bytes that repeat the file's first are the start of another profile's magic.
    if not magic and content[start:] != content[: len(content) - start]:
        raise errors.malformed(
            f"{len(content) - start:,} bytes follow the profile and are not another", offset=start
        )
    if not magic or len(content) < start + 16:
        raise errors.cut_short(len(content), start + 16, "header", exact=False)
    pointer_size, big_endian = magic
    cursor = Cursor(content, start + 8, big_endian=big_endian)
    version, flags, names = _version_of(*cursor.words(1))
    end = cursor.offset + 8 * len(names)
    if len(content) < end:
        raise errors.cut_short(len(content), end, "header", exact=False)
    fields = _NO_FIELDS.copy()
    fields.update(zip(names, cursor.words(len(names)), strict=True))
    value_kinds = version.value_kinds or fields["last_value_kind"] + 1
    if value_kinds > len(VALUE_KINDS):
        raise errors.unknown_value_kind(value_kinds - 1, offset=start)
    encoding = Encoding(version, pointer_size, big_endian, flags, value_kinds)
    return Header(encoding, fields, start, *_place_sections(encoding, fields, end))


@cache
def _version_of(version_word: int) -> tuple[RawVersion, int, tuple[str, ...]]:
    """The version, the flags, and the names of the fields that follow."""
    number, flags = errors.split_version_word(version_word)
    if number not in RAW_VERSIONS:
        raise errors.unknown_version("raw", number, max(RAW_VERSIONS))
    return RAW_VERSIONS[number], flags, _header_names(number)


def _place_sections(
    encoding: Encoding, fields: dict[str, int], offset: int
) -> tuple[dict[str, tuple[int, int]], int]:
    """Offsets are never rounded: LLVM 13 leaves binary IDs unpadded, and 14 one-byte counters."""
    names, vtable_names = fields["names_size"], fields["vtable_names_size"]
    vtables = fields["vtable_count"]
    sizes_and_paddings = (
        *(fields["binary_ids_size"], 0),
        *(fields["record_count"] * encoding.record.size, fields["padding_before_counters"]),
        *(fields["counter_count"] * encoding.counter_size, fields["padding_after_counters"]),
        *(fields["bitmap_size"], fields["padding_after_bitmaps"]),
        *(fields["uniform_count"] * 8, fields["padding_after_uniforms"]),
        *(names, -names % 8 if encoding.version.names_padded else 0),
        *(vtables and vtables * encoding.vtable_record.size, 0),
        *(vtable_names, -vtable_names % 8),
    )
    *bounds, end = accumulate(sizes_and_paddings, initial=offset)
    return dict(zip(_SECTIONS, zip(bounds[::2], bounds[1::2], strict=True), strict=True)), end


def require_whole(header: Header, size: int) -> None:
    """Raise, naming the section, if a file of `size` bytes ends before the header's sections do."""
    if header.end > size:
        begun = [
            name for name, (start, end) in header.sections.items() if start <= size and start < end
        ]
        part = begun[-1] if begun else "header"
        raise errors.cut_short(size, header.end, part, exact=False)
