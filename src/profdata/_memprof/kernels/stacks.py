"""Frames and call stacks, each stored once and known by its number."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._base.hints import Sequence
from profdata._native.column import counting, filled
from profdata._native.sorting import sorted_by_key


def sort_by(items: Column, keys: Column) -> cython.int:
    """Sort two columns of one length by the second. Items with equal keys keep their order."""
    return sort_pairs(keys.span(0, items.size), items.span(0, items.size), items.size)


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class Stacks:
    """A tree in which a stack is its innermost frame on top of the stack of its callers.

    Stack 0 is the empty one, and callers always have the lower number. `names` holds the names of
    those functions whose names are known; the hash of a name is the function's GUID.
    """

    def __init__(self) -> None:
        self.places = PairIndex()
        self.nodes = PairIndex()
        self.depths = Column([0])
        self.names = Names()

    def push(self, callers: u64, frame: u64) -> u64:
        """The stack that has `frame` inside `callers`."""
        stack: u64 = self.nodes.intern(callers, frame) + 1
        if stack == self.depths.size:
            self.depths.push(self.depths.at(callers) + 1)
        return stack

    def adopt(self, other: Stacks, numbers: Column) -> cython.int:
        """Take in all that `other` holds. Fill `numbers` with our number for each of its stacks."""
        index: u64
        for index in range(other.names.index.size):
            self.names.adopt(other.names, index)
        # The places lie behind the stacks for the moment, which saves a second column.
        count: u64 = other.depths.size
        numbers.grow_to(count, 0)
        for index in range(other.places.size):
            numbers.push(self.places.intern(other.places.first(index), other.places.second(index)))
        for index in range(1, count):
            frame: u64 = other.innermost(index)
            frame = 2 * numbers.at(count + (frame >> 1)) + (frame & 1)
            numbers.put(index, self.push(numbers.at(other.callers(index)), frame))
        numbers.size = count
        return 0

    def renamed(self, new_guids: dict[int, int], numbers: Column) -> Stacks:
        """The stacks with other GUIDs. Fill `numbers` with the new number of each of ours."""
        result: Stacks = Stacks()
        index: u64
        for index in range(self.names.index.size):
            if self.names.index.first(index) not in new_guids:
                result.names.adopt(self.names, index)
        numbers.push(0)
        for index in range(1, self.depths.size):
            frame: u64 = self.innermost(index)
            guid: u64 = new_guids.get(self.guid(frame), self.guid(frame))
            frame = result.frame(guid, self.places.second(frame >> 1), frame & 1)
            numbers.push(result.push(numbers.at(self.callers(index)), frame))
        return result

    def ranks(self, frame_ranks: Column) -> Column:
        """The place of each stack in dictionary order, comparing outermost frames first."""
        count: u64 = self.depths.size
        sizes: Column = filled(count, 1)
        next_offsets: Column = filled(count, 1)
        ranks: Column = filled(count, 0)
        order: Column = Column()
        keys: Column = Column()
        stack: u64
        index: u64
        with cython.nogil:
            for stack in range(count - 1, 0, -1):
                sizes.span(self.callers(stack), 1)[0] += sizes.at(stack)
                order.push(stack)
                keys.push(frame_ranks.at(self.innermost(stack)))
            sort_by(order, keys)
            # A stack comes after its callers, and after all that its earlier siblings hold.
            for index in range(order.size):
                stack = order.at(index)
                ranks.put(stack, next_offsets.at(self.callers(stack)))
                next_offsets.span(self.callers(stack), 1)[0] += sizes.at(stack)
            for stack in range(1, count):
                ranks.span(stack, 1)[0] += ranks.at(self.callers(stack))
        return ranks

    def sorted_ranks(self) -> Column:
        """The place of each stack in an order that depends on nothing but the stacks' frames."""
        guids: Column = Column()
        positions: Column = Column()
        place: u64
        for place in range(self.places.size):
            guids.push(self.places.first(place))
            positions.push(self.places.second(place))
        order: Column = sorted_by_key(sorted_by_key(counting(guids.size), positions), guids)
        frame_ranks: Column = filled(2 * order.size, 0)
        for place in range(order.size):
            frame_ranks.put(2 * order.at(place), 2 * place)
            frame_ranks.put(2 * order.at(place) + 1, 2 * place + 1)
        return self.ranks(frame_ranks)

    def add(self, frames: Sequence[tuple[int, int, int, bool]]) -> int:
        """The stack of these frames, innermost first: GUID, line offset, column, is inlined."""
        stack: u64 = 0
        for guid, line, column, is_inline in reversed(frames):
            stack = self.push(stack, self.frame(guid, line << 32 | column, is_inline))
        return int(stack)

    def frames(self, stack: u64) -> list[tuple[int, int, int, bool]]:
        """The reverse of `add`."""
        frames = []
        while stack:
            frame: u64 = self.innermost(stack)
            frames.append((self.guid(frame), self.line(frame), self.column(frame), frame & 1 != 0))
            stack = self.callers(stack)
        return frames

    def guids(self) -> set[int]:
        """Every function that a frame names."""
        return {self.places.first(place) for place in range(self.places.size)}

    def tree(self) -> tuple[Column, Column, Column]:
        """For each stack: that of its callers, and its innermost frame's GUID and line offset."""
        callers: Column = Column([0])
        guids: Column = Column([0])
        lines: Column = Column([0])
        stack: u64
        for stack in range(1, self.depths.size):
            callers.push(self.callers(stack))
            guids.push(self.guid(self.innermost(stack)))
            lines.push(self.line(self.innermost(stack)))
        return callers, guids, lines
