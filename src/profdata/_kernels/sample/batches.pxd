cimport cython

from profdata._kernels.checks cimport u64
from profdata._kernels.column cimport Column
from profdata._kernels.sample.builder cimport SampleBuilder

# Something to add under the key (owner, location, name).
cdef struct Job:
    u64 owner
    u64 location
    u64 name
    u64 payload

ctypedef Job* JobRow

cdef enum:
    JOB_WORDS = 4
    BATCH = 128


@cython.final
cdef class Queue:
    cdef Column jobs
    cdef Column guesses

    cdef inline int push(self, u64 owner, u64 location, u64 name, u64 payload) except -1 nogil:
        (<JobRow>self.jobs.append_span(JOB_WORDS))[0] = Job(owner, location, name, payload)
        return 0

    # The pointer holds until a job is pushed.
    cdef inline JobRow job(self, u64 index) except NULL nogil:
        return <JobRow>self.jobs.span(index * JOB_WORDS, JOB_WORDS)

    cdef inline u64 count(self) noexcept nogil:
        return self.jobs.size // JOB_WORDS

    cdef inline int clear(self) noexcept nogil:
        self.jobs.size = 0
        return 0


cdef int warm_nodes(SampleBuilder builder, Queue queue, u64 start, u64 stop) except -1 nogil
cdef int warm_targets(SampleBuilder builder, Queue queue) except -1 nogil
