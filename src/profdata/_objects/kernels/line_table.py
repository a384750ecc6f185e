"""Executes a unit's line number program, as DWARF 5 section 6.2 defines it."""

import cython
from cython.cimports.profdata._native.checks import ABSENT, U32_MAX, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._objects.kernels.entries import (
    INLINE_STRING,
    NUMBER,
    Forms,
    is_discarded,
    lower_bound,
    read_sleb,
    read_uint,
    seek,
)

FORM_STRING = cython.declare(u64, 0x08)
LNCT_PATH = cython.declare(u64, 1)
LNCT_DIRECTORY_INDEX = cython.declare(u64, 2)
LNS_COPY = cython.declare(u64, 1)
LNS_ADVANCE_PC = cython.declare(u64, 2)
LNS_ADVANCE_LINE = cython.declare(u64, 3)
LNS_SET_FILE = cython.declare(u64, 4)
LNS_SET_COLUMN = cython.declare(u64, 5)
LNS_CONST_ADD_PC = cython.declare(u64, 8)
LNS_FIXED_ADVANCE_PC = cython.declare(u64, 9)
LNE_END_SEQUENCE = cython.declare(u64, 1)
LNE_SET_ADDRESS = cython.declare(u64, 2)
# The file of the row that ends a sequence.
NO_FILE = cython.declare(u64, 0xFFFF)


@cython.final
@cython.cclass
class LineTable:
    """`table` holds one table, and is just after its length.

    `directories` and `files` have three numbers for each: the meaning and the number of its path,
    and its directory. They are numbered as the program numbers them; a missing one is a "number".
    """

    directories = cython.declare(Column, visibility="readonly")
    files = cython.declare(Column, visibility="readonly")
    table: Cursor
    forms: Forms
    program_start: u64
    instruction_length: u64
    line_base: u64
    line_range: u64
    opcode_base: u64
    operand_counts: Column
    # The registers.
    address: u64
    file: u64
    line: u64
    column: u64
    is_discarded: cython.bint
    # Two numbers for each row, which holds up to the next: its address, and its file, column and
    # line in 16, 16 and 32 bits, the widths of LLVM's `DWARFDebugLine::Row`.
    rows: Column

    def __init__(self, table: Cursor, address_size: u64, offset_size: u64) -> None:
        self.table = table
        self.rows = Column()
        version: u64 = table.read_u16()
        if version >= 5:
            address_size = table.read_bytes(2)[0]
        self.forms = Forms(version, address_size, offset_size)
        self.program_start = read_uint(table, offset_size)
        self.program_start += table.offset
        self.instruction_length = table.read_bytes(3 if version >= 4 else 2)[0]
        self.line_base = cython.cast(cython.schar, table.read_bytes(1)[0])
        self.line_range = table.read_bytes(1)[0]
        self.opcode_base = table.read_bytes(1)[0]
        if not (self.line_range and self.opcode_base):
            fail(b"bad-line-header", table.offset, 0)
        self.operand_counts = Column(table.take(self.opcode_base - 1))
        self.directories = self.read_paths() if version >= 5 else self.read_old_paths(False)
        self.files = self.read_paths() if version >= 5 else self.read_old_paths(True)

    @cython.cfunc
    def read_paths(self) -> Column:
        layout: Column = Column()
        index: u64
        for _ in range(2 * read_uint(self.table, 1)):
            layout.push(self.table.read_uleb())
        count: u64 = self.table.read_uleb()
        self.table.expect(count, 1)
        paths: Column = Column()
        for _ in range(count):
            start: u64 = paths.size
            paths.grow_to(start + 3, NUMBER)
            for index in range(layout.size // 2):
                value: u64 = self.forms.read(self.table, layout.at(2 * index + 1))
                if layout.at(2 * index) == LNCT_PATH:
                    paths.put(start, self.forms.meaning)
                    paths.put(start + 1, value)
                elif layout.at(2 * index) == LNCT_DIRECTORY_INDEX:
                    paths.put(start + 2, value)
        return paths

    @cython.cfunc
    def read_old_paths(self, are_files: cython.bint) -> Column:
        """Before DWARF 5 they are numbered from 1, and an empty one ends the list."""
        paths: Column = Column([NUMBER, 0, 0])
        while self.table.span(self.table.offset, 1)[0]:
            paths.push(INLINE_STRING)
            paths.push(self.forms.read(self.table, FORM_STRING))
            paths.push(self.table.read_uleb() if are_files else 0)
            if are_files:
                self.table.read_uleb()  # The time of its last change.
                self.table.read_uleb()  # Its size.
        self.table.read_bytes(1)
        return paths

    def find(self, addresses: Column) -> Column:
        """The file, line and column of each of the sorted addresses. The file may be invalid.

        The first call executes the program, and later ones use its rows.
        """
        found: Column = Column()
        found.grow_to(3 * addresses.size, 0)
        index: u64
        row: u64
        with cython.nogil:
            seek(self.table, self.program_start)
            self.start_sequence()
            while self.table.offset < self.table.end:
                self.step()
            self.program_start = self.table.end
            for index in range(addresses.size):
                found.put(3 * index, ABSENT)
            for row in range(1, self.rows.size // 2):
                place: u64 = self.rows.at(2 * row - 1)
                index = lower_bound(addresses, self.rows.at(2 * row - 2))
                end: u64 = 0 if place >> 48 == NO_FILE else self.rows.at(2 * row)
                while index < addresses.size and addresses.at(index) < end:
                    found.put(3 * index, place >> 48)
                    found.put(3 * index + 1, place & U32_MAX)
                    found.put(3 * index + 2, place >> 32 & 0xFFFF)
                    index += 1
        return found

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def start_sequence(self) -> cython.int:
        self.address = self.column = 0
        self.file = self.line = 1
        self.is_discarded = True
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def step(self) -> cython.int:
        opcode: u64 = self.table.read_bytes(1)[0]
        if opcode >= self.opcode_base:
            opcode -= self.opcode_base
            self.address += opcode // self.line_range * self.instruction_length
            self.line += self.line_base + opcode % self.line_range
            self.add_row()
        elif opcode == 0:
            self.extended_step()
        elif opcode == LNS_COPY:
            self.add_row()
        elif opcode == LNS_ADVANCE_PC:
            self.address += self.table.read_uleb() * self.instruction_length
        elif opcode == LNS_ADVANCE_LINE:
            self.line += read_sleb(self.table)
        elif opcode == LNS_SET_FILE:
            self.file = self.table.read_uleb()
        elif opcode == LNS_SET_COLUMN:
            self.column = self.table.read_uleb()
        elif opcode == LNS_CONST_ADD_PC:
            steps: u64 = (255 - self.opcode_base) // self.line_range
            self.address += steps * self.instruction_length
        elif opcode == LNS_FIXED_ADVANCE_PC:
            self.address += self.table.read_u16()
        else:
            operands: u64 = self.operand_counts.at(opcode - 1)
            while operands:
                self.table.read_uleb()
                operands -= 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def extended_step(self) -> cython.int:
        length: u64 = self.table.read_uleb()
        if length == 0:
            return 0
        opcode: u64 = self.table.read_bytes(1)[0]
        if opcode == LNE_SET_ADDRESS and 2 <= length <= 9:
            self.address = read_uint(self.table, length - 1)
            self.is_discarded = is_discarded(self.address, length - 1)
            return 0
        self.table.read_bytes(length - 1)
        if opcode == LNE_END_SEQUENCE:
            self.file = NO_FILE
            self.add_row()
            self.start_sequence()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_row(self) -> cython.int:
        if self.is_discarded:
            return 0
        # Of several rows for one address, the last counts.
        if self.rows.size and self.rows.at(self.rows.size - 2) == self.address:
            self.rows.size -= 2
        self.rows.push(self.address)
        return self.rows.push(self.file << 48 | (self.column & 0xFFFF) << 32 | self.line & U32_MAX)
