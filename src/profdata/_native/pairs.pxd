cimport cython

from profdata._native.checks cimport ABSENT, u32, u64
from profdata._native.column cimport Column


@cython.final
cdef class PairIndex:
    # The key of entry i is keys[2i], keys[2i + 1].
    cdef Column keys
    cdef u64 size
    # A slot has its entry plus 1 in the low half, and part of the key's hash in the high half.
    # A free slot is 0.
    cdef Column slots
    cdef u64 mask

    cdef int make_room(self, u64 more) except -1 nogil
    cdef int clear(self) except -1 nogil

    # `first` and `second` give the two halves of an entry's key.
    cdef inline u64 first(self, u64 entry) except? 0xBADBADBADBADBAD nogil:
        return self.keys.at(2 * entry)

    cdef inline u64 second(self, u64 entry) except? 0xBADBADBADBADBAD nogil:
        return self.keys.at(2 * entry + 1)

    # Whether the entry exists and has this key.
    cdef inline bint holds(self, u64 entry, u64 a, u64 b) noexcept nogil:
        return (
            entry < self.size
            and self.keys.items[2 * entry] == a
            and self.keys.items[2 * entry + 1] == b
        )

    # The slot that holds the key, or the free one where it belongs.
    cdef inline u64 probe(self, u64 a, u64 b, u64 mixed) noexcept nogil:
        cdef u64 index = mixed & self.mask
        cdef u64 slot = self.slots.items[index]
        while slot and not ((slot ^ mixed) >> 32 == 0 and self.holds(<u32>slot - 1, a, b)):
            index = (index + 1) & self.mask
            slot = self.slots.items[index]
        return index

    # The key's entry, or ABSENT.
    cdef inline u64 find(self, u64 a, u64 b) noexcept nogil:
        cdef u64 slot = self.slots.items[self.probe(a, b, mix(a, b))]
        return <u32>slot - 1 if slot else ABSENT

    # The key's entry. A new key gets the next number, which is the size before the call.
    cdef inline u64 intern(self, u64 a, u64 b) except 0xBADBADBADBADBAD nogil:
        if 2 * self.size >= self.mask:
            self.make_room(1)
        cdef u64 mixed = mix(a, b)
        cdef u64 index = self.probe(a, b, mixed)
        if not self.slots.items[index]:
            self.keys.push(a)
            self.keys.push(b)
            self.size += 1
            self.slots.items[index] = mixed >> 32 << 32 | self.size
        return <u32>self.slots.items[index] - 1


# The hash of a key.
cdef inline u64 mix(u64 a, u64 b) noexcept nogil:
    cdef u64 mixed = (a ^ a >> 32) * 0x9E3779B97F4A7C15ULL + b
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL
    return mixed ^ mixed >> 32
