"""A file's branches in source order, with those of a macro at the place where it is used."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import Function, Functions
from cython.cimports.profdata._coverage.kernels.mappings import (
    EXPANSION,
    FileIds,
    Regions,
    is_branch,
)
from cython.cimports.profdata._native.checks import ABSENT, saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.sorting import sort_pairs


def list_nested_branches(
    function: cython.pointer[Function], file_id: u64, pending: Column, found: Column
) -> cython.int:
    """The branches of a file id and of all below it, as llvm-cov lists them: the deepest first."""
    found.size = pending.size = 0
    pending.push(file_id)
    index: u64
    # Going backwards through each file id before those below it gives the reverse of that order.
    while pending.size:
        pending.size -= 1
        each: FileIds = function.file_ids + pending.items[pending.size]
        for index in range(each.first_region, each.end_region):
            if function.regions[index].kind == EXPANSION:
                pending.push(function.regions[index].other)
            mirrored: u64 = each.first_region + each.end_region - 1 - index
            if is_branch(function.regions + mirrored):
                found.push(mirrored)
    for index in range(found.size // 2):
        swapped: u64 = found.items[index]
        found.items[index] = found.items[found.size - 1 - index]
        found.items[found.size - 1 - index] = swapped
    return 0


@cython.final
@cython.cclass
class BranchList:
    """Equally long columns, with a row for each condition that is not folded on both sides."""

    def __init__(self) -> None:
        self.places = Column()
        self.true_counts = Column()
        self.false_counts = Column()


@cython.final
@cython.cclass
class Tree:
    """A node is a place in the file, or a place within the expansion that its parent stands for."""

    # The key of a node is (parent + 1, place).
    nodes: PairIndex
    # Each branch, with the node that it hangs from.
    branches: BranchList
    branch_nodes: Column
    # For the function being added, the node of each file id, and the file ids still to visit.
    id_nodes: Column
    pending: Column

    def __init__(self, functions: Functions, file: u64) -> None:
        self.nodes = PairIndex()
        self.branches = BranchList()
        self.branch_nodes = Column()
        self.id_nodes = Column()
        self.pending = Column()
        members: Column = functions.in_file(file)
        function = cython.declare(Function)
        member: u64
        file_id: u64
        with cython.nogil:
            for member in range(members.size):
                functions.get(members.at(member), cython.address(function))
                for file_id in range(function.record.file_id_count):
                    each: FileIds = function.file_ids + file_id
                    if each.file == file:
                        self.add_own(cython.address(function), each, ABSENT)
            for member in range(members.size):
                functions.get(members.at(member), cython.address(function))
                if function.record.main_file == file and function.record.file_id_count > 1:
                    self.add_expanded(cython.address(function))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(0xBADBADBADBADBAD, check=False)
    def child(self, parent: u64, place: u64) -> u64:
        return self.nodes.intern(0 if parent == ABSENT else parent + 1, place)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_own(self, function: cython.pointer[Function], each: FileIds, node: u64) -> cython.int:
        """A branch hangs from the expansion that it is in, and otherwise from its own place."""
        index: u64
        for index in range(each.first_region, each.end_region):
            region: Regions = function.regions + index
            if is_branch(region) and (region.counter or region.other):
                self.branch_nodes.push(self.child(node, region.start) if node == ABSENT else node)
                self.branches.true_counts.push(function.counts[2 * index])
                self.branches.false_counts.push(function.counts[2 * index + 1])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_expanded(self, function: cython.pointer[Function]) -> cython.int:
        self.id_nodes.size = self.pending.size = 0
        self.id_nodes.grow_to(function.record.file_id_count, ABSENT)
        self.pending.push(function.record.main_id)
        done: u64 = 0
        index: u64
        while done < self.pending.size:
            each: FileIds = function.file_ids + self.pending.at(done)
            node: u64 = self.id_nodes.at(self.pending.at(done))
            if done:
                self.add_own(function, each, node)
            done += 1
            for index in range(each.first_region, each.end_region):
                region: Regions = function.regions + index
                if region.kind == EXPANSION:
                    self.id_nodes.put(region.other, self.child(node, region.start))
                    self.pending.push(region.other)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rank_nodes(self, ranks: Column, places: Column, sizes: Column) -> cython.int:
        """Number the nodes so that each comes before its children, and those are in order."""
        count: u64 = self.nodes.size
        node: u64
        index: u64
        # Index 0 of `sizes` and `ranks` is the file itself. A parent is older than its children.
        sizes.grow_to(count + 1, 1)
        for index in range(count):
            node = count - 1 - index
            sizes.items[self.nodes.first(node)] += sizes.at(node + 1)
        self.pending.size = 0
        for node in range(count):
            places.push(self.nodes.second(node))
            self.pending.push(node)
        sort_pairs(places.items, self.pending.items, count)
        # First each node's distance from its parent, then its rank.
        self.id_nodes.size = 0
        self.id_nodes.grow_to(count + 1, 1)
        ranks.grow_to(count + 1, 0)
        for index in range(count):
            node = self.pending.at(index)
            ranks.put(node + 1, self.id_nodes.at(self.nodes.first(node)))
            self.id_nodes.put(self.nodes.first(node), ranks.at(node + 1) + sizes.at(node + 1))
        for node in range(count):
            parent: u64 = self.nodes.first(node)
            ranks.items[node + 1] += ranks.at(parent)
            places.put(node, places.at(parent - 1) if parent else self.nodes.second(node))
        return 0

    @cython.cfunc
    def listed(self, unify: cython.bint) -> BranchList:
        result: BranchList = BranchList()
        ranks: Column = Column()
        outermost_places: Column = Column()
        keys: Column = Column()
        order: Column = Column()
        index: u64
        with cython.nogil:
            self.rank_nodes(ranks, outermost_places, keys)
            keys.size = 0
            for index in range(self.branch_nodes.size):
                keys.push(ranks.at(self.branch_nodes.at(index) + 1))
                order.push(index)
            sort_pairs(keys.items, order.items, keys.size)
            for index in range(keys.size):
                branch: u64 = order.at(index)
                if not (unify and index and keys.at(index) == keys.at(index - 1)):
                    result.places.push(outermost_places.at(self.branch_nodes.at(branch)))
                    result.true_counts.push(0)
                    result.false_counts.push(0)
                add_to_last(result.true_counts, self.branches.true_counts.at(branch))
                add_to_last(result.false_counts, self.branches.false_counts.at(branch))
        return result


def branches_of(functions: Functions, file: u64, unify: cython.bint) -> BranchList:
    """As llvm-cov's CoverageExporterLcov.cpp lists them from LLVM 21.

    The branches of a macro are at its definition too. `unify` adds up those that are reached
    through the same expansions, even if they are different conditions of one macro.
    """
    tree: Tree = Tree(functions, file)
    return tree.listed(unify)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def add_to_last(counts: Column, count: u64) -> cython.int:
    return counts.put(counts.size - 1, saturating_add(counts.at(counts.size - 1), count))
