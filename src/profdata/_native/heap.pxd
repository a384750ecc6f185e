cdef extern from *:
    """
    #if defined(__GLIBC__) && defined(__linux__)
    #include <malloc.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <time.h>
    #include <unistd.h>

    static const size_t HUGE_PAGE = (size_t)2 << 20;
    static const size_t SMALL_PAGES_AHEAD = (size_t)12 << 20;
    static const size_t SMALL_PAGES_UNTRIED = (size_t)64 << 20;
    static const size_t TRIAL_BYTES = (size_t)32 << 20;
    /* A huge page that is at hand takes about a twentieth of this. */
    static const double SLOW_FAULT_SECONDS = 0.002;
    static char *own_heap, *own_end;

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
        own_end = (char *)sbrk(0);
        /* A small job would use only a part of the first huge pages, and pay for clearing all. */
        char *huge = old_end + (2 * HUGE_PAGE - (size_t)old_end % HUGE_PAGE);
        madvise(huge, own_end - huge, MADV_HUGEPAGE);
    }

    static double profdata_seconds(void) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        return now.tv_sec + now.tv_nsec * 1e-9;
    }

    static int profdata_huge_pages_are_at_hand(void) {
        const size_t size = TRIAL_BYTES + HUGE_PAGE;
        char *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (trial == MAP_FAILED) return 0;
        madvise(trial, size, MADV_HUGEPAGE);
        int are_quick = 1;
        for (size_t at = 0; are_quick && at < TRIAL_BYTES; at += HUGE_PAGE) {
            double start = profdata_seconds();
            ((volatile char *)trial)[at + HUGE_PAGE - 1] = 0;
            are_quick = profdata_seconds() - start < SLOW_FAULT_SECONDS;
        }
        munmap(trial, size);
        return are_quick;
    }

    /* An atomic addition of zero changes no byte, so other threads may use the heap meanwhile.
       MADV_POPULATE_WRITE would hold them up whenever they load a library. */
    static void profdata_touch(size_t start, size_t stop) {
        for (size_t at = start; at < stop; at += 4096)
            __atomic_fetch_add((volatile char *)own_heap + at, 0, __ATOMIC_RELAXED);
    }

    /* A huge page can take 10 ms to get, if the system must make room for it, or if the host of a
       virtual machine has taken it back. Small pages are mostly at hand, since the last process
       has just freed some. So a job starts on those, whose faults this thread has the time for. */
    static void profdata_fault_in(size_t size, int tries_huge_pages) {
        if (!own_heap) return;
        char *small = own_heap - (size_t)own_heap % HUGE_PAGE + HUGE_PAGE;
        char *huge = small + SMALL_PAGES_AHEAD;
        /* A job on small inputs would lose more by a slow trial than huge pages can save it. */
        if (tries_huge_pages && size < SMALL_PAGES_AHEAD) {
            huge = small + SMALL_PAGES_UNTRIED;
            tries_huge_pages = 0;
        }
        madvise(small, (tries_huge_pages ? own_end : huge) - small, MADV_NOHUGEPAGE);
        profdata_touch(0, size < SMALL_PAGES_AHEAD ? size : SMALL_PAGES_AHEAD);
        if (tries_huge_pages && profdata_huge_pages_are_at_hand())
            madvise(huge, own_end - huge, MADV_HUGEPAGE);
        profdata_touch(SMALL_PAGES_AHEAD, size);
    }

    static void profdata_give_back(void) {
        if (own_heap) malloc_trim(0);
        own_heap = NULL;
    }
    #else
    static void profdata_use_huge_pages(void) {}
    static void profdata_fault_in(size_t size, int tries_huge_pages) {}
    static void profdata_give_back(void) {}
    #endif
    """
    void profdata_use_huge_pages()
    void profdata_fault_in(size_t size, bint tries_huge_pages) nogil
    void profdata_give_back()
