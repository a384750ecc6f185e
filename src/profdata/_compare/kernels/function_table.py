"""Flattens a profile of either family into columns: its functions, lines and top call targets."""

from __future__ import annotations

import cython
from cython.cimports.profdata._instr.kernels.records import COUNT_LIMIT, Records, extent
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, MAX, saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._sample.kernels.table import RecordRow, SampleTable, write_location

from profdata._base.hints import Callable

INDIRECT_CALL = cython.declare(u64, 0)


@cython.final
@cython.cclass
class CallTree:
    """Numbers each chain of calls, alike for all the profiles that share it. Node 0 is the root.

    Names are matched by hash. One that was not learnt beforehand is spelled as its hash.
    """

    names = cython.declare(Names, visibility="readonly")
    # For each node: its caller, the location of the call in that, and its own name.
    parent = cython.declare(Column, visibility="readonly")
    site = cython.declare(Column, visibility="readonly")
    name = cython.declare(Column, visibility="readonly")
    nodes: PairIndex
    last_name: u64
    last_node: u64
    digits: Buffer

    def __init__(self) -> None:
        self.names = Names()
        self.parent = Column([0])
        self.site = Column([0])
        self.name = Column([0])
        self.nodes = PairIndex()
        self.digits = Buffer()

    def learn(self, names: Names) -> None:
        name: u64
        with cython.nogil:
            for name in range(names.index.size):
                if names.length_of(name):
                    self.names.adopt(names, name)

    def learn_as(self, hashed: u64, spelling: bytes) -> None:
        self.names.intern_hashed(hashed, spelling, len(spelling))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def name_of(self, hashed: u64) -> u64:
        self.last_name = self.names.find_near(hashed, self.last_name + 1)
        if self.last_name == ABSENT:
            self.digits.size = 0
            self.digits.put_decimal(hashed)
            self.last_name = self.names.intern_hashed(hashed, self.digits.data, self.digits.size)
        return self.last_name

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def child(self, parent: u64, site: u64, name: u64) -> u64:
        """A second profile tends to visit the nodes in the order that the first made them."""
        if self.nodes.holds(self.last_node, parent << 32 | name, site):
            self.last_node += 1
            return self.last_node
        self.last_node = self.nodes.intern(parent << 32 | name, site) + 1
        if self.last_node == self.parent.size:
            self.parent.push(parent)
            self.site.push(site)
            self.name.push(name)
        return self.last_node

    def titles(self, nodes: Column, respell: Callable[[bytes], bytes] | None = None) -> Names:
        """Number i is `main:3 @ leaf` for `nodes[i]`, or just a name if it has no callers."""
        titles: Names = Names()
        title: Buffer = Buffer()
        chain: Column = Column()
        index: u64
        titles.index.make_room(nodes.size)
        for index in range(nodes.size):
            title.size = 0
            node: u64 = nodes.at(index)
            while node:
                chain.push(node)
                node = self.parent.at(node)
            while chain.size:
                node = chain.at(chain.size - 1)
                chain.size -= 1
                if self.parent.at(node):
                    title.put_byte(ord(":"))
                    write_location(self.site.at(node), title)
                    title.put_text(b" @ ")
                if respell is None:
                    self.names.write(self.name.at(node), title)
                else:
                    title.write(respell(self.names[self.name.at(node)]))
            titles.intern_hashed(index, title.data, title.size)
        return titles


@cython.final
@cython.cclass
class FunctionTable:
    """The functions of one profile, as columns that are the same for both families.

    With `keep_lines` it also lists their lines, and otherwise their call sites.
    """

    tree = cython.declare(CallTree, visibility="readonly")
    # For each function or context.
    node = cython.declare(Column, visibility="readonly")
    hash = cython.declare(Column, visibility="readonly")
    count = cython.declare(Column, visibility="readonly")  # of all lines; saturates
    peak = cython.declare(Column, visibility="readonly")
    counters = cython.declare(Column, visibility="readonly")
    value_sites = cython.declare(Column, visibility="readonly")  # 21 bits to count each kind
    mark = cython.declare(Column, visibility="readonly")  # 0, or 1 for warm and 2 for hot
    stored_total = cython.declare(Column, visibility="readonly")
    head = cython.declare(Column, visibility="readonly")
    # For each line with a count. An instrumented function is one line, or more if that overflows.
    line_node = cython.declare(Column, visibility="readonly")
    line_location = cython.declare(Column, visibility="readonly")
    line_count = cython.declare(Column, visibility="readonly")
    # For each call site its top target, and in the next rows any that tie with it.
    site_function = cython.declare(Column, visibility="readonly")
    site_node = cython.declare(Column, visibility="readonly")
    site_location = cython.declare(Column, visibility="readonly")
    site_target = cython.declare(Column, visibility="readonly")
    site_count = cython.declare(Column, visibility="readonly")
    site_calls = cython.declare(Column, visibility="readonly")
    # For each name of the tree, whether the program is known to have that function.
    knows = cython.declare(Column, visibility="readonly")
    total = cython.declare(cython.double, visibility="readonly")
    saturated = cython.declare(cython.bint, visibility="readonly")
    keep_lines: cython.bint
    table: SampleTable
    tree_names: Column
    # Each (name, probe checksum) of a function or inlinee, and (name, 0) for each such name.
    checksums: PairIndex
    sum: u64
    largest: u64

    def __init__(self, tree: CallTree, *, keep_lines: cython.bint) -> None:
        self.tree = tree
        self.keep_lines = keep_lines
        self.node, self.hash, self.count, self.peak = Column(), Column(), Column(), Column()
        self.counters, self.value_sites, self.mark = Column(), Column(), Column()
        self.stored_total, self.head = Column(), Column()
        self.line_node, self.line_location, self.line_count = Column(), Column(), Column()
        self.site_function, self.site_node, self.site_location = Column(), Column(), Column()
        self.site_target, self.site_count, self.site_calls = Column(), Column(), Column()
        self.knows = Column()
        self.checksums = PairIndex()
        self.checksums.make_room(1)

    def __len__(self) -> int:
        return len(self.node)

    def add_records(self, records: Records) -> None:
        row: u64
        with cython.nogil:
            self.tree.nodes.make_room(records.hash.size)
            for row in range(records.hash.size):
                self.add_record(records, row)

    def add_table(self, table: SampleTable) -> None:
        self.table = table
        self.tree_names = Column()
        frames: Column = Column()
        index: u64
        with cython.nogil:
            for index in range(table.names.index.size):
                self.tree_names.push(self.tree.name_of(table.names.hash_of(index)))
            for index in range(table.functions.size):
                self.add_function(table.function(index), frames)

    def add_stacks(
        self, callers: Column, hashes: Column, lines: Column, stacks: Column, counts: Column
    ) -> None:
        """Give each of `stacks` a line with its count, even if that is 0.

        Stack n is a function and a line, inside the stack `callers[n]`. Stack 0 is empty.
        """
        nodes: Column = Column([0])
        index: u64
        with cython.nogil:
            for index in range(1, callers.size):
                caller: u64 = callers.at(index)
                name: u64 = self.tree.name_of(hashes.at(index))
                nodes.push(self.tree.child(nodes.at(caller), lines.at(caller) << 32, name))
            for index in range(stacks.size):
                self.line_node.push(nodes.at(stacks.at(index)))
                self.line_location.push(lines.at(stacks.at(index)) << 32)
                self.line_count.push(counts.at(index))
                self.total += counts.at(index)

    def add_symbol(self, symbol: bytes) -> None:
        self.know(self.tree.names.intern(symbol, len(symbol)))

    def mismatched_counts(self, other: FunctionTable) -> Column:
        """For each function of a sample profile, its samples in code that `other` shows to differ.

        That is a function or inlinee which `other` has, but only with other probe checksums. All
        that is inlined into it goes with it, as in LLVM's SampleProfileMatcher.cpp.
        """
        counts: Column = Column()
        index: u64
        with cython.nogil:
            for index in range(self.table.functions.size):
                counts.push(self.mismatched_count(self.table.function(index), other, False))
        return counts

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def mismatched_count(self, record: RecordRow, other: FunctionTable, lost: cython.bint) -> u64:
        name: u64 = self.tree_names.at(record.name)
        if other.checksums.find(name, 0) != ABSENT:
            lost |= other.checksums.find(name, record.checksum) == ABSENT
        count: u64 = 0
        row: u64
        if lost:
            for row in range(record.lines.start, record.lines.stop):
                count = saturating_add(count, self.table.line(row).count)
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlined: u64 = self.mismatched_count(self.table.record(row), other, lost)
            count = saturating_add(count, inlined)
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def know(self, name: u64) -> cython.int:
        if name >= self.knows.size:
            self.knows.grow_to(self.tree.names.index.size, False)
        return self.knows.put(name, True)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def add_count(self, count: u64) -> cython.void:
        self.saturated |= count > MAX - self.sum
        self.sum = saturating_add(self.sum, count)
        self.largest = max(self.largest, count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def push_line(self, node: u64, location: u64, count: u64) -> cython.int:
        if self.keep_lines and count:
            self.line_node.push(node)
            self.line_location.push(location)
            self.line_count.push(count)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def push_site(self, node: u64, location: u64, name: u64, count: u64, calls: u64) -> cython.int:
        self.site_function.push(self.node.size)
        self.site_node.push(node)
        self.site_location.push(location)
        self.site_target.push(name)
        self.site_count.push(count)
        return self.site_calls.push(calls)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def end_function(self, node: u64, hashed: u64, counters: u64, mark: u64) -> cython.int:
        self.node.push(node)
        self.hash.push(hashed)
        self.count.push(self.sum)
        self.peak.push(self.largest)
        self.counters.push(counters)
        self.mark.push(mark)
        self.total += self.sum
        self.sum = self.largest = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_record(self, records: Records, row: u64) -> cython.int:
        name: u64 = self.tree.name_of(records.names.hash_of(records.name.at(row)))
        node: u64 = self.tree.child(0, 0, name)
        first: u64 = records.first_counter(row)
        mark: u64 = first - COUNT_LIMIT if first > COUNT_LIMIT else 0
        if not mark:
            self.add_counters(records, row, node)
        first_site: u64 = records.site_starts.at(row)
        sites: u64 = 0
        site: u64
        for site in range(first_site, records.site_starts.at(row + 1)):
            sites += cython.cast(u64, 1) << 21 * records.site_kinds.at(site)
            if not self.keep_lines and records.site_kinds.at(site) == INDIRECT_CALL:
                self.add_value_site(records, site, node, site - first_site)
        self.value_sites.push(sites)
        counters: u64 = extent(records.counter_starts, row)
        return self.end_function(node, records.hash.at(row), counters, mark)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_counters(self, records: Records, row: u64, node: u64) -> cython.int:
        line: u64 = 0
        index: u64
        for index in range(records.counter_starts.at(row), records.counter_starts.at(row + 1)):
            count: u64 = records.counters.at(index)
            self.add_count(count)
            if count > MAX - line:
                self.push_line(node, 0, line)
                line = 0
            line += count
        return self.push_line(node, 0, line)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_value_site(self, records: Records, site: u64, node: u64, number: u64) -> cython.int:
        top: u64 = 0
        calls: u64 = 0
        entry: u64
        for entry in range(records.entry_starts.at(site), records.entry_starts.at(site + 1)):
            top = max(top, records.value_counts.at(entry))
            calls = saturating_add(calls, records.value_counts.at(entry))
        for entry in range(records.entry_starts.at(site), records.entry_starts.at(site + 1)):
            if top and records.value_counts.at(entry) == top:
                target: u64 = self.tree.name_of(records.values.at(entry))
                self.push_site(node, number << 32, target, top, calls)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_function(self, record: RecordRow, frames: Column) -> cython.int:
        self.table.context(record.name, record.location, frames)
        node: u64 = 0
        site: u64 = 0
        frame: u64
        for frame in range(frames.size // 2):
            name: u64 = self.tree_names.at(frames.at(2 * frame))
            self.know(name)
            node = self.tree.child(node, site, name)
            site = frames.at(2 * frame + 1)
        self.add_body(record, node)
        self.stored_total.push(record.total)
        self.head.push(record.head)
        self.value_sites.push(0)
        return self.end_function(node, record.checksum, 0, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_body(self, record: RecordRow, node: u64) -> cython.int:
        if record.checksum and not self.keep_lines:
            self.checksums.intern(self.tree_names.at(record.name), 0)
            self.checksums.intern(self.tree_names.at(record.name), record.checksum)
        row: u64
        for row in range(record.lines.start, record.lines.stop):
            self.add_count(self.table.line(row).count)
            self.push_line(node, self.table.line(row).location, self.table.line(row).count)
        row = record.targets.start
        while row < record.targets.stop and not self.keep_lines:
            location: u64 = self.table.tally(row).location
            stop: u64 = self.table.after_site(row, record.targets.stop, location)
            self.add_targets(node, row, stop)
            row = stop
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            name: u64 = self.tree_names.at(inlinee.name)
            self.know(name)
            self.add_body(inlinee, self.tree.child(node, inlinee.location, name))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_targets(self, node: u64, start: u64, stop: u64) -> cython.int:
        top: u64 = self.table.tally(start).count
        calls: u64 = 0
        row: u64
        for row in range(start, stop):
            calls = saturating_add(calls, self.table.tally(row).count)
        for row in range(start, stop):
            if top and self.table.tally(row).count == top:
                target: u64 = self.tree_names.at(self.table.tally(row).name)
                self.push_site(node, self.table.tally(row).location, target, top, calls)
        return 0
