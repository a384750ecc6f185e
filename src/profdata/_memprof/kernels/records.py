"""The sites of a profile, grouped by function as files and reports list them."""

from __future__ import annotations

import cython
from cython.cimports.profdata._memprof.kernels.blocks import (
    ALLOC_COUNT,
    TOTAL_SIZE,
    Block,
    Blocks,
    is_cold,
)
from cython.cimports.profdata._memprof.kernels.sites import Sites
from cython.cimports.profdata._memprof.kernels.stacks import Stacks, sort_by
from cython.cimports.profdata._native.chains import buckets_for, order_from_back
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._native.column import counting, filled
from profdata._native.sorting import sorted_by_key


@cython.cfunc
def key_parts(index: PairIndex, part: u64) -> Column:
    """The first (0) or second (1) number of each key."""
    parts: Column = Column()
    entry: u64
    for entry in range(index.size):
        parts.push(index.keys.at(2 * entry + part))
    return parts


@cython.cfunc
def picked(values: Column, order: Column) -> Column:
    result: Column = Column()
    index: u64
    for index in range(order.size):
        result.push(values.at(order.at(index)))
    return result


@cython.cfunc
def grouped(index: PairIndex, owners: Column, keys: Column, starts: Column) -> Column:
    """The entries, in the order of `owners`, which lists the first numbers of their keys.

    Those of one owner are sorted by `keys`, unless that is empty. Fill `starts` for each owner.
    """
    places: Column = filled(owners.size, 0)
    at: u64
    for at in range(owners.size):
        places.put(owners.at(at), at)
    place_of: Column = picked(places, key_parts(index, 0))
    starts.grow_to(owners.size + 1, 0)
    for at in range(index.size):
        starts.span(place_of.at(at) + 1, 1)[0] += 1
    for at in range(owners.size):
        starts.span(at + 1, 1)[0] += starts.at(at)
    order = counting(index.size)
    return sorted_by_key(sorted_by_key(order, keys) if keys.size else order, place_of)


def table_order(keys: Column, *, keep_order: cython.bint) -> Column:
    """The order in which an on-disk hash table has the items with these keys.

    That is by bucket, and in each as LLVM's writer leaves it, or with `keep_order` as given.
    """
    order: Column = counting(keys.size)
    index: u64
    if not keep_order:
        from_back: Column = Column()
        order_from_back(keys, from_back)
        for index in range(keys.size):
            order.put(index, from_back.at(keys.size - 1 - index))
    mask: u64 = buckets_for(keys.size) - 1
    buckets: Column = Column()
    for index in range(keys.size):
        buckets.push(keys.at(order.at(index)) & mask)
    sort_by(order, buckets)
    return order


@cython.final
@cython.cclass
class Records:
    """A record for each function. They are in the order of `sites`, or sorted by their content."""

    def __init__(self, sites: Sites, *, sort: bool) -> None:
        sites.list_contexts()
        self.stacks: Stacks = sites.stacks
        self.blocks: Blocks = sites.blocks
        ranks: Column = sites.stacks.sorted_ranks() if sort else Column()

        guids: Column = key_parts(sites.functions, 0)
        functions: Column = counting(guids.size)
        if sort:
            functions = sorted_by_key(functions, guids)
        self.guid = picked(guids, functions)

        self.allocation_starts = Column()
        stacks: Column = key_parts(sites.allocations, 1)
        keys: Column = picked(ranks, stacks) if sort else Column()
        order: Column = grouped(sites.allocations, functions, keys, self.allocation_starts)
        self.allocation_stack = picked(stacks, order)
        self.allocation_block = picked(sites.allocation_blocks, order)

        self.call_starts = Column()
        stacks = key_parts(sites.calls, 1)
        keys = picked(ranks, stacks) if sort else Column()
        order = grouped(sites.calls, functions, keys, self.call_starts)
        self.call_stack = picked(stacks, order)

        self.callee_starts = Column()
        guids = key_parts(sites.callees, 1)
        order = grouped(sites.callees, order, guids if sort else Column(), self.callee_starts)
        self.callees = picked(guids, order)

    def __len__(self) -> int:
        return len(self.guid)

    def contexts(self) -> tuple[Column, Column]:
        """The stack and the block of each context, once, although several records may list it.

        Should their blocks differ, the one with the most allocations is taken.
        """
        context_of: Column = filled(self.stacks.depths.size, ABSENT)
        stacks: Column = Column()
        blocks: Column = Column()
        site: u64
        for site in range(self.allocation_stack.size):
            stack: u64 = self.allocation_stack.at(site)
            block: u64 = self.allocation_block.at(site)
            if context_of.at(stack) == ABSENT:
                context_of.put(stack, stacks.size)
                stacks.push(stack)
                blocks.push(block)
            context: u64 = context_of.at(stack)
            if self.blocks.at(block)[ALLOC_COUNT] > self.blocks.at(blocks.at(context))[ALLOC_COUNT]:
                blocks.put(context, block)
        return stacks, blocks

    def summary(self) -> tuple[int, int, int, int]:
        """How many contexts there are, how many are cold, and the largest cold and other size."""
        blocks: Column = self.contexts()[1]
        block = cython.declare(Block)
        cold: u64 = 0
        largest_cold: u64 = 0
        largest_warm: u64 = 0
        context: u64
        for context in range(blocks.size):
            self.blocks.as_stored(blocks.at(context), block)
            if is_cold(block):
                cold += 1
                largest_cold = max(largest_cold, block[TOTAL_SIZE])
            else:
                largest_warm = max(largest_warm, block[TOTAL_SIZE])
        return blocks.size, cold, largest_cold, largest_warm
