"""Writes the parts that Binary, Compact Binary and Extensible Binary are made of."""

import cython
from cython.cimports.libc.string import memchr, memcpy
from cython.cimports.profdata._native.buffer import Buffer, store
from cython.cimports.profdata._native.checks import ABSENT, fail, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._sample.kernels.table import (
    LineRow,
    Range,
    RecordRow,
    SampleTable,
    TallyRow,
    discriminator_of,
    has_unique_suffix,
    line_of,
    size_of,
)

from profdata._base import thresholds
from profdata._base.workers import Workers, ranges_of
from profdata._native.column import counting, filled
from profdata._native.sorting import sorted_by_key, sorted_by_name
from profdata._sample.kernels.order import ranked_by_context

# The most bytes that `write_record` puts for one row: at most four numbers of ten bytes.
ROW_BYTES = cython.declare(u64, 40)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def uleb_at(at: cython.pointer[u8], value: u64) -> cython.pointer[u8]:
    """Write a number where there is room for ten bytes, and return its end.

    The lengths of counts and of names' indexes are unpredictable, so up to four take no branch.
    """
    while value >> 28:
        at[0] = value & 0x7F | 0x80
        at += 1
        value >>= 7
    more: u64 = (value > 0x7F) + (value > 0x3FFF) + (value > 0x1FFFFF)
    spread: u64 = value & 0x7F | value << 1 & 0x7F00 | value << 2 & 0x7F0000 | value >> 21 << 24
    store(at, spread | 0x808080 >> 24 - 8 * more, 4)
    return at + more + 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def small_at(at: cython.pointer[u8], value: u64) -> cython.pointer[u8]:
    """As `uleb_at`, for a number that nearly always has one byte."""
    if value > 0x7F:
        return uleb_at(at, value)
    at[0] = value
    return at + 1


@cython.cfunc
@cython.inline
@cython.nogil
def put_location(location: u64, out: Buffer) -> cython.int:
    out.put_uleb(line_of(location))
    return out.put_uleb(discriminator_of(location))


@cython.cfunc
def are_sorted(table: SampleTable, names: Column) -> cython.bint:
    """They are if they all come from one binary file."""
    index: u64
    for index in range(1, names.size):
        if table.compare_names(names.at(index - 1), names.at(index)) > 0:
            return False
    return True


def name_table(table: SampleTable, used: Column) -> tuple[Column, Column]:
    """The numbers of the `used` names in the file's order, and each name's index in that list."""
    names: Names = table.names
    index_of: Column = filled(len(names), ABSENT)
    index: u64
    if table.hashed:
        hashes: Column = Column()
        for index in range(index_of.size):
            hashes.push(names.hash_of(index))
        used = sorted_by_key(used, hashes)
    elif not are_sorted(table, used):
        used = sorted_by_name(used, names, counting(index_of.size))
    for index in range(used.size):
        index_of.put(used.at(index), index)
    return used, index_of


@cython.final
@cython.cclass
class BinaryWriter:
    """Methods take `functions` as indexes into the table's, in the order to write them."""

    table: SampleTable
    workers: object
    # Whether records end with their vtable counts.
    vtables = cython.declare(cython.bint, visibility="public")
    used: Column
    index_of: Column
    # In a context profile, the functions by context. Each function's key, offset and size.
    by_context = cython.declare(Column, visibility="readonly")
    keys: Column
    offsets: Column
    sizes: Column

    def __init__(
        self, table: SampleTable, used: Column, workers: Workers, *, contexts: bool = False
    ) -> None:
        """`used` has the numbers of the names that the functions refer to."""
        self.table = table
        self.workers = workers
        self.used, self.index_of = name_table(table, used)
        self.by_context = ranked_by_context(table) if contexts else Column()
        self.keys = Column()
        self.offsets, self.sizes = filled(len(table), 0), filled(len(table), 0)
        index: u64
        for index in range(table.functions.size):
            self.keys.push(self.index_of.at(table.function(index).name))
        for index in range(self.by_context.size):
            self.keys.put(self.by_context.at(index), index)

    def any_unique_suffix(self) -> bool:
        index: u64
        for index in range(self.used.size):
            if has_unique_suffix(self.table.names, self.used.at(index)):
                return True
        return False

    def write_names(self, out: Buffer) -> None:
        index: u64
        with cython.nogil:
            out.put_uleb(self.used.size)
            for index in range(self.used.size):
                name: u64 = self.used.at(index)
                if memchr(self.table.names.bytes_of(name), 0, self.table.names.length_of(name)):
                    fail(b"unwritable-name", 0, name)
                self.table.names.write(name, out)
                out.put_byte(0)

    def write_hashes(self, out: Buffer, fixed_width: cython.bint) -> None:
        index: u64
        with cython.nogil:
            out.put_uleb(self.used.size)
            for index in range(self.used.size):
                hashed: u64 = self.table.names.hash_of(self.used.at(index))
                if fixed_width:
                    out.put_u64(hashed)
                else:
                    out.put_uleb(hashed)

    def write_contexts(self, out: Buffer) -> None:
        frames: Column = Column()
        index: u64
        frame: u64
        with cython.nogil:
            out.put_uleb(self.by_context.size)
            for index in range(self.by_context.size):
                record: RecordRow = self.table.function(self.by_context.at(index))
                self.table.context(record.name, record.location, frames)
                out.put_uleb(frames.size // 2)
                for frame in range(frames.size // 2):
                    out.put_uleb(self.index_of.at(frames.at(2 * frame)))
                    put_location(frames.at(2 * frame + 1), out)

    def write_functions(self, out: Buffer, functions: Column) -> None:
        """Notes the offsets in `out`, for `write_offsets`."""
        # Rows are read fastest in the order in which they lie in memory. So encode the functions in
        # that order, and then copy their bytes into the order of the file.
        stored: Column = sorted_by_key(functions, self.table.functions)
        ranges = ranges_of(stored.size, thresholds.SAMPLE_FUNCTIONS_ENCODED_TOGETHER)
        parts = [stored.part(each.start, each.stop) for each in ranges]
        encoded = list(self.workers.map(self.encoded, parts))
        end: u64 = out.size
        index: u64
        for index in range(functions.size):
            self.offsets.put(functions.at(index), end)
            end += self.sizes.at(functions.at(index))
        out.append_span(end - out.size)
        for part, content in zip(parts, encoded, strict=True):
            self.copy(part, content, out)

    def encoded(self, functions: Column) -> Buffer:
        """Their bytes, one after another. This notes the size of each."""
        out: Buffer = Buffer()
        index: u64
        with cython.nogil:
            for index in range(functions.size):
                function: u64 = functions.at(index)
                start: u64 = out.size
                out.put_uleb(self.table.function(function).head)
                out.put_uleb(self.keys.at(function))
                self.write_record(self.table.function(function), out)
                self.sizes.put(function, out.size - start)
        return out

    @cython.cfunc
    @cython.exceptval(-1)
    def copy(self, functions: Column, encoded: Buffer, out: Buffer) -> cython.int:
        start: u64 = 0
        index: u64
        for index in range(functions.size):
            size: u64 = self.sizes.at(functions.at(index))
            offset: u64 = self.offsets.at(functions.at(index))
            memcpy(out.span(offset, size), encoded.span(start, size), size)
            start += size
        return 0

    def write_offsets(self, out: Buffer, functions: Column) -> None:
        index: u64
        with cython.nogil:
            out.put_uleb(functions.size)
            for index in range(functions.size):
                out.put_uleb(self.keys.at(functions.at(index)))
                out.put_uleb(self.offsets.at(functions.at(index)))

    def write_metadata(
        self, out: Buffer, checksums: cython.bint, attributes: cython.bint, nested: cython.bint
    ) -> None:
        index: u64
        with cython.nogil:
            for index in range(self.table.functions.size):
                out.put_uleb(self.keys.at(index))
                self.write_entry(self.table.function(index), out, checksums, attributes, nested)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_record(self, record: RecordRow, out: Buffer) -> cython.int:
        """Write the part of a record that starts with its total."""
        lines: LineRow = self.table.lines_in(record.lines)
        count: u64 = size_of(record.lines)
        target: u64 = record.targets.start
        at: cython.pointer[u8] = out.append_span(ROW_BYTES * (1 + count + size_of(record.targets)))
        at = small_at(uleb_at(at, record.total), count)
        row: u64
        for row in range(count):
            location: u64 = lines[row].location
            at = small_at(uleb_at(at, line_of(location)), discriminator_of(location))
            stop: u64 = self.table.after_site(target, record.targets.stop, location)
            at = small_at(uleb_at(at, lines[row].count), stop - target)
            while target < stop:
                tally: TallyRow = self.table.tally(target)
                at = uleb_at(uleb_at(at, self.index_of.at(tally.name)), tally.count)
                target += 1
        out.size = small_at(at, size_of(record.inlinees)) - out.data
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            at = uleb_at(out.append_span(ROW_BYTES), line_of(inlinee.location))
            at = small_at(at, discriminator_of(inlinee.location))
            out.size = uleb_at(at, self.index_of.at(inlinee.name)) - out.data
            self.write_record(inlinee, out)
        if self.vtables:
            self.write_vtables(record.vtables, out)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def write_site(self, tallies: Range, location: u64, out: Buffer) -> u64:
        """Write the first tallies, as far as they are at `location`. Return where they end."""
        stop: u64 = self.table.after_site(tallies.start, tallies.stop, location)
        out.put_uleb(stop - tallies.start)
        row: u64
        for row in range(tallies.start, stop):
            tally: TallyRow = self.table.tally(row)
            out.put_uleb(self.index_of.at(tally.name))
            out.put_uleb(tally.count)
        return stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_vtables(self, tallies: Range, out: Buffer) -> cython.int:
        sites: u64 = 0
        row: u64 = tallies.start
        while row < tallies.stop:
            row = self.table.after_site(row, tallies.stop, self.table.tally(row).location)
            sites += 1
        out.put_uleb(sites)
        while tallies.start < tallies.stop:
            location: u64 = self.table.tally(tallies.start).location
            put_location(location, out)
            tallies.start = self.write_site(tallies, location, out)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def write_entry(
        self,
        record: RecordRow,
        out: Buffer,
        checksums: cython.bint,
        attributes: cython.bint,
        nested: cython.bint,
    ) -> cython.int:
        if checksums:
            out.put_uleb(record.checksum)
        if attributes:
            out.put_uleb(record.attributes)
        if not nested:
            return 0
        out.put_uleb(size_of(record.inlinees))
        row: u64
        for row in range(record.inlinees.start, record.inlinees.stop):
            inlinee: RecordRow = self.table.record(row)
            put_location(inlinee.location, out)
            out.put_uleb(self.index_of.at(inlinee.name))
            self.write_entry(inlinee, out, checksums, attributes, nested)
        return 0
