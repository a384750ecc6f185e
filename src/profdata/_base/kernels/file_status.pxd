cdef extern from *:
    """
    #include <fcntl.h>
    #include <sys/stat.h>

    /* The wheel for x86-64 is built with the system's compiler, where `stat` needs glibc 2.33. */
    #if defined(__GLIBC__) && defined(__linux__) && defined(__x86_64__)
    #include <sys/syscall.h>
    #include <unistd.h>
    #define profdata_stat(path, status) syscall(SYS_newfstatat, AT_FDCWD, path, status, 0)
    #else
    #define profdata_stat stat
    #endif
    """
    struct FileStatus "stat":
        unsigned int st_mode
        long long st_mtime
        long long st_size
    int profdata_stat(const char* path, FileStatus* status) nogil
