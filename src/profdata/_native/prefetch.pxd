cdef extern from *:
    """
    #if defined(__GNUC__)
    #define PROFDATA_PREFETCH(address) __builtin_prefetch(address)
    #else
    #define PROFDATA_PREFETCH(address) ((void)(address))
    #endif
    """
    void prefetch "PROFDATA_PREFETCH" (const void* address) noexcept nogil
