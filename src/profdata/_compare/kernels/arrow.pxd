from libc.stdint cimport int64_t

# The layouts are fixed by Arrow's C data interface and its C stream interface.
cdef struct ArrowSchema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    ArrowSchema** children
    ArrowSchema* dictionary
    void (*release)(ArrowSchema*) noexcept nogil
    void* private_data

cdef struct ArrowArray:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    void** buffers
    ArrowArray** children
    ArrowArray* dictionary
    void (*release)(ArrowArray*) noexcept nogil
    void* private_data

cdef struct ArrowArrayStream:
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*) noexcept nogil
    int (*get_next)(ArrowArrayStream*, ArrowArray*) noexcept nogil
    const char* (*get_last_error)(ArrowArrayStream*) noexcept nogil
    void (*release)(ArrowArrayStream*) noexcept nogil
    void* private_data

# What one of our streams owns. The batch is handed over at the first request.
cdef struct Content:
    ArrowSchema schema
    ArrowArray batch

ctypedef ArrowSchema* Schema
ctypedef ArrowSchema** Schemas
ctypedef ArrowArray* Array
ctypedef ArrowArray** Arrays
ctypedef ArrowArrayStream* Stream
ctypedef Content* ContentPointer
ctypedef void** Buffers
