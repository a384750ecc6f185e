"""Writes the frames, stacks and records of the MemProf section of an indexed file."""

from __future__ import annotations

import cython
from cython.cimports.profdata._memprof.kernels.blocks import Block
from cython.cimports.profdata._memprof.kernels.frame_ids import frame_id
from cython.cimports.profdata._memprof.kernels.records import Records
from cython.cimports.profdata._memprof.kernels.stacks import Stacks
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.chains import buckets_for
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, fail, u64
from cython.cimports.profdata._native.column import Column

from profdata._memprof.kernels.records import table_order
from profdata._native.column import filled
from profdata._native.sorting import sorted_by_key


@cython.final
@cython.cclass
class Table:
    """Frames the items of an on-disk hash table, which must come bucket by bucket."""

    out: Buffer
    has_key_length: cython.bint
    # For each bucket, its offset in the file, or 0.
    heads: Column
    count: u64
    count_in_bucket: u64
    data_start: u64

    def __init__(self, out: Buffer, count: u64, *, has_key_length: bool = True) -> None:
        self.out = out
        self.count = count
        self.has_key_length = has_key_length
        self.heads = filled(buckets_for(count), 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def start_item(self, key: u64) -> cython.int:
        bucket: u64 = key & self.heads.size - 1
        if not self.heads.at(bucket):
            self.heads.put(bucket, self.out.size)
            self.out.put_uint(0, 2)
            self.count_in_bucket = 0
        self.count_in_bucket += 1
        if self.count_in_bucket >> 16:
            fail(b"bucket-too-long", self.heads.at(bucket), self.count_in_bucket)
        self.out.patch_uint(self.heads.at(bucket), self.count_in_bucket, 2)
        self.out.put_u64(key)
        if self.has_key_length:
            self.out.put_u64(8)
        self.out.put_u64(0)
        self.out.put_u64(key)
        self.data_start = self.out.size
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def end_item(self) -> cython.int:
        return self.out.patch_uint(self.data_start - 16, self.out.size - self.data_start, 8)

    def finish(self) -> int:
        """Write the buckets' offsets, and return where they start in the file."""
        self.out.put_repeated(0, -self.out.size & 7)
        start: u64 = self.out.size
        self.out.put_u64(self.heads.size)
        self.out.put_u64(self.count)
        bucket: u64
        for bucket in range(self.heads.size):
            self.out.put_u64(self.heads.at(bucket))
        return int(start)


@cython.final
@cython.cclass
class SectionWriter:
    """Appends to `out`, which holds the file so far. `order` lists the records."""

    records: Records
    stacks: Stacks
    order: Column
    out: Buffer
    # The stacks and frames that the records use, in the order of their first use.
    used_stacks: Column
    used_frames: Column
    frame_ids: Column
    # What a record holds for each used stack: its ID, or its position in the stack array.
    references: Column

    def __init__(self, records: Records, order: Column, out: Buffer) -> None:
        self.records = records
        self.stacks = records.stacks
        self.order = order
        self.out = out
        self.used_stacks = Column()
        self.used_frames = Column()
        self.frame_ids = filled(2 * self.stacks.places.size, ABSENT)
        self.references = filled(self.stacks.depths.size, ABSENT)
        is_seen: Column = filled(self.stacks.depths.size, False)
        index: u64
        with cython.nogil:
            for index in range(order.size):
                record: u64 = order.at(index)
                self.use(records.allocation_stack, records.allocation_starts, record, is_seen)
                self.use(records.call_stack, records.call_starts, record, is_seen)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def use(self, stacks: Column, starts: Column, record: u64, is_seen: Column) -> cython.int:
        site: u64
        for site in range(starts.at(record), starts.at(record + 1)):
            stack: u64 = stacks.at(site)
            if self.references.at(stack) == ABSENT:
                self.used_stacks.push(stack)
                self.references.put(stack, self.used_stacks.size)
            while stack and not is_seen.at(stack):
                is_seen.put(stack, True)
                frame: u64 = self.stacks.innermost(stack)
                if self.frame_ids.at(frame) == ABSENT:
                    self.used_frames.push(frame)
                    guid: u64 = self.stacks.guid(frame)
                    line: u64 = self.stacks.line(frame)
                    column: u64 = self.stacks.column(frame)
                    self.frame_ids.put(frame, frame_id(guid, line, column, frame & 1))
                stack = self.stacks.callers(stack)
        return 0

    def write_records(self, layout: Column, reference_width: u64, *, callees: cython.bint) -> int:
        """With a `reference_width` of 0, each site holds its frames' IDs."""
        records: Records = self.records
        table: Table = Table(self.out, self.order.size)
        index: u64
        site: u64
        with cython.nogil:
            for index in range(self.order.size):
                record: u64 = self.order.at(index)
                table.start_item(records.guid.at(record))
                first: u64 = records.allocation_starts.at(record)
                stop: u64 = records.allocation_starts.at(record + 1)
                self.out.put_u64(stop - first)
                for site in range(first, stop):
                    self.write_reference(records.allocation_stack.at(site), reference_width)
                    self.write_block(records.allocation_block.at(site), layout)
                first = records.call_starts.at(record)
                stop = records.call_starts.at(record + 1)
                self.out.put_u64(stop - first)
                for site in range(first, stop):
                    self.write_reference(records.call_stack.at(site), reference_width)
                    if callees:
                        self.write_callees(site)
                table.end_item()
        return table.finish()

    def write_frame_table(self) -> int:
        table: Table = Table(self.out, self.used_frames.size)
        frame: u64
        for frame in in_table_order(self.used_frames, self.frame_ids):
            table.start_item(self.frame_ids.at(frame))
            self.write_frame(frame)
            table.end_item()
        return table.finish()

    def write_stack_table(self) -> int:
        table: Table = Table(self.out, self.used_stacks.size, has_key_length=False)
        stack: u64
        for stack in in_table_order(self.used_stacks, self.references):
            table.start_item(self.references.at(stack))
            self.write_frame_ids(stack)
            table.end_item()
        return table.finish()

    def write_arrays(self) -> int:
        """Write the frame array, then the stack array, and return where the second starts.

        Both are in the order of LLVM's IndexedMemProfData.cpp and MemProfRadixTree.cpp.
        """
        uses: Column = filled(self.frame_ids.size, 0)
        depth_sums: Column = filled(self.frame_ids.size, 0)
        self.count_uses(uses, depth_sums)
        by_id = sorted_by_key(self.used_frames, self.frame_ids)
        frames: Column = sorted_by_key(sorted_by_key(by_id, depth_sums), uses, descending=True)
        index: u64
        for index in range(frames.size):
            self.write_frame(frames.at(index))
        start: u64 = self.out.size
        ranks = self.stacks.ranks(places_in(sorted_by_key(by_id, uses), self.frame_ids.size))
        stacks = sorted_by_key(self.used_stacks, ranks, descending=True)
        self.write_stack_array(stacks, places_in(frames, self.frame_ids.size))
        return int(start)

    @cython.cfunc
    def count_uses(self, uses: Column, depth_sums: Column) -> cython.int:
        """For each frame: how often the used stacks have it, and how many frames lie inside it."""
        stacks_inside: Column = filled(self.references.size, 0)
        frames_inside: Column = filled(self.references.size, 0)
        stack: u64
        for stack in range(self.references.size - 1, 0, -1):
            count: u64 = stacks_inside.at(stack) + (self.references.at(stack) != ABSENT)
            uses.span(self.stacks.innermost(stack), 1)[0] += count
            depth_sums.span(self.stacks.innermost(stack), 1)[0] += frames_inside.at(stack)
            stacks_inside.span(self.stacks.callers(stack), 1)[0] += count
            frames_inside.span(self.stacks.callers(stack), 1)[0] += frames_inside.at(stack) + count
        return 0

    @cython.cfunc
    def write_stack_array(self, stacks: Column, frame_indexes: Column) -> cython.int:
        """The array is built from its end, so that a stack can jump to the callers it shares."""
        words: Column = Column()
        position_of: Column = filled(self.references.size, ABSENT)
        unshared: Column = Column()
        index: u64
        for index in range(stacks.size):
            stack: u64 = stacks.at(index)
            while stack and position_of.at(stack) == ABSENT:
                unshared.push(stack)
                stack = self.stacks.callers(stack)
            if stack:
                words.push(position_of.at(stack) - words.size)
            while unshared.size:
                stack = unshared.at(unshared.size - 1)
                unshared.size -= 1
                position_of.put(stack, words.size)
                words.push(frame_indexes.at(self.stacks.innermost(stack)))
            self.references.put(stack, words.size)
            words.push(self.stacks.depths.at(stack))
        if words.size > U32_MAX // 2:
            fail(b"too-many-stacks", 0, words.size)
        for index in range(words.size):
            self.out.put_uint(words.at(words.size - 1 - index), 4)
        for index in range(stacks.size):
            stack = stacks.at(index)
            self.references.put(stack, words.size - 1 - self.references.at(stack))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_reference(self, stack: u64, width: u64) -> cython.int:
        if width:
            return self.out.put_uint(self.references.at(stack), width)
        self.out.put_u64(self.stacks.depths.at(stack))
        return self.write_frame_ids(stack)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_frame_ids(self, stack: u64) -> cython.int:
        while stack:
            self.out.put_u64(self.frame_ids.at(self.stacks.innermost(stack)))
            stack = self.stacks.callers(stack)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_frame(self, frame: u64) -> cython.int:
        self.out.put_u64(self.stacks.guid(frame))
        self.out.put_uint(self.stacks.line(frame), 4)
        self.out.put_uint(self.stacks.column(frame), 4)
        return self.out.put_byte(frame & 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_block(self, block: u64, layout: Column) -> cython.int:
        stored = cython.declare(Block)
        self.records.blocks.as_stored(block, stored)
        index: u64
        for index in range(0, layout.size, 2):
            self.out.put_uint(stored[layout.at(index)], layout.at(index + 1))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_callees(self, site: u64) -> cython.int:
        first: u64 = self.records.callee_starts.at(site)
        stop: u64 = self.records.callee_starts.at(site + 1)
        self.out.put_u64(stop - first)
        callee: u64
        for callee in range(first, stop):
            self.out.put_u64(self.records.callees.at(callee))
        return 0


@cython.cfunc
def in_table_order(items: Column, key_of: Column) -> Column:
    keys = Column([key_of[item] for item in items])
    return Column([items[index] for index in table_order(keys, keep_order=True)])


@cython.cfunc
def places_in(order: Column, size: u64) -> Column:
    """For each number below `size` that `order` lists, its place there."""
    places: Column = filled(size, 0)
    place: u64
    for place in range(order.size):
        places.put(order.at(place), place)
    return places
