"""What the numbers in sample profiles mean, and how each release lays a profile out."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._core.releases import NEWEST_RELEASE, Release, Releases


class Version(NamedTuple):
    """The number after a binary magic. 103 covers every layout from LLVM 3.9 to 22."""

    releases: Releases
    summary: bool = True
    name_table: bool = True


VERSIONS = {
    100: Version(Releases(3.7, 3.7), summary=False, name_table=False),
    102: Version(Releases(3.8, 3.8), summary=False),
    103: Version(Releases(3.9)),
    104: Version(Releases(23)),
}
# Compact and Extensible Binary came with version 103.
VERSIONS_OF = {"binary": (100, 102, 103, 104), "compbinary": (103,), "extbinary": (103, 104)}
REFUSED_VERSIONS = {105: "composite profiles"}

COMPACT_WITHOUT_OFFSETS = Releases(7, 7)
COMPACT_WITH_OFFSETS = Releases(8, 16)


class GccVersion(NamedTuple):
    number: int
    word: int
    length_unit: int
    """A string's length counts words or bytes."""
    read_by: Releases | None = None


GCC_FOR_LLVM = GccVersion(407, 0x3430372A, 4, Releases(3.8))
GCC_FOR_GCC = GccVersion(2, 2, 1)
GCC_VERSIONS = {row.word: row for row in (GCC_FOR_LLVM, GccVersion(1, 1, 4), GCC_FOR_GCC)}

# The sections of Extensible Binary.
SUMMARY = 1
NAMES = 2
SYMBOLS = 3
OFFSETS = 4
METADATA = 5
CONTEXTS = 6
FUNCTIONS = 32
REFUSED_SECTIONS = {33: "composite profiles"}
SECTION_NAMES = {
    SUMMARY: "ProfileSummarySection",
    NAMES: "NameTableSection",
    SYMBOLS: "ProfileSymbolListSection",
    OFFSETS: "FuncOffsetTableSection",
    METADATA: "FunctionMetadata",
    CONTEXTS: "CSNameTableSection",
    FUNCTIONS: "LBRProfileSection",
}


class Flag(NamedTuple):
    section: int | None
    """None for a flag that any section may have."""
    bit: int
    since: Release

    @property
    def mask(self) -> int:
        return 1 << self.bit


COMPRESSED = Flag(None, 0, 10)
FLAT = Flag(None, 1, 10)
PARTIAL = Flag(SUMMARY, 32, 10)
CONTEXT = Flag(SUMMARY, 33, 13)
FLOW_SENSITIVE = Flag(SUMMARY, 34, 14)
PREINLINED = Flag(SUMMARY, 36, 14)
VTABLES = Flag(SUMMARY, 37, 22)
HASHED = Flag(NAMES, 32, 11)
FIXED_HASHES = Flag(NAMES, 33, 12)
UNIQUE_SUFFIXES = Flag(NAMES, 34, 10)
ORDERED = Flag(OFFSETS, 32, 14)
CHECKSUMS = Flag(METADATA, 32, 12)
ATTRIBUTES = Flag(METADATA, 33, 13)
FLAGS = (
    *(COMPRESSED, FLAT, PARTIAL, CONTEXT, FLOW_SENSITIVE, PREINLINED, VTABLES),
    *(HASHED, FIXED_HASHES, UNIQUE_SUFFIXES, ORDERED, CHECKSUMS, ATTRIBUTES),
)
REFUSED_FLAGS = {
    (NAMES, 35): "indexed MD5 tables",
    (OFFSETS, 33): "indexed MD5 tables",
    (SYMBOLS, 32): "a hashed symbol list",
}

FIRST_EXTENSIBLE = Releases(10, 11)
FLAT_METADATA = Releases(12, 13)
NESTED_METADATA = Releases(14)


class Layout(NamedTuple):
    """How one release writes what it can hold."""

    version: int
    plain_targets: bool
    """In text, a call target's name has no space and no colon."""
    fixed_hashes: bool
    suffix_flag: bool
    metadata_section: bool
    context_section: bool
    """Without it a context is one name, in brackets."""
    nested_metadata: bool
    ties_descending: bool
    context_flag: bool
    """Before it, contexts were sorted with their brackets. With it came attributes."""


def layout_for(release: Release | None) -> Layout:
    number = release or NEWEST_RELEASE
    return Layout(
        version=102 if VERSIONS[102].releases.include(number) else 103,
        plain_targets=number < 7,
        fixed_hashes=number >= 12,
        suffix_flag=number >= 13,
        metadata_section=number >= 12,
        context_section=number >= 14,
        nested_metadata=number >= 14,
        ties_descending=number < 14,
        context_flag=number >= 13,
    )
