"""What the numbers in sample profiles mean, and how each release lays a profile out.

LLVM defines the versions, sections and flags in llvm/include/llvm/ProfileData/SampleProf.h, and the
names below that start with `Sec` or `SP` are from there. The release in which each came was found
from the files that the releases write, which are in tests/data/sample.
"""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._core.releases import NEWEST_RELEASE, Release, Releases


class Version(NamedTuple):
    """The number after a binary magic, `SPVersion`. It stayed at 103 while the layouts changed."""

    releases: Releases
    summary: bool = True
    name_table: bool = True


VERSIONS = {
    # Each function spells its names out, and has no inlinees.
    100: Version(Releases(3.7, 3.7), summary=False, name_table=False),
    # Has a name table and inlinees.
    102: Version(Releases(3.8, 3.8), summary=False),
    # Adds the summary.
    103: Version(Releases(3.9)),
    # The same bytes as 103. Writers of LLVM 23 still choose 103 by default.
    104: Version(Releases(23)),
}
"""Every version that can be read, by its number."""
VERSIONS_OF = {"binary": (100, 102, 103, 104), "compbinary": (103,), "extbinary": (103, 104)}
"""The versions that each binary encoding can have. The later two came with version 103."""
REFUSED_VERSIONS = {105: "composite profiles"}
"""Versions that are known but cannot be read. This one is `--extbinary-composite-prof`."""

COMPACT_WITHOUT_OFFSETS = Releases(7, 7)
"""The first layout of Compact Binary (`SPF_Compact_Binary`), which ends with its functions."""
COMPACT_WITH_OFFSETS = Releases(8, 16)
"""The second layout, in which a table of the functions' offsets follows them."""


class GccVersion(NamedTuple):
    """A version of GCC's AutoFDO encoding. `word` is how the header spells it."""

    number: int
    word: int
    length_unit: int
    """The bytes in one unit of a string's stated length."""
    read_by: Releases | None = None


GCC_FOR_LLVM = GccVersion(407, 0x3430372A, 4, Releases(3.8))
"""The text `407*`, and the only version that LLVM's `SampleProfileReaderGCC` takes."""
GCC_FOR_GCC = GccVersion(2, 2, 1)
"""The version that GCC 12 reads."""
GCC_VERSIONS = {row.word: row for row in (GCC_FOR_LLVM, GccVersion(1, 1, 4), GCC_FOR_GCC)}
"""Every version that can be read, by its word."""

# The sections of Extensible Binary, from `enum SecType`.
SUMMARY = 1
"""`SecProfSummary`."""
NAMES = 2
"""`SecNameTable`: strings, or their hashes."""
SYMBOLS = 3
"""`SecProfileSymbolList`: the functions in the binary, sampled or not."""
OFFSETS = 4
"""`SecFuncOffsetTable`. Compilers find a function only through this section."""
METADATA = 5
"""`SecFuncMetadata`, from LLVM 12: checksums and attributes."""
CONTEXTS = 6
"""`SecCSNameTable`, from LLVM 14: the frames of each calling context."""
FUNCTIONS = 32
"""`SecLBRProfile`: the counts."""
REFUSED_SECTIONS = {33: "composite profiles"}
"""Sections that take the place of `FUNCTIONS`, so that skipping one would give an empty profile."""
SECTION_NAMES = {
    SUMMARY: "ProfileSummarySection",
    NAMES: "NameTableSection",
    SYMBOLS: "ProfileSymbolListSection",
    OFFSETS: "FuncOffsetTableSection",
    METADATA: "FunctionMetadata",
    CONTEXTS: "CSNameTableSection",
    FUNCTIONS: "LBRProfileSection",
}
"""The sections that can be read, with the names that `getSecName` gives them."""


class Flag(NamedTuple):
    """A bit in the flags of a section. `since` is the first release that reads a file with it."""

    section: int | None
    """None for a flag that any section may have."""
    bit: int
    since: Release

    @property
    def mask(self) -> int:
        """The flag's value in the section table."""
        return 1 << self.bit


COMPRESSED = Flag(None, 0, 10)
"""`SecFlagCompress`: the section is a zlib stream."""
FLAT = Flag(None, 1, 10)
"""`SecFlagFlat`: in the split layout, the section is for the functions without inlinees."""
PARTIAL = Flag(SUMMARY, 32, 10)
"""`SecFlagPartial`, which `--gen-partial-profile` sets."""
CONTEXT = Flag(SUMMARY, 33, 13)
"""`SecFlagFullContext`: each function is a calling context."""
FLOW_SENSITIVE = Flag(SUMMARY, 34, 14)
"""`SecFlagFSDiscriminator`."""
PREINLINED = Flag(SUMMARY, 36, 14)
"""`SecFlagIsPreInlined`: some record is marked as one that should be inlined."""
VTABLES = Flag(SUMMARY, 37, 22)
"""`SecFlagHasVTableTypeProf`: every record ends with vtable counts."""
HASHED = Flag(NAMES, 32, 11)
"""`SecFlagMD5Name`: the table holds hashes in place of names."""
FIXED_HASHES = Flag(NAMES, 33, 12)
"""`SecFlagFixedLengthMD5`: each hash takes eight bytes, and is not a ULEB128."""
UNIQUE_SUFFIXES = Flag(NAMES, 34, 10)
"""`SecFlagUniqSuffix`: the compiler must keep `.__uniq.` suffixes. LLVM sets it from 13 on."""
ORDERED = Flag(OFFSETS, 32, 14)
"""`SecFlagOrdered`: the offsets are sorted by context."""
CHECKSUMS = Flag(METADATA, 32, 12)
"""`SecFlagIsProbeBased`: each entry has a checksum, and locations are pseudo-probes."""
ATTRIBUTES = Flag(METADATA, 33, 13)
"""`SecFlagHasAttribute`: each entry has a `ContextAttributeMask`."""
FLAGS = (
    *(COMPRESSED, FLAT, PARTIAL, CONTEXT, FLOW_SENSITIVE, PREINLINED, VTABLES),
    *(HASHED, FIXED_HASHES, UNIQUE_SUFFIXES, ORDERED, CHECKSUMS, ATTRIBUTES),
)
"""Every flag that can be read."""
REFUSED_FLAGS = {
    (NAMES, 35): "indexed MD5 tables",
    (OFFSETS, 33): "indexed MD5 tables",
    (SYMBOLS, 32): "a hashed symbol list",
}
"""By section and bit: what `--md5-indexed-tables` and `--md5-prof-sym-list` set after LLVM 23."""

FIRST_EXTENSIBLE = Releases(10, 11)
"""The releases that write Extensible Binary without `SecFuncMetadata`."""
FLAT_METADATA = Releases(12, 13)
"""Those that write metadata only for top-level functions, and no `SecCSNameTable`."""
NESTED_METADATA = Releases(14)
"""Those that write `SecCSNameTable`, and metadata for inlinees too."""


class Layout(NamedTuple):
    """How one release writes what it can hold."""

    version: int
    plain_targets: bool
    """In text, a call target's name has no space and no colon."""
    fixed_hashes: bool
    """A table of hashes has `SecFlagFixedLengthMD5`."""
    suffix_flag: bool
    """The release writes `SecFlagUniqSuffix`."""
    metadata_section: bool
    """It writes `SecFuncMetadata`."""
    context_section: bool
    """It writes `SecCSNameTable`. Without that, a context is one name, in brackets."""
    nested_metadata: bool
    """Inlinees have checksums and attributes too."""
    ties_descending: bool
    """Functions with equal totals go in descending order of name: see `sortFuncProfiles`."""
    context_flag: bool
    """It writes `SecFlagFullContext` and attributes, and sorts contexts without brackets."""


def layout_for(release: Release | None) -> Layout:
    """The layout that a release writes; for None, that of the newest."""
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
