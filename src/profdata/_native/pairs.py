"""The one hash table: pairs of integers, numbered in the order they were first seen."""

import cython
from cython.cimports.profdata._native.checks import U32_MAX, out_of_bounds, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import mix


@cython.final
@cython.cclass
class PairIndex:
    """It stores only keys. The caller keeps their values in columns, under each key's number."""

    def __init__(self) -> None:
        self.keys = Column()
        self.slots = Column()
        self.clear()

    def clear(self) -> cython.int:
        self.size = self.keys.size = self.slots.size = 0
        self.slots.grow_to(16, 0)
        self.mask = 15
        return 0

    def make_room(self, more: u64) -> cython.int:
        """Grow so that the slots are at most half full after `more` further keys."""
        if self.size + more >= U32_MAX:
            out_of_bounds(self.size + more, U32_MAX)
        self.keys.reserve(2 * more)
        slot_count: u64 = self.mask + 1
        while slot_count < 2 * (self.size + more) + 2:
            slot_count *= 2
        if slot_count == self.mask + 1:
            return 0
        self.slots.size = 0
        self.slots.grow_to(slot_count, 0)
        self.mask = slot_count - 1
        entry: u64
        for entry in range(self.size):
            mixed: u64 = mix(self.keys.at(2 * entry), self.keys.at(2 * entry + 1))
            index: u64 = mixed & self.mask
            while self.slots.at(index):
                index = (index + 1) & self.mask
            self.slots.put(index, mixed >> 32 << 32 | entry + 1)
        return 0

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.keys,)


def _unpickle(keys: Column) -> PairIndex:
    index: PairIndex = PairIndex()
    index.keys = keys
    index.size = keys.size // 2
    index.mask = 0  # So that the slots are filled even if there are enough of them.
    index.make_room(0)
    return index
