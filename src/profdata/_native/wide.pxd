# For md5.py alone. It has the C compiler build `digest_wide` for vectors of 32 bytes.
cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GNUC__)
    #include <cpuid.h>
    #include <stdint.h>

    /* The processor must have AVX2, and the system must save its registers. */
    static int profdata_has_wide_vectors(void) {
        unsigned a, b, c, d, saved;
        if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return 0;
        __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
        return (saved & 6) == 6 && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
    }

    __attribute__((target("avx2"), flatten))
    static void profdata_digest_wide(uint32_t *, uint32_t *);
    #else
    static int profdata_has_wide_vectors(void) { return 0; }
    #endif
    """
    bint has_wide_vectors "profdata_has_wide_vectors" () noexcept nogil
