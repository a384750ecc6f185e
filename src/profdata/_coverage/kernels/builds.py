"""Compares the records of binaries with each other, and with the functions of a profile."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.mappings import (
    CODE,
    Mappings,
    Records,
    Regions,
    line_of,
)
from cython.cimports.profdata._instr.kernels.records import Records as Table
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, u8, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex, mix

# What a build can have in common with a record. Each is a bit of the build's marks.
RECORD = cython.declare(u8, 1)
DEFINITION = cython.declare(u8, 2)
START = cython.declare(u8, 4)
OUTLINE = cython.declare(u8, 8)


@cython.final
@cython.cclass
class Likeness:
    """Numbers what records can share, so that a build is one byte of marks for each number.

    A *definition* is a name in a file. A *start* is the line on which a function begins, and an
    *outline* the extents of its code regions; these two matter only in `outlined_files`.
    """

    mappings: Mappings
    definition: Column
    start: Column
    outline: Column

    def __init__(self, mappings: Mappings, outlined_files: Column) -> None:
        self.mappings = mappings
        self.definition = Column()
        self.start = Column()
        self.outline = Column()
        definitions: PairIndex = PairIndex()
        starts: PairIndex = PairIndex()
        outlines: PairIndex = PairIndex()
        number: u64
        index: u64
        with cython.nogil:
            for number in range(mappings.size):
                record: Records = mappings.record(number)
                self.definition.push(definitions.intern(record.name, record.main_file))
                if not outlined_files.at(record.main_file):
                    self.start.push(ABSENT)
                    self.outline.push(ABSENT)
                    continue
                regions: Regions = mappings.regions_of(record)
                digest: u64 = 0
                for index in range(record.region_count):
                    if regions[index].kind == CODE and regions[index].file_id == record.main_id:
                        digest += mix(regions[index].start, regions[index].end)
                self.start.push(starts.intern(record.main_file, line_of(record.start)))
                self.outline.push(outlines.intern(record.main_file, digest))

    def new_marks(self) -> Buffer:
        marks: Buffer = Buffer()
        marks.put_repeated(0, self.mappings.size)
        return marks

    def mark(self, marks: Buffer, records: Column) -> None:
        """Add a binary's records to a build."""
        bits: cython.pointer[u8] = marks.span(0, self.mappings.size)
        index: u64
        for index in range(records.size):
            number: u64 = records.at(index)
            if not self.mappings.record(number).is_unused:
                bits[number] |= RECORD
                bits[self.definition.at(number)] |= DEFINITION
                if self.start.at(number) != ABSENT:
                    bits[self.start.at(number)] |= START
                    bits[self.outline.at(number)] |= OUTLINE

    def compare(self, marks: Buffer, records: Column) -> tuple[int, int, int] | None:
        """None if the binary maps one of the build's definitions in another way.

        Otherwise the numbers of shared records, of shared starts, and of those shared starts
        where no outline agrees.
        """
        bits: cython.pointer[u8] = marks.span(0, self.mappings.size)
        common: u64 = 0
        shared: PairIndex = PairIndex()
        agreeing: PairIndex = PairIndex()
        index: u64
        for index in range(records.size):
            number: u64 = records.at(index)
            if self.mappings.record(number).is_unused:
                continue
            if bits[number] & RECORD:
                common += 1
            elif bits[self.definition.at(number)] & DEFINITION:
                return None
            start: u64 = self.start.at(number)
            if start != ABSENT and bits[start] & START:
                shared.intern(start, 0)
                if bits[self.outline.at(number)] & OUTLINE:
                    agreeing.intern(start, 0)
        return common, shared.size, shared.size - agreeing.size


@cython.final
@cython.cclass
class Signatures:
    """Gives a set of (name, hash) pairs as the bits of an integer, which Python intersects fast."""

    mappings: Mappings
    pairs: PairIndex
    pair_of_record: Column

    def __init__(self, mappings: Mappings) -> None:
        self.mappings = mappings
        self.pairs = PairIndex()
        self.pair_of_record = Column()
        number: u64
        for number in range(mappings.size):
            record: Records = mappings.record(number)
            pair: u64 = ABSENT
            if not record.is_unused:
                pair = self.pairs.intern(mappings.names.hash_of(record.name), record.hash)
            self.pair_of_record.push(pair)

    def of_binary(self, records: Column) -> int:
        bits: Buffer = self.no_bits()
        index: u64
        for index in range(records.size):
            set_bit(bits, self.pair_of_record.at(records.at(index)))
        return int.from_bytes(bits.view(), "little")

    def of_profile(self, table: Table) -> int:
        """Functions that no binary has are left out."""
        bits: Buffer = self.no_bits()
        row: u64
        with cython.nogil:
            for row in range(table.hash.size):
                name_hash: u64 = table.names.hash_of(table.name.at(row))
                set_bit(bits, self.pairs.find(name_hash, table.hash.at(row)))
        return int.from_bytes(bits.view(), "little")

    @cython.cfunc
    def no_bits(self) -> Buffer:
        bits: Buffer = Buffer()
        bits.put_repeated(0, self.pairs.size // 8 + 1)
        return bits


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def set_bit(bits: Buffer, bit: u64) -> cython.int:
    if bit != ABSENT:
        bits.span(bit // 8, 1)[0] |= 1 << bit % 8
    return 0
