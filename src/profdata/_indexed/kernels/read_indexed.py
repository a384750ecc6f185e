"""Reads the on-disk hash table of an indexed profile."""

import cython
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.profdata._indexed.kernels.item_format import (
    BATCH,
    FEW,
    ITEM_HEAD,
    Batch,
    Item,
    ItemFormat,
    ItemRow,
    PerItem,
    Texts,
)
from cython.cimports.profdata._instr.kernels.records import Records
from cython.cimports.profdata._instr.kernels.values import read_value_block
from cython.cimports.profdata._native.checks import ABSENT, MAX, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import HOST_IS_BIG_ENDIAN, Cursor, load_u16, load_u64
from cython.cimports.profdata._native.md5 import hash_names
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.pairs import mix
from cython.cimports.profdata._native.prefetch import prefetch

from profdata._base.diagnostics import KernelFault

AHEAD = cython.declare(u64, 2048)
EMPTY_VALUE_BLOCK = cython.declare(u64, 8)
SMALLEST_ITEM = cython.declare(u64, 40)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def load_words(source: Bytes, words: Words, count: u64) -> cython.void:
    if not HOST_IS_BIG_ENDIAN:
        memcpy(words, source, 8 * count)
        return
    index: u64
    for index in range(count):
        words[index] = load_u64(source + 8 * index, False)


@cython.cfunc
@cython.nogil
def find_names(names: Names, items: ItemRow, count: u64, latest: u64) -> cython.int:
    """Number the items whose names are known. `latest` is the number of the item before them."""
    index: u64
    for index in range(count):
        latest = items[index].name = names.find_near(items[index].hash, latest + 1)
    return 0


@cython.cfunc
@cython.nogil
def name_items(
    names: Names, text: Cursor, items: ItemRow, count: u64, hashes: cython.bint
) -> cython.int:
    """A name is hashed the first time that it is seen, and compared after that."""
    new = cython.declare(PerItem)
    new_count: u64 = 0
    index: u64
    for index in range(count):
        new[new_count] = index
        new_count += items[index].name == ABSENT
    if hashes:
        check_hashes(text, items, new, new_count)
    before: u64 = names.index.size
    for index in range(new_count):
        item: ItemRow = items + new[index]
        item.name = names.intern_hashed(item.hash, text.span(item.start, item.length), item.length)
    if names.index.size - before == count:
        return 0
    known = cython.declare(Texts)
    for index in range(count):
        known[index] = names.bytes_of(items[index].name)
        if names.length_of(items[index].name) != items[index].length:
            fail(b"name-and-hash-differ", items[index].start, items[index].hash)
        prefetch(known[index])
        prefetch(known[index] + items[index].length // 2)
        prefetch(known[index] + items[index].length)
    for index in range(count):
        item = items + index
        if memcmp(known[index], text.span(item.start, item.length), item.length):
            fail(b"name-and-hash-differ", item.start, item.hash)
    return 0


@cython.cfunc
@cython.nogil
def check_hashes(text: Cursor, items: ItemRow, new: Words, count: u64) -> cython.int:
    """Refuse a name whose hash is not the stated one. `new` has the indexes of the items."""
    starts = cython.declare(PerItem)
    lengths = cython.declare(PerItem)
    hashes = cython.declare(PerItem)
    index: u64
    for index in range(count):
        starts[index] = items[new[index]].start
        lengths[index] = items[new[index]].length
    if count:
        hash_names(text.span(0, text.end), text.end, starts, lengths, hashes, count)
    for index in range(count):
        item: ItemRow = items + new[index]
        if hashes[index] != item.hash:
            fail(b"name-and-hash-differ", item.start, item.hash)
    return 0


@cython.final
@cython.cclass
class TableReader:
    """Reads the buckets under `cursor`, which ends where `offsets` begins.

    It takes each step for a batch of items, so that their waits for memory and their MD5s overlap.
    """

    records: Records
    cursor: Cursor
    offsets: Cursor
    mask: u64
    form: ItemFormat
    items: Batch
    # Where the current bucket starts, and how many of its items are still to come.
    bucket: u64
    left: u64
    # The hashes of the names are verified in the batches that start before this offset.
    verified_until: u64
    keeps_names: cython.bint

    def __init__(
        self, cursor: Cursor, offsets: Cursor, form: ItemFormat, names: Names | None
    ) -> None:
        """Without `names`, the names are only checked, and every record gets an empty one."""
        self.keeps_names = names is not None
        self.records = Records(Names() if names is None else names)
        if names is None:
            self.records.names.add(b"")
        self.cursor = cursor
        self.offsets = offsets
        self.mask = (offsets.end - offsets.offset) // 8 - 1
        self.form = form
        self.verified_until = MAX

    def read_all(self, name_count: u64) -> None:
        start: u64 = self.cursor.offset
        self.cursor.expect(name_count, SMALLEST_ITEM)
        try:
            with cython.nogil:
                self.reserve(name_count)
                self.read_items(name_count, BATCH)
        except KernelFault:
            # A batch may stumble over a consequence first. Item by item, the cause comes first.
            self.cursor.offset = start
            self.left = 0
            self.read_items(name_count, 1)
            raise

    def read_all_checking_start(self, name_count: u64, until: u64) -> None:
        """As `read_all`, but from about the offset `until` on, take the names' hashes on trust."""
        self.verified_until = until
        self.read_all(name_count)

    def check_rest(self, name_count: u64, until: u64) -> None:
        """Verify the hashes that `read_all_checking_start` does not, and read nothing else."""
        with cython.nogil:
            while name_count:
                size: u64 = min(name_count, cython.cast(u64, BATCH))
                is_left: cython.bint = self.cursor.offset >= until
                self.cursor.offset = self.list_items(size)
                if is_left:
                    self.check_listed(size)
                name_count -= size

    def read_bucket_of(self, hashed: u64) -> None:
        offset: u64 = load_u64(
            self.offsets.span(self.offsets.offset + 8 * (hashed & self.mask), 8), False
        )
        if offset:
            count: u64 = load_u16(self.cursor.span(offset, 2), False)
            self.cursor.offset = offset
            self.read_items(count if count else 1, 1)

    def finish(self) -> Records:
        """All that was read."""
        self.records.complete_starts()
        return self.records

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def check_listed(self, count: u64) -> cython.int:
        indexes = cython.declare(PerItem)
        index: u64
        for index in range(count):
            indexes[index] = index
        return check_hashes(self.cursor, self.items, indexes, count)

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
    @cython.nogil
    @cython.exceptval(-1)
    def read_items(self, count: u64, batch: u64) -> cython.int:
        """They must fill whole buckets."""
        latest: u64 = MAX
        knows_names: cython.bint = self.records.names.index.size != 0
        index: u64
        while count:
            size: u64 = min(count, batch)
            verifies: cython.bint = self.cursor.offset < self.verified_until
            end: u64 = self.list_items(size)
            if self.keeps_names:
                if knows_names:
                    find_names(self.records.names, self.items, size, latest)
                name_items(self.records.names, self.cursor, self.items, size, verifies)
            elif verifies:
                self.check_listed(size)
            latest = self.items[size - 1].name
            index = 0
            while index < size:
                index += self.read_plain_items(cython.address(self.items[index]), size - index)
                if index < size:
                    self.read_item(cython.address(self.items[index]))
                    index += 1
            self.cursor.offset = end
            count -= size
        if self.left:
            fail(b"bad-hash-table", self.cursor.offset, self.left)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def list_items(self, count: u64) -> u64:
        """Fill `items`, but look up none of their names. Return where the last one ends."""
        offsets: Bytes = self.offsets.span(self.offsets.offset, 8 * (self.mask + 1))
        slots: Words = self.records.names.index.slots.span(0, self.records.names.index.mask + 1)
        slot_mask: u64 = self.records.names.index.mask
        offset: u64 = self.cursor.offset
        bucket: u64 = self.bucket
        left: u64 = self.left
        index: u64
        line: u64
        name: u64 = ABSENT if self.keeps_names else 0
        for index in range(count):
            for line in range(4):
                prefetch(self.cursor.data + min(offset + AHEAD + 64 * line, self.cursor.end))
            # Whether a bucket opens here is unpredictable, so it is a mask and not a branch.
            opens: u64 = -cython.cast(u64, left == 0)
            left |= opens & load_u16(self.cursor.span(offset, 2), False)
            bucket ^= opens & (bucket ^ offset)
            offset += opens & 2
            head: Bytes = self.cursor.span(offset, ITEM_HEAD)
            hashed: u64 = load_u64(head, False)
            if not left or load_u64(offsets + 8 * (hashed & self.mask), False) != bucket:
                fail(b"bad-hash-table", bucket, hashed)
            prefetch(slots + (mix(hashed, 0) & slot_mask))
            length: u64 = load_u64(head + 8, False)
            item: Item = Item(hashed, offset + ITEM_HEAD, length, load_u64(head + 16, False), name)
            self.cursor.span(item.start, item.length)
            self.cursor.span(item.start + item.length, item.data_length)
            self.items[index] = item
            offset = item.start + item.length + item.data_length
            left -= 1
        self.bucket = bucket
        self.left = left
        return offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_plain_items(self, items: ItemRow, count: u64) -> u64:
        """Read items for as long as each is one record with only counters. Return how many.

        Nearly all items of a coverage profile are so, and this is twice as fast as `read_item`.
        """
        if not self.form.counter_count:
            return 0
        empty_words: u64 = (self.form.bitmap_width != 0) + self.form.uniformity
        value_words: u64 = self.form.value_kinds != 0
        end: u64 = items[count - 1].start + items[count - 1].length + items[count - 1].data_length
        # A fixed number of counters is copied where that is enough, and the rest is overwritten.
        if self.cursor.end - end < 8 * FEW:
            return 0
        text: Bytes = self.cursor.span(0, end + 8 * FEW)
        total: u64 = self.records.counters.size
        self.records.counters.reserve((end - items[0].start) // 8 + FEW)
        counters: Words = self.records.counters.items
        names: Words = self.records.name.append_span(count)
        hashes: Words = self.records.hash.append_span(count)
        ends: Words = self.records.counter_starts.append_span(count)
        done: u64 = 0
        index: u64
        while done < count:
            record: Bytes = text + items[done].start + items[done].length
            size: u64 = load_u64(record + 8, False)
            words: u64 = 2 + size + empty_words + value_words
            if size - 1 >= end or 8 * words != items[done].data_length:
                break
            extras: Bytes = record + 16 + 8 * size
            unusual: u64 = 0
            for index in range(empty_words):
                unusual |= load_u64(extras + 8 * index, False)
            if value_words:
                unusual |= load_u64(extras + 8 * empty_words, False) ^ EMPTY_VALUE_BLOCK
            if unusual:
                break
            load_words(record + 16, counters + total, FEW)
            if size > FEW:
                load_words(record + 16, counters + total, size)
            total += size
            names[done] = items[done].name
            hashes[done] = load_u64(record, False)
            ends[done] = total
            done += 1
        self.records.counters.size = total
        self.records.name.size -= count - done
        self.records.hash.size -= count - done
        self.records.counter_starts.size -= count - done
        return done

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def read_item(self, item: ItemRow) -> cython.int:
        start: u64 = item.start + item.length
        end: u64 = start + item.data_length
        self.cursor.offset = start
        self.read_record(item.name, end)
        while self.cursor.offset < end:
            self.read_record(item.name, end)
        if self.cursor.offset != end:
            fail(b"bad-record", start, item.data_length)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def read_record(self, name: u64, end: u64) -> cython.int:
        start: u64 = self.cursor.offset
        head: Bytes = self.cursor.read_bytes(16 if self.form.counter_count else 8)
        count: u64 = (
            load_u64(head + 8, False) if self.form.counter_count else (end - start - 8) // 8
        )
        if count == 0:
            fail(b"bad-record", start, 0)
        self.cursor.expect(count, 8)
        source: Bytes = self.cursor.read_bytes(8 * count)
        load_words(source, self.records.counters.append_span(count), count)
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
        self.records.hash.push(load_u64(head, False))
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
        count: u64 = load_u64(self.cursor.read_bytes(8), False)
        return self.push_bytes(column, starts, count, width) if count else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def push_bytes(self, column: Column, starts: Column, count: u64, width: u64) -> cython.int:
        self.catch_up(starts, column)
        self.cursor.expect(count, width)
        source: Bytes = self.cursor.read_bytes(count * width + (-count * width & 7))
        index: u64
        for index in range(count):
            column.push(source[index * width])
        return 0
