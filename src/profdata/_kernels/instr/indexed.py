"""The on-disk hash table of an indexed profile, read and written."""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._kernels.buffer import Buffer, store
from cython.cimports.profdata._kernels.checks import ABSENT, MAX, Bytes, fail, u8, u64
from cython.cimports.profdata._kernels.column import Column, Words
from cython.cimports.profdata._kernels.cursor import Cursor, load_u64
from cython.cimports.profdata._kernels.instr.records import Records, extent
from cython.cimports.profdata._kernels.instr.values import read_value_block, write_value_block
from cython.cimports.profdata._kernels.md5 import hash_name
from cython.cimports.profdata._kernels.names import Names
from cython.cimports.profdata._kernels.prefetch import prefetch

# Room for the sections that follow the table, so that the buffer need not move for them.
AHEAD = cython.declare(u64, 8)
SLACK = cython.declare(u64, 1 << 20)
EMPTY_VALUE_BLOCK = cython.declare(u64, 8)
ITEM_HEAD = cython.declare(u64, 24)
SMALLEST_ITEM = cython.declare(u64, 40)


@cython.final
@cython.cclass
class ItemFormat:
    """What follows a function's hash. `bitmap_width` is the size of a stored byte, or 0."""

    counter_count: cython.bint
    bitmap_width: u64
    uniformity: cython.bint
    value_kinds: u64

    def __init__(
        self, *, counter_count: bool, bitmap_width: int, uniformity: bool, value_kinds: int
    ) -> None:
        self.counter_count = counter_count
        self.bitmap_width = bitmap_width
        self.uniformity = uniformity
        self.value_kinds = value_kinds


@cython.final
@cython.cclass
class TableReader:
    """Fills `records` from the buckets under `cursor`, which ends where `offsets` begins."""

    records = cython.declare(Records, visibility="readonly")
    cursor: Cursor
    offsets: Cursor
    mask: u64
    form: ItemFormat
    last_name: u64

    def __init__(self, cursor: Cursor, offsets: Cursor, form: ItemFormat, names: Names) -> None:
        self.records = Records(names)
        self.cursor = cursor
        self.offsets = offsets
        self.mask = (offsets.end - offsets.offset) // 8 - 1
        self.form = form
        self.last_name = MAX

    def read_all(self, name_count: u64) -> None:
        with cython.nogil:
            self.cursor.expect(name_count, SMALLEST_ITEM)
            self.reserve(name_count)
            while name_count:
                items: u64 = self.read_bucket()
                if items > name_count:
                    fail(b"bad-hash-table", self.cursor.offset, name_count)
                name_count -= items

    def read_bucket_of(self, hashed: u64) -> None:
        offset: u64 = self.bucket_offset(hashed)
        if offset:
            self.cursor.span(offset, 0)
            self.cursor.offset = offset
            self.read_bucket()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def reserve(self, name_count: u64) -> cython.int:
        if not self.records.names.index.size:
            self.records.names.index.make_room(name_count)
            self.records.names.text.reserve(self.cursor.end - self.cursor.offset)
        return self.records.reserve(name_count + name_count // 64, 5 * name_count)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def bucket_offset(self, hashed: u64) -> u64:
        return load_u64(self.offsets.span(self.offsets.offset + 8 * (hashed & self.mask), 8), False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_bucket(self) -> u64:
        start: u64 = self.cursor.offset
        items: u64 = self.cursor.read_u16()
        if items == 0:
            fail(b"bad-hash-table", start, 0)
        _: u64
        for _ in range(items):
            head: Bytes = self.cursor.read_bytes(ITEM_HEAD)
            hashed: u64 = load_u64(head, False)
            if self.bucket_offset(hashed) != start:
                fail(b"bad-hash-table", start, hashed)
            name_length: u64 = load_u64(head + 8, False)
            data_length: u64 = load_u64(head + 16, False)
            name: u64 = self.read_name(hashed, name_length)
            self.cursor.expect(data_length, 1)
            end: u64 = self.cursor.offset + data_length
            self.read_record(name, end)
            while self.cursor.offset < end:
                self.read_record(name, end)
            if self.cursor.offset != end:
                fail(b"bad-record", end - data_length, data_length)
        return items

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_name(self, hashed: u64, length: u64) -> u64:
        """A name is hashed the first time it is seen, and compared after that."""
        start: u64 = self.cursor.offset
        text: Bytes = self.cursor.read_bytes(length)
        name: u64 = self.records.names.find_near(hashed, self.last_name + 1)
        if name == ABSENT:
            if hash_name(text, length) != hashed:
                fail(b"name-and-hash-differ", start, hashed)
            name = self.records.names.intern_hashed(hashed, text, length)
        elif self.records.names.length_of(name) != length or memcmp(
            self.records.names.bytes_of(name), text, length
        ):
            fail(b"name-and-hash-differ", start, hashed)
        self.last_name = name
        return name

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_record(self, name: u64, end: u64) -> cython.int:
        start: u64 = self.cursor.offset
        hashed: u64 = self.cursor.read_u64()
        count: u64 = (end - self.cursor.offset) // 8
        if self.form.counter_count:
            count = self.cursor.read_u64()
        if count == 0:
            fail(b"bad-record", start, 0)
        self.cursor.expect(count, 8)
        source: Bytes = self.cursor.read_bytes(8 * count)
        counters: Words = self.records.counters.append_span(count)
        index: u64
        for index in range(count):
            counters[index] = load_u64(source + 8 * index, False)
        if self.form.bitmap_width:
            self.read_bytes_into(self.records.bitmaps, self.form.bitmap_width)
        if self.form.uniformity:
            self.read_bytes_into(self.records.uniforms, 1)
        if self.form.value_kinds:
            if load_u64(self.cursor.span(self.cursor.offset, 8), False) == EMPTY_VALUE_BLOCK:
                self.cursor.read_bytes(8)
            else:
                read_value_block(self.cursor, self.records, self.form.value_kinds)
        return self.records.end_row(name, hashed)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def read_bytes_into(self, column: Column, width: u64) -> cython.int:
        count: u64 = self.cursor.read_u64()
        index: u64
        if count:
            self.cursor.expect(count, width)
            source: Bytes = self.cursor.read_bytes(count * width + (-count * width & 7))
            for index in range(count):
                column.push(source[index * width])
        return 0


@cython.final
@cython.cclass
class TableWriter:
    """Writes records, sorted by name, in the order that LLVM's own chained table gives them."""

    records: Records
    form: ItemFormat
    out: Buffer
    # An item is a name: its first row, its hash, the next of its chain, and its place in the file.
    first_rows: Column
    hashes: Column
    following: Column
    places: Column
    heads: Column
    old_heads: Column

    def __init__(self, records: Records, form: ItemFormat, out: Buffer) -> None:
        self.records = records
        self.form = form
        self.out = out
        self.first_rows = Column()
        self.hashes = Column()
        self.following = Column()
        self.places = Column()
        self.heads = Column()
        self.old_heads = Column()

    def write(self) -> int:
        """Write the buckets, then their offsets. Return where the offsets' header starts."""
        with cython.nogil:
            self.chain_names()
            self.write_buckets()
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
    def chain_names(self) -> cython.int:
        self.rechain(64)
        row: u64
        for row in range(self.records.name.size):
            name: u64 = self.records.name.at(row)
            if row and name == self.records.name.at(row - 1):
                continue
            self.first_rows.push(row)
            self.hashes.push(self.records.names.hash_of(name))
            self.following.push(ABSENT)
            if 4 * self.hashes.size >= 3 * self.heads.size:
                self.rechain(2 * self.heads.size)
            self.put_in_front(self.hashes.size - 1)
        self.first_rows.push(self.records.name.size)
        buckets: u64 = 1
        while self.hashes.size > 2 and buckets <= 4 * self.hashes.size // 3:
            buckets *= 2
        if buckets != self.heads.size:
            self.rechain(buckets)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def put_in_front(self, item: u64) -> cython.int:
        bucket: u64 = self.hashes.at(item) & self.heads.size - 1
        self.following.put(item, self.heads.at(bucket))
        return self.heads.put(bucket, item)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rechain(self, buckets: u64) -> cython.int:
        self.old_heads.size = 0
        self.old_heads.push_range(self.heads, 0, self.heads.size)
        self.heads.size = 0
        self.heads.grow_to(buckets, ABSENT)
        bucket: u64
        for bucket in range(self.old_heads.size):
            item: u64 = self.old_heads.at(bucket)
            while item != ABSENT:
                after: u64 = self.following.at(item)
                self.put_in_front(item)
                item = after
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def measure_items(self) -> u64:
        """Note each item's size, by writing its records and taking them back. Return the sum."""
        start: u64 = self.out.size
        total: u64 = 0
        self.places.reserve(self.hashes.size)
        item: u64
        for item in range(self.hashes.size):
            self.write_records(item)
            name: u64 = self.records.name.at(self.first_rows.at(item))
            size: u64 = ITEM_HEAD + self.records.names.length_of(name) + self.out.size - start
            self.places.push(size)
            total += size
            self.out.size = start
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def lay_out_buckets(self) -> cython.int:
        """Turn sizes into file offsets in `places`, and chains into file offsets in `heads`."""
        bucket: u64
        for bucket in range(self.heads.size):
            item: u64 = self.heads.at(bucket)
            start: u64 = self.out.size
            if item == ABSENT:
                self.heads.put(bucket, 0)
                continue
            self.heads.put(bucket, start)
            self.out.append_span(2)
            items: u64 = 0
            while item != ABSENT:
                size: u64 = self.places.at(item)
                self.places.put(item, self.out.size)
                self.out.append_span(size)
                item = self.following.at(item)
                items += 1
            if items >> 16:
                fail(b"bucket-too-long", start, items)
            self.out.patch_uint(start, items, 2)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_buckets(self) -> cython.int:
        """Items are written in row order, each to its place: in bucket order, every one of a
        row's columns would miss the cache."""
        self.out.reserve(self.measure_items() + 10 * self.heads.size + SLACK)
        self.lay_out_buckets()
        end: u64 = self.out.size
        item: u64
        for item in range(self.hashes.size):
            if item + AHEAD < self.hashes.size:
                self.prefetch_item(item + AHEAD, end)
            self.out.size = self.places.at(item)
            self.write_item(item)
        self.out.size = end
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def prefetch_item(self, item: u64, end: u64) -> cython.int:
        name: Bytes = self.records.names.bytes_of(self.records.name.at(self.first_rows.at(item)))
        line: u64
        for line in range(3):
            prefetch(name + 64 * line)
            prefetch(self.out.data + min(self.places.at(item) + 64 * line, end))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_item(self, item: u64) -> cython.int:
        name: u64 = self.records.name.at(self.first_rows.at(item))
        self.out.put_u64(self.hashes.at(item))
        self.out.put_u64(self.records.names.length_of(name))
        length_at: u64 = self.out.size
        self.out.put_u64(0)
        self.records.names.write(name, self.out)
        start: u64 = self.out.size
        self.write_records(item)
        return self.out.patch_uint(length_at, self.out.size - start, 8)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def write_records(self, item: u64) -> cython.int:
        row: u64
        for row in range(self.first_rows.at(item), self.first_rows.at(item + 1)):
            self.write_record(row)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_record(self, row: u64) -> cython.int:
        count: u64 = extent(self.records.counter_starts, row)
        self.out.put_u64(self.records.hash.at(row))
        if self.form.counter_count:
            self.out.put_u64(count)
        counters: Words = self.records.counters.span(self.records.counter_starts.at(row), count)
        target: cython.pointer[u8] = self.out.append_span(8 * count)
        index: u64
        for index in range(count):
            store(target + 8 * index, counters[index], 8)
        if self.form.bitmap_width:
            self.write_bytes(
                self.records.bitmaps, self.records.bitmap_starts, row, self.form.bitmap_width
            )
        if self.form.uniformity:
            self.write_bytes(self.records.uniforms, self.records.uniform_starts, row, 1)
        if self.form.value_kinds:
            write_value_block(self.out, self.records, row)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_bytes(self, column: Column, starts: Column, row: u64, width: u64) -> cython.int:
        if not column.size:
            return self.out.put_u64(0)
        count: u64 = extent(starts, row)
        self.out.put_u64(count)
        index: u64
        for index in range(count):
            self.out.put_uint(column.at(starts.at(row) + index), width)
        return self.out.put_repeated(0, -count * width & 7)
