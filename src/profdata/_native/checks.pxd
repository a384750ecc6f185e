from libc.stdint cimport uint8_t, uint32_t, uint64_t

ctypedef uint8_t u8
ctypedef uint32_t u32
ctypedef uint64_t u64
ctypedef const u8* Bytes

cdef extern from *:
    """
    #define PROFDATA_ABSENT (UINT64_MAX - 0x5EED)
    """
    const u64 MAX "UINT64_MAX"
    const u64 U32_MAX "UINT32_MAX"
    # Means "no such row". It is not MAX, because Cython takes the GIL to look for an exception
    # whenever a function returns that value.
    const u64 ABSENT "PROFDATA_ABSENT"

cdef int fail(const char* reason, u64 place, u64 value) except -1 nogil
cdef int out_of_bounds(u64 index, u64 size) except -1 nogil
cdef void* resized(void* memory, u64 count, u64 width) except NULL nogil

# A count that would pass MAX stays at MAX, as with SaturatingAdd in LLVM's MathExtras.h.
cdef inline u64 saturating_add(u64 a, u64 b) noexcept nogil:
    return a + b if a + b >= a else MAX

# Two numbers below 2^32 cannot overflow, so most calls skip the division.
cdef inline bint product_overflows(u64 a, u64 b) noexcept nogil:
    return (a | b) >> 32 != 0 and b != 0 and a > MAX // b

cdef inline u64 saturating_multiply(u64 a, u64 b) noexcept nogil:
    return MAX if product_overflows(a, b) else a * b
