from profdata._base.kernels cimport file_status

cdef extern from *:
    """
    #ifdef _WIN32
    static size_t profdata_read_file(const char *path, unsigned char *room, size_t size) {
        return 0;
    }

    static size_t profdata_regular_size(const char *path) { return 0; }
    #else
    #include <fcntl.h>
    #include <sys/stat.h>
    #include <unistd.h>

    /* How many bytes one read gives, or 0 after any failure. */
    static size_t profdata_read_file(const char *path, unsigned char *room, size_t size) {
        int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0) return 0;
        ssize_t count = read(file, room, size);
        close(file);
        return count < 0 ? 0 : (size_t)count;
    }

    static size_t profdata_regular_size(const char *path) {
        struct stat status;
        if (profdata_stat(path, &status) || !S_ISREG(status.st_mode)) return 0;
        return (size_t)status.st_size;
    }
    #endif
    """
    size_t profdata_read_file(const char* path, unsigned char* room, size_t size) nogil
    size_t profdata_regular_size(const char* path) nogil
