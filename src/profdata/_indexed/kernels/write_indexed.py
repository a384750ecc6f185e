"""Writes the on-disk hash table of an indexed profile."""

import cython
from cython.cimports.profdata._indexed.kernels.item_format import ITEM_HEAD, ItemFormat
from cython.cimports.profdata._instr.kernels.records import Records, extent
from cython.cimports.profdata._instr.kernels.values import write_value_block
from cython.cimports.profdata._native.buffer import Buffer, store
from cython.cimports.profdata._native.chains import buckets_for, order_from_back
from cython.cimports.profdata._native.checks import Bytes, fail, out_of_bounds, u8, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.prefetch import prefetch

from profdata._base.functions import partial
from profdata._base.workers import Workers

AHEAD = cython.declare(u64, 8)
PAGE = cython.declare(u64, 4096)
# Room for the sections that follow the table, so that the buffer need not move for them.
SLACK = cython.declare(u64, 1 << 20)


@cython.final
@cython.cclass
class TableWriter:
    """Writes records, sorted by name, in the order that LLVM's own chained table gives them."""

    records: Records
    form: ItemFormat
    out: Buffer
    # An item is a name: its first row, its hash, its size and its place in the file.
    first_rows: Column
    hashes: Column
    sizes: Column
    places: Column
    order: Column
    # For each bucket, its offset in the file, or 0; and how many items it has.
    heads: Column
    lengths: Column

    def __init__(self, records: Records, form: ItemFormat, out: Buffer) -> None:
        self.records = records
        self.form = form
        self.out = out
        self.first_rows = Column()
        self.hashes = Column()
        self.sizes = Column()
        self.places = Column()
        self.order = Column()
        self.heads = Column()
        self.lengths = Column()

    def write(self, workers: Workers) -> int:
        """Write the buckets, then their offsets. Return where the offsets' header starts."""
        with cython.nogil:
            self.list_items()
            end: u64 = self.make_room()
        middle: u64 = self.out.size + (end - self.out.size) // 3
        workers.run_all([partial(self.lay_out, middle), partial(self.fault_in, middle, end)])
        count: u64 = self.hashes.size
        halves = [(0, count // 2), (count // 2, count)]
        workers.run_all([partial(self.write_items, *half) for half in halves])
        with cython.nogil:
            self.out.put_repeated(0, -self.out.size & 7)
            start: u64 = self.out.size
            self.out.put_u64(self.heads.size)
            self.out.put_u64(self.hashes.size)
            bucket: u64
            for bucket in range(self.heads.size):
                self.out.put_u64(self.heads.at(bucket))
        return int(start)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def list_items(self) -> cython.int:
        rows: u64 = self.records.name.size
        self.first_rows.reserve(rows + 1)
        self.hashes.reserve(rows)
        self.sizes.reserve(rows)
        extras: u64 = 0
        extras_vary: cython.bint = (
            self.records.bitmaps.size or self.records.uniforms.size or self.records.site_kinds.size
        )
        row: u64
        for row in range(rows):
            if row + 2 * AHEAD < rows:
                ahead: u64 = self.records.name.at(row + 2 * AHEAD)
                prefetch(self.records.names.index.keys.items + 2 * ahead)
                prefetch(self.records.names.starts.items + ahead)
            name: u64 = self.records.name.at(row)
            if not row or name != self.records.name.at(row - 1):
                self.first_rows.push(row)
                self.hashes.push(self.records.names.hash_of(name))
                self.sizes.push(ITEM_HEAD + self.records.names.length_of(name))
            if extras_vary or not row:
                extras = self.size_of_extras(row)
            words: u64 = 1 + self.form.counter_count + extent(self.records.counter_starts, row)
            self.sizes.span(self.sizes.size - 1, 1)[0] += 8 * words + extras
        return self.first_rows.push(rows)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def size_of_extras(self, row: u64) -> u64:
        """What follows the counters is measured by writing it and taking it back."""
        start: u64 = self.out.size
        self.write_extras(row, self.out)
        extras: u64 = self.out.size - start
        self.out.size = start
        return extras

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def make_room(self) -> u64:
        """Return how far in `out` the items will reach at least."""
        total: u64 = 0
        item: u64
        for item in range(self.sizes.size):
            total += self.sizes.at(item)
        self.out.reserve(total + 10 * buckets_for(self.hashes.size) + SLACK)
        return self.out.size + total

    def fault_in(self, start: u64, stop: u64) -> None:
        """Threads that write all over new memory would each clear the same pages, one in vain."""
        with cython.nogil:
            while start < min(stop, self.out.capacity):
                self.out.data[start] = 0
                start += PAGE

    def lay_out(self, faulted_until: u64) -> None:
        self.fault_in(self.out.size, faulted_until)
        with cython.nogil:
            self.lay_out_buckets()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def lay_out_buckets(self) -> cython.int:
        """Place the buckets, each with its length in front. Fill `places` and `heads`."""
        buckets: u64 = buckets_for(self.hashes.size)
        self.heads.grow_to(buckets, 0)
        self.lengths.grow_to(buckets, 0)
        heads: Words = self.heads.span(0, buckets)
        lengths: Words = self.lengths.span(0, buckets)
        item: u64
        bucket: u64
        for item in range(self.hashes.size):
            bucket = self.hashes.at(min(item + 2 * AHEAD, self.hashes.size - 1)) & buckets - 1
            prefetch(heads + bucket)
            prefetch(lengths + bucket)
            bucket = self.hashes.at(item) & buckets - 1
            heads[bucket] += self.sizes.at(item)
            lengths[bucket] += 1

        end: u64 = self.out.size
        for bucket in range(buckets):
            if lengths[bucket] >> 16:
                fail(b"bucket-too-long", end, lengths[bucket])
            end += heads[bucket] + 2 * (lengths[bucket] != 0)
            heads[bucket] = end
        self.out.append_span(end - self.out.size)

        order_from_back(self.hashes, self.order)
        self.places.grow_to(self.hashes.size, 0)
        index: u64
        for index in range(self.order.size):
            item = self.order.at(min(index + 2 * AHEAD, self.order.size - 1))
            prefetch(heads + (self.hashes.at(item) & buckets - 1))
            item = self.order.at(index)
            bucket = self.hashes.at(item) & buckets - 1
            heads[bucket] -= self.sizes.at(item)
            self.places.put(item, heads[bucket])
        for bucket in range(buckets):
            heads[bucket] = heads[bucket] - 2 if lengths[bucket] else 0
        return 0

    def write_items(self, first: u64, stop: u64) -> None:
        """In row order, each to its place: in bucket order, every one of a row's columns would
        miss the cache."""
        out: Buffer = self.out.window()
        item: u64
        with cython.nogil:
            for item in range(first, stop):
                if item + 2 * AHEAD < stop:
                    ahead: u64 = self.records.name.at(self.first_rows.at(item + 2 * AHEAD))
                    prefetch(self.records.names.starts.items + ahead)
                    self.prefetch_item(item + AHEAD, out.capacity)
                bucket: u64 = self.hashes.at(item) & self.heads.size - 1
                out.size = self.places.at(item)
                if out.size == self.heads.at(bucket) + 2:
                    out.patch_uint(out.size - 2, self.lengths.at(bucket), 2)
                self.write_item(item, out)
                if out.size != self.places.at(item) + self.sizes.at(item):
                    out_of_bounds(out.size, self.places.at(item) + self.sizes.at(item))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def prefetch_item(self, item: u64, end: u64) -> cython.int:
        name: Bytes = self.records.names.bytes_of(self.records.name.at(self.first_rows.at(item)))
        bucket: u64 = self.hashes.at(item) & self.heads.size - 1
        prefetch(self.heads.items + bucket)
        prefetch(self.lengths.items + bucket)
        line: u64
        for line in range(4):
            prefetch(name + 64 * line)
            prefetch(self.out.data + min(self.places.at(item) + 64 * line, end))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_item(self, item: u64, out: Buffer) -> cython.int:
        name: u64 = self.records.name.at(self.first_rows.at(item))
        length: u64 = self.records.names.length_of(name)
        out.put_u64(self.hashes.at(item))
        out.put_u64(length)
        out.put_u64(self.sizes.at(item) - ITEM_HEAD - length)
        self.records.names.write(name, out)
        row: u64
        for row in range(self.first_rows.at(item), self.first_rows.at(item + 1)):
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
        target: cython.pointer[u8] = out.append_span(8 * count)
        index: u64
        for index in range(count):
            store(target + 8 * index, counters[index], 8)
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
