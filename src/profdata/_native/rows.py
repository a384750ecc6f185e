"""Writes columns as lines of text, from a template that Python gives."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.prefetch import prefetch

from profdata._base.hints import Callable, Sequence
from profdata._native.column import filled

NO_ROW: int = ABSENT
"""In a column of row numbers, the value that refers to no row."""
SHARE_UNITS = cython.declare(u64, 10**12)
# How many rows ahead of the loop memory is prefetched.
AHEAD = cython.declare(u64, 8)


def gathered(values: Column, rows: Column) -> Column:
    """The column of `values[row]` for each of `rows`."""
    picked: Column = Column()
    index: u64
    for index in range(rows.size):
        picked.push(values.at(rows.at(index)))
    return picked


def escaped(names: Names, special: bytes, escape: Callable[[bytes], bytes], first: bytes) -> Names:
    """A copy of the names, under the same numbers, with `escape` applied to those that need it.

    A name needs it if it holds a byte of `special` or begins with a byte of `first`.
    """
    places: Column = filled(256, 0)
    for byte in first:
        places.put(byte, 1)
    for byte in special:
        places.put(byte, 2)
    result: Names = Names()
    result.index.make_room(names.index.size)
    name: u64
    index: u64
    for name in range(names.index.size):
        text: Bytes = names.bytes_of(name)
        length: u64 = names.length_of(name)
        found: u64 = 0
        for index in range(length):
            found |= places.items[text[index]]
        if found & 2 or (length and places.items[text[0]]):
            spelling: bytes = escape(names[name])
            result.intern_hashed(name, spelling, len(spelling))
        else:
            result.intern_hashed(name, text, length)
    return result


@cython.cclass
class Field:
    """A decimal number from a column."""

    values: Column

    def __init__(self, values: Column) -> None:
        self.values = values

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        return out.put_decimal(self.values.at(row))


@cython.cclass
class Hexadecimal(Field):
    """A number from a column, as sixteen hexadecimal digits."""

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        return out.put_hex(self.values.at(row), 16)


@cython.cclass
class Location(Field):
    """A line in the upper 32 bits, then `.` and the lower 32 bits unless they are 0: `12.3`."""

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        location: u64 = self.values.at(row)
        out.put_decimal(location >> 32)
        if location & U32_MAX:
            out.put_byte(ord("."))
            out.put_decimal(location & U32_MAX)
        return 0


@cython.cclass
class Share(Field):
    """The column's value divided by `total`, to twelve decimal places."""

    total: cython.double

    def __init__(self, values: Column, total: cython.double) -> None:
        self.values = values
        self.total = total or 1

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        units: u64 = cython.cast(u64, self.values.at(row) / self.total * SHARE_UNITS + 0.5)
        out.put_decimal(units // SHARE_UNITS)
        # The leading 1 keeps the zeros, and becomes the point.
        point: u64 = out.size
        out.put_decimal(SHARE_UNITS + units % SHARE_UNITS)
        return out.patch_uint(point, ord("."), 1)


@cython.cclass
class Text(Field):
    """The name in `texts` whose number is the column's value."""

    texts: Names

    def __init__(self, values: Column, texts: Names) -> None:
        self.values = values
        self.texts = texts

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        return self.texts.write(self.values.at(row), out)


@cython.cclass
class Word(Field):
    """The item of `words` whose index is the column's value."""

    words: tuple

    def __init__(self, values: Column, words: Sequence[bytes]) -> None:
        self.values = values
        self.words = tuple(words)

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        word: bytes = self.words[self.values.at(row)]
        return out.put_bytes(word, len(word))


@cython.cclass
class Linked(Field):
    """The column's value is a row of another table, written by `template`. NO_ROW is `null`."""

    template: Template

    def __init__(self, values: Column, template: Sequence[Field | bytes]) -> None:
        self.values = values
        self.template = Template(template)

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        if self.values.at(row) == ABSENT:
            return out.put_text(b"null")
        return self.template.write(self.values.at(row), out)


@cython.final
@cython.cclass
class Template:
    """Some bytes, and then a field and the rest of the template unless this is its end."""

    literal: Buffer
    field: Field
    rest: Template

    def __init__(self, parts: Sequence[Field | bytes]) -> None:
        self.literal = Buffer()
        for index, part in enumerate(parts):
            if isinstance(part, Field):
                self.field, self.rest = part, Template(parts[index + 1 :])
                break
            self.literal.write(part)

    @cython.cfunc
    def write(self, row: u64, out: Buffer) -> cython.int:
        out.put_bytes(self.literal.data, self.literal.size)
        if self.field is None:
            return 0
        self.field.write(row, out)
        return self.rest.write(row, out)

    @cython.cfunc
    def prefetch(self, row: u64) -> cython.int:
        if self.field is None:
            return 0
        prefetch(self.field.values.span(row, 1))
        return self.rest.prefetch(row)


def write_rows(
    template: Sequence[Field | bytes], rows: Column, separator: bytes = b""
) -> memoryview:
    """Fill in the template once for each of `rows`. Its bytes are copied, and its fields filled."""
    out: Buffer = Buffer()
    parts: Template = Template(template)
    between: Buffer = Buffer(separator)
    index: u64
    for index in range(rows.size):
        if index + AHEAD < rows.size:
            parts.prefetch(rows.at(index + AHEAD))
        if index:
            out.put_bytes(between.data, between.size)
        parts.write(rows.at(index), out)
    return out.view()
