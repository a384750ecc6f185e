cdef extern from *:
    """
    #if defined(__GLIBC__) && defined(__linux__)
    #include <malloc.h>
    #include <sys/mman.h>
    #include <sys/resource.h>

    /* Put all allocations on one heap that never shrinks, and mark the address space ahead of it.
       Untouched pages cost nothing, unless a limit counts them. */
    static void profdata_use_huge_pages(void) {
        const size_t ahead = (size_t)1 << 30, page = (size_t)2 << 20;
        struct rlimit space, data;
        if (getrlimit(RLIMIT_AS, &space) || getrlimit(RLIMIT_DATA, &data)) return;
        if (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY) return;
        mallopt(M_ARENA_MAX, 1);
        mallopt(M_MMAP_MAX, 0);
        mallopt(M_TRIM_THRESHOLD, -1);
        char *volatile start = (char *)malloc(ahead);
        if (start) madvise(start + (page - (size_t)start % page), ahead - page, MADV_HUGEPAGE);
        free(start);
    }

    static void profdata_fault_in(size_t size) {
        volatile char *block = (volatile char *)malloc(size);
        for (size_t at = 0; block && at < size; at += 4096) block[at] = 0;
        free((void *)block);
    }

    static void profdata_give_back(void) { malloc_trim(0); }
    #else
    static void profdata_use_huge_pages(void) {}
    static void profdata_fault_in(size_t size) {}
    static void profdata_give_back(void) {}
    #endif
    """
    void profdata_use_huge_pages()
    void profdata_fault_in(size_t size) nogil
    void profdata_give_back()
