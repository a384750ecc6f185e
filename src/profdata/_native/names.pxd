cimport cython

from profdata._native.buffer cimport Buffer
from profdata._native.checks cimport Bytes, u64
from profdata._native.column cimport Column
from profdata._native.pairs cimport PairIndex, mix
from profdata._native.prefetch cimport prefetch


@cython.final
cdef class Names:
    cdef PairIndex index
    cdef Buffer text
    # Name i is text[starts[i]:starts[i + 1]].
    cdef Column starts

    cdef u64 intern(self, Bytes name, u64 length) except 0xBADBADBADBADBAD nogil
    cdef u64 intern_hashed(self, u64 hashed, Bytes name, u64 length) except 0xBADBADBADBADBAD nogil
    cdef u64 adopt(self, Names other, u64 name) except 0xBADBADBADBADBAD nogil
    cdef int adopt_all(self, Names other, Column names, Column numbers) except -1 nogil

    # Ask for the memory that `find` or `intern_hashed` is soon to read for this hash.
    cdef inline void expect(self, u64 hashed) noexcept nogil:
        prefetch(self.index.slots.items + (mix(hashed, 0) & self.index.mask))

    # The number of the name that has this hash, or ABSENT.
    cdef inline u64 find(self, u64 hashed) noexcept nogil:
        return self.index.find(hashed, 0)

    # Like `find`, but try the number `guess` first. Inputs tend to list names in the order already
    # seen, so a guess saves a cache miss.
    cdef inline u64 find_near(self, u64 hashed, u64 guess) noexcept nogil:
        return guess if self.index.holds(guess, hashed, 0) else self.index.find(hashed, 0)

    cdef inline u64 hash_of(self, u64 name) except? 0xBADBADBADBADBAD nogil:
        return self.index.first(name)

    cdef inline u64 length_of(self, u64 name) except? 0xBADBADBADBADBAD nogil:
        return self.starts.at(name + 1) - self.starts.at(name)

    # The pointer is valid until a name is added.
    cdef inline Bytes bytes_of(self, u64 name) except NULL nogil:
        return self.text.span(self.starts.at(name), self.length_of(name))

    # Append the name to `out`.
    cdef inline int write(self, u64 name, Buffer out) except -1 nogil:
        return out.put_bytes(self.bytes_of(name), self.length_of(name))
