"""The versions of the indexed format: who writes each, and what its number tells clang."""

from profdata._core.releases import Release, Releases

# `IndexedInstrProf::ProfVersion` in llvm/include/llvm/ProfileData/InstrProf.h lists the versions.
# What each added was checked on files of the releases, which are in tests/data/instr/indexed.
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

# Clang hashes a front-end function, and numbers its counters, as the release did that writes the
# version of the file it is given. These releases changed how: see `getPGOHashVersion` in
# clang/lib/CodeGen/CodeGenPGO.cpp.
MORE_CONSTRUCTS_SINCE = 6  # PGO_HASH_V2
WHOLE_MD5_SINCE = 11  # PGO_HASH_V3
LOGICAL_COUNTERS_SINCE = 12
NARROW_HASHES_SINCE = 22  # PGO_HASH_V4
# And those that changed IR profiles.
IR_HASHES_SINCE = 12
MEMOP_BUCKETS_SINCE = 12
SEMICOLON_NAMES_SINCE = 18  # `getIRPGOFuncName` in llvm/lib/ProfileData/InstrProf.cpp
# What else a release must have to hold it. Flags and value kinds say so in their own tables.
SEVERAL_HASHES_SINCE = 3.6
PSEUDO_COUNTS_SINCE = 16
BITMAPS_SINCE = 18
VTABLE_NAMES_SINCE = 19
UNIFORMITY_SINCE = 23


def version_of(release: Release) -> int:
    """The version that a release writes, which is the highest that it reads."""
    return next(number for number, writers in INDEXED_WRITERS.items() if writers.include(release))
