"""The allocation sites and call sites of a profile, in tables that add up."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._memprof.kernels.blocks import BLOCK_WORDS, KNOWN, Blocks
from cython.cimports.profdata._memprof.kernels.stacks import Stacks
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._base.hints import Iterable, Mapping


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class Sites:
    """Each site is here once, in the order of its first appearance.

    Indexed files and YAML list their sites under functions. A raw file only has contexts, each a
    stack with a block, and one context gives many sites. So contexts are added up as they are, and
    `list_contexts` turns them into sites once, at the end.
    """

    def __init__(self, *, estimates_density: bool = False) -> None:
        self.stacks = Stacks()
        self.blocks = Blocks(estimates_density=estimates_density)
        self.contexts = PairIndex()
        self.context_blocks = Column()
        self.functions = PairIndex()
        self.allocations = PairIndex()
        self.allocation_blocks = Column()
        self.calls = PairIndex()
        self.callees = PairIndex()
        self.pending = Blocks()
        self.last_block = Column()
        self.last_allocation = ABSENT

    def add_context(
        self, stack: u64, source: Blocks, block: u64, weight: u64, is_later: cython.bint
    ) -> cython.int:
        context: u64 = self.contexts.intern(stack, 0)
        self.context_blocks.grow_to(context + 1, ABSENT)
        total: u64 = self.context_blocks.at(context)
        total = self.blocks.add(total, source, block, weight, is_later)
        return self.context_blocks.put(context, total)

    def add_allocation(self, site: u64, source: Blocks, block: u64, weight: u64) -> cython.int:
        self.allocation_blocks.grow_to(site + 1, ABSENT)
        total: u64 = self.blocks.add(self.allocation_blocks.at(site), source, block, weight, False)
        return self.allocation_blocks.put(site, total)

    def list_pending(self, function: u64, stack: u64) -> cython.int:
        """Add the pending block as an allocation site that a file lists under `function`.

        Where a function is inlined into itself, `mapRawProfileToRecords` of LLVM lists the one
        block once for each of its frames. Those copies must not be added up.
        """
        site: u64 = self.allocations.intern(function, stack)
        if (
            site == self.last_allocation
            and not memcmp(self.last_block.items, self.pending.at(0), 8 * BLOCK_WORDS)
            and self.repeats < self.times_inlined(function, stack)
        ):
            self.repeats += 1
            return 0
        self.last_allocation = site
        self.repeats = 1
        self.last_block.size = 0
        self.last_block.push_range(self.pending.words, 0, BLOCK_WORDS)
        return self.add_allocation(site, self.pending, 0, 1)

    def times_inlined(self, function: u64, stack: u64) -> u64:
        """How many of the frames at the stack's innermost address are the function's."""
        times: u64 = 0
        while stack:
            frame: u64 = self.stacks.innermost(stack)
            times += self.stacks.guid(frame) == self.functions.first(function)
            stack = self.stacks.callers(stack) if frame & 1 else 0
        return times

    def list_function(self, guid: u64) -> int:
        """The number of the function's record, which exists from now on."""
        return int(self.functions.intern(guid, 0))

    def list_allocation(self, function: u64, stack: u64, fields: Mapping[int, int]) -> None:
        """`fields` has the known values of the site's block, by tag."""
        block: Words = self.pending.start_only_block()
        for tag, value in fields.items():
            self.pending.words.put(tag, value)
            block[KNOWN] |= 1 << tag
        self.list_pending(function, stack)

    def list_call_site(self, function: u64, stack: u64, callees: Iterable[int]) -> None:
        call: u64 = self.calls.intern(function, stack)
        for guid in callees:
            self.callees.intern(call, guid)

    def add(self, other: Sites, weight: u64, *, is_later: cython.bint = False) -> None:
        """Add all of `other`, which stays as it is. `Blocks.add` explains `is_later`."""
        stacks: Column = Column()
        functions: Column = Column()
        calls: Column = Column()
        self.blocks.inherit_notes(other.blocks)
        index: u64
        stack: u64
        with cython.nogil:
            self.stacks.adopt(other.stacks, stacks)
            for index in range(other.contexts.size):
                stack = stacks.at(other.contexts.first(index))
                block: u64 = other.context_blocks.at(index)
                self.add_context(stack, other.blocks, block, weight, is_later)
            for index in range(other.functions.size):
                functions.push(self.functions.intern(other.functions.first(index), 0))
            for index in range(other.allocations.size):
                stack = stacks.at(other.allocations.second(index))
                site: u64 = self.allocations.intern(
                    functions.at(other.allocations.first(index)), stack
                )
                self.add_allocation(site, other.blocks, other.allocation_blocks.at(index), weight)
            for index in range(other.calls.size):
                stack = stacks.at(other.calls.second(index))
                calls.push(self.calls.intern(functions.at(other.calls.first(index)), stack))
            for index in range(other.callees.size):
                call: u64 = calls.at(other.callees.first(index))
                self.callees.intern(call, other.callees.second(index))

    def selected(self, guids: set[int]) -> Sites:
        """The records of these functions. They share our stacks and blocks, so add nothing."""
        self.list_contexts()
        chosen: Sites = Sites()
        chosen.stacks, chosen.blocks = self.stacks, self.blocks
        functions: Column = Column()
        calls: Column = Column()
        index: u64
        owner: u64
        for index in range(self.functions.size):
            guid: u64 = self.functions.first(index)
            functions.push(chosen.functions.intern(guid, 0) if guid in guids else ABSENT)
        for index in range(self.allocations.size):
            owner = functions.at(self.allocations.first(index))
            if owner != ABSENT:
                chosen.allocations.intern(owner, self.allocations.second(index))
                chosen.allocation_blocks.push(self.allocation_blocks.at(index))
        for index in range(self.calls.size):
            owner = functions.at(self.calls.first(index))
            if owner != ABSENT:
                owner = chosen.calls.intern(owner, self.calls.second(index))
            calls.push(owner)
        for index in range(self.callees.size):
            owner = calls.at(self.callees.first(index))
            if owner != ABSENT:
                chosen.callees.intern(owner, self.callees.second(index))
        return chosen

    def renamed(self, new_guids: dict[int, int]) -> Sites:
        """The sites with other GUIDs. Contexts that become equal are added up."""
        self.list_contexts()
        result: Sites = Sites()
        stacks: Column = Column()
        functions: Column = Column()
        calls: Column = Column()
        result.stacks = self.stacks.renamed(new_guids, stacks)
        result.blocks.inherit_notes(self.blocks)
        index: u64
        owner: u64
        for index in range(self.functions.size):
            guid: u64 = self.functions.first(index)
            functions.push(result.functions.intern(new_guids.get(guid, guid), 0))
        # A function and one that is inlined into it both list a context. If they become one
        # function, that context must still count once.
        added: PairIndex = PairIndex()
        for index in range(self.allocations.size):
            owner = functions.at(self.allocations.first(index))
            stack: u64 = self.allocations.second(index)
            if added.find(owner, stack) == ABSENT:
                added.intern(owner, stack)
                site: u64 = result.allocations.intern(owner, stacks.at(stack))
                result.add_allocation(site, self.blocks, self.allocation_blocks.at(index), 1)
        for index in range(self.calls.size):
            owner = functions.at(self.calls.first(index))
            calls.push(result.calls.intern(owner, stacks.at(self.calls.second(index))))
        for index in range(self.callees.size):
            guid = self.callees.second(index)
            result.callees.intern(calls.at(self.callees.first(index)), new_guids.get(guid, guid))
        return result

    def guids(self) -> set[int]:
        """Every function that a record, a frame or a callee names."""
        records = {self.functions.first(index) for index in range(self.functions.size)}
        callees = {self.callees.second(index) for index in range(self.callees.size)}
        return records | callees | self.stacks.guids()

    def list_contexts(self) -> None:
        """Turn the contexts into sites, in the order of LLVM's `mapRawProfileToRecords`.

        The sites of one context then share its block, so nothing may be added afterwards.
        """
        if self.contexts.size:
            self.list_allocations(Column())
            self.list_calls(Column(), Column())
            self.contexts = PairIndex()
            self.context_blocks = Column()

    def list_allocations(self, last_contexts: Column) -> cython.int:
        """A context is a site of its innermost function, and of each that this is inlined into."""
        context: u64
        for context in range(self.contexts.size):
            stack: u64 = self.contexts.first(context)
            rest: u64 = stack
            while rest:
                frame: u64 = self.stacks.innermost(rest)
                rest = self.stacks.callers(rest) if frame & 1 else 0
                function: u64 = self.functions.intern(self.stacks.guid(frame), 0)
                last_contexts.grow_to(function + 1, ABSENT)
                if last_contexts.at(function) == context:
                    continue
                last_contexts.put(function, context)
                site: u64 = self.allocations.intern(function, stack)
                if site == self.allocation_blocks.size:
                    self.allocation_blocks.push(self.context_blocks.at(context))
                else:
                    self.add_allocation(site, self.blocks, self.context_blocks.at(context), 1)
        return 0

    def list_calls(self, is_listed: Column, chain: Column) -> cython.int:
        """Every frame of a context, but its innermost, is a call in that frame's function."""
        is_listed.grow_to(self.stacks.depths.size, False)
        is_listed.put(0, True)
        context: u64
        for context in range(self.contexts.size):
            stack: u64 = self.list_call(self.contexts.first(context), 1, chain)
            while not is_listed.at(stack):
                is_listed.put(stack, True)
                stack = self.list_call(stack, 0, chain)
        return 0

    def list_call(self, stack: u64, skipped: u64, chain: Column) -> u64:
        """List the frames of the stack's innermost address, and return the stack of the rest.

        They are a call site of the function of each, apart from the first `skipped`.
        """
        chain.size = 0
        while stack and (not chain.size or chain.at(chain.size - 1) & 1):
            chain.push(self.stacks.innermost(stack))
            stack = self.stacks.callers(stack)
        call: u64 = 0
        index: u64
        for index in range(chain.size):
            call = self.stacks.push(call, chain.at(chain.size - 1 - index))
        for index in range(skipped, chain.size):
            self.calls.intern(self.functions.intern(self.stacks.guid(chain.at(index)), 0), call)
        return stack

    @property
    def has_callees(self) -> bool:
        return bool(self.callees.size)

    def function_count(self) -> int:
        """How many functions have a record, or will once the contexts are listed."""
        if not self.contexts.size:
            return int(self.functions.size)
        listed = {self.functions.first(index) for index in range(self.functions.size)}
        return len(listed | self.stacks.guids())
