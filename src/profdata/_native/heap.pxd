cdef extern from *:
    """
    #if defined(__GLIBC__) && defined(__linux__)
    #include <malloc.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <unistd.h>

    static const size_t HUGE_PAGE = (size_t)2 << 20;
    static const size_t SMALL_PAGES_AHEAD = (size_t)12 << 20;
    static char *own_heap;

    /* Put all allocations on one heap that never shrinks, and mark the address space ahead of it.
       Untouched pages cost nothing, unless a limit counts them. */
    static void profdata_use_huge_pages(void) {
        const size_t ahead = (size_t)1 << 30;
        struct rlimit space, data;
        if (getrlimit(RLIMIT_AS, &space) || getrlimit(RLIMIT_DATA, &data)) return;
        if (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY) return;
        mallopt(M_ARENA_MAX, 1);
        mallopt(M_MMAP_MAX, 0);
        mallopt(M_TRIM_THRESHOLD, -1);
        char *old_end = (char *)sbrk(0);
        void *volatile block = malloc(ahead);
        free(block);
        /* A preloaded allocator leaves the heap's end alone. */
        if ((char *)sbrk(0) < old_end + ahead / 2) return;
        own_heap = old_end;
        /* A small job would use only a part of the first huge pages, and pay for clearing all. */
        char *huge = old_end + (2 * HUGE_PAGE - (size_t)old_end % HUGE_PAGE);
        madvise(huge, (char *)sbrk(0) - huge, MADV_HUGEPAGE);
    }

    /* An atomic addition of zero changes no byte, so other threads may use the heap meanwhile.
       MADV_POPULATE_WRITE would hold them up whenever they load a library. */
    static void profdata_fault_in(size_t size) {
        /* A virtual machine's host may take 10 ms to back a huge page, which a short job would wait
           for. Small pages are mostly at hand, and this thread has the time for their faults. */
        if (own_heap)
            madvise(own_heap - (size_t)own_heap % HUGE_PAGE + HUGE_PAGE, SMALL_PAGES_AHEAD,
                    MADV_NOHUGEPAGE);
        for (size_t at = 0; own_heap && at < size; at += 4096)
            __atomic_fetch_add((volatile char *)own_heap + at, 0, __ATOMIC_RELAXED);
    }

    static void profdata_give_back(int holes_only) {
        if (own_heap) malloc_trim(holes_only ? (size_t)1 << 31 : 0);
        if (!holes_only) own_heap = NULL;
    }
    #else
    static void profdata_use_huge_pages(void) {}
    static void profdata_fault_in(size_t size) {}
    static void profdata_give_back(int holes_only) {}
    #endif
    """
    void profdata_use_huge_pages()
    void profdata_fault_in(size_t size) nogil
    void profdata_give_back(bint holes_only)
