"""Chooses rows for a report, and prints each through a template. Rows keep their order."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._instr.kernels.records import Records, extent
from cython.cimports.profdata._native.buffer import Buffer, decimal_at
from cython.cimports.profdata._native.checks import Bytes, out_of_bounds, u8, u64
from cython.cimports.profdata._native.column import Column, Words

from profdata._base.hints import Callable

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
_LITERAL = cython.declare(u64, WRAPPED_SUM + 1)


def rows_starting_from(records: Records, rows: Column, least: u64) -> Column:
    """Those of the `rows` whose first counter is at least `least`."""
    chosen: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(rows.size):
            if records.first_counter(rows.at(index)) >= least:
                chosen.push(rows.at(index))
    return chosen


def largest_counts(records: Records) -> Column:
    """Each record's largest counter."""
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
    """Those of the `rows` whose item in `key_of` is at least `least`."""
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
    if not unwanted.size:
        return rows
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
    spell: object
    # The bytes of the templates. The separator comes first.
    literals: Buffer
    separator_size: u64

    def __init__(
        self,
        records: Records,
        out: Buffer,
        separator: bytes,
        spell: Callable[[bytes], bytes] | None,
    ) -> None:
        self.records = records
        self.out = out
        self.spell = spell
        self.literals = Buffer(separator)
        self.separator_size = len(separator)

    def write(
        self,
        rows: Column,
        template: tuple[bytes | int, ...],
        exceptions: dict[int, tuple[bytes | int, ...]],
    ) -> None:
        """A row in `exceptions` has a template of its own."""
        usual: Column = self.steps_of(template)
        usual_size: u64 = self.literals.size
        if not exceptions:
            self.put_rows(rows, 0, rows.size, usual)
            return
        start: u64 = 0
        index: u64
        for index in range(rows.size):
            if rows.at(index) in exceptions:
                self.put_rows(rows, start, index, usual)
                self.put_rows(rows, index, index + 1, self.steps_of(exceptions[rows.at(index)]))
                self.literals.size = usual_size
                start = index + 1
        self.put_rows(rows, start, rows.size, usual)

    @cython.cfunc
    def put_rows(self, rows: Column, start: u64, stop: u64, steps: Column) -> cython.int:
        index: u64
        with cython.nogil:
            for index in range(start, stop):
                self.put_row(rows.at(index), steps)
        return 0

    @cython.cfunc
    def steps_of(self, template: tuple[bytes | int, ...]) -> Column:
        """For each part, a field or _LITERAL; then where a literal starts, and its size."""
        steps: Column = Column()
        for part in template:
            start: u64 = self.literals.size
            if isinstance(part, bytes):
                self.literals.write(part)
            steps.extend((_LITERAL if isinstance(part, bytes) else part, start))
            steps.push(self.literals.size - start)
        return steps

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_row(self, row: u64, steps: Column) -> cython.int:
        length: u64 = extent(self.records.counter_starts, row)
        counts: Words = self.records.counters.span(self.records.counter_starts.at(row), length)
        index: u64
        for index in range(steps.size // 3):
            step: Words = steps.span(3 * index, 3)
            if step[0] == _LITERAL:
                self.out.put_bytes(self.literals.span(step[1], step[2]), step[2])
            else:
                self.put_field(row, step[0], counts, length)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def put_field(self, row: u64, field: u64, counts: Words, length: u64) -> cython.int:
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
        return out_of_bounds(field, _LITERAL)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_name(self, name: u64) -> cython.int:
        if self.spell is None:
            return self.records.names.write(name, self.out)
        with cython.gil:
            self.out.write(self.spell(self.records.names[name]))  # type: ignore[operator]
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_counts(self, counts: Words, start: u64, stop: u64) -> cython.int:
        if start >= stop:
            return 0
        size: u64 = self.separator_size
        separator: Bytes = self.literals.span(0, size)
        end: cython.pointer[u8] = self.out.append_span((stop - start) * (20 + size))
        end = decimal_at(end, counts[start])
        index: u64
        byte: u64
        for index in range(start + 1, stop):
            for byte in range(size):
                end[byte] = separator[byte]
            end = decimal_at(end + size, counts[index])
        self.out.size = end - self.out.data
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def put_sum(self, counts: Words, length: u64) -> cython.int:
        total: u64 = 0
        index: u64
        for index in range(length):
            total += counts[index]
        return self.out.put_decimal(total)
