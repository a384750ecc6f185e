"""Reads the on-disk hash table of an indexed profile."""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._kernels.checks import ABSENT, MAX, Bytes, fail, u64
from cython.cimports.profdata._kernels.column import Column, Words
from cython.cimports.profdata._kernels.cursor import Cursor, load_u64
from cython.cimports.profdata._kernels.instr.item_format import ITEM_HEAD, ItemFormat
from cython.cimports.profdata._kernels.instr.records import Records
from cython.cimports.profdata._kernels.instr.values import read_value_block
from cython.cimports.profdata._kernels.md5 import hash_names
from cython.cimports.profdata._kernels.names import Names
from cython.cimports.profdata._kernels.pairs import mix
from cython.cimports.profdata._kernels.prefetch import prefetch

BATCH = cython.declare(u64, 128)
EMPTY_VALUE_BLOCK = cython.declare(u64, 8)
SMALLEST_ITEM = cython.declare(u64, 40)


@cython.final
@cython.cclass
class NameBatch:
    """Names with stated hashes. Together, their waits for memory and their MD5s overlap."""

    names: Names
    text: Cursor
    hashes: Column
    starts: Column
    lengths: Column
    numbers: Column
    new: Column
    latest: u64

    def __init__(self, names: Names, text: Cursor) -> None:
        self.names = names
        self.text = text
        self.hashes = Column()
        self.starts = Column()
        self.lengths = Column()
        self.numbers = Column()
        self.new = Column()
        self.latest = MAX

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def read(self, hashed: u64, length: u64) -> cython.int:
        prefetch(self.names.index.slots.items + (mix(hashed, 0) & self.names.index.mask))
        self.hashes.push(hashed)
        self.starts.push(self.text.offset)
        self.lengths.push(length)
        self.text.read_bytes(length)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def settle(self) -> cython.int:
        """Set `numbers`, and start anew. A name is hashed at first sight, and compared later."""
        count: u64 = self.hashes.size
        self.numbers.size = self.new.size = 0
        numbers: Words = self.numbers.append_span(count)
        item: u64
        for item in range(count):
            self.latest = self.names.find_near(self.hashes.at(item), self.latest + 1)
            numbers[item] = self.latest
            if self.latest == ABSENT:
                self.new.push(item)
        if self.new.size:
            self.add_new()
        for item in range(count):
            known: Bytes = self.names.bytes_of(numbers[item])
            prefetch(known)
            prefetch(known + self.lengths.at(item))
        for item in range(count):
            length: u64 = self.lengths.at(item)
            if self.names.length_of(numbers[item]) != length or memcmp(
                self.names.bytes_of(numbers[item]), self.text.span(self.starts.at(item), length), length
            ):
                self.refuse(item)
        self.hashes.size = self.starts.size = self.lengths.size = 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_new(self) -> cython.int:
        count: u64 = self.new.size
        starts: Words = self.new.append_span(3 * count)
        lengths: Words = starts + count
        hashes: Words = lengths + count
        index: u64
        for index in range(count):
            starts[index] = self.starts.at(self.new.at(index))
            lengths[index] = self.lengths.at(self.new.at(index))
        hash_names(self.text.span(0, self.text.end), starts, lengths, hashes, count)
        for index in range(count):
            item: u64 = self.new.at(index)
            if hashes[index] != self.hashes.at(item):
                self.refuse(item)
            name: Bytes = self.text.span(starts[index], lengths[index])
            self.numbers.put(item, self.names.intern_hashed(hashes[index], name, lengths[index]))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def refuse(self, item: u64) -> cython.int:
        return fail(b"name-and-hash-differ", self.starts.at(item), self.hashes.at(item))


@cython.final
@cython.cclass
class TableReader:
    """Reads the buckets under `cursor`, which ends where `offsets` begins."""

    records: Records
    cursor: Cursor
    offsets: Cursor
    mask: u64
    form: ItemFormat
    # The rows from `named_rows` on have a place in the batch for their name.
    batch: NameBatch
    named_rows: u64

    def __init__(self, cursor: Cursor, offsets: Cursor, form: ItemFormat, names: Names) -> None:
        self.records = Records(names)
        self.cursor = cursor
        self.offsets = offsets
        self.mask = (offsets.end - offsets.offset) // 8 - 1
        self.form = form
        self.batch = NameBatch(names, cursor)
        self.named_rows = 0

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

    def finish(self) -> Records:
        """All that was read."""
        self.name_rows()
        self.records.complete_starts()
        return self.records

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def reserve(self, name_count: u64) -> cython.int:
        if not self.records.names.index.size:
            self.records.names.index.make_room(name_count)
            self.records.names.text.reserve(self.cursor.end - self.cursor.offset)
        rows: u64 = name_count + name_count // 64
        self.records.name.reserve(rows)
        self.records.hash.reserve(rows)
        self.records.counter_starts.reserve(rows)
        return self.records.counters.reserve(5 * name_count)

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
            name: u64 = self.batch.hashes.size
            self.batch.read(hashed, name_length)
            self.cursor.expect(data_length, 1)
            end: u64 = self.cursor.offset + data_length
            self.read_record(name, end)
            while self.cursor.offset < end:
                self.read_record(name, end)
            if self.cursor.offset != end:
                fail(b"bad-record", end - data_length, data_length)
        if self.batch.hashes.size >= BATCH:
            self.name_rows()
        return items

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def name_rows(self) -> cython.int:
        self.batch.settle()
        row: u64
        for row in range(self.named_rows, self.records.name.size):
            self.records.name.put(row, self.batch.numbers.at(self.records.name.at(row)))
        self.named_rows = self.records.name.size
        return 0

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
            self.read_bytes_into(
                self.records.bitmaps, self.records.bitmap_starts, self.form.bitmap_width
            )
        if self.form.uniformity:
            self.read_bytes_into(self.records.uniforms, self.records.uniform_starts, 1)
        if self.form.value_kinds:
            if load_u64(self.cursor.span(self.cursor.offset, 8), False) == EMPTY_VALUE_BLOCK:
                self.cursor.read_bytes(8)
            else:
                self.catch_up(self.records.site_starts, self.records.site_kinds)
                read_value_block(self.cursor, self.records, self.form.value_kinds)
        self.records.name.push(name)
        self.records.hash.push(hashed)
        return self.records.counter_starts.push(self.records.counters.size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def catch_up(self, starts: Column, items: Column) -> cython.int:
        """Most files have no such items, so their starts are filled only once there are some."""
        return starts.grow_to(self.records.hash.size + 1, items.size)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def read_bytes_into(self, column: Column, starts: Column, width: u64) -> cython.int:
        count: u64 = self.cursor.read_u64()
        index: u64
        if count:
            self.catch_up(starts, column)
            self.cursor.expect(count, width)
            source: Bytes = self.cursor.read_bytes(count * width + (-count * width & 7))
            for index in range(count):
                column.push(source[index * width])
        return 0
