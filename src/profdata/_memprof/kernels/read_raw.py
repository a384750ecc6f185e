"""Reads the stacks and blocks of a raw dump, and puts frames in the place of its addresses."""

from __future__ import annotations

import cython
from cython.cimports.profdata._memprof.kernels.blocks import (
    HISTOGRAM_LENGTH,
    HISTOGRAM_SIZE,
    Blocks,
)
from cython.cimports.profdata._memprof.kernels.sites import Sites
from cython.cimports.profdata._memprof.kernels.stacks import Stacks
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import Cursor, load_u64
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._base.hints import Sequence
from profdata._native.column import counting, filled
from profdata._native.sorting import sorted_by_key


@cython.final
@cython.cclass
class KnownAddresses:
    """The frames at those addresses of one binary that have been looked up."""

    addresses: PairIndex
    stacks: Stacks
    # For each address, its frames as a stack. That is empty if the address is to be dropped.
    stack_at: Column

    def __init__(self) -> None:
        self.addresses = PairIndex()
        self.stacks = Stacks()
        self.stack_at = Column()

    def add(self, address: u64, frames: Sequence[tuple[bytes, int, int]]) -> None:
        """Each frame, innermost first, is a function's name, a line offset and a column."""
        stack: u64 = 0
        line: u64
        column: u64
        for name, line, column in reversed(frames):
            guid: u64 = self.stacks.names.hash_of(self.stacks.names.add(name))
            position: u64 = line << 32 | column & U32_MAX
            stack = self.stacks.push(stack, self.stacks.frame(guid, position, stack != 0))
        entry: u64 = self.addresses.intern(address, 0)
        self.stack_at.grow_to(entry + 1, stack)


@cython.final
@cython.cclass
class Dump:
    """Use it in this order: `read_stacks`, `resolve` or `leave_out` for each module, `read_blocks`.

    A module's addresses are given by their places in `sorted_addresses`.
    """

    sites: Sites
    # As in `Stacks`, path n + 1 is entry n: the path of its callers, then an address.
    paths: PairIndex
    address_of_path: Column
    stack_ids: PairIndex
    path_of_id: Column
    addresses: PairIndex
    address_order: Column
    sorted_addresses = cython.declare(Column, visibility="readonly")
    # For each address: where its frames lie in `frames`, innermost first; the module left out.
    frame_starts: Column
    frame_ends: Column
    frames: Column
    module_of: Column
    stack_of_path: Column

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.paths = PairIndex()
        self.address_of_path = Column()
        self.stack_ids = PairIndex()
        self.path_of_id = Column()
        self.addresses = PairIndex()
        self.frames = Column()
        self.stack_of_path = Column([0])

    def read_stacks(self, cursor: Cursor) -> None:
        addresses: Column = Column()
        index: u64
        _: u64
        with cython.nogil:
            for _ in range(cursor.read_u64()):
                self.read_stack(cursor)
            for index in range(self.paths.size):
                self.address_of_path.push(self.addresses.intern(self.paths.second(index), 0))
            for index in range(self.addresses.size):
                addresses.push(self.addresses.first(index))
        self.address_order = sorted_by_key(counting(addresses.size), addresses)
        self.sorted_addresses = Column()
        for index in range(addresses.size):
            self.sorted_addresses.push(addresses.at(self.address_order.at(index)))
        self.frame_starts = filled(addresses.size, 0)
        self.frame_ends = filled(addresses.size, 0)
        self.module_of = filled(addresses.size, ABSENT)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_stack(self, cursor: Cursor) -> cython.int:
        start: u64 = cursor.offset
        entry: u64 = self.stack_ids.intern(cursor.read_u64(), 0)
        if entry != self.path_of_id.size:
            fail(b"repeated-id", start, self.stack_ids.first(entry))
        depth: u64 = cursor.read_u64()
        cursor.expect(depth, 8)
        addresses: Bytes = cursor.read_bytes(8 * depth)
        path: u64 = 0
        while depth:
            depth -= 1
            path = self.paths.intern(path, load_u64(addresses + 8 * depth, False)) + 1
        return self.path_of_id.push(path)

    def unknown(self, first: u64, stop: u64, bias: u64, known: KnownAddresses) -> list[int]:
        """Those of a module's addresses that are not known yet, as its binary has them."""
        addresses = []
        index: u64
        for index in range(first, stop):
            address: u64 = self.sorted_addresses.at(index) - bias
            if known.addresses.find(address, 0) == ABSENT:
                addresses.append(address)
        return addresses

    def resolve(self, first: u64, stop: u64, bias: u64, known: KnownAddresses) -> None:
        """Take the frames of a module's addresses, all of which are known by now."""
        source: Stacks = known.stacks
        stacks: Stacks = self.sites.stacks
        index: u64
        with cython.nogil:
            for index in range(first, stop):
                entry: u64 = known.addresses.find(self.sorted_addresses.at(index) - bias, 0)
                stack: u64 = known.stack_at.at(entry)
                self.frame_starts.put(self.address_order.at(index), self.frames.size)
                while stack:
                    frame: u64 = source.innermost(stack)
                    guid: u64 = source.guid(frame)
                    stacks.names.adopt(source.names, source.names.find(guid))
                    self.frames.push(
                        stacks.frame(guid, source.places.second(frame >> 1), frame & 1)
                    )
                    stack = source.callers(stack)
                self.frame_ends.put(self.address_order.at(index), self.frames.size)

    def leave_out(self, first: u64, stop: u64, module: u64) -> None:
        """Note that there is no binary for these addresses of the module with this number."""
        index: u64
        for index in range(first, stop):
            self.module_of.put(self.address_order.at(index), module)

    def read_blocks(self, cursor: Cursor, layout: Column, histogram_width: u64) -> int:
        """Add the blocks whose stacks have any frames. Return how many there are in all."""
        pending: Blocks = self.sites.pending
        count: u64 = cursor.read_u64()
        _: u64
        with cython.nogil:
            self.join_frames()
            for _ in range(count):
                stack_id: u64 = cursor.read_u64()
                entry: u64 = self.stack_ids.find(stack_id, 0)
                if entry == ABSENT:
                    fail(b"unknown-stack", cursor.offset - 8, stack_id)
                pending.read_only_block(cursor, layout)
                if pending.at(0)[HISTOGRAM_SIZE]:
                    read_histogram(cursor, histogram_width, pending)
                stack: u64 = self.stack_of_path.at(self.path_of_id.at(entry))
                if stack:
                    self.sites.add_context(stack, pending, 0, 1, False)
        return int(count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def join_frames(self) -> cython.int:
        path: u64
        for path in range(self.paths.size):
            stack: u64 = self.stack_of_path.at(self.paths.first(path))
            address: u64 = self.address_of_path.at(path)
            end: u64 = self.frame_ends.at(address)
            while end > self.frame_starts.at(address):
                end -= 1
                stack = self.sites.stacks.push(stack, self.frames.at(end))
            self.stack_of_path.push(stack)
        return 0

    def kept_stack_ids(self) -> set[int]:
        """The IDs of the stacks that have any frames."""
        return {
            self.stack_ids.first(entry)
            for entry in range(self.stack_ids.size)
            if self.stack_of_path.at(self.path_of_id.at(entry))
        }

    def missed_modules(self) -> set[int]:
        """The modules left out that the other code calls into.

        A module that calls the outermost frame of some stack does not count. That is the C
        library, which starts `main` and the threads, and whose frames hardly anyone wants.
        """
        called: set[int] = set()
        starting: set[int] = set()
        path: u64
        for path in range(self.paths.size):
            callers: u64 = self.paths.first(path)
            if self.stack_of_path.at(callers):
                module: u64 = self.module_of.at(self.address_of_path.at(path))
                if module != ABSENT:
                    called.add(module)
            elif callers and self.stack_of_path.at(path + 1):
                starting.add(self.module_of.at(self.address_of_path.at(callers - 1)))
        return called - starting


@cython.cfunc
@cython.nogil
def read_histogram(cursor: Cursor, width: u64, pending: Blocks) -> cython.int:
    """A value of two bytes is its low 12 bits, shifted left by its high 4."""
    block: Words = pending.at(0)
    block[HISTOGRAM_LENGTH] = block[HISTOGRAM_SIZE]
    cursor.expect(block[HISTOGRAM_SIZE], width)
    _: u64
    for _ in range(block[HISTOGRAM_SIZE]):
        if width == 8:
            pending.histograms.push(cursor.read_u64())
        else:
            value: u64 = cursor.read_u16()
            pending.histograms.push((value & 0xFFF) << (value >> 12))
    return 0
