from profdata._native.checks cimport Bytes, u32, u64

ctypedef u32* Words32

# How many names are hashed side by side.
cdef enum:
    LANES = 16

ctypedef u32[4 * LANES] States
ctypedef u32[16 * LANES] Blocks
ctypedef u64[LANES] PerLane

cdef u64 hash_name(Bytes name, u64 length) noexcept nogil
cdef void hash_names(
    Bytes text, const u64* starts, const u64* lengths, u64* hashes, u64 count
) noexcept nogil
cdef void digest_wide "profdata_digest_wide" (Words32 states, Words32 blocks) noexcept nogil
