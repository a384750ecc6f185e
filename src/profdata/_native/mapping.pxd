cdef extern from *:
    """
    typedef struct profdata_mapping {
        char *start;
        size_t size;
        const char *complaint;
        struct profdata_mapping *next;
    } profdata_mapping;

    #if defined(__linux__)
    #include <signal.h>
    #include <string.h>
    #include <sys/mman.h>
    #include <unistd.h>

    /* The mappings in use. Only a thread that holds the GIL changes the list. */
    static profdata_mapping *volatile profdata_mappings;

    /* Linux sends this signal for a page that the file no longer has. */
    static void profdata_on_bus_error(int number, siginfo_t *info, void *context) {
        for (profdata_mapping *each = profdata_mappings; each; each = each->next)
            if ((size_t)((char *)info->si_addr - each->start) < each->size) {
                ssize_t written = write(2, each->complaint, strlen(each->complaint));
                (void)written;
                _exit(1);
            }
        signal(SIGBUS, SIG_DFL);
        raise(SIGBUS);
    }

    static void profdata_map(profdata_mapping *mapping, int descriptor, size_t size) {
        struct sigaction action = {.sa_sigaction = profdata_on_bus_error, .sa_flags = SA_SIGINFO};
        void *start;
        if (sigaction(SIGBUS, &action, NULL)) return;
        start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (start == MAP_FAILED) return;
        mapping->start = (char *)start;
        mapping->size = size;
        mapping->next = profdata_mappings;
        profdata_mappings = mapping;
        /* A fault maps the 64 kB around it. MAP_POPULATE would then look at each page again. */
        Py_BEGIN_ALLOW_THREADS
        for (size_t at = 0; at < size; at += 64 << 10) (void)((volatile char *)start)[at];
        Py_END_ALLOW_THREADS
    }

    static void profdata_unmap(profdata_mapping *mapping) {
        profdata_mapping *volatile *link = &profdata_mappings;
        if (!mapping->size) return;
        while (*link != mapping) link = &(*link)->next;
        *link = mapping->next;
        munmap(mapping->start, mapping->size);
    }
    #else
    static void profdata_map(profdata_mapping *mapping, int descriptor, size_t size) {}
    static void profdata_unmap(profdata_mapping *mapping) {}
    #endif
    """
    ctypedef struct profdata_mapping:
        char* start
        size_t size
        const char* complaint
    void profdata_map(profdata_mapping* mapping, int descriptor, size_t size)
    void profdata_unmap(profdata_mapping* mapping)
