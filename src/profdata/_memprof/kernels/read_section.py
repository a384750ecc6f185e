"""Reads the frames, stacks and records of the MemProf section of an indexed file."""

from __future__ import annotations

import cython
from cython.cimports.profdata._memprof.kernels.sites import Sites
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor, load_u32, load_u64
from cython.cimports.profdata._native.pairs import PairIndex

FRAME_BYTES = cython.declare(u64, 17)


@cython.final
@cython.cclass
class Items:
    """Goes through the items of an on-disk hash table, and checks them against its buckets."""

    items: Cursor
    buckets: Cursor
    has_key_length: cython.bint
    bucket_count: u64
    next_bucket: u64
    left_in_bucket: u64
    left_in_table: u64
    key: u64
    item_end: u64

    def __init__(self, items: Cursor, table: Cursor, *, has_key_length: bool = True) -> None:
        self.items = items
        self.buckets = table
        self.has_key_length = has_key_length
        self.bucket_count = table.read_u64()
        self.left_in_table = table.read_u64()
        self.item_end = items.offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def advance(self) -> cython.int:
        """Set `key`, and leave `items` at its data. 0 after the last item."""
        if self.items.offset != self.item_end:
            fail(b"bad-item", self.items.offset, 0)
        while not self.left_in_bucket:
            if self.next_bucket == self.bucket_count:
                if self.left_in_table:
                    fail(b"bad-hash-table", self.buckets.offset, 0)
                return 0
            self.next_bucket += 1
            start: u64 = self.buckets.read_u64()
            if start:
                if start != self.items.offset:
                    fail(b"bad-hash-table", self.buckets.offset - 8, start)
                self.left_in_bucket = self.items.read_u16()
        start = self.items.offset
        hashed: u64 = self.items.read_u64()
        key_length: u64 = self.items.read_u64() if self.has_key_length else 8
        length: u64 = self.items.read_u64()
        self.key = self.items.read_u64()
        if (
            not self.left_in_table
            or key_length != 8
            or hashed != self.key
            or hashed % self.bucket_count != self.next_bucket - 1
        ):
            fail(b"bad-hash-table", start, 0)
        self.items.expect(length, 1)
        self.item_end = self.items.offset + length
        self.left_in_bucket -= 1
        self.left_in_table -= 1
        return 1


@cython.final
@cython.cclass
class SectionReader:
    """Give it the frames, then the stacks if the section has them apart, then the records."""

    sites: Sites
    # The file's frames, by their index in an array, or by their entry in `frame_ids`.
    frames: Column
    frame_ids: PairIndex
    has_stack_table: cython.bint
    stack_ids: PairIndex
    stacks: Column
    has_stack_array: cython.bint
    array: Cursor
    # For each word of the array, the stack that goes on from there, once it has been read.
    stack_from: Column
    positions: Column

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.frames = Column()
        self.frame_ids = PairIndex()
        self.stack_ids = PairIndex()
        self.stacks = Column()
        self.stack_from = Column()
        self.positions = Column()

    def read_frame_table(self, table: Items) -> None:
        with cython.nogil:
            while table.advance():
                if self.frame_ids.intern(table.key, 0) != self.frames.size:
                    fail(b"repeated-id", table.items.offset, table.key)
                self.read_frame(table.items)

    def read_frame_array(self, cursor: Cursor) -> None:
        with cython.nogil:
            while cursor.offset < cursor.end:
                self.read_frame(cursor)

    def read_stack_table(self, table: Items) -> None:
        self.has_stack_table = True
        with cython.nogil:
            while table.advance():
                if self.stack_ids.intern(table.key, 0) != self.stacks.size:
                    fail(b"repeated-id", table.items.offset, table.key)
                depth: u64 = (table.item_end - table.items.offset) // 8
                self.stacks.push(self.read_frame_ids(table.items, depth))

    def use_stack_array(self, cursor: Cursor) -> None:
        self.has_stack_array = True
        self.array = cursor
        self.stack_from.grow_to((cursor.end - cursor.offset) // 4, 0)

    def read_records(self, table: Items, layout: Column, *, has_callees: cython.bint) -> None:
        cursor: Cursor = table.items
        stack: u64
        _: u64
        with cython.nogil:
            while table.advance():
                function: u64 = self.sites.functions.size
                if self.sites.functions.intern(table.key, 0) != function:
                    fail(b"repeated-id", cursor.offset, table.key)
                for _ in range(cursor.read_u64()):
                    stack = self.read_stack(cursor)
                    self.sites.pending.read_only_block(cursor, layout)
                    self.sites.list_pending(function, stack)
                for _ in range(cursor.read_u64()):
                    call: u64 = self.sites.calls.intern(function, self.read_stack(cursor))
                    callees: u64 = cursor.read_u64() if has_callees else 0
                    while callees:
                        self.sites.callees.intern(call, cursor.read_u64())
                        callees -= 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_frame(self, cursor: Cursor) -> cython.int:
        frame: Bytes = cursor.read_bytes(FRAME_BYTES)
        if frame[16] > 1:
            fail(b"bad-frame", cursor.offset - 1, frame[16])
        position: u64 = load_u32(frame + 8, False) << 32 | load_u32(frame + 12, False)
        return self.frames.push(
            self.sites.stacks.frame(load_u64(frame, False), position, frame[16])
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_stack(self, cursor: Cursor) -> u64:
        if self.has_stack_array:
            return self.stack_at(cursor.read_u32(), cursor.offset)
        word: u64 = cursor.read_u64()
        if not self.has_stack_table:
            return self.read_frame_ids(cursor, word)
        entry: u64 = self.stack_ids.find(word, 0)
        if entry == ABSENT:
            fail(b"unknown-stack", cursor.offset - 8, word)
        return self.stacks.at(entry)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_frame_ids(self, cursor: Cursor, depth: u64) -> u64:
        cursor.expect(depth, 8)
        start: u64 = cursor.offset
        ids: Bytes = cursor.read_bytes(8 * depth)
        stack: u64 = 0
        while depth:
            depth -= 1
            entry: u64 = self.frame_ids.find(load_u64(ids + 8 * depth, False), 0)
            if entry == ABSENT:
                fail(b"unknown-frame", start + 8 * depth, load_u64(ids + 8 * depth, False))
            stack = self.sites.stacks.push(stack, self.frames.at(entry))
        return stack

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def stack_at(self, position: u64, place: u64) -> u64:
        """The word at `position` is the depth. The frames follow, and a negative word is a jump.

        Stacks share their outer frames, so the walk stops at a word that was read before.
        """
        depth: u64 = self.word_at(position, place)
        stack: u64 = 0
        self.positions.size = 0
        while self.positions.size < depth and not stack:
            position += 1
            word: u64 = self.word_at(position, place)
            if word >> 31:
                position += U32_MAX - word + 1
                word = self.word_at(position, place)
            if word >= self.frames.size:
                fail(b"unknown-frame", self.array.offset + 4 * position, word)
            stack = self.stack_from.at(position)
            if not stack:
                self.positions.push(position)
        if self.positions.size + self.sites.stacks.depths.at(stack) != depth:
            fail(b"bad-stack-array", self.array.offset + 4 * position, 0)
        while self.positions.size:
            position = self.positions.at(self.positions.size - 1)
            self.positions.size -= 1
            stack = self.sites.stacks.push(stack, self.frames.at(self.word_at(position, place)))
            self.stack_from.put(position, stack)
        return stack

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def word_at(self, position: u64, place: u64) -> u64:
        if position >= self.stack_from.size:
            fail(b"outside-stack-array", place, position)
        return load_u32(self.array.span(self.array.offset + 4 * position, 4), False)
