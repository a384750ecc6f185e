cdef extern from *:
    """
    #if defined(__GLIBC__) && defined(__linux__)
    #include <malloc.h>
    #include <sys/mman.h>
    #include <sys/resource.h>
    #include <time.h>
    #include <unistd.h>

    static const size_t HUGE_PAGE = (size_t)2 << 20;
    static const size_t SMALL_PAGES_OF_SHORT_JOB = (size_t)12 << 20;
    static const size_t SMALL_PAGES_OF_LONG_JOB = (size_t)2 << 20;
    static const size_t MOST_SMALL_AHEAD = (size_t)24 << 20;
    static const size_t LEAST_TRIAL = (size_t)16 << 20;
    static const size_t SMALL_PAGES_UNTRIED = (size_t)64 << 20;
    /* A huge page that is at hand takes about a tenth of this. */
    static const double SLOW_FAULT_SECONDS = 0.0015;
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

    /* An atomic addition of zero changes no byte, so other threads may use the heap meanwhile.
       MADV_POPULATE_WRITE would hold them up whenever they load a library. */
    static void profdata_touch(char *start, char *stop) {
        for (; start < stop; start += 4096)
            __atomic_fetch_add((volatile char *)start, 0, __ATOMIC_RELAXED);
    }

    /* Take huge pages until one is slow to come. The result is the end of those that were quick. */
    static char *profdata_take_huge_pages(char *page, char *stop) {
        for (; page < stop; page += HUGE_PAGE) {
            madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
            double start = profdata_seconds();
            profdata_touch(page, page + 1);
            if (profdata_seconds() - start > SLOW_FAULT_SECONDS) break;
        }
        return page;
    }

    /* A huge page can take 10 ms to get, if the system must make room for it, or if the host of a
       virtual machine has taken it back. Small pages are mostly at hand, since the last process
       has just freed some. So every job starts on small pages, and the imports never wait. */
    static void profdata_fault_in(size_t size, int is_long) {
        if (!own_heap) return;
        char *small = own_heap - (size_t)own_heap % HUGE_PAGE + HUGE_PAGE;
        char *stop = own_heap + size;
        if (!is_long) {
            madvise(small, SMALL_PAGES_OF_SHORT_JOB, MADV_NOHUGEPAGE);
            profdata_touch(own_heap, stop);
            return;
        }
        /* A long job tries huge pages for the rest of `size`. If one is slow, it takes no more. */
        char *huge = small + SMALL_PAGES_OF_LONG_JOB;
        madvise(small, own_end - small, MADV_NOHUGEPAGE);
        profdata_touch(own_heap, huge);
        char *taken = profdata_take_huge_pages(huge, stop);
        if (taken < stop) {
            profdata_touch(taken, own_heap + (size < MOST_SMALL_AHEAD ? size : MOST_SMALL_AHEAD));
            return;
        }
        /* A few quick pages say little about the next, so small ones follow them for a while. */
        char *rest = size < LEAST_TRIAL ? small + SMALL_PAGES_UNTRIED : taken;
        madvise(rest, own_end - rest, MADV_HUGEPAGE);
    }
    #else
    static void profdata_use_huge_pages(void) {}
    static void profdata_fault_in(size_t size, int is_long) {}
    #endif
    """
    void profdata_use_huge_pages()
    void profdata_fault_in(size_t size, bint is_long) nogil
