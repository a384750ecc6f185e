"""The running sum of sample tables.

With checksums, which record wins depends on the order of the inputs, and that is only known at
the end. So the node for a name holds nothing itself: under it is one variant for each checksum,
which holds the counts and the inlinees. A record without a checksum is accepted only before the
first that has one, so it gets a variant for its input's position.
"""

from __future__ import annotations

import cython
from cython.cimports.profdata._kernels.checks import ABSENT, U32_MAX, saturating_multiply, u64
from cython.cimports.profdata._kernels.column import Column, Words
from cython.cimports.profdata._kernels.sample.builder import (
    END,
    TOP,
    LinkRow,
    NodeRow,
    SampleBuilder,
    Tallies,
    add_to,
)
from cython.cimports.profdata._kernels.sample.table import (
    NO_CALLERS,
    RecordRow,
    SampleTable,
    frame_in,
)

from profdata._kernels.column import filled
from profdata._kernels.sorting import sorted_by_key

# In place of a name, these mark a variant, whose location is its checksum or position.
BY_POSITION = cython.declare(u64, U32_MAX - 1)
BY_CHECKSUM = cython.declare(u64, U32_MAX)


@cython.final
@cython.cclass
class Fold:
    builder = cython.declare(SampleBuilder, visibility="readonly")
    # For each function's node, the largest total that one input gave it, and that input.
    heaviest: Column
    # Of the input that is being added.
    weight: u64
    position: u64
    checksums: cython.bint

    def __init__(self, builder: SampleBuilder, heaviest: Column | None = None) -> None:
        self.builder = builder
        self.heaviest = Column() if heaviest is None else heaviest

    def __reduce__(self) -> tuple[object, ...]:
        return Fold, (self.builder, self.heaviest)

    def add(self, table: SampleTable, weight: u64, position: u64, checksums: cython.bint) -> None:
        self.builder.hashed |= table.hashed
        self.builder.read_from(table)
        self.weight = weight
        self.position = position
        self.checksums = checksums
        index: u64
        with cython.nogil:
            for index in range(table.functions.size):
                row: u64 = table.functions.at(index)
                node: u64 = self.add_record(TOP, self.builder.adopt_callers(row), row)
                self.weigh(node, saturating_multiply(table.record(row).total, weight), position)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_record(self, parent: u64, location: u64, row: u64) -> u64:
        """Return the node that took the counts."""
        record: RecordRow = self.builder.source.record(row)
        node: u64 = self.builder.child(parent, location, self.builder.adopt_name(record.name))
        if self.checksums and record.checksum:
            node = self.builder.child(node, record.checksum, BY_CHECKSUM)
            self.builder.node(node).checksum = record.checksum
        elif self.checksums:
            node = self.builder.child(node, self.position, BY_POSITION)
        claim(self.builder.node(node), self.position, record.attributes)
        self.builder.add_counts(node, row, self.weight)
        for row in range(record.inlinees.start, record.inlinees.stop):
            self.add_record(node, self.builder.source.record(row).location, row)
        return node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def weigh(self, node: u64, total: u64, position: u64) -> cython.int:
        if 2 * node >= self.heaviest.size:
            self.heaviest.grow_to(2 * node + 2, 0)
        best: Words = self.heaviest.span(2 * node, 2)
        if total > best[0] or (total == best[0] and position > best[1]):
            best[0] = total
            best[1] = position
        return 0

    def heaviest_input(self, node: u64) -> int:
        """The position of the input that gave most to a function."""
        return int(self.heaviest.at(2 * node + 1))

    def absorb(self, other: Fold) -> None:
        source: SampleBuilder = other.builder
        self.builder.hashed |= source.hashed
        self.builder.saw_unique_suffix |= source.saw_unique_suffix
        self.builder.read_names_from(source.names)
        frames: Column = Column([NO_CALLERS])
        moved: Column = Column()
        index: u64
        with cython.nogil:
            for index in range(source.frames.size):
                callers: u64 = frames.at(source.frames.first(index) >> 32)
                name: u64 = self.builder.adopt_name(source.frames.first(index) & U32_MAX)
                frames.push(
                    frame_in(self.builder.frames, callers, name, source.frames.second(index))
                )
            for index in range(source.sites.index.size):
                moved.push(self.twin(source, index, frames, moved))
                self.take_node(other, index, moved.at(index))
            self.take_tallies(source, moved)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def twin(self, source: SampleBuilder, node: u64, frames: Column, moved: Column) -> u64:
        """The node here for one of `source`, whose parent has been moved."""
        name: u64 = source.sites.name(node)
        if name < BY_POSITION:
            name = self.builder.adopt_name(name)
        if source.sites.owner(node) == TOP:
            return self.builder.child(TOP, frames.at(source.sites.location(node)), name)
        parent: u64 = moved.at(source.sites.owner(node))
        return self.builder.child(parent, source.sites.location(node), name)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_node(self, other: Fold, row: u64, node: u64) -> cython.int:
        """Add all of a node but its tallies and its inlinees."""
        source: NodeRow = other.builder.node(row)
        owner: NodeRow = self.builder.node(node)
        claim(owner, source.position, source.attributes)
        owner.checksum = source.checksum
        owner.overflowed |= source.overflowed
        add_to(cython.address(owner.total), source.total, 1, owner)
        add_to(cython.address(owner.head), source.head, 1, owner)
        if 2 * row < other.heaviest.size:
            self.weigh(node, other.heaviest.at(2 * row), other.heaviest.at(2 * row + 1))
        previous: u64 = END
        line: u64 = source.first_line
        while line != END:
            link: LinkRow = other.builder.line(line)
            previous = self.builder.merge_line(owner, previous, link.key, link.count, 1)
            line = link.next
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_tallies(self, source: SampleBuilder, moved: Column) -> cython.int:
        self.take_each(source.targets, moved, False)
        return self.take_each(source.vtables, moved, True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_each(self, tallies: Tallies, moved: Column, vtables: cython.bint) -> cython.int:
        entry: u64
        for entry in range(tallies.sites.index.size):
            node: u64 = moved.at(tallies.sites.owner(entry))
            if node == ABSENT:
                continue
            location: u64 = tallies.sites.location(entry)
            name: u64 = self.builder.adopt_name(tallies.sites.name(entry))
            if vtables:
                self.builder.add_vtable(node, location, name, tallies.link(entry).count, 1)
            else:
                self.builder.add_target(node, location, name, tallies.link(entry).count, 1)
        return 0

    def resolved(self) -> tuple[Fold, Column]:
        """Replay the variants in the order of the inputs, where the first checksum wins.

        Returns a sum without variants, and a position and a function's node for each loser.
        """
        source: SampleBuilder = self.builder
        result: Fold = Fold(SampleBuilder(source.names, source.hashed))
        result.builder.frames = source.frames
        variants: Column = Column()
        positions: Column = Column()
        moved: Column = filled(source.sites.index.size, ABSENT)
        losers: Column = Column()
        result.builder.read_names_from(source.names)
        index: u64
        with cython.nogil:
            for index in range(source.sites.index.size):
                positions.push(source.node(index).position)
                if source.sites.name(index) >= BY_POSITION:
                    variants.push(index)
        variants = sorted_by_key(variants, positions)
        with cython.nogil:
            for index in range(variants.size):
                result.replay(self, variants.at(index), moved, losers)
            result.take_tallies(source, moved)
        return result, losers

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def replay(self, other: Fold, variant: u64, moved: Column, losers: Column) -> cython.int:
        named: u64 = other.builder.sites.owner(variant)
        parent: u64 = other.builder.sites.owner(named)
        if parent != TOP:
            parent = moved.at(parent)
        if parent == ABSENT:
            return 0
        location: u64 = other.builder.sites.location(named)
        node: u64 = self.builder.child(parent, location, other.builder.sites.name(named))
        checksum: u64 = self.builder.node(node).checksum
        if checksum in (0, other.builder.node(variant).checksum):
            moved.put(variant, node)
            return self.take_node(other, variant, node)
        while self.builder.sites.owner(node) != TOP:
            node = self.builder.sites.owner(node)
        losers.push(other.builder.node(variant).position)
        return losers.push(node)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def claim(node: NodeRow, position: u64, attributes: u64) -> cython.void:
    """The first input to have a record gives it its attributes."""
    if position <= node.position:
        node.position = position
        node.attributes = attributes
