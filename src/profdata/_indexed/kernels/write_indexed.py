"""Writes the on-disk hash table of an indexed profile."""

import cython
from cython.cimports.profdata._indexed.kernels.item_format import (
    ITEM_HEAD,
    ItemFormat,
    PlannedItem,
    PlannedItems,
)
from cython.cimports.profdata._instr.kernels.records import Records, extent
from cython.cimports.profdata._instr.kernels.values import write_value_block
from cython.cimports.profdata._native.buffer import Buffer, store
from cython.cimports.profdata._native.chains import buckets_for, order_from_back
from cython.cimports.profdata._native.checks import Bytes, fail, out_of_bounds, u8, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs

AHEAD = cython.declare(u64, 8)
ITEM_WORDS = cython.declare(u64, cython.sizeof(PlannedItem) // 8)


@cython.cfunc
@cython.inline
@cython.nogil
def plan_of(plans: Column, item: u64) -> PlannedItems:
    return cython.cast(PlannedItems, plans.span(ITEM_WORDS * item, ITEM_WORDS))


@cython.final
@cython.cclass
class TableWriter:
    """Writes records, sorted by name, in the order that LLVM's own chained table gives them.

    It places every item first. Then any thread can write any piece, so that the file is never
    in memory as a whole, and one piece is made while another goes to the disk.
    """

    records: Records
    form: ItemFormat
    # The `PlannedItem` and the hash of each name, in the order of the rows.
    plans: Column
    hashes: Column
    # The items in the order of the file, and the bucket of each.
    order: Column
    buckets: Column
    # For each piece and for the end: the index in `order`, and the offset in the file.
    piece_starts: Column
    piece_offsets: Column
    bucket_offsets = cython.declare(Buffer, visibility="readonly")
    """The numbers of buckets and of items, and then where each bucket starts, or 0."""

    def __init__(self, records: Records, form: ItemFormat, offset: u64, piece_bytes: u64) -> None:
        """The first bucket goes to `offset` in the file."""
        self.records = records
        self.form = form
        self.plans = Column()
        self.hashes = Column()
        self.order = Column()
        self.buckets = Column()
        self.piece_starts = Column()
        self.piece_offsets = Column()
        self.bucket_offsets = Buffer()
        scratch: Buffer = Buffer()
        with cython.nogil:
            self.list_items(scratch)
            self.order_items()
            self.place_buckets(offset, piece_bytes)

    def piece_count(self) -> int:
        return len(self.piece_starts) - 1

    def end_of_buckets(self) -> int:
        return self.piece_offsets[self.piece_count()]

    def piece(self, number: u64) -> memoryview:
        out: Buffer = Buffer()
        index: u64
        with cython.nogil:
            size: u64 = extent(self.piece_offsets, number)
            out.reserve(size)
            for index in range(self.piece_starts.at(number), self.piece_starts.at(number + 1)):
                if index + 3 * AHEAD < self.order.size:
                    self.prefetch_after(index)
                if not index or self.buckets.at(index) != self.buckets.at(index - 1):
                    out.put_uint(self.end_of_bucket(index) - index, 2)
                self.write_item(self.order.at(index), out)
            if out.size != size:
                out_of_bounds(out.size, size)
        return out.view()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def list_items(self, scratch: Buffer) -> cython.int:
        """What follows a record's counters is measured by writing it to `scratch`."""
        rows: u64 = self.records.name.size
        self.plans.reserve(ITEM_WORDS * (rows + 1))
        self.hashes.reserve(rows)
        extras_vary: cython.bint = (
            self.records.bitmaps.size or self.records.uniforms.size or self.records.site_kinds.size
        )
        plan: PlannedItems = cython.NULL
        row: u64
        for row in range(rows):
            if row + 2 * AHEAD < rows:
                ahead: u64 = self.records.name.at(row + 2 * AHEAD)
                prefetch(self.records.names.index.keys.items + 2 * ahead)
                prefetch(self.records.names.starts.items + ahead)
            name: u64 = self.records.name.at(row)
            if not row or name != self.records.name.at(row - 1):
                self.hashes.push(self.records.names.hash_of(name))
                plan = cython.cast(PlannedItems, self.plans.append_span(ITEM_WORDS))
                start: u64 = self.records.names.starts.at(name)
                plan[0] = PlannedItem(start, self.records.names.length_of(name), 0, row)
            if extras_vary or not row:
                scratch.size = 0
                self.write_extras(row, scratch)
            words: u64 = 1 + self.form.counter_count + extent(self.records.counter_starts, row)
            plan.data_length += 8 * words + scratch.size
        plan = cython.cast(PlannedItems, self.plans.append_span(ITEM_WORDS))
        plan[0] = PlannedItem(0, 0, 0, rows)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def order_items(self) -> cython.int:
        count: u64 = self.hashes.size
        order_from_back(self.hashes, self.order)
        order: Words = self.order.span(0, count)
        buckets: Words = self.buckets.append_span(count)
        mask: u64 = buckets_for(count) - 1
        index: u64
        for index in range(count // 2):
            order[index], order[count - 1 - index] = order[count - 1 - index], order[index]
        for index in range(count):
            buckets[index] = self.hashes.at(order[index]) & mask
        return sort_pairs(buckets, order, count)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def end_of_bucket(self, index: u64) -> u64:
        """The first index in `order` after this one that is in another bucket."""
        bucket: u64 = self.buckets.at(index)
        while index < self.buckets.size and self.buckets.at(index) == bucket:
            index += 1
        return index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def place_buckets(self, offset: u64, piece_bytes: u64) -> cython.int:
        count: u64 = self.order.size
        self.bucket_offsets.put_u64(buckets_for(count))
        self.bucket_offsets.put_u64(count)
        self.bucket_offsets.put_repeated(0, 8 * buckets_for(count))
        piece_end: u64 = 0
        first: u64 = 0
        index: u64
        while first < count:
            if offset >= piece_end:
                self.piece_starts.push(first)
                self.piece_offsets.push(offset)
                piece_end = offset + piece_bytes
            stop: u64 = self.end_of_bucket(first)
            if stop - first >> 16:
                fail(b"bucket-too-long", offset, stop - first)
            self.bucket_offsets.patch_uint(16 + 8 * self.buckets.at(first), offset, 8)
            offset += 2
            for index in range(first, stop):
                prefetch(plan_of(self.plans, self.order.at(min(index + 4 * AHEAD, count - 1))))
                plan: PlannedItems = plan_of(self.plans, self.order.at(index))
                offset += ITEM_HEAD + plan.name_length + plan.data_length
            first = stop
        self.piece_starts.push(count)
        return self.piece_offsets.push(offset)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def prefetch_after(self, index: u64) -> cython.int:
        """An item leads to its name and its row, and that to its counters. Ask for each in time."""
        item: u64 = self.order.at(index + 3 * AHEAD)
        prefetch(self.hashes.items + item)
        prefetch(plan_of(self.plans, item))
        prefetch(cython.address(plan_of(self.plans, item + 1).first_row))
        plan: PlannedItems = plan_of(self.plans, self.order.at(index + 2 * AHEAD))
        name: Bytes = self.records.names.text.span(plan.name_start, plan.name_length)
        prefetch(name)
        prefetch(name + plan.name_length // 2)
        prefetch(name + plan.name_length)
        prefetch(self.records.hash.items + plan.first_row)
        prefetch(self.records.counter_starts.items + plan.first_row)
        prefetch(self.records.counter_starts.items + plan.first_row + 1)
        plan = plan_of(self.plans, self.order.at(index + AHEAD))
        counters: Words = self.records.counters.items
        prefetch(counters + self.records.counter_starts.at(plan.first_row))
        prefetch(counters + self.records.counter_starts.at(plan.first_row + 1))
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def write_item(self, item: u64, out: Buffer) -> cython.int:
        plan: PlannedItems = plan_of(self.plans, item)
        head: cython.pointer[u8] = out.append_span(ITEM_HEAD)
        store(head, self.hashes.at(item), 8)
        store(head + 8, plan.name_length, 8)
        store(head + 16, plan.data_length, 8)
        name: Bytes = self.records.names.text.span(plan.name_start, plan.name_length)
        out.put_bytes(name, plan.name_length)
        row: u64
        for row in range(plan.first_row, plan_of(self.plans, item + 1).first_row):
            self.write_record(row, out)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def write_record(self, row: u64, out: Buffer) -> cython.int:
        count: u64 = extent(self.records.counter_starts, row)
        out.put_u64(self.records.hash.at(row))
        if self.form.counter_count:
            out.put_u64(count)
        counters: Words = self.records.counters.span(self.records.counter_starts.at(row), count)
        out.put_words(counters, count)
        return self.write_extras(row, out)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def write_extras(self, row: u64, out: Buffer) -> cython.int:
        if self.form.bitmap_width:
            self.write_bytes(
                self.records.bitmaps, self.records.bitmap_starts, row, self.form.bitmap_width, out
            )
        if self.form.uniformity:
            self.write_bytes(self.records.uniforms, self.records.uniform_starts, row, 1, out)
        if self.form.value_kinds:
            write_value_block(out, self.records, row)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_bytes(
        self, column: Column, starts: Column, row: u64, width: u64, out: Buffer
    ) -> cython.int:
        if not column.size:
            return out.put_u64(0)
        count: u64 = extent(starts, row)
        out.put_u64(count)
        index: u64
        for index in range(count):
            out.put_uint(column.at(starts.at(row) + index), width)
        return out.put_repeated(0, -count * width & 7)
