cdef extern from *:
    """
    #include <fcntl.h>
    #ifdef _WIN32
    #include <io.h>
    #define PROFDATA_READING (O_RDONLY | O_BINARY | O_NOINHERIT)
    #else
    #include <unistd.h>
    #define PROFDATA_READING (O_RDONLY | O_CLOEXEC)
    #endif

    /* How many bytes one read gives, or -1 after any failure. */
    static int profdata_read_start(const char *path, char *room, unsigned int size) {
        int file = open(path, PROFDATA_READING);
        if (file < 0) return -1;
        int count = (int)read(file, room, size);
        close(file);
        return count;
    }
    """
    int profdata_read_start(const char* path, char* room, unsigned int size) nogil
