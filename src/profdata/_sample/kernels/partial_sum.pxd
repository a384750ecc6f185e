cimport cython

from profdata._native.checks cimport U32_MAX, u64
from profdata._native.column cimport Column
from profdata._sample.kernels.table cimport SampleTable

# What the inputs did to one record of a sum.
cdef struct History:
    u64 first_input
    u64 overflowed
    # The largest total that one input gave it, if that is enough to blame for an overflow.
    u64 heaviest_total
    u64 heaviest_input

ctypedef History* HistoryRow

cdef enum:
    HISTORY_WORDS = 4


@cython.final
cdef class PartialSum:
    cdef readonly SampleTable table
    # A single input has a weight and a position. A sum has a History for each record instead.
    cdef u64 weight
    cdef u64 position
    cdef Column histories
    cdef readonly bint checksums
    cdef readonly bint has_variants

    cdef inline bint is_sum(self) noexcept nogil:
        return self.histories.size != 0

    cdef inline HistoryRow history(self, u64 row) except NULL nogil:
        return history_in(self.histories, row)

    cdef inline u64 first_input(self, u64 row) except? 0xBADBADBADBADBAD nogil:
        return self.history(row).first_input if self.is_sum() else self.position


cdef inline HistoryRow history_in(Column histories, u64 row) except NULL nogil:
    return <HistoryRow>histories.span(row * HISTORY_WORDS, HISTORY_WORDS)

cdef inline void weigh(HistoryRow history, u64 total, u64 position) noexcept nogil:
    if total > U32_MAX and (
        total > history.heaviest_total
        or (total == history.heaviest_total and position > history.heaviest_input)
    ):
        history.heaviest_total = total
        history.heaviest_input = position

cdef inline u64 culprit(HistoryRow history) noexcept nogil:
    return history.heaviest_input if history.heaviest_total else history.first_input
