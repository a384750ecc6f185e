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
from cython.cimports.profdata._kernels.sample.batches import (
    BATCH,
    Job,
    JobRow,
    Queue,
    warm_nodes,
    warm_targets,
)
from cython.cimports.profdata._kernels.sample.builder import (
    END,
    LINK_WORDS,
    TOP,
    LinkRow,
    NodeRow,
    SampleBuilder,
    Tallies,
    add_to,
)
from cython.cimports.profdata._kernels.sample.table import (
    NO_CALLERS,
    RECORD_WORDS,
    RecordRow,
    SampleTable,
    TallyRow,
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
    # The payload of a record is its row in the source, and that of a target is its count.
    records: Queue
    targets: Queue

    def __init__(self, builder: SampleBuilder, heaviest: Column | None = None) -> None:
        self.builder = builder
        self.heaviest = Column() if heaviest is None else heaviest
        self.records = Queue()
        self.targets = Queue()

    def __reduce__(self) -> tuple[object, ...]:
        return Fold, (self.builder, self.heaviest)

    def add(self, table: SampleTable, weight: u64, position: u64, checksums: cython.bint) -> None:
        self.builder.hashed |= table.hashed
        self.builder.read_from(table)
        self.builder.mirror_names()
        self.weight = weight
        self.position = position
        self.checksums = checksums
        index: u64
        with cython.nogil:
            if not self.builder.nodes.size:
                self.make_room(table)
            for index in range(table.functions.size):
                row: u64 = table.functions.at(index)
                name: u64 = self.builder.adopt_name(table.record(row).name)
                self.records.push(TOP, self.builder.adopt_callers(row), name, row)
                if self.records.count() == BATCH:
                    self.add_records()
            self.add_records()
        self.builder.source = None

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def make_room(self, table: SampleTable) -> cython.int:
        """For twice the first input, since growing means copying and hashing again."""
        self.builder.sites.index.make_room(2 * table.records.size // RECORD_WORDS)
        self.builder.sites.index.keys.reserve(4 * table.records.size // RECORD_WORDS)
        self.builder.nodes.reserve(2 * table.records.size)
        self.builder.lines.reserve(2 * table.line_rows() * LINK_WORDS)
        self.builder.targets.sites.index.make_room(2 * table.tally_rows())
        return self.builder.targets.links.reserve(2 * table.tally_rows() * LINK_WORDS)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_records(self) -> cython.int:
        """Empty the queue of records, which their inlinees join."""
        done: u64 = 0
        while done < self.records.count():
            stop: u64 = min(done + BATCH, self.records.count())
            warm_nodes(self.builder, self.records, done, stop)
            while done < stop:
                self.add_record(self.records.job(done)[0])
                done += 1
            self.add_targets(self.weight)
        return self.records.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_record(self, job: Job) -> cython.int:
        record: RecordRow = self.builder.source.record(job.payload)
        node: u64 = self.builder.child(job.owner, job.location, job.name)
        if self.checksums and record.checksum:
            node = self.builder.child(node, record.checksum, BY_CHECKSUM)
            self.builder.node(node).checksum = record.checksum
        elif self.checksums:
            node = self.builder.child(node, self.position, BY_POSITION)
        claim(self.builder.node(node), self.position, record.attributes)
        if job.owner == TOP:
            self.weigh(node, saturating_multiply(record.total, self.weight), self.position)
        self.builder.add_lines(node, job.payload, self.weight)
        row: u64
        name: u64
        tally: TallyRow
        for row in range(record.targets.start, record.targets.stop):
            tally = self.builder.source.tally(row)
            self.targets.push(
                node, tally.location, self.builder.adopt_name(tally.name), tally.count
            )
        for row in range(record.vtables.start, record.vtables.stop):
            tally = self.builder.source.tally(row)
            name = self.builder.adopt_name(tally.name)
            self.builder.add_vtable(node, tally.location, name, tally.count, self.weight)
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.builder.source.record(row)
            self.records.push(node, inlinee.location, self.builder.adopt_name(inlinee.name), row)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_targets(self, weight: u64) -> cython.int:
        """Empty the queue of call targets."""
        warm_targets(self.builder, self.targets)
        index: u64
        for index in range(self.targets.count()):
            job: JobRow = self.targets.job(index)
            self.builder.add_target(job.owner, job.location, job.name, job.payload, weight)
        return self.targets.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def weigh(self, node: u64, total: u64, position: u64) -> cython.int:
        if total <= U32_MAX:
            return 0  # too little to blame for an overflow
        if 2 * node >= self.heaviest.size:
            self.heaviest.grow_to(2 * node + 2, 0)
        best: Words = self.heaviest.span(2 * node, 2)
        if total > best[0] or (total == best[0] and position > best[1]):
            best[0] = total
            best[1] = position
        return 0

    def heaviest_input(self, node: u64) -> int:
        """The position of the input that gave most to a function; the first, if none gave much."""
        if 2 * node < self.heaviest.size and self.heaviest.at(2 * node):
            return int(self.heaviest.at(2 * node + 1))
        return int(self.builder.node(node).position)

    def absorb(self, other: Fold) -> None:
        source: SampleBuilder = other.builder
        self.builder.hashed |= source.hashed
        self.builder.read_names_from(source.names)
        frames: Column = Column([NO_CALLERS])
        moved: Column = Column()
        index: u64
        with cython.nogil:
            for index in range(source.names.index.size):
                self.builder.adopt_name(index)
            for index in range(source.suffixed.size):
                self.builder.suffixed.push(self.builder.adopt_name(source.suffixed.at(index)))
            for index in range(source.frames.size):
                callers: u64 = frames.at(source.frames.first(index) >> 32)
                name: u64 = self.builder.adopt_name(source.frames.first(index) & U32_MAX)
                frames.push(
                    frame_in(self.builder.frames, callers, name, source.frames.second(index))
                )
            for index in range(source.sites.index.size):
                owner: u64 = source.sites.owner(index)
                if self.records.count() == BATCH or (owner != TOP and owner >= moved.size):
                    self.take_nodes(other, moved)
                self.queue_node(source, index, frames, moved)
            self.take_nodes(other, moved)
            self.take_tallies(source, moved)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def queue_node(
        self, source: SampleBuilder, node: u64, frames: Column, moved: Column
    ) -> cython.int:
        """Its parent must have been moved."""
        name: u64 = source.sites.name(node)
        location: u64 = source.sites.location(node)
        if name < BY_POSITION:
            name = self.builder.adopt_name(name)
        if source.sites.owner(node) == TOP:
            return self.records.push(TOP, frames.at(location), name, node)
        return self.records.push(moved.at(source.sites.owner(node)), location, name, node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_nodes(self, other: Fold, moved: Column) -> cython.int:
        """Empty the queue of nodes, and note where each went."""
        warm_nodes(self.builder, self.records, 0, self.records.count())
        index: u64
        for index in range(self.records.count()):
            job: JobRow = self.records.job(index)
            node: u64 = self.builder.child(job.owner, job.location, job.name)
            self.take_node(other, job.payload, node)
            moved.push(node)
        return self.records.clear()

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
                self.targets.push(node, location, name, tallies.link(entry).count)
            if self.targets.count() == BATCH:
                self.add_targets(1)
        return self.add_targets(1)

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
