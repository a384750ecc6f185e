"""One unit of debug information: its header, its entries, and its line table."""

from __future__ import annotations

import posixpath
from contextlib import AbstractContextManager

from profdata._base.diagnostics import KernelFault
from profdata._base.functions import cached_property
from profdata._base.hints import Iterator, NamedTuple
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._objects.dwarf import attributes as at
from profdata._objects.dwarf.sections import DebugSections
from profdata._objects.kernels.entries import MEANINGS, Abbreviations, Entries, Forms
from profdata._objects.kernels.line_table import LineTable
from profdata._objects.kernels.scopes import Scopes
from profdata._objects.object_file import Section

Value = tuple[str, int]
"""An attribute's number, after the word from `MEANINGS` that says what it stands for."""

_LONGEST_HEADER = 40
_UT_COMPILE, _UT_PARTIAL, _UT_SKELETON, _UT_SPLIT_COMPILE = 1, 3, 4, 5
# A root entry is smaller than this unless it holds long strings itself.
_USUAL_ROOT_SIZE = 1024


class UnitHeader(NamedTuple):
    """Where a unit lies, and how its entries are encoded."""

    section: Section
    offset: int
    size: int
    root_offset: int
    version: int
    address_size: int
    offset_size: int
    abbreviations_offset: int
    split_id: int | None
    """What ties a skeleton to its split unit. Before DWARF 5 the root entry has it."""


class Contributions(NamedTuple):
    """Where a split unit's own part of each section starts, in a package of many units."""

    abbrev: int = 0
    str_offsets: int = 0
    rnglists: int = 0


def unit_headers(sections: DebugSections, offset: int = 0) -> Iterator[UnitHeader]:
    """The units from `offset` on, but for those that describe only a type."""
    for section in sections.named("info"):
        while head := sections.read(section, offset, _LONGEST_HEADER):
            with sections.blaming(section, offset):
                size, start, offset_size = sections.initial_length(head)
                if not sections.read(section, offset + size - 1, 1):
                    raise KernelFault("truncated", offset, size)
                fields = Cursor(head[:size], start, big_endian=sections.file.big_endian)
                header = _header(fields, section, offset, size, offset_size)
            if header:
                yield header
            offset += size
        offset = 0


def _header(
    fields: Cursor, section: Section, offset: int, size: int, offset_size: int
) -> UnitHeader | None:
    if not fields.remaining:
        return None
    version, kind = fields.uint(2), _UT_COMPILE
    if not 2 <= version <= 5:
        raise KernelFault("unknown-version", offset, version)
    if version >= 5:
        kind, address_size, table = fields.uint(1), fields.uint(1), fields.uint(offset_size)
    else:
        table, address_size = fields.uint(offset_size), fields.uint(1)
    split_id = fields.uint(8) if kind in (_UT_SKELETON, _UT_SPLIT_COMPILE) else None
    if (split_id is None and kind not in (_UT_COMPILE, _UT_PARTIAL)) or not fields.remaining:
        return None
    return UnitHeader(
        section, offset, size, fields.offset, version, address_size, offset_size, table, split_id
    )


class Unit:
    """Making one reads only its root entry. Use it within `blamed`, since it raises `KernelFault`.

    A split unit has a `skeleton` in the binary, which holds its addresses and its line table.
    """

    def __init__(
        self,
        sections: DebugSections,
        header: UnitHeader,
        skeleton: Unit | None = None,
        parts: Contributions | None = None,
    ) -> None:
        self.sections = sections
        self.header = header
        self.skeleton = skeleton
        self._parts = parts or Contributions()
        self._file_names: dict[int, bytes] = {}
        with self.blamed():
            try:
                self._read(min(header.size, _USUAL_ROOT_SIZE))
            except KernelFault:
                self._read(header.size)

    def _read(self, size: int) -> None:
        header, linked = self.header, self.skeleton or self
        forms = Forms(header.version, header.address_size, header.offset_size)
        table = self.sections.cursor("abbrev", self._parts.abbrev + header.abbreviations_offset)
        self.abbreviations = Abbreviations(table, forms)
        self._content = self.sections.read(header.section, header.offset, size)
        info = Cursor(self._content, header.root_offset, big_endian=self.sections.file.big_endian)
        self._entries = Entries(info, self.abbreviations, linked.sections.cursor("addr"))
        self.root: dict[int, Value] = self._entries.attributes(header.root_offset)
        base = linked.root.get(at.ADDR_BASE) or linked.root.get(at.GNU_ADDR_BASE)
        if base:
            # The root's own addresses can be resolved only now.
            self._entries.address_base = base[1]
            self.root = self._entries.attributes(header.root_offset)

    def blamed(self) -> AbstractContextManager[None]:
        """Within it, damage is reported as a `ProfileError` about this unit."""
        return self.sections.blaming(self.header.section, self.header.offset)

    def entries(self) -> Entries:
        """All entries, for a kernel."""
        if len(self._content) < self.header.size:
            self._read(self.header.size)
        return self._entries

    def root_number(self, attribute: int) -> int:
        """0 if the root entry lacks it."""
        return self.root.get(attribute, ("", 0))[1]

    @property
    def split_id(self) -> int:
        """The same number for a skeleton and for its split unit."""
        return self.header.split_id or self.root_number(at.GNU_DWO_ID)

    def code_ranges(self) -> Column:
        """The start and end of each range of code, from the root entry alone."""
        return self._scopes(self._entries).unit_ranges()

    def scopes(self) -> Scopes:
        """Finds the unit's functions and inlined calls by address."""
        return self._scopes(self.entries())

    def _scopes(self, entries: Entries) -> Scopes:
        linked = self.skeleton or self
        if self.header.version < 5:
            lists = linked.sections.cursor("ranges")
            base = linked.root_number(at.GNU_RANGES_BASE) if self.skeleton else 0
        elif self.skeleton:
            # A split unit's table follows the header of its part of the section.
            lists = self.sections.cursor("rnglists")
            base = self._parts.rnglists + 2 * self.header.offset_size + 4
        else:
            lists, base = self.sections.cursor("rnglists"), self.root_number(at.RNGLISTS_BASE)
        return Scopes(entries, lists, base, linked.root_number(at.LOW_PC))

    def string(self, value: Value | None, content: bytes | None = None) -> bytes:
        """Empty if the value is no string. An inline one is in `content`, or else in the unit."""
        meaning, number = value or ("", 0)
        if meaning == "string index":
            return self.sections.string("str", self._string_offset(number))
        if meaning == "string offset":
            return self.sections.string("str", number)
        if meaning == "line string offset":
            return self.sections.string("line_str", number)
        if meaning == "inline string":
            content = content or self._content
            return content[number : content.index(0, number)]
        return b""

    def _string_offset(self, index: int) -> int:
        width = self.header.offset_size
        if self.skeleton:
            base = self._parts.str_offsets + (2 * width if self.header.version >= 5 else 0)
        else:
            base = self.root_number(at.STR_OFFSETS_BASE)
        return self.sections.cursor("str_offsets", base + index * width).uint(width)

    @cached_property
    def _line_table(self) -> tuple[LineTable, bytes] | None:
        if self.skeleton:
            return self.skeleton._line_table
        if at.STMT_LIST not in self.root or not self.sections.named("line"):
            return None
        section, offset = self.sections.named("line")[0], self.root_number(at.STMT_LIST)
        head = self.sections.read(section, offset, _LONGEST_HEADER)
        size, start, offset_size = self.sections.initial_length(head)
        content = self.sections.read(section, offset, size)
        table = Cursor(content, start, size, big_endian=self.sections.file.big_endian)
        return LineTable(table, self.header.address_size, offset_size), content

    def lines_of(self, addresses: Column) -> list[tuple[bytes, int, int]]:
        """The file, line and column of each of the sorted addresses; empty or 0 where unknown."""
        if self._line_table is None:
            return [(b"", 0, 0)] * len(addresses)
        found = self._line_table[0].find(addresses).tolist()
        return list(zip(map(self.file_name, found[::3]), found[1::3], found[2::3], strict=True))

    def file_name(self, number: int) -> bytes:
        """Absolute, or relative to the directory of compilation. Empty if there is no such file."""
        if number not in self._file_names:
            name, directory = self._path("files", number)
            # Directory 0 is that of the compilation.
            folder = self._path("directories", directory)[0] if directory else b""
            self._file_names[number] = posixpath.join(folder, name)
        return self._file_names[number]

    def _path(self, kind: str, number: int) -> tuple[bytes, int]:
        if self._line_table is None:
            return b"", 0
        table, content = self._line_table
        paths = table.files if kind == "files" else table.directories
        if 3 * number >= len(paths):
            return b"", 0
        meaning, value, directory = paths.view()[3 * number : 3 * number + 3]
        return (self.skeleton or self).string((MEANINGS[meaning], value), content), directory
