"""Reads the parts that Binary, Compact Binary and Extensible Binary are made of."""

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._sample.kernels.name_cache import NameCache
from cython.cimports.profdata._sample.kernels.order import Order
from cython.cimports.profdata._sample.kernels.read_binary import read_count
from cython.cimports.profdata._sample.kernels.table import (
    MAX_DEPTH,
    MAX_LINE,
    NO_CALLERS,
    Range,
    RecordRow,
    SampleTable,
    frame_in,
    location_at,
    size_of,
)

# The smallest inlinee has a line, a discriminator, a name, a total and two list lengths.
LEAST_INLINEE_BYTES = cython.declare(u64, 6)
MOST_RESERVED = cython.declare(u64, 4 << 20)
# A stretch of zero bytes reads as the same function again and again, which would take much memory.
# A file may therefore have only this many more functions than it has names and contexts.
MOST_REPEATS = cython.declare(u64, 1 << 16)
# Each target of a call is compared with all before it, so longer lists are left to the sort.
FEW_TARGETS = cython.declare(u64, 8)
AHEAD = cython.declare(u64, 16)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def read_location(cursor: Cursor, line_limit: u64, location: cython.pointer[u64]) -> cython.int:
    start: u64 = cursor.offset
    line: u64 = cursor.read_uleb()
    discriminator: u64 = cursor.read_uleb()
    if line > line_limit:
        fail(b"line-too-large", start, line)
    if discriminator > U32_MAX:
        fail(b"discriminator-too-large", start, discriminator)
    location[0] = location_at(line, discriminator)
    return 0


@cython.cfunc
@cython.nogil
def read_string(cursor: Cursor, length: cython.pointer[u64]) -> Bytes:
    rest: u64 = cursor.end - cursor.offset
    start: Bytes = cursor.span(cursor.offset, rest)
    end: Bytes = cython.cast(Bytes, memchr(start, 0, rest))
    length[0] = end - start if end else rest
    return cursor.read_bytes(length[0] + 1)


def skip_strings(cursor: Cursor, count: u64) -> None:
    """Move past `count` strings, each of which ends with a NUL."""
    length: u64 = 0
    _: u64
    with cython.nogil:
        for _ in range(count):
            read_string(cursor, cython.address(length))


def read_numbers(cursor: Cursor, width: u64) -> Column:
    """A count, and that many rows of `width` numbers."""
    numbers: Column = Column()
    _: u64
    with cython.nogil:
        count: u64 = cursor.read_uleb()
        cursor.expect(count, width)
        for _ in range(count * width):
            numbers.push(cursor.read_uleb())
    return numbers


@cython.final
@cython.cclass
class BinaryReader:
    """Fills `table`. A key is an index into the contexts if there are any, else into the names.

    If `repeats` is set at the end, the table lists something twice and must be rebuilt.
    """

    table = cython.declare(SampleTable, visibility="readonly")
    cache: NameCache
    order: Order
    # The number of each name in the file's table; the leaf and the callers of each context.
    names: Column
    contexts: Column
    keyed_by_context = cython.declare(cython.bint, visibility="public")
    has_vtables = cython.declare(cython.bint, visibility="public")
    # Version 100 has no table of names: it spells each name in place. It has no inlinees either.
    spelled_names = cython.declare(cython.bint, visibility="public")
    # How many inlinees were announced and not yet read. The rest of the file must have room for
    # all.
    promised: u64
    # Whether the file's names are sorted, as LLVM writes them, so that indexes compare as names do.
    has_sorted_names: cython.bint
    # Whether the present function's rows have all come in the table's order, as they mostly do.
    in_order: cython.bint
    # The (name, callers) of each function, numbered as in `rows`.
    functions: PairIndex
    rows: Column

    def __init__(self, cache: NameCache, hashed: bool) -> None:
        self.table = SampleTable(cache.names, hashed)
        self.cache = cache
        self.order = Order(self.table)
        self.names = Column()
        self.contexts = Column()
        self.functions = PairIndex()
        self.rows = Column()

    def read_names(self, cursor: Cursor, fixed_width: cython.bint = False) -> None:
        """A file has one table of names."""
        starts: Column = Column()
        lengths: Column = Column()
        length: u64 = 0
        _: u64
        with cython.nogil:
            self.names.size = 0
            count: u64 = cursor.read_uleb()
            cursor.expect(count, 8 if fixed_width else 1)
            for _ in range(count):
                if self.table.hashed:
                    hashed: u64 = cursor.read_u64() if fixed_width else cursor.read_uleb()
                    self.names.push(self.cache.intern_hash(hashed))
                else:
                    starts.push(cursor.offset)
                    read_string(cursor, cython.address(length))
                    lengths.push(length)
            if not self.table.hashed:
                self.cache.intern_all(cursor, starts, lengths, self.names)
        self.has_sorted_names = self.rank_names()
        if self.has_sorted_names:
            self.order.ranks = self.cache.ranks

    def read_contexts(self, cursor: Cursor) -> None:
        _: u64
        with cython.nogil:
            self.contexts.size = 0
            for _ in range(cursor.read_uleb()):
                self.read_context(cursor)

    def read_functions(self, cursor: Cursor) -> None:
        """Up to the cursor's end."""
        size: u64 = min(cursor.end - cursor.offset, MOST_RESERVED)
        with cython.nogil:
            # Enough for most profiles, which spares copying. Pages that stay unused cost nothing.
            self.table.records.reserve(size)
            self.table.lines.reserve(size // 3)
            self.table.tallies.reserve(size // 3)
            while cursor.offset < cursor.end:
                self.read_function(cursor)
                if self.table.functions.size > self.names.size + self.contexts.size + MOST_REPEATS:
                    fail(b"too-many-repeats", cursor.offset, MOST_REPEATS)

    def read_functions_at(self, cursor: Cursor, base: u64, entries: Column, wanted: Column) -> None:
        """The functions whose name, or leaf, has one of the `wanted` hashes.

        `entries` has a key and an offset from `base` for each function.
        """
        hashes: PairIndex = PairIndex()
        index: u64
        with cython.nogil:
            for index in range(wanted.size):
                hashes.intern(wanted.at(index), 0)
            for index in range(entries.size // 2):
                name: u64 = self.name_for(entries.at(2 * index), base)
                if hashes.find(self.table.names.hash_of(name), 0) != ABSENT:
                    offset: u64 = entries.at(2 * index + 1)
                    if offset >= cursor.end - base:
                        fail(b"bad-offset", base, offset)
                    cursor.offset = base + offset
                    if self.table.record(self.read_function(cursor)).name != name:
                        fail(b"bad-offset", base, offset)

    def end_functions(self) -> None:
        """Call once all functions are read."""
        index: u64
        with cython.nogil:
            self.functions.make_room(self.table.functions.size)
            for index in range(self.table.functions.size):
                prefetch(self.table.function(min(index + AHEAD, self.table.functions.size - 1)))
                record: RecordRow = self.table.function(index)
                if self.functions.intern(record.name, record.location) == self.rows.size:
                    self.rows.push(self.table.functions.at(index))
            self.order.repeats |= self.rows.size != self.table.functions.size
            self.order.sort_functions()

    def continue_with(self, table: SampleTable) -> None:
        """After `end_functions`, take this table, which has the same names and no repeats."""
        frames: Column = Column()
        index: u64
        frame: u64
        for index in range(self.contexts.size // 2):
            self.table.context(self.contexts.at(2 * index), self.contexts.at(2 * index + 1), frames)
            callers: u64 = NO_CALLERS
            for frame in range(frames.size // 2 - 1):
                name: u64 = frames.at(2 * frame)
                callers = frame_in(table.frames, callers, name, frames.at(2 * frame + 1))
            self.contexts.put(2 * index + 1, callers)
        self.table, self.order = table, Order(table)
        self.functions, self.rows = PairIndex(), Column()
        self.end_functions()

    @property
    def repeats(self) -> bool:
        return bool(self.order.repeats)

    def read_metadata(
        self,
        cursor: Cursor,
        checksums: cython.bint,
        attributes: cython.bint,
        nested: cython.bint,
        apply: cython.bint = True,
    ) -> None:
        """After `end_functions`. Entries for records that are not in the table are passed over."""
        with cython.nogil:
            while cursor.offset < cursor.end:
                start: u64 = cursor.offset
                key: u64 = cursor.read_uleb()
                entry: u64 = self.functions.find(self.name_for(key, start), self.callers_for(key))
                row: u64 = self.rows.at(entry) if apply and entry != ABSENT else ABSENT
                self.read_entry(cursor, row, checksums, attributes, nested, 0)

    @cython.cfunc
    @cython.exceptval(-1)
    def rank_names(self) -> cython.bint:
        """Whether the names are sorted. If so, each one's index becomes its rank."""
        index: u64
        with cython.nogil:
            self.cache.ranks.grow_to(self.table.names.index.size, 0)
            for index in range(self.names.size):
                name: u64 = self.names.at(index)
                if index and self.table.compare_names(self.names.at(index - 1), name) >= 0:
                    return False
                self.cache.ranks.put(name, index)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_context(self, cursor: Cursor) -> cython.int:
        frames: u64 = cursor.read_uleb()
        if not frames:
            fail(b"empty-context", cursor.offset - 1, 0)
        callers: u64 = NO_CALLERS
        location: u64 = 0
        while True:
            name: u64 = self.names.at(self.read_index(cursor))
            read_location(cursor, U32_MAX, cython.address(location))
            frames -= 1
            if not frames:
                self.contexts.push(name)
                return self.contexts.push(callers)
            callers = frame_in(self.table.frames, callers, name, location)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def read_index(self, cursor: Cursor) -> u64:
        """Read an index into `names`."""
        start: u64 = cursor.offset
        if self.spelled_names:
            length: u64 = 0
            name: Bytes = read_string(cursor, cython.address(length))
            self.names.push(self.cache.intern(name, length))
            return self.names.size - 1
        index: u64 = read_count(cursor)
        if index >= self.names.size:
            fail(b"bad-name-index", start, index)
        return index

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def name_for(self, key: u64, place: u64) -> u64:
        if self.keyed_by_context:
            if key >= self.contexts.size // 2:
                fail(b"bad-context-index", place, key)
            return self.contexts.at(2 * key)
        if key >= self.names.size:
            fail(b"bad-name-index", place, key)
        return self.names.at(key)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def callers_for(self, key: u64) -> u64:
        return self.contexts.at(2 * key + 1) if self.keyed_by_context else NO_CALLERS

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_function(self, cursor: Cursor) -> u64:
        """Return its row."""
        row: u64 = self.table.new_records(1)
        self.table.functions.push(row)
        record: RecordRow = self.table.record(row)
        self.in_order = True
        if self.spelled_names:
            record.name = self.names.at(self.read_index(cursor))
            record.total = cursor.read_uleb()
            record.head = cursor.read_uleb()
            self.read_lines(cursor, record)
        else:
            record.head = cursor.read_uleb()
            start: u64 = cursor.offset
            key: u64 = cursor.read_uleb()
            self.read_record(cursor, row, 0)
            record = self.table.record(row)
            record.name = self.name_for(key, start)
            record.location = self.callers_for(key)
        if not self.in_order:
            self.sort_record(record)
        return row

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def sort_record(self, record: RecordRow) -> cython.int:
        """Put the rows under it in order, and notice any that are there twice."""
        row: u64
        for row in range(record.inlinees.start, record.inlinees.stop):
            self.sort_record(self.table.record(row))
        self.order.sort_lines(record.lines)
        if size_of(record.targets) > 1:
            self.order.sort_tallies(record.targets, True)
        if size_of(record.vtables) > 1:
            self.order.sort_tallies(record.vtables, False)
        if size_of(record.inlinees) > 1:
            self.order.sort_inlinees(record.inlinees)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_record(self, cursor: Cursor, row: u64, depth: u64) -> cython.int:
        """Read the part of a record that starts with its total."""
        if depth > MAX_DEPTH:
            fail(b"too-deep", cursor.offset, depth)
        record: RecordRow = self.table.record(row)
        record.total = read_count(cursor)
        self.read_lines(cursor, record)
        count: u64 = cursor.read_uleb()
        if count:
            self.read_inlinees(cursor, row, count, depth)
        if self.has_vtables:
            self.read_vtables(cursor, self.table.record(row))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_lines(self, cursor: Cursor, record: RecordRow) -> cython.int:
        record.lines.start = self.table.line_rows()
        record.targets.start = self.table.tally_rows()
        location: u64 = 0
        lowest: u64 = 0
        _: u64
        for _ in range(cursor.read_uleb()):
            read_location(cursor, MAX_LINE, cython.address(location))
            if location < lowest:
                self.in_order = False
            lowest = location + 1
            self.table.push_line(location, read_count(cursor))
            count: u64 = cursor.read_uleb()
            if count:
                self.read_tallies(cursor, location, count)
        record.lines.stop = self.table.line_rows()
        record.targets.stop = self.table.tally_rows()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_tallies(self, cursor: Cursor, location: u64, count: u64) -> cython.int:
        """They are in order if their counts fall, and their names rise where counts are equal."""
        first: u64 = self.table.tally_rows()
        last_index: u64 = 0
        last_calls: u64 = 0
        taken: u64
        other: u64
        for taken in range(count):
            index: u64 = self.read_index(cursor)
            name: u64 = self.names.at(index)
            calls: u64 = read_count(cursor)
            if taken > FEW_TARGETS or (
                taken and not self.precedes(~last_calls, last_index, ~calls, index)
            ):
                self.in_order = False
            for other in range(first, first + taken * self.in_order):
                if self.table.tally(other).name == name:
                    self.in_order = False
            self.table.push_tally(location, name, calls)
            last_index, last_calls = index, calls
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def precedes(self, key: u64, index: u64, next_key: u64, next_index: u64) -> cython.bint:
        """Whether a row is sure to come before the next: by its key, and then by its name."""
        return key < next_key or (key == next_key and self.has_sorted_names and index < next_index)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_inlinees(self, cursor: Cursor, row: u64, count: u64, depth: u64) -> cython.int:
        cursor.expect(count, LEAST_INLINEE_BYTES)
        self.promised += count
        cursor.expect(self.promised, LEAST_INLINEE_BYTES)
        first: u64 = self.table.new_records(count)
        self.table.record(row).inlinees = Range(first, first + count)
        last_index: u64 = 0
        last_location: u64 = 0
        for row in range(first, first + count):
            self.promised -= 1
            inlinee: RecordRow = self.table.record(row)
            read_location(cursor, MAX_LINE, cython.address(inlinee.location))
            index: u64 = self.read_index(cursor)
            inlinee.name = self.names.at(index)
            if row > first and not self.precedes(
                last_location, last_index, inlinee.location, index
            ):
                self.in_order = False
            last_index, last_location = index, inlinee.location
            self.read_record(cursor, row, depth + 1)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_vtables(self, cursor: Cursor, record: RecordRow) -> cython.int:
        record.vtables.start = self.table.tally_rows()
        location: u64 = 0
        _: u64
        for _ in range(cursor.read_uleb()):
            read_location(cursor, MAX_LINE, cython.address(location))
            self.read_tallies(cursor, location, cursor.read_uleb())
            self.in_order = False  # Vtables have another order than call targets, and are few.
        record.vtables.stop = self.table.tally_rows()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_entry(
        self,
        cursor: Cursor,
        row: u64,
        checksums: cython.bint,
        attributes: cython.bint,
        nested: cython.bint,
        depth: u64,
    ) -> cython.int:
        """The metadata after a key, for the record in `row` unless that is ABSENT."""
        start: u64 = cursor.offset
        if depth > MAX_DEPTH:
            fail(b"too-deep", start, depth)
        checksum: u64 = cursor.read_uleb() if checksums else 0
        bits: u64 = cursor.read_uleb() if attributes else 0
        if bits > U32_MAX:
            fail(b"number-too-large", start, bits)
        if row != ABSENT:
            self.table.record(row).checksum = checksum
            self.table.record(row).attributes = bits
        location: u64 = 0
        _: u64
        for _ in range(cursor.read_uleb() if nested else 0):
            read_location(cursor, MAX_LINE, cython.address(location))
            name: u64 = self.names.at(self.read_index(cursor))
            inlinee: u64 = ABSENT if row == ABSENT else self.table.find_inlinee(row, location, name)
            self.read_entry(cursor, inlinee, checksums, attributes, nested, depth + 1)
        return 0


def check_offsets(entries: Column, size: u64, place: u64) -> None:
    """Refuse a table of (key, offset) that points outside functions of `size` bytes."""
    index: u64
    with cython.nogil:
        for index in range(entries.size // 2):
            if entries.at(2 * index + 1) >= size:
                fail(b"bad-offset", place, entries.at(2 * index + 1))
