"""The versions of the indexed format: who writes each, and what its number tells clang."""

from profdata._core.releases import Release, Releases

INDEXED_WRITERS = {
    1: Releases(3.5, 3.5),  # one record for each name
    2: Releases(3.6, 3.7),  # several hashes for a name
    3: Releases(3.8, 3.8),  # value sites
    4: Releases(3.9, 5),  # the summary
    5: Releases(6, 10),  # PGO_HASH_V2
    6: Releases(11, 11),  # PGO_HASH_V3
    7: Releases(12, 14),  # counters for the right side of && and ||
    8: Releases(15, 15),  # memory profiles
    9: Releases(16, 16),  # binary IDs
    10: Releases(17, 17),  # temporal traces
    11: Releases(18, 18),  # MC/DC bitmaps
    12: Releases(19, 21),  # vtable names, and the newer layout of bitmaps
    13: Releases(22, 22),  # PGO_HASH_V4
    14: Releases(23, 23),  # bitmaps packed as bytes, and uniformity bits
}
"""The releases that write each version, beside what the version added.

`IndexedInstrProf::ProfVersion` in llvm/include/llvm/ProfileData/InstrProf.h lists the versions.
Files that the releases wrote are in tests/data/instr/indexed.
"""

# Clang hashes a front-end function, and numbers its counters, as the release did that writes the
# version of the file it is given. These releases changed how: see `getPGOHashVersion` in
# clang/lib/CodeGen/CodeGenPGO.cpp.
MORE_CONSTRUCTS_SINCE = 6
"""`PGO_HASH_V2` hashes more kinds of statement, which changes the hashes of all functions."""
WHOLE_MD5_SINCE = 11
"""`PGO_HASH_V3` puts the last word of codes into the MD5 whole, where before it took one byte."""
LOGICAL_COUNTERS_SINCE = 12
"""With indexed version 7, the right side of `&&` and `||` gets a counter, under the same hash."""
NARROW_HASHES_SINCE = 22
"""`PGO_HASH_V4` clears the top four bits of a hash."""

# These releases changed IR profiles, whatever their indexed version.
IR_HASHES_SINCE = 12
"""`computeCFGHash` in PGOInstrumentation.cpp changed, so no earlier hash matches a later one."""
MEMOP_BUCKETS_SINCE = 12
"""Memory operation sizes are grouped by `InstrProfGetRangeRepValue` in InstrProfData.inc."""
SEMICOLON_NAMES_SINCE = 18
"""`getIRPGOFuncName` in InstrProf.cpp names a static function `FILE;NAME`, and not `FILE:NAME`."""

# The first release that can hold each of these. Flags and value kinds have theirs in `kinds.py`.
SEVERAL_HASHES_SINCE = 3.6
"""Indexed version 2 lets one name have several records."""
PSEUDO_COUNTS_SINCE = 16
"""A first counter can mark a function as warm or hot. LLVM calls that a pseudo count."""
BITMAPS_SINCE = 18
"""Indexed version 11 holds MC/DC bitmaps."""
VTABLE_NAMES_SINCE = 19
"""Indexed version 12 has a section of vtable names."""
UNIFORMITY_SINCE = 23
"""Indexed version 14 holds the uniformity bits of GPU code."""


def version_of(release: Release) -> int:
    """The version that a release writes, which is the highest that it reads."""
    return next(number for number, writers in INDEXED_WRITERS.items() if writers.include(release))
