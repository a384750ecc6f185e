"""Reads the function records of objects, and decodes only those that it has not seen before."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._coverage.kernels.decoder import Decoder
from cython.cimports.profdata._coverage.kernels.mappings import (
    RECORD_WORDS,
    REGION_WORDS,
    FileIds,
    Mappings,
    Record,
    Records,
)
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._native.pairs import PairIndex, mix

MOST_RESERVED = cython.declare(u64, 1 << 24)


@cython.final
@cython.cclass
class RecordReader:
    """Each `read` method appends the numbers of the records that it meets to `found`.

    Test programs repeat their library's records, and units repeat those of inline functions under
    other file indexes. So a record is known by its name, its hash, the files that its indexes
    stand for, and the rest of its bytes. A fault's place is an offset in the section.
    """

    mappings: Mappings
    decoder: Decoder
    # Unit u has the entries from unit_starts[u] on of these two columns of paths.
    unit_starts: Column
    unit_files: Column
    unit_recorded_files: Column
    unit_hashes: PairIndex
    unit_of_hash: Column
    # Entry i of `known` belongs to record i. So does part i of `stored`, which is its bytes where
    # it was first seen, and whose last body_sizes[i] bytes do not depend on the unit.
    known: PairIndex
    stored: Buffer
    stored_starts: Column
    body_sizes: Column
    # The files of the record being read.
    files: Column
    # The scratch space of `first_of_each`.
    entry_of_name: Column

    def __init__(self, mappings: Mappings) -> None:
        self.mappings = mappings
        self.decoder = Decoder(mappings)
        self.unit_starts = Column([0])
        self.unit_files = Column()
        self.unit_recorded_files = Column()
        self.unit_hashes = PairIndex()
        self.unit_of_hash = Column()
        self.known = PairIndex()
        self.stored = Buffer()
        self.stored_starts = Column([0])
        self.body_sizes = Column()
        self.files = Column()
        self.entry_of_name = Column()

    def add_unit(self, files: list[int], recorded_files: list[int]) -> int:
        """The number of a new unit with these paths, as they are shown and as it records them."""
        self.unit_files.extend(files)
        self.unit_recorded_files.extend(recorded_files)
        self.unit_starts.push(self.unit_files.size)
        return int(self.unit_starts.size - 2)

    def name_unit(self, hashed: u64, unit: u64) -> None:
        """From mapping version 4, records refer to a unit by the hash of its file names."""
        entry: u64 = self.unit_hashes.intern(hashed, 0)
        self.unit_of_hash.grow_to(entry + 1, 0)
        self.unit_of_hash.put(entry, unit)

    def read_section(self, section: Cursor, found: Column) -> None:
        """A section of functions, as from version 4: each record is followed by its mapping."""
        with cython.nogil:
            if not self.mappings.size:
                # Growing by steps would touch twice the memory. A region takes about 7 bytes.
                self.mappings.regions.reserve(min(section.end // 6, MOST_RESERVED) * REGION_WORDS)
                self.stored.reserve(section.end)
            while section.offset < section.end:
                if not (found.size and self.skip_successor(section, found)):
                    self.read_record(section, found)
                section.offset = min(section.offset + 7 >> 3 << 3, section.end)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def skip_successor(self, section: Cursor, found: Column) -> cython.bint:
        """Whether the next record is the one that came after the last one in an earlier binary.

        Programs that share a library list its records in one order, so this saves most lookups.
        """
        number: u64 = found.at(found.size - 1) + 1
        if number == self.mappings.size or not self.mappings.record(number).start:
            return False
        start: u64 = self.stored_starts.at(number)
        size: u64 = self.stored_starts.at(number + 1) - start
        if size > section.end - section.offset:
            return False
        if memcmp(self.stored.span(start, size), section.span(section.offset, size), size):
            return False
        section.offset += size
        found.push(number)
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_record(self, section: Cursor, found: Column) -> cython.int:
        place: u64 = section.offset
        name_hash: u64 = section.read_u64()
        if not name_hash:
            return 0  # Linkers leave zeros between the parts that they join.
        size: u64 = section.read_u32()
        hashed: u64 = section.read_u64()
        entry: u64 = self.unit_hashes.find(section.read_u64(), 0)
        if entry == ABSENT:
            fail(b"unknown-unit", place, 0)
        name: u64 = self.named(name_hash, place)
        return self.read(section, place, size, name, hashed, self.unit_of_hash.at(entry), found)

    def read_unit(self, records: Cursor, bodies: Cursor, unit: u64, found: Column) -> None:
        """The records of versions 2 and 3, which lie in their unit ahead of all the mappings."""
        with cython.nogil:
            while records.offset < records.end:
                place: u64 = records.offset
                name: u64 = self.named(records.read_u64(), place)
                size: u64 = records.read_u32()
                self.read(bodies, bodies.offset, size, name, records.read_u64(), unit, found)

    def read_one(
        self, bodies: Cursor, size: u64, name: u64, hashed: u64, unit: u64, found: Column
    ) -> None:
        """A record of version 1, whose fields the caller has read."""
        self.read(bodies, bodies.offset, size, name, hashed, unit, found)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(0xBADBADBADBADBAD, check=False)
    def named(self, name_hash: u64, place: u64) -> u64:
        name: u64 = self.mappings.names.find(name_hash)
        if name == ABSENT:
            fail(b"unknown-name", place, name_hash)
        return name

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read(
        self,
        source: Cursor,
        start: u64,
        size: u64,
        name: u64,
        hashed: u64,
        unit: u64,
        found: Column,
    ) -> cython.int:
        """`source` stands at a mapping of `size` bytes. A header of its own begins at `start`."""
        source.expect(size, 1)
        section_end: u64 = source.end
        source.end = source.offset + size
        count: u64 = source.read_uleb() if size else 0
        if count:
            number: u64 = self.intern(source, count, name, hashed, unit)
            if number + 1 == self.stored_starts.size:
                self.stored.put_bytes(source.span(start, source.end - start), source.end - start)
                self.stored_starts.push(self.stored.size)
            if self.mappings.record(number).start:
                found.push(number)
        source.offset = source.end
        source.end = section_end
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(0xBADBADBADBADBAD, check=False)
    def intern(self, source: Cursor, file_id_count: u64, name: u64, hashed: u64, unit: u64) -> u64:
        first: u64 = self.unit_starts.at(unit)
        digest: u64 = hashed
        recorded_file: u64 = 0
        self.files.size = 0
        while self.files.size < file_id_count:
            place: u64 = source.offset
            index: u64 = source.read_uleb()
            if index >= self.unit_starts.at(unit + 1) - first:
                fail(b"file-index", place, index)
            if not self.files.size:
                recorded_file = self.unit_recorded_files.at(first + index)
            self.files.push(self.unit_files.at(first + index))
            digest = mix(digest, self.unit_files.at(first + index))
        size: u64 = source.end - source.offset
        body: Bytes = source.span(source.offset, size)
        digest += size
        number: u64 = self.known.find(name, digest)
        while number != ABSENT:
            if self.is_same(number, hashed, body, size):
                return number
            digest += 1
            number = self.known.find(name, digest)
        # Nothing refers to the record before it is checked, so a fault leaves the rest usable.
        record = cython.declare(Record)
        record.name = name
        record.shown_name = self.without_prefix(name, recorded_file)
        record.hash = hashed
        self.decoder.decode(source, self.files, cython.address(record))
        cython.cast(Records, self.mappings.records.append_span(RECORD_WORDS))[0] = record
        self.mappings.size += 1
        self.body_sizes.push(size)
        return self.known.intern(name, digest)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def is_same(self, number: u64, hashed: u64, body: Bytes, size: u64) -> cython.bint:
        record: Records = self.mappings.record(number)
        if record.hash != hashed or record.file_id_count != self.files.size:
            return False
        if self.body_sizes.at(number) != size:
            return False
        file_ids: FileIds = self.mappings.file_ids_of(record)
        index: u64
        for index in range(self.files.size):
            if file_ids[index].file != self.files.items[index]:
                return False
        start: u64 = self.stored_starts.at(number + 1) - size
        return not memcmp(self.stored.span(start, size), body, size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(0xBADBADBADBADBAD, check=False)
    def without_prefix(self, name: u64, file: u64) -> u64:
        """A local function is called FILE:NAME. This follows LLVM's getFuncNameWithoutPrefix."""
        length: u64 = self.mappings.names.length_of(name)
        prefix: u64 = self.mappings.paths.length_of(file)
        if not prefix or prefix + 1 >= length:
            return name
        if memcmp(self.mappings.names.bytes_of(name), self.mappings.paths.bytes_of(file), prefix):
            return name
        # The rest is copied from the table to itself, which must not move meanwhile.
        self.mappings.names.text.reserve(length)
        rest: Bytes = self.mappings.names.bytes_of(name) + prefix + 1
        return self.mappings.names.intern(rest, length - prefix - 1)

    def first_of_each(self, found: Column, *, by_files: cython.bint) -> Column:
        """The first record of each name, except that a used function replaces an unused one.

        With `by_files`, records of one name are the same only if their lists of files are too.
        """
        kept: Column = Column()
        seen: PairIndex = PairIndex()
        index: u64
        with cython.nogil:
            self.entry_of_name.grow_to(self.mappings.names.index.size, ABSENT)
            kept.reserve(found.size)
            for index in range(found.size):
                record: Records = self.mappings.record(found.at(index))
                entry: u64 = (
                    seen.intern(record.name, self.digest_of_files(record))
                    if by_files
                    else self.entry_among(kept, record.name)
                )
                if entry == kept.size:
                    kept.push(found.at(index))
                elif self.mappings.record(kept.at(entry)).is_unused and not record.is_unused:
                    kept.put(entry, found.at(index))
        return kept

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def entry_among(self, kept: Column, name: u64) -> u64:
        """Where the name's record is in `kept`, or is to go. An earlier call's entry is stale."""
        entry: u64 = self.entry_of_name.at(name)
        if entry >= kept.size or self.mappings.record(kept.at(entry)).name != name:
            self.entry_of_name.put(name, kept.size)
        return self.entry_of_name.at(name)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def digest_of_files(self, record: Records) -> u64:
        file_ids: FileIds = self.mappings.file_ids_of(record)
        digest: u64 = 0
        file_id: u64
        for file_id in range(record.file_id_count):
            digest = mix(digest + 1, file_ids[file_id].file)
        return digest
