"""Reads the debugging information entries of one unit, as DWARF 5 section 7.5 encodes them."""

import cython
from cython.cimports.profdata._native.checks import ABSENT, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._objects.kernels.entries import (
    ADDRESS,
    ADDRESS_INDEX,
    BLOCK_SIZE,
    NUMBER,
    is_discarded,
    seek,
)

MEANINGS = (
    "number",
    "block size",
    "inline string",
    "string offset",
    "line string offset",
    "supplement string offset",
    "string index",
    "address",
    "address index",
    "unit reference",
    "section reference",
    "supplement reference",
    "list index",
)
"""What an attribute's number can stand for. An inline string's number is its offset."""

FORM_REF_ADDR = cython.declare(u64, 0x10)
FORM_INDIRECT = cython.declare(u64, 0x16)
FORM_IMPLICIT_CONST = cython.declare(u64, 0x21)
FORM_LLVM_ADDRX_OFFSET = cython.declare(u64, 0x2001)
# Attributes may take no bytes, so without a limit a small file could take very long to read.
MOST_ATTRIBUTES = cython.declare(u64, 200)

# A form is stored in 0 to 16 bytes, or in one of these ways.
ADDRESS_SIZED = cython.declare(u64, 17)
OFFSET_SIZED = cython.declare(u64, 18)
ULEB = cython.declare(u64, 19)
SLEB = cython.declare(u64, 20)
TEXT = cython.declare(u64, 21)

# For each meaning, the forms that have it and how each is stored. Those from 0x1F01 are GNU's.
_FORMS = {
    "number": {0x0B: 1, 0x05: 2, 0x06: 4, 0x07: 8, 0x1E: 16, 0x0D: SLEB, 0x0F: ULEB, 0x0C: 1}
    | {0x17: OFFSET_SIZED, 0x19: 0, 0x20: 8, 0x21: 0, 0x16: ULEB},
    "block size": {0x0A: 1, 0x03: 2, 0x04: 4, 0x09: ULEB, 0x18: ULEB},
    "inline string": {0x08: TEXT},
    "string offset": {0x0E: OFFSET_SIZED},
    "line string offset": {0x1F: OFFSET_SIZED},
    "supplement string offset": {0x1D: OFFSET_SIZED, 0x1F21: OFFSET_SIZED},
    "string index": {0x25: 1, 0x26: 2, 0x27: 3, 0x28: 4, 0x1A: ULEB, 0x1F02: ULEB},
    "address": {0x01: ADDRESS_SIZED},
    "address index": {0x29: 1, 0x2A: 2, 0x2B: 3, 0x2C: 4, 0x1B: ULEB, 0x1F01: ULEB, 0x2001: ULEB},
    "unit reference": {0x11: 1, 0x12: 2, 0x13: 4, 0x14: 8, 0x15: ULEB},
    "section reference": {0x10: OFFSET_SIZED},
    "supplement reference": {0x1C: 4, 0x24: 8, 0x1F20: OFFSET_SIZED},
    "list index": {0x22: ULEB, 0x23: ULEB},
}
STORAGE_OF_FORM = cython.declare(Column, Column())
MEANING_OF_FORM = cython.declare(Column, Column())
for _meaning, _forms in _FORMS.items():
    for _form, _storage in _forms.items():
        STORAGE_OF_FORM.grow_to(_form + 1, ABSENT)
        MEANING_OF_FORM.grow_to(_form + 1, ABSENT)
        STORAGE_OF_FORM.put(_form, _storage)
        MEANING_OF_FORM.put(_form, MEANINGS.index(_meaning))


def read_uint(cursor: Cursor, width: u64) -> u64:
    """Read a number of `width` bytes, in the cursor's byte order."""
    at: Bytes = cursor.read_bytes(width)
    value: u64 = 0
    index: u64
    for index in range(width):
        value = value << 8 | at[index if cursor.big_endian else width - 1 - index]
    return value


def read_sleb(cursor: Cursor) -> u64:
    """In two's complement. A constant may have 128 bits, so those beyond 64 are no fault."""
    value: u64 = 0
    bit: u64 = 1
    while True:
        byte: u64 = cursor.read_bytes(1)[0]
        value |= (byte & 0x7F) * bit
        bit <<= 7
        if byte < 0x80:
            return value - bit if byte & 0x40 else value


def look_up(table: Cursor, base: u64, index: u64, width: u64) -> u64:
    """Item `index` of the array that starts at `base`."""
    seek(table, base)
    table.expect(index, width)
    table.read_bytes(index * width)
    return read_uint(table, width)


@cython.final
@cython.cclass
class Forms:
    """Reads values with the sizes that the header of a unit or of a line table states."""

    def __init__(self, version: u64, address_size: u64, offset_size: u64) -> None:
        if not 2 <= version <= 5:
            fail(b"unknown-version", 0, version)
        if not 1 <= address_size <= 8:
            fail(b"unknown-address-size", 0, address_size)
        self.version = version
        self.address_size = address_size
        self.offset_size = offset_size

    def size_of(self, form: u64) -> u64:
        """The number of bytes, or one of the ways above for a form whose size varies."""
        storage: u64 = STORAGE_OF_FORM.at(form) if form < STORAGE_OF_FORM.size else ABSENT
        if storage == ABSENT:
            fail(b"unknown-form", 0, form)
        if storage == ADDRESS_SIZED or (form == FORM_REF_ADDR and self.version == 2):
            return self.address_size
        return self.offset_size if storage == OFFSET_SIZED else storage

    def read(self, cursor: Cursor, form: u64) -> u64:
        """Leaves the cursor after the value, and so after a block's content."""
        while form == FORM_INDIRECT:
            form = cursor.read_uleb()
        size: u64 = self.size_of(form)
        self.meaning = MEANING_OF_FORM.at(form)
        value: u64 = cursor.offset
        if size == ULEB:
            value = cursor.read_uleb()
        elif size == SLEB:
            value = read_sleb(cursor)
        elif size == TEXT:
            while cursor.read_bytes(1)[0]:
                pass
        else:
            value = read_uint(cursor, size)
        if self.meaning == BLOCK_SIZE:
            cursor.read_bytes(value)
        return value


@cython.final
@cython.cclass
class Abbreviations:
    """The table that starts at the cursor. It is decoded only as far as the codes in use."""

    def __init__(self, table: Cursor, forms: Forms) -> None:
        self.table = table
        self.forms = forms
        self.codes = PairIndex()
        self.tags = Column()
        self.has_children = Column()
        self.sizes = Column()
        self.starts = Column([0])
        self.specifications = Column()

    def read_next(self) -> cython.int:
        code: u64 = self.table.read_uleb() if self.table.offset < self.table.end else 0
        if code == 0:
            self.is_complete = True
            return 0
        if self.codes.intern(code, 0) != self.tags.size:
            fail(b"repeated-abbreviation", self.table.offset, code)
        self.tags.push(self.table.read_uleb())
        self.has_children.push(self.table.read_bytes(1)[0] != 0)
        total: u64 = 0
        for _ in range(MOST_ATTRIBUTES):
            attribute: u64 = self.table.read_uleb()
            form: u64 = self.table.read_uleb()
            if form == 0:
                self.sizes.push(total)
                return self.starts.push(self.specifications.size)
            self.specifications.push(attribute)
            self.specifications.push(form)
            self.specifications.push(read_sleb(self.table) if form == FORM_IMPLICIT_CONST else 0)
            size: u64 = self.forms.size_of(form)
            varies: cython.bint = size >= ULEB or MEANING_OF_FORM.at(form) == BLOCK_SIZE
            total = ABSENT if varies or total == ABSENT else total + size
        return fail(b"too-many-attributes", self.table.offset, code)

    def row_of(self, code: u64, place: u64) -> u64:
        while self.codes.find(code, 0) == ABSENT:
            if self.is_complete:
                fail(b"unknown-abbreviation", place, code)
            self.read_next()
        return self.codes.find(code, 0)

    def has_tag(self, tag: u64) -> bool:
        while not self.is_complete:
            self.read_next()
        return tag in self.tags

    def has_attribute(self, attribute: u64, without: u64) -> bool:
        """Whether some kind of entry has `attribute`, and not also the attribute `without`."""
        row: u64 = 0
        while row < self.tags.size or not self.is_complete:
            if row == self.tags.size:
                self.read_next()
                continue
            listed = [
                self.specifications.at(at)
                for at in range(self.starts.at(row), self.starts.at(row + 1), 3)
            ]
            if attribute in listed and without not in listed:
                return True
            row += 1
        return False


@cython.final
@cython.cclass
class Entries:
    """`info` holds the unit from its header on, and is at the root entry.

    `addresses` holds all of `.debug_addr`. Set `address_base` once the root entry has told it.
    """

    def __init__(self, info: Cursor, abbreviations: Abbreviations, addresses: Cursor) -> None:
        self.info = info
        self.first = info.offset
        self.abbreviations = abbreviations
        self.forms = abbreviations.forms
        self.addresses = addresses
        self.address_base = ABSENT

    def begin(self) -> cython.bint:
        """Come to the next entry's attributes. False for the mark that ends a list of children."""
        code: u64 = self.info.read_uleb()
        if code == 0:
            return False
        # Compilers number their abbreviations from 1 up, which saves the search.
        self.row = code - 1
        if not self.abbreviations.codes.holds(self.row, code, 0):
            self.row = self.abbreviations.row_of(code, self.info.offset)
        self.tag = self.abbreviations.tags.at(self.row)
        self.has_children = self.abbreviations.has_children.at(self.row) != 0
        self.next_specification = self.abbreviations.starts.at(self.row)
        return True

    def next_attribute(self) -> cython.bint:
        """False after the last. An address index becomes its address, once the base is known."""
        at: u64 = self.next_specification
        if at == self.abbreviations.starts.at(self.row + 1):
            return False
        self.next_specification += 3
        self.attribute = self.abbreviations.specifications.at(at)
        form: u64 = self.abbreviations.specifications.at(at + 1)
        if form == FORM_IMPLICIT_CONST:
            self.value = self.abbreviations.specifications.at(at + 2)
            self.meaning = NUMBER
            return True
        self.value = self.forms.read(self.info, form)
        self.meaning = self.forms.meaning
        addend: u64 = self.info.read_u32() if form == FORM_LLVM_ADDRX_OFFSET else 0
        if self.meaning == ADDRESS_INDEX and self.address_base != ABSENT:
            self.value = self.address_at(self.value)
            self.value += 0 if is_discarded(self.value, self.forms.address_size) else addend
            self.meaning = ADDRESS
        return True

    def skip(self) -> cython.int:
        """Pass over all attributes of the entry that was just begun."""
        size: u64 = self.abbreviations.sizes.at(self.row)
        if size != ABSENT:
            self.info.read_bytes(size)
            return 0
        while self.next_attribute():
            pass
        return 0

    def address_at(self, index: u64) -> u64:
        return look_up(self.addresses, self.address_base, index, self.forms.address_size)

    def attributes(self, offset: u64) -> dict[int, tuple[str, int]]:
        """The meaning and the number of each attribute of the entry at `offset` in the unit."""
        seek(self.info, offset)
        found = {}
        if self.begin():
            while self.next_attribute():
                found[self.attribute] = (MEANINGS[self.meaning], self.value)
        return found
