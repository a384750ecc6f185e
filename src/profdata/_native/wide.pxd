# For md5.py alone. It has the C compiler build two functions for vectors of 32 and of 64 bytes.
cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    #include <cpuid.h>
    #include <stdint.h>

    /* The processor must have AVX2 or AVX-512, and the system must save their registers. */
    static int profdata_vector_bytes(void) {
        unsigned a, b, c, d, saved;
        if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return 16;
        __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
        if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return 16;
        if ((saved & 0xE6) == 0xE6 && (b & bit_AVX512F)) return 64;
        return (saved & 6) == 6 && (b & bit_AVX2) ? 32 : 16;
    }

    __attribute__((target("avx2"), flatten))
    static void profdata_digest_32(uint32_t *, const uint8_t *);
    __attribute__((target("avx512f"), flatten))
    static void profdata_digest_64(uint32_t *, const uint8_t *);
    #else
    static int profdata_vector_bytes(void) { return 16; }
    #endif
    """
    int vector_bytes "profdata_vector_bytes" () noexcept nogil
