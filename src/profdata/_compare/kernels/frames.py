"""Adds the stacks of one or two profiles up into the frames of a flame graph."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._base.hints import Any
from profdata._native.column import filled

# A width is a share of all counts in parts of this. There is room for the sum of two.
WHOLE_WIDTH = cython.declare(cython.double, 2.0**60)
CARRY = cython.declare(cython.double, 2.0**64)


@cython.final
@cython.cclass
class Sums:
    """For each frame, its counts with those of all that it calls. They may pass 64 bits."""

    lower: Column
    carries: Column

    def __init__(self, frames: u64) -> None:
        self.lower, self.carries = filled(frames, 0), filled(frames, 0)

    def __getitem__(self, frame: u64) -> int:
        if frame >= self.lower.size:
            return 0
        return (self.carries[frame] << 64) + self.lower[frame]  # type: ignore[no-any-return]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, frame: u64, lower: u64, carries: u64) -> cython.int:
        total: u64 = self.lower.at(frame) + lower
        self.lower.put(frame, total)
        return self.carries.put(frame, self.carries.at(frame) + carries + (total < lower))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def roughly(self, frame: u64) -> cython.double:
        return self.carries.at(frame) * CARRY + self.lower.at(frame)


@cython.final
@cython.cclass
class Frames:
    """Stacks that differ only in their call sites are one frame. Frame 0 stands for everything.

    Names are matched by hash, and a frame's number is higher than its caller's.
    """

    names = cython.declare(Names, visibility="readonly")
    caller = cython.declare(Column, visibility="readonly")
    name = cython.declare(Column, visibility="readonly")
    # The sum of the frame's shares in all the profiles. No frame is wider than its caller.
    width = cython.declare(Column, visibility="readonly")
    index: PairIndex

    def __init__(self) -> None:
        self.names = Names()
        self.caller, self.name, self.width = Column([0]), Column([0]), Column([0])
        self.index = PairIndex()

    def add(self, table: Any) -> Sums:
        """Add the lines of a function table."""
        frame_of: Column = self.frames_of(table.tree.parent, table.tree.name, table.tree.names)
        nodes: Column = table.line_node
        counts: Column = table.line_count
        sums: Sums = Sums(self.caller.size)
        index: u64
        with cython.nogil:
            for index in range(nodes.size):
                sums.add(frame_of.at(nodes.at(index)), counts.at(index), 0)
            for index in range(1, self.caller.size):
                frame: u64 = self.caller.size - index
                sums.add(self.caller.at(frame), sums.lower.at(frame), sums.carries.at(frame))
            total: cython.double = sums.roughly(0)
            for index in range(self.caller.size):
                if sums.roughly(index):
                    share: u64 = cython.cast(u64, sums.roughly(index) / total * WHOLE_WIDTH)
                    self.width.put(index, self.width.at(index) + (share or 1))
        return sums

    @cython.cfunc
    def frames_of(self, parents: Column, name_of: Column, names: Names) -> Column:
        """The frame of each node of a call tree."""
        frames: Column = Column([0])
        node: u64
        with cython.nogil:
            self.index.make_room(parents.size)
            for node in range(1, parents.size):
                caller: u64 = frames.at(parents.at(node))
                name: u64 = self.names.adopt(names, name_of.at(node))
                frames.push(self.index.intern(caller, name) + 1)
                if self.index.size == self.caller.size:
                    self.caller.push(caller)
                    self.name.push(name)
                    self.width.push(0)
        return frames
