"""Takes counts in any order, adds up those for the same place, and gives a table."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import ABSENT, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._sample.kernels.builder import (
    END,
    LINK_WORDS,
    NODE_WORDS,
    TOP,
    Link,
    LinkRow,
    Node,
    NodeRow,
    add_to,
)
from cython.cimports.profdata._sample.kernels.order import Order
from cython.cimports.profdata._sample.kernels.table import (
    LINE_WORDS,
    MAX_DEPTH,
    NO_CALLERS,
    RECORD_WORDS,
    LineRow,
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
    frame_in,
    has_unique_suffix,
)


@cython.final
@cython.cclass
class Sites:
    def __init__(self) -> None:
        self.index = PairIndex()


@cython.final
@cython.cclass
class Tallies:
    def __init__(self) -> None:
        self.sites = Sites()
        self.links = Column()


@cython.cfunc
@cython.nogil
def tally_for(
    tallies: Tallies, first: cython.pointer[u64], node: u64, location: u64, name: u64
) -> LinkRow:
    """Find it, or put it on the node's list, which begins at `first`."""
    entry: u64 = tallies.sites.intern(node, location, name)
    if entry * LINK_WORDS == tallies.links.size:
        cython.cast(LinkRow, tallies.links.append_span(LINK_WORDS))[0] = Link(0, 0, first[0])
        first[0] = entry
    return tallies.link(entry)


@cython.cfunc
@cython.nogil
def emit_tallies(
    tallies: Tallies, entry: u64, table: SampleTable, rows: cython.pointer[Range]
) -> cython.int:
    rows.start = table.tally_rows()
    while entry != END:
        link: LinkRow = tallies.link(entry)
        table.push_tally(tallies.sites.location(entry), tallies.sites.name(entry), link.count)
        entry = link.next
    rows.stop = table.tally_rows()
    return 0


@cython.final
@cython.cclass
class SampleBuilder:
    """Sums saturate. A call target must be given a line at its location too."""

    def __init__(self, names: Names | None = None, hashed: bool = False) -> None:
        self.names = Names() if names is None else names
        self.hashed = hashed
        self.frames = PairIndex()
        self.sites = Sites()
        self.nodes = Column()
        self.lines = Column()
        self.targets = Tallies()
        self.vtables = Tallies()
        self.source_names = self.names
        self.name_map = Column()
        self.suffixed = Column()
        self.scratch = Column()
        self.overflowed = Column()

    def child(self, parent: u64, location: u64, name: u64) -> u64:
        """Find or make a node. Under TOP, `location` is a frame or NO_CALLERS."""
        row: u64 = self.sites.intern(parent, location, name)
        if row * NODE_WORDS == self.nodes.size:
            node: NodeRow = cython.cast(NodeRow, self.nodes.append_span(NODE_WORDS))
            node[0] = Node(0, 0, 0, 0, END, END, END, END, END, END, False)
            if parent != TOP:
                node.next = self.node(parent).first_inlinee
                self.node(parent).first_inlinee = row
        return row

    def add_line(self, node: u64, location: u64, count: u64) -> cython.int:
        """Append without a search: `finish` sorts the lines and adds up repeats."""
        owner: NodeRow = self.node(node)
        row: u64 = self.insert_line(owner, owner.last_line, location)
        self.line(row).count = count
        return 0

    def insert_line(self, owner: NodeRow, previous: u64, location: u64) -> u64:
        row: u64 = self.lines.size // LINK_WORDS
        if row == END:
            fail(b"too-many-lines", 0, row)
        link: LinkRow = cython.cast(LinkRow, self.lines.append_span(LINK_WORDS))
        if previous == END:
            link[0] = Link(location, 0, owner.first_line)
            owner.first_line = row
        else:
            link[0] = Link(location, 0, self.line(previous).next)
            self.line(previous).next = row
        if link.next == END:
            owner.last_line = row
        return row

    def add_target(
        self, node: u64, location: u64, name: u64, count: u64, weight: u64
    ) -> cython.int:
        owner: NodeRow = self.node(node)
        first: cython.pointer[u64] = cython.address(owner.first_target)
        link: LinkRow = tally_for(self.targets, first, node, location, name)
        add_to(cython.address(link.count), count, weight, owner)
        return 0

    def add_vtable(
        self, node: u64, location: u64, name: u64, count: u64, weight: u64
    ) -> cython.int:
        owner: NodeRow = self.node(node)
        first: cython.pointer[u64] = cython.address(owner.first_vtable)
        link: LinkRow = tally_for(self.vtables, first, node, location, name)
        add_to(cython.address(link.count), count, weight, owner)
        return 0

    def read_from(self, source: SampleTable) -> None:
        """Choose the table that `adopt_name`, `adopt_callers` and `add_counts` refer to."""
        self.source = source
        if source.names is not self.source_names:
            self.source_names = source.names
            self.name_map.size = 0
        self.name_map.grow_to(len(source.names), ABSENT)

    def adopt_name(self, name: u64) -> u64:
        if self.name_map.at(name) == ABSENT:
            self.name_map.put(name, self.names.adopt(self.source_names, name))
            if has_unique_suffix(self.source_names, name):
                self.suffixed.push(self.name_map.at(name))
        return self.name_map.at(name)

    def adopt_callers(self, record: u64) -> u64:
        """The frame here for the callers of a top-level record."""
        function: RecordRow = self.source.record(record)
        callers: u64 = NO_CALLERS
        self.source.context(function.name, function.location, self.scratch)
        frame: u64
        for frame in range(self.scratch.size // 2 - 1):
            name: u64 = self.adopt_name(self.scratch.at(2 * frame))
            callers = frame_in(self.frames, callers, name, self.scratch.at(2 * frame + 1))
        return callers

    def add_counts(self, node: u64, record: u64, weight: u64) -> cython.int:
        """Add a record's total, head, lines, targets and vtables, but not its inlinees."""
        source: RecordRow = self.source.record(record)
        owner: NodeRow = self.node(node)
        add_to(cython.address(owner.total), source.total, weight, owner)
        add_to(cython.address(owner.head), source.head, weight, owner)
        previous: u64 = END
        row: u64
        for row in range(source.lines.start, source.lines.stop):
            line: LineRow = self.source.line(row)
            previous = self.merge_line(owner, previous, line.location, line.count, weight)
        tally: TallyRow
        for row in range(source.targets.start, source.targets.stop):
            tally = self.source.tally(row)
            self.add_target(node, tally.location, self.adopt_name(tally.name), tally.count, weight)
        for row in range(source.vtables.start, source.vtables.stop):
            tally = self.source.tally(row)
            self.add_vtable(node, tally.location, self.adopt_name(tally.name), tally.count, weight)
        return 0

    def add_tree(self, node: u64, record: u64, weight: u64) -> cython.int:
        """Add a record with its inlinees. The first non-zero checksum and attributes stay."""
        source: RecordRow = self.source.record(record)
        owner: NodeRow = self.node(node)
        owner.checksum = owner.checksum or source.checksum
        owner.attributes = owner.attributes or source.attributes
        self.add_counts(node, record, weight)
        row: u64
        for row in range(source.inlinees.start, source.inlinees.stop):
            inlinee: RecordRow = self.source.record(row)
            name: u64 = self.adopt_name(inlinee.name)
            self.add_tree(self.child(node, inlinee.location, name), row, weight)
        return 0

    def add_table(self, table: SampleTable, *, by_leaf: cython.bint = False) -> None:
        """Add every function. With `by_leaf`, contexts lose their callers."""
        self.read_from(table)
        index: u64
        with cython.nogil:
            for index in range(table.functions.size):
                row: u64 = table.functions.at(index)
                callers: u64 = NO_CALLERS if by_leaf else self.adopt_callers(row)
                name: u64 = self.adopt_name(table.record(row).name)
                self.add_tree(self.child(TOP, callers, name), row, 1)

    def finish(self) -> SampleTable:
        """Raises the fault "too-deep" for inlinees beyond MAX_DEPTH."""
        table: SampleTable = SampleTable(self.names, self.hashed)
        table.frames = self.frames
        order: Order = Order(table)
        self.overflowed = Column()
        node: u64
        with cython.nogil:
            table.records.reserve(self.sites.index.size * RECORD_WORDS)
            table.lines.reserve(self.lines.size // LINK_WORDS * LINE_WORDS)
            table.tallies.reserve(self.targets.links.size + self.vtables.links.size)
            for node in range(self.sites.index.size):
                if self.sites.owner(node) == TOP:
                    row: u64 = table.new_records(1)
                    table.functions.push(row)
                    if self.emit(node, row, order, 0):
                        self.overflowed.push(node)
            order.sort_functions()
        return table

    def emit(self, node: u64, row: u64, order: Order, depth: u64) -> cython.bint:
        """Fill a record from a node. Return whether a count in or under it saturated."""
        if depth > MAX_DEPTH:
            fail(b"too-deep", 0, depth)
        source: NodeRow = self.node(node)
        record: RecordRow = order.table.record(row)
        record.name = self.sites.name(node)
        record.location = self.sites.location(node)
        record.total = source.total
        record.head = source.head
        record.checksum = source.checksum
        record.attributes = source.attributes
        overflowed: cython.bint = self.emit_lines(source, order, cython.address(record.lines))
        emit_tallies(self.targets, source.first_target, order.table, cython.address(record.targets))
        emit_tallies(self.vtables, source.first_vtable, order.table, cython.address(record.vtables))
        order.sort_tallies(record.targets, True)
        order.sort_tallies(record.vtables, False)

        count: u64 = 0
        inlinee: u64 = source.first_inlinee
        while inlinee != END:
            count += 1
            inlinee = self.node(inlinee).next
        first: u64 = order.table.new_records(count)
        order.table.record(row).inlinees = Range(first, first + count)
        inlinee = source.first_inlinee
        while inlinee != END:
            count -= 1  # the list has the latest first
            overflowed |= self.emit(inlinee, first + count, order, depth + 1)
            inlinee = self.node(inlinee).next
        order.sort_inlinees(order.table.record(row).inlinees)
        return overflowed

    def emit_lines(self, node: NodeRow, order: Order, rows: cython.pointer[Range]) -> cython.bint:
        """Set `rows` to the node's lines. Return whether any of the node's counts saturated."""
        rows.start = order.table.line_rows()
        row: u64 = node.first_line
        while row != END:
            link: LinkRow = self.line(row)
            order.table.push_line(link.key, link.count)
            row = link.next
        rows.stop = order.table.line_rows()
        order.repeats = False
        order.sort_lines(rows[0])
        if order.repeats:
            kept: u64 = rows.start
            for row in range(rows.start + 1, rows.stop):
                line: LineRow = order.table.line(row)
                if line.location == order.table.line(kept).location:
                    add_to(cython.address(order.table.line(kept).count), line.count, 1, node)
                else:
                    kept += 1
                    order.table.line(kept)[0] = line[0]
            rows.stop = kept + 1
        return node.overflowed != 0

    def title(self, node: u64) -> bytes:
        """The name or context of a top-level node, as `SampleTable.title` gives it."""
        table: SampleTable = SampleTable(self.names, self.hashed)
        table.frames = self.frames
        table.functions.push(table.new_records(1))
        table.record(0).name = self.sites.name(node)
        table.record(0).location = self.sites.location(node)
        return table.title(0)  # type: ignore[no-any-return]

    # The same steps for Python. A name is bytes, or an int for a hash.

    def _number(self, name: bytes | int) -> int:
        if isinstance(name, int):
            self.hashed = True
            return int(self.names.intern_hashed(name, b"", 0))
        number: u64 = self.names.add(name)
        if has_unique_suffix(self.names, number):
            self.suffixed.push(number)
        return int(number)

    def function(self, name: bytes | int, callers: list[tuple[bytes | int, int]]) -> int:
        frame: u64 = NO_CALLERS
        for caller, location in callers:
            frame = frame_in(self.frames, frame, self._number(caller), location)
        return int(self.child(TOP, frame, self._number(name)))

    def inlinee(self, parent: u64, location: u64, name: bytes | int) -> int:
        return int(self.child(parent, location, self._number(name)))

    def describe(self, node: u64, total: u64, head: u64, checksum: u64, attributes: u64) -> None:
        owner: NodeRow = self.node(node)
        add_to(cython.address(owner.total), total, 1, owner)
        add_to(cython.address(owner.head), head, 1, owner)
        owner.checksum = owner.checksum or checksum
        owner.attributes = owner.attributes or attributes

    def count_line(self, node: u64, location: u64, count: u64) -> None:
        self.add_line(node, location, count)

    def count_target(self, node: u64, location: u64, name: bytes | int, count: u64) -> None:
        self.add_target(node, location, self._number(name), count, 1)

    def count_vtable(self, node: u64, location: u64, name: bytes | int, count: u64) -> None:
        self.add_vtable(node, location, self._number(name), count, 1)
