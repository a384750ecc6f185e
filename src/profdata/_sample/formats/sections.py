"""The section table of Extensible Binary."""

from __future__ import annotations

from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import NamedTuple
from profdata._native.cursor import Cursor
from profdata._sample.formats import layouts
from profdata._sample.formats.faults import MALFORMED, TRUNCATED, Reading
from profdata._sample.formats.layouts import Flag
from profdata._sample.formats.prefix import read_version

ENTRY_SIZE = 32
"""LLVM's `SecHdrTableEntry` has four words: type, flags, offset and size."""


class Section(NamedTuple):
    """One entry of the table. `kind` is a section type from `layouts`."""

    kind: int
    flags: int
    offset: int
    size: int

    @property
    def name(self) -> str:
        """The section's name, as LLVM prints it."""
        return layouts.SECTION_NAMES.get(self.kind, "UnknownSection")

    def has(self, flag: Flag) -> bool:
        """Whether the flag is set, and is one for this type of section."""
        return flag.section in (None, self.kind) and bool(self.flags & flag.mask)


class SectionTable(NamedTuple):
    """The header of a file: its version, and where its sections are."""

    version: int
    sections: tuple[Section, ...]
    """In the table's order, which is not the file's."""
    header_size: int

    @property
    def end(self) -> int:
        """The offset at which the last section ends. Labels may follow it."""
        ends = (section.offset + section.size for section in self.sections)
        return max([self.header_size, *ends])

    def has(self, flag: Flag) -> bool:
        """Whether any section has the flag."""
        return any(section.has(flag) for section in self.sections)

    def lists(self, kind: int) -> bool:
        """Whether the table has a section of this type, even an empty one."""
        return any(section.kind == kind for section in self.sections)


def read_section_table(content: memoryview) -> SectionTable:
    """The file's table of sections. Raises unless every section lies inside `content`."""
    cursor = Cursor(content)
    with Reading("the section table"):
        version = read_version(cursor, "extbinary")
        words = cursor.words(min(cursor.uint(8), len(content)) * ENTRY_SIZE // 8)
    entries = zip(words[::4], words[1::4], words[2::4], words[3::4], strict=True)
    sections = (Section(kind & 0xFFFFFFFF, *rest) for kind, *rest in entries)
    table = SectionTable(version, tuple(sections), cursor.offset)
    if table.end > len(content):
        raise error(
            "truncated",
            f"{TRUNCATED}: the file has {len(content):,} bytes; its sections need {table.end:,}",
        )
    return table


def check_sections(table: SectionTable) -> None:
    """Refuse what would change the meaning of the file if it were passed over."""
    for section in table.sections:
        if section.kind in layouts.REFUSED_SECTIONS:
            raise _unsupported(
                f"section type {section.kind}", layouts.REFUSED_SECTIONS[section.kind]
            )
        if section.kind in layouts.SECTION_NAMES:
            _check_flags(section)
    end = table.header_size
    for section in sorted(table.sections, key=lambda section: section.offset):
        if section.size and section.offset < end:
            message = f"{MALFORMED}: {section.name} overlaps what is before it"
            raise error("malformed", message, offset=section.offset)
        if section.size:
            end = section.offset + section.size
    for kind in (layouts.SUMMARY, layouts.NAMES, layouts.CONTEXTS):
        if sum(section.kind == kind for section in table.sections) > 1:
            raise error("malformed", f"{MALFORMED}: more than one {layouts.SECTION_NAMES[kind]}")
    if table.has(layouts.FIXED_HASHES) and not table.has(layouts.HASHED):
        raise error("malformed", f"{MALFORMED}: the names are of fixed width, but not hashes")


def _check_flags(section: Section) -> None:
    known = sum(flag.mask for flag in layouts.FLAGS if flag.section in (None, section.kind))
    if unknown := section.flags & ~known:
        bit = unknown.bit_length() - 1
        feature = layouts.REFUSED_FLAGS.get((section.kind, bit), "unknown")
        raise _unsupported(f"flag bit {bit} of {section.name}", feature)


def _unsupported(what: str, feature: str) -> ProfileError:
    return error(
        "unknown-feature",
        f"Unsupported sample profile feature: {what} ({feature})",
        hint="have the tool that made the file write it without that",
    )
