"""Skims DWARF for annotated variables. A large program has millions of other entries."""

import cython
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._native.pairs import PairIndex

TAG_VARIABLE = cython.declare(u64, 0x34)
TAG_ANNOTATION = cython.declare(u64, 0x6000)
AT_LOCATION = cython.declare(u64, 0x02)
AT_NAME = cython.declare(u64, 0x03)
AT_CONST_VALUE = cython.declare(u64, 0x1C)
AT_STR_OFFSETS_BASE = cython.declare(u64, 0x72)
AT_ADDR_BASE = cython.declare(u64, 0x73)
FORM_IMPLICIT_CONST = cython.declare(u64, 0x21)
OP_ADDR = cython.declare(u64, 0x03)
OP_ADDRX = cython.declare(u64, 0xA1)
UNIT_COMPILE = cython.declare(u64, 0x01)

# How a form is stored: in 0 to 16 bytes, or in one of these ways.
LEB = cython.declare(u64, 17)
ADDRESS = cython.declare(u64, 18)
OFFSET = cython.declare(u64, 19)
TEXT = cython.declare(u64, 20)
# What its number means.
NUMBER = cython.declare(u64, 0)
BLOCK_SIZE = cython.declare(u64, 1)
STRING_OFFSET = cython.declare(u64, 2)
STRING_INDEX = cython.declare(u64, 3)

_FORMS = {
    (0, NUMBER): (0x19, 0x21),
    (1, NUMBER): (0x0B, 0x0C, 0x11, 0x29),
    (2, NUMBER): (0x05, 0x12, 0x2A),
    (3, NUMBER): (0x2B,),
    (4, NUMBER): (0x06, 0x13, 0x1C, 0x2C),
    (8, NUMBER): (0x07, 0x14, 0x20, 0x24),
    (16, NUMBER): (0x1E,),
    (LEB, NUMBER): (0x0D, 0x0F, 0x15, 0x1B, 0x22, 0x23, 0x1F01, 0x1F02),
    (ADDRESS, NUMBER): (0x01,),
    (OFFSET, NUMBER): (0x10, 0x17, 0x1D, 0x1F, 0x1F20, 0x1F21),
    (TEXT, NUMBER): (0x08,),
    (1, BLOCK_SIZE): (0x0A,),
    (2, BLOCK_SIZE): (0x03,),
    (4, BLOCK_SIZE): (0x04,),
    (LEB, BLOCK_SIZE): (0x09, 0x18),
    (OFFSET, STRING_OFFSET): (0x0E,),
    (LEB, STRING_INDEX): (0x1A,),
    (1, STRING_INDEX): (0x25,),
    (2, STRING_INDEX): (0x26,),
    (3, STRING_INDEX): (0x27,),
    (4, STRING_INDEX): (0x28,),
}


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=True)
def read_uint(cursor: Cursor, width: u64) -> u64:
    at: Bytes = cursor.read_bytes(width)
    value: u64 = 0
    index: u64
    for index in range(width):
        value = value << 8 | at[index if cursor.big_endian else width - 1 - index]
    return value


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=True)
def read_leb(cursor: Cursor) -> u64:
    """Signed numbers are only ever skipped, so bits beyond 64 are no fault."""
    value: u64 = 0
    shift: u64 = 0
    while True:
        byte: u64 = cursor.read_bytes(1)[0]
        if shift < 64:
            value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
        shift += 7


@cython.cfunc
@cython.nogil
def seek(cursor: Cursor, offset: u64) -> cython.int:
    cursor.span(offset, 0)
    cursor.offset = offset
    return 0


@cython.final
@cython.cclass
class AnnotationFinder:
    """The cursors hold whole sections: info, abbrev, str_offsets and addr."""

    info: Cursor
    abbreviations: Cursor
    string_offsets: Cursor
    addresses: Cursor
    storage_of_form: Column
    meaning_of_form: Column
    found: Column
    # Of the current unit.
    codes: PairIndex
    declarations: Column
    offset_size: u64
    address_size: u64
    string_base: u64
    address_base: u64
    # Of the last entry read.
    tag: u64
    has_children: cython.bint
    name: u64
    constant: u64
    constant_is_string: cython.bint
    address: u64

    def __init__(
        self, info: Cursor, abbreviations: Cursor, string_offsets: Cursor, addresses: Cursor
    ) -> None:
        self.info = info
        self.abbreviations = abbreviations
        self.string_offsets = string_offsets
        self.addresses = addresses
        self.found = Column()
        self.codes = PairIndex()
        self.declarations = Column()
        self.storage_of_form = Column()
        self.meaning_of_form = Column()
        for (storage, meaning), forms in _FORMS.items():
            for form in forms:
                self.storage_of_form.grow_to(form + 1, ABSENT)
                self.meaning_of_form.grow_to(form + 1, ABSENT)
                self.storage_of_form.put(form, storage)
                self.meaning_of_form.put(form, meaning)

    def find(self) -> Column:
        """Six numbers for each annotation of a variable.

        They are the offsets of the variable and of its parent; its address, or 0; the offset of
        the annotation's name among the strings; its value; and whether that is such an offset.
        """
        parents: Column = Column()
        with cython.nogil:
            while self.info.offset < self.info.end:
                self.read_unit(parents)
        return self.found

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_unit(self, parents: Column) -> cython.int:
        length: u64 = self.info.read_u32()
        self.offset_size = 4
        if length == U32_MAX:
            length = self.info.read_u64()
            self.offset_size = 8
        self.info.span(self.info.offset, length)
        end: u64 = self.info.offset + length
        if length and self.read_unit_header():
            self.read_entries(end, parents)
        return seek(self.info, end)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_unit_header(self) -> cython.bint:
        """Whether the unit can hold annotations."""
        table: u64
        if self.info.read_u16() >= 5:
            if read_uint(self.info, 1) != UNIT_COMPILE:
                return False
            self.address_size = read_uint(self.info, 1)
            table = read_uint(self.info, self.offset_size)
        else:
            table = read_uint(self.info, self.offset_size)
            self.address_size = read_uint(self.info, 1)
        return self.read_abbreviations(table)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_abbreviations(self, table: u64) -> cython.bint:
        """Whether one of them is an annotation."""
        self.codes.clear()
        self.declarations.size = 0
        annotates: cython.bint = False
        seek(self.abbreviations, table)
        code: u64 = self.abbreviations.read_uleb()
        while code:
            if self.codes.intern(code, 0) == self.declarations.size:
                self.declarations.push(self.abbreviations.offset)
            annotates |= self.abbreviations.read_uleb() == TAG_ANNOTATION
            self.abbreviations.read_bytes(1)
            form: u64 = 1
            while form:
                self.abbreviations.read_uleb()
                form = self.abbreviations.read_uleb()
                if form == FORM_IMPLICIT_CONST:
                    read_leb(self.abbreviations)
            code = self.abbreviations.read_uleb()
        return annotates

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_entries(self, end: u64, parents: Column) -> cython.int:
        parents.size = 0
        self.string_base = self.address_base = ABSENT
        variable: u64 = ABSENT
        address: u64 = 0
        while self.info.offset < end:
            start: u64 = self.info.offset
            code: u64 = self.info.read_uleb()
            if code == 0:
                parents.size -= parents.size > 0
                continue
            self.read_entry(code)
            depth: u64 = parents.size
            if self.tag == TAG_VARIABLE:
                variable = start
                address = self.address
            elif self.tag == TAG_ANNOTATION and depth > 1 and parents.at(depth - 1) == variable:
                self.report(variable, parents.at(depth - 2), address)
            if self.has_children:
                parents.push(start)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def report(self, variable: u64, parent: u64, address: u64) -> cython.int:
        self.found.push(variable)
        self.found.push(parent)
        self.found.push(address)
        self.found.push(self.name)
        self.found.push(self.constant)
        return self.found.push(self.constant_is_string)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_entry(self, code: u64) -> cython.int:
        declaration: u64 = self.codes.find(code, 0)
        if declaration == ABSENT:
            fail(b"unknown-abbreviation", self.info.offset, code)
        seek(self.abbreviations, self.declarations.at(declaration))
        self.tag = self.abbreviations.read_uleb()
        self.has_children = self.abbreviations.read_bytes(1)[0]
        self.name = self.constant = ABSENT
        self.constant_is_string = False
        self.address = 0
        while True:
            attribute: u64 = self.abbreviations.read_uleb()
            form: u64 = self.abbreviations.read_uleb()
            if form == 0:
                return 0
            self.read_attribute(attribute, form)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_attribute(self, attribute: u64, form: u64) -> cython.int:
        if form >= self.storage_of_form.size or self.storage_of_form.at(form) == ABSENT:
            fail(b"unknown-form", self.info.offset, form)
        meaning: u64 = self.meaning_of_form.at(form)
        value: u64 = self.read_value(form)
        if meaning == BLOCK_SIZE:
            self.info.span(self.info.offset, value)
            end: u64 = self.info.offset + value
            if attribute == AT_LOCATION and self.tag == TAG_VARIABLE and self.has_children:
                self.address = self.read_location(end)
            seek(self.info, end)
        elif attribute == AT_STR_OFFSETS_BASE:
            self.string_base = value
        elif attribute == AT_ADDR_BASE:
            self.address_base = value
        elif self.tag == TAG_ANNOTATION:
            if meaning == STRING_INDEX:
                value = look_up(self.string_offsets, self.string_base, value, self.offset_size)
            if attribute == AT_NAME and meaning != NUMBER:
                self.name = value
            elif attribute == AT_CONST_VALUE:
                self.constant = value
                self.constant_is_string = meaning != NUMBER
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_value(self, form: u64) -> u64:
        storage: u64 = self.storage_of_form.at(form)
        if form == FORM_IMPLICIT_CONST:
            return read_leb(self.abbreviations)
        if storage == LEB:
            return read_leb(self.info)
        if storage == ADDRESS:
            return read_uint(self.info, self.address_size)
        if storage == OFFSET:
            return read_uint(self.info, self.offset_size)
        if storage == TEXT:
            while self.info.read_bytes(1)[0]:
                pass
            return 0
        return read_uint(self.info, storage)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_location(self, end: u64) -> u64:
        """0 unless the expression is one fixed address."""
        operation: u64 = read_uint(self.info, 1) if self.info.offset < end else 0
        address: u64 = 0
        if operation == OP_ADDR:
            address = read_uint(self.info, self.address_size)
        elif operation == OP_ADDRX:
            index: u64 = self.info.read_uleb()
            address = look_up(self.addresses, self.address_base, index, self.address_size)
        return address if self.info.offset == end else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=True)
def look_up(table: Cursor, base: u64, index: u64, width: u64) -> u64:
    seek(table, base)
    table.expect(index, width or 1)
    table.read_bytes(index * width)
    return read_uint(table, width)
