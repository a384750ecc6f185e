from profdata._native.checks cimport Bytes, u8, u32, u64

ctypedef u32* Words32

# How many names are hashed side by side.
cdef enum:
    LANES = 16

ctypedef u32[4 * LANES] States
ctypedef u32[16 * LANES] Blocks
# A block for each lane, and one that `load_block` may overwrite.
ctypedef u8[64 * LANES + 64] BlockBytes
ctypedef u64[LANES] PerLane

cdef u64 hash_name(Bytes name, u64 length) noexcept nogil
cdef void hash_names(
    Bytes text, u64 size, const u64* starts, const u64* lengths, u64* hashes, u64 count
) noexcept nogil
cdef void digest_32 "profdata_digest_32" (Words32 states, Bytes blocks) noexcept nogil
cdef void digest_64 "profdata_digest_64" (Words32 states, Bytes blocks) noexcept nogil
