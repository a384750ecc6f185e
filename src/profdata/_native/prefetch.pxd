cdef extern from *:
    """
    #if defined(__GNUC__)
    #define PROFDATA_PREFETCH(address) __builtin_prefetch(address)
    #else
    #define PROFDATA_PREFETCH(address) ((void)(address))
    #endif
    """
    # Ask the processor for memory that a loop will read soon. Any address is safe.
    void prefetch "PROFDATA_PREFETCH" (const void* address) noexcept nogil
