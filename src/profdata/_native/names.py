"""Each name once, found by its hash. Everything else refers to a name by its number here."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, MAX, Bytes, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.md5 import hash_name
from cython.cimports.profdata._native.pairs import PairIndex

AHEAD = cython.declare(u64, 16)


@cython.final
@cython.cclass
class Names:
    """Names are never removed, so their numbers stay valid and several tables can share them.

    It may therefore hold names that no table uses.
    """

    def __init__(self) -> None:
        self.index = PairIndex()
        self.text = Buffer()
        self.starts = Column([0])

    def intern(self, name: Bytes, length: u64) -> u64:
        """The number of a name, which is added if it is new."""
        return self.intern_hashed(hash_name(name, length), name, length)

    def intern_hashed(self, hashed: u64, name: Bytes, length: u64) -> u64:
        """As `intern`, for a caller that has the hash already. The hash is not checked."""
        number: u64 = self.index.intern(hashed, 0)
        if number + 1 == self.starts.size:
            self.text.put_bytes(name, length)
            self.starts.push(self.text.size)
        return number

    def adopt(self, other: Names, name: u64) -> u64:
        """The number here of the name that has the number `name` in `other`."""
        if other is self:
            return name
        start: u64 = other.starts.at(name)
        length: u64 = other.starts.at(name + 1) - start
        return self.intern_hashed(other.index.first(name), other.text.span(start, length), length)

    def adopt_all(self, other: Names, names: Column, numbers: Column) -> cython.int:
        """Append to `numbers` what `adopt` gives for each of the names."""
        count: u64 = names.size
        found: Words = numbers.append_span(count)
        number: u64 = MAX
        new: u64 = 0
        new_bytes: u64 = 0
        index: u64
        for index in range(count):
            self.expect(other.hash_of(names.at(min(index + AHEAD, count - 1))))
            number = found[index] = self.find_near(other.hash_of(names.at(index)), number + 1)
            if number == ABSENT:
                new += 1
                new_bytes += other.length_of(names.at(index))
        self.index.make_room(new)
        self.text.reserve(new_bytes)
        self.starts.reserve(new)
        for index in range(count if new else 0):
            self.expect(other.hash_of(names.at(min(index + AHEAD, count - 1))))
            if found[index] == ABSENT:
                found[index] = self.adopt(other, names.at(index))
        return 0

    def text_copy(self) -> Names:
        """The same names under the same numbers, which cannot be found by their hashes."""
        copy: Names = Names()
        copy.text.put_bytes(self.text.data, self.text.size)
        copy.starts.push_range(self.starts, 1, self.starts.size - 1)
        return copy

    def clear(self) -> None:
        """Forget all names. No table may be using them."""
        self.index.clear()
        self.text.size = 0
        self.starts.size = 1

    def add(self, name: bytes) -> int:
        """The number of a name, which is added if it is new."""
        return int(self.intern(name, len(name)))

    def number_of(self, hashed: u64) -> int | None:
        """The number of the name that has this hash, if there is one."""
        number: u64 = self.index.find(hashed, 0)
        return None if number == ABSENT else int(number)

    def hash(self, name: u64) -> int:
        """The hash of the name that has this number."""
        return int(self.index.first(name))

    def __getitem__(self, name: u64) -> bytes:
        content: bytes = self.text.data[self.starts.at(name) : self.starts.at(name + 1)]
        return content

    def __len__(self) -> int:
        return len(self.index)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.index, self.text, self.starts)


def _unpickle(index: PairIndex, text: Buffer, starts: Column) -> Names:
    names: Names = Names()
    names.index = index
    names.text = text
    names.starts = starts
    return names
