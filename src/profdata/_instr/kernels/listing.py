"""Chooses rows for a report, and prints each through a template. Rows keep their order."""

from __future__ import annotations

from collections.abc import Callable

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._instr.kernels.records import Records, extent
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import Bytes, u64
from cython.cimports.profdata._native.column import Column, Words

# A template is a tuple of bytes, which are copied, and of these fields of the row.
NAME, HEX_HASH, LENGTH, FIRST, ALL_COUNTS, LATER_COUNTS, LARGEST, WRAPPED_SUM = range(8)
# The same for the loop, which would otherwise look each up in the module.
_NAME = cython.declare(u64, NAME)
_HEX_HASH = cython.declare(u64, HEX_HASH)
_LENGTH = cython.declare(u64, LENGTH)
_FIRST = cython.declare(u64, FIRST)
_ALL_COUNTS = cython.declare(u64, ALL_COUNTS)
_LATER_COUNTS = cython.declare(u64, LATER_COUNTS)
_LARGEST = cython.declare(u64, LARGEST)
_WRAPPED_SUM = cython.declare(u64, WRAPPED_SUM)


def first_counts(records: Records) -> Column:
    counts: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(records.hash.size):
            counts.push(records.first_counter(row))
    return counts


def largest_counts(records: Records) -> Column:
    counts: Column = Column()
    row: u64
    with cython.nogil:
        for row in range(records.hash.size):
            counts.push(largest_count(records, row))
    return counts


@cython.cfunc
@cython.nogil
def largest_count(records: Records, row: u64) -> u64:
    largest: u64 = 0
    index: u64
    for index in range(records.counter_starts.at(row), records.counter_starts.at(row + 1)):
        largest = max(largest, records.counters.at(index))
    return largest


def rows_reaching(rows: Column, key_of: Column, least: u64) -> Column:
    chosen: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(rows.size):
            if key_of.at(rows.at(index)) >= least:
                chosen.push(rows.at(index))
    return chosen


def rows_owning(rows: Column, starts: Column) -> Column:
    """Those to which a column of starts gives at least one item."""
    chosen: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(rows.size):
            if extent(starts, rows.at(index)):
                chosen.push(rows.at(index))
    return chosen


def rows_without(rows: Column, unwanted: Column) -> Column:
    """Both are ascending."""
    chosen: Column = Column()
    place: u64 = 0
    index: u64
    with cython.nogil:
        for index in range(rows.size):
            while place < unwanted.size and unwanted.at(place) < rows.at(index):
                place += 1
            if place == unwanted.size or unwanted.at(place) != rows.at(index):
                chosen.push(rows.at(index))
    return chosen


def rows_naming(records: Records, rows: Column, text: bytes) -> Column:
    """Those whose name contains `text`, which is not empty."""
    chosen: Column = Column()
    wanted: Bytes = text
    length: u64 = len(text)
    index: u64
    with cython.nogil:
        for index in range(rows.size):
            name: u64 = records.name.at(rows.at(index))
            if contains(
                records.names.bytes_of(name), records.names.length_of(name), wanted, length
            ):
                chosen.push(rows.at(index))
    return chosen


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def contains(text: Bytes, size: u64, wanted: Bytes, length: u64) -> cython.bint:
    start: u64
    for start in range(size - length + 1 if size >= length else 0):
        if text[start] == wanted[0] and not memcmp(text + start, wanted, length):
            return True
    return False


@cython.final
@cython.cclass
class RowPrinter:
    """Appends to `out`. `spell` changes each name, and `separator` goes between counts."""

    records: Records
    out: Buffer
    separator: bytes
    spell: object

    def __init__(
        self,
        records: Records,
        out: Buffer,
        separator: bytes,
        spell: Callable[[bytes], bytes] | None,
    ) -> None:
        self.records = records
        self.out = out
        self.separator = separator
        self.spell = spell

    def write(
        self,
        rows: Column,
        template: tuple[bytes | int, ...],
        exceptions: dict[int, tuple[bytes | int, ...]],
    ) -> None:
        """A row in `exceptions` has a template of its own."""
        index: u64
        for index in range(rows.size):
            row: u64 = rows.at(index)
            parts: tuple[bytes | int, ...] = exceptions.get(row, template)
            for part in parts:
                if isinstance(part, bytes):
                    self.put_literal(part)
                else:
                    self.put_field(row, part)

    @cython.cfunc
    def put_literal(self, text: bytes) -> cython.int:
        return self.out.put_bytes(text, len(text))

    @cython.cfunc
    def put_field(self, row: u64, field: u64) -> cython.int:
        length: u64 = extent(self.records.counter_starts, row)
        counts: Words = self.records.counters.span(self.records.counter_starts.at(row), length)
        if field == _NAME:
            return self.put_name(self.records.name.at(row))
        if field == _HEX_HASH:
            return self.out.put_hex(self.records.hash.at(row), 16)
        if field == _LENGTH:
            return self.out.put_decimal(length)
        if field == _FIRST:
            return self.out.put_decimal(self.records.first_counter(row))
        if field == _ALL_COUNTS:
            return self.put_counts(counts, 0, length)
        if field == _LATER_COUNTS:
            return self.put_counts(counts, 1, length)
        if field == _LARGEST:
            return self.out.put_decimal(largest_count(self.records, row))
        if field == _WRAPPED_SUM:
            return self.put_sum(counts, length)
        raise ValueError(field)

    @cython.cfunc
    def put_name(self, name: u64) -> cython.int:
        if self.spell is None:
            return self.records.names.write(name, self.out)
        return self.put_literal(self.spell(self.records.names[name]))  # type: ignore[operator]

    @cython.cfunc
    def put_counts(self, counts: Words, start: u64, stop: u64) -> cython.int:
        index: u64
        for index in range(start, stop):
            if index > start:
                self.put_literal(self.separator)
            self.out.put_decimal(counts[index])
        return 0

    @cython.cfunc
    def put_sum(self, counts: Words, length: u64) -> cython.int:
        total: u64 = 0
        index: u64
        for index in range(length):
            total += counts[index]
        return self.out.put_decimal(total)
