"""Moves records to other names, contexts and depths, adding up those that meet."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, fail, saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._sample.kernels.builder import (
    END,
    TOP,
    NodeRow,
    SampleBuilder,
    add_to,
)
from cython.cimports.profdata._sample.kernels.entries import entry_count
from cython.cimports.profdata._sample.kernels.table import (
    MAX_DEPTH,
    NO_CALLERS,
    LineRow,
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
    frame_in,
)

from profdata._native.column import counting, filled
from profdata._native.sorting import sorted_by_key


@cython.final
@cython.cclass
class Regrouping:
    """Reads one table into `builder`. Of records with different checksums, the first stays."""

    table: SampleTable
    builder = cython.declare(SampleBuilder, visibility="readonly")
    # The top-level nodes in or under which a record was refused for its checksum.
    mismatched = cython.declare(Column, visibility="readonly")
    frames: Column

    def __init__(self, table: SampleTable) -> None:
        self.table = table
        self.builder = SampleBuilder(table.names, table.hashed)
        self.builder.read_from(table)
        self.mismatched = Column()
        self.frames = Column()

    def rename(self, name: u64, new_name: bytes) -> None:
        """Call before adding anything. A hashed table gets only the new name's hash."""
        self.builder.name_map.put(name, self.builder.names.add(new_name))

    def add_all(self) -> None:
        index: u64
        with cython.nogil:
            for index in range(self.table.functions.size):
                row: u64 = self.table.functions.at(index)
                name: u64 = self.builder.adopt_name(self.table.record(row).name)
                self.merge(TOP, self.builder.adopt_callers(row), name, row)

    def add_shortened(self, functions: Column, depth: u64) -> None:
        """Add these contexts under their last `depth` frames. They lose their attributes."""
        index: u64
        with cython.nogil:
            for index in range(functions.size):
                row: u64 = self.table.functions.at(functions.at(index))
                record: RecordRow = self.table.record(row)
                callers: u64 = self.last_callers(record, depth - 1)
                self.builder.node(self.merge(TOP, callers, record.name, row)).attributes = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def last_callers(self, record: RecordRow, most: u64) -> u64:
        self.table.context(record.name, record.location, self.frames)
        count: u64 = self.frames.size // 2 - 1
        callers: u64 = NO_CALLERS
        frame: u64
        for frame in range(count - min(count, most), count):
            name: u64 = self.frames.at(2 * frame)
            callers = frame_in(self.builder.frames, callers, name, self.frames.at(2 * frame + 1))
        return callers

    def add_from(self, table: SampleTable, least_total: u64) -> None:
        """Add another table's functions: those that are here already, and those with that total."""
        self.table = table
        self.builder.read_from(table)
        top: u64 = TOP
        index: u64
        with cython.nogil:
            for index in range(table.functions.size):
                row: u64 = table.functions.at(index)
                callers: u64 = self.builder.adopt_callers(row)
                name: u64 = self.builder.adopt_name(table.record(row).name)
                known: u64 = self.builder.sites.index.find(top << 32 | name, callers)
                if known != ABSENT or table.record(row).total >= least_total:
                    self.merge(TOP, callers, name, row)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def place(self, parent: u64, location: u64, name: u64, record: RecordRow) -> u64:
        """Find the node, or make it with the record's checksum and attributes."""
        known: u64 = self.builder.sites.index.size
        node: u64 = self.builder.child(parent, location, name)
        if node == known:
            self.builder.node(node).checksum = record.checksum
            self.builder.node(node).attributes = record.attributes
        return node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def accepts(self, node: u64, record: RecordRow) -> cython.bint:
        owner: NodeRow = self.builder.node(node)
        if owner.checksum in (0, record.checksum):
            owner.checksum = record.checksum
            return True
        while self.builder.sites.owner(node) != TOP:
            node = self.builder.sites.owner(node)
        self.mismatched.push(node)
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def merge(self, parent: u64, location: u64, name: u64, row: u64) -> u64:
        """Add a record with its inlinees, and return its node."""
        record: RecordRow = self.table.record(row)
        node: u64 = self.place(parent, location, name, record)
        if self.accepts(node, record):
            self.builder.add_counts(node, row, 1)
            self.merge_inlinees(node, record)
        return node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def merge_inlinees(self, node: u64, record: RecordRow) -> cython.int:
        row: u64
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            self.merge(node, inlinee.location, self.builder.adopt_name(inlinee.name), row)
        return 0

    def add_outlined(self) -> None:
        """Make each inlinee a call, and add its counts to the function of its name."""
        index: u64
        with cython.nogil:
            # A function's own record comes before its copies, to give checksum and attributes.
            for index in range(self.table.functions.size):
                record: RecordRow = self.table.function(index)
                self.place(TOP, NO_CALLERS, record.name, record)
            for index in range(self.table.functions.size):
                self.outline(self.table.functions.at(index))
            for index in range(self.builder.sites.index.size):
                owner: NodeRow = self.builder.node(index)
                first: u64 = owner.first_line
                owner.head = 0 if first == END else self.builder.line(first).count
                if owner.total and not owner.head:
                    owner.head = 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def outline(self, row: u64) -> cython.int:
        record: RecordRow = self.table.record(row)
        node: u64 = self.place(TOP, NO_CALLERS, record.name, record)
        owner: NodeRow = self.builder.node(node)
        total_before: u64 = owner.total
        owner.total = owner.head = 0
        self.builder.add_counts(node, row, 1)
        line: u64 = END
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            calls: u64 = entry_count(self.table, inlinee, False)
            line = self.builder.merge_line(owner, line, inlinee.location, calls, 1)
            self.builder.add_target(node, inlinee.location, inlinee.name, calls, 1)
            owner.total -= min(owner.total, inlinee.total)
            add_to(cython.address(owner.total), calls, 1, owner)
        add_to(cython.address(owner.total), total_before, 1, owner)
        for row in range(record.inlinees.start, record.inlinees.stop):
            self.outline(row)
        return 0


@cython.final
@cython.cclass
class Nesting:
    """Turns each context into an inlinee of the context that calls it, if that has a record."""

    into: Regrouping
    table: SampleTable
    # Attributes for each new inlinee. If there are any, it is added to its function as well.
    duplicate_mark: u64
    # The tree of contexts, by (callers, name). The other columns have an item for each.
    contexts: PairIndex
    rows: Column
    parents: Column
    totals: Column
    # Context c calls children[child_starts[c]:child_starts[c + 1]]. One more is the root.
    children: Column
    child_starts: Column
    # For each frame, whether a context that it calls has a record.
    inlines: Column

    def __init__(self, into: Regrouping, duplicate_mark: u64) -> None:
        self.into = into
        self.table = into.table
        self.duplicate_mark = duplicate_mark
        self.contexts = PairIndex()
        self.rows = Column()
        self.parents = Column()
        self.inlines = filled(self.table.frames.size + 1, False)
        self.find_contexts()
        self.sort_children()
        self.totals = filled(self.contexts.size, 0)

    def find_contexts(self) -> None:
        callers: Column = Column()
        index: u64
        for index in range(self.table.frames.size):
            key: u64 = self.table.frames.first(index)
            callers.push(self.contexts.intern(key >> 32, key & U32_MAX))
        for index in range(self.table.functions.size):
            record: RecordRow = self.table.function(index)
            context: u64 = self.contexts.intern(record.location, record.name)
            self.rows.grow_to(context + 1, ABSENT)
            self.rows.put(context, self.table.functions.at(index))
            self.inlines.put(record.location, True)
        self.rows.grow_to(self.contexts.size + 1, ABSENT)
        for index in range(self.contexts.size):
            frame: u64 = self.contexts.first(index)
            self.parents.push(self.contexts.size if frame == NO_CALLERS else callers.at(frame - 1))

    def sort_children(self) -> None:
        """In LLVM's order, which decides whose checksum and attributes a function gets."""
        keys: Column = Column()
        self.child_starts = filled(self.contexts.size + 2, 0)
        context: u64
        for context in range(self.contexts.size):
            hashed: u64 = self.table.names.hash_of(self.contexts.second(context))
            site: u64 = self.call_site(context)
            keys.push(hashed + 33 * (site << 32 | site >> 32))
            self.child_starts.span(self.parents.at(context) + 1, 1)[0] += 1
        for context in range(1, self.child_starts.size):
            self.child_starts.span(context, 1)[0] += self.child_starts.at(context - 1)
        self.children = sorted_by_key(sorted_by_key(counting(keys.size), keys), self.parents)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def call_site(self, context: u64) -> u64:
        frame: u64 = self.contexts.first(context)
        return 0 if frame == NO_CALLERS else self.table.frames.second(frame - 1)

    def add_all(self) -> None:
        """Raises the fault "too-deep" for inlinees beyond MAX_DEPTH."""
        pending: Column = Column([self.contexts.size])
        walk: Column = Column()
        with cython.nogil:
            while pending.size:
                context: u64 = pending.at(pending.size - 1)
                pending.size -= 1
                walk.push(context)
                first: u64 = self.child_starts.at(context)
                pending.push_range(self.children, first, self.child_starts.at(context + 1) - first)
            # Backwards, the walk has callees before their callers.
            while walk.size:
                context = walk.at(walk.size - 1)
                walk.size -= 1
                if self.rows.at(context) == ABSENT:
                    continue
                self.totals.put(context, self.nested_total(context))
                if self.duplicate_mark or self.rows.at(self.parents.at(context)) == ABSENT:
                    self.nest(TOP, NO_CALLERS, context, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def nested_total(self, context: u64) -> u64:
        """With the totals of its new inlinees, and without the calls that they replace."""
        record: RecordRow = self.table.record(self.rows.at(context))
        total: u64 = record.total
        index: u64
        for index in range(self.child_starts.at(context), self.child_starts.at(context + 1)):
            total = saturating_add(total, self.totals.at(self.children.at(index)))
        targets: Range = Range(record.targets.start, record.targets.start)
        for index in range(record.lines.start, record.lines.stop):
            line: LineRow = self.table.line(index)
            targets.start = targets.stop
            targets.stop = self.table.after_site(targets.start, record.targets.stop, line.location)
            total -= min(total, self.inlined_calls(self.frame_at(record, line), line, targets))
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def frame_at(self, record: RecordRow, line: LineRow) -> u64:
        """The frame of the new inlinees at this line, or ABSENT if there are none."""
        entry: u64 = self.table.frames.find(record.location << 32 | record.name, line.location)
        return entry + 1 if entry != ABSENT and self.inlines.at(entry + 1) else ABSENT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def is_inlined(self, frame: u64, target: TallyRow) -> cython.bint:
        if frame == ABSENT:
            return False
        callee: u64 = self.contexts.find(frame, target.name)
        return callee != ABSENT and self.rows.at(callee) != ABSENT

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def inlined_calls(self, frame: u64, line: LineRow, targets: Range) -> u64:
        calls: u64 = 0
        row: u64
        for row in range(targets.start, targets.stop):
            if self.is_inlined(frame, self.table.tally(row)):
                calls = saturating_add(calls, self.table.tally(row).count)
        return min(calls, line.count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def nest(self, parent: u64, location: u64, context: u64, depth: u64) -> cython.int:
        if depth > MAX_DEPTH:
            fail(b"too-deep", 0, depth)
        record: RecordRow = self.table.record(self.rows.at(context))
        known: u64 = self.into.builder.sites.index.size
        node: u64 = self.into.place(parent, location, record.name, record)
        if not self.into.accepts(node, record):
            return 0
        owner: NodeRow = self.into.builder.node(node)
        add_to(cython.address(owner.total), self.totals.at(context), 1, owner)
        if parent == TOP:
            add_to(cython.address(owner.head), record.head, 1, owner)
        elif node == known:
            owner.attributes |= self.duplicate_mark
        self.add_body(node, record)
        self.into.merge_inlinees(node, record)
        index: u64
        for index in range(self.child_starts.at(context), self.child_starts.at(context + 1)):
            child: u64 = self.children.at(index)
            if self.rows.at(child) != ABSENT:
                self.nest(node, self.call_site(child), child, depth + 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_body(self, node: u64, record: RecordRow) -> cython.int:
        """A line goes, with all its targets, when its inlinees take its whole count."""
        owner: NodeRow = self.into.builder.node(node)
        targets: Range = Range(record.targets.start, record.targets.start)
        previous: u64 = END
        index: u64
        row: u64
        tally: TallyRow
        for index in range(record.lines.start, record.lines.stop):
            line: LineRow = self.table.line(index)
            targets.start = targets.stop
            targets.stop = self.table.after_site(targets.start, record.targets.stop, line.location)
            frame: u64 = self.frame_at(record, line)
            count: u64 = line.count - self.inlined_calls(frame, line, targets)
            if frame != ABSENT and not count:
                continue
            previous = self.into.builder.merge_line(owner, previous, line.location, count, 1)
            for row in range(targets.start, targets.stop):
                tally = self.table.tally(row)
                if not self.is_inlined(frame, tally):
                    self.into.builder.add_target(node, tally.location, tally.name, tally.count, 1)
        for row in range(record.vtables.start, record.vtables.stop):
            tally = self.table.tally(row)
            self.into.builder.add_vtable(node, tally.location, tally.name, tally.count, 1)
        return 0
