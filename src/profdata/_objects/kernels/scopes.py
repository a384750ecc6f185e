"""Finds the functions and the inlined calls whose code holds given addresses."""

import cython
from cython.cimports.profdata._native.checks import ABSENT, fail, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor
from cython.cimports.profdata._objects.kernels.entries import (
    ADDRESS,
    LIST_INDEX,
    Entries,
    all_ones,
    is_discarded,
    look_up,
    lower_bound,
    read_uint,
    seek,
)

TAG_INLINED_SUBROUTINE = cython.declare(u64, 0x1D)
TAG_SUBPROGRAM = cython.declare(u64, 0x2E)
AT_LOW_PC = cython.declare(u64, 0x11)
AT_HIGH_PC = cython.declare(u64, 0x12)
AT_RANGES = cython.declare(u64, 0x55)
RLE_END_OF_LIST = cython.declare(u64, 0)
RLE_BASE_ADDRESSX = cython.declare(u64, 1)
RLE_STARTX_ENDX = cython.declare(u64, 2)
RLE_STARTX_LENGTH = cython.declare(u64, 3)
RLE_OFFSET_PAIR = cython.declare(u64, 4)
RLE_BASE_ADDRESS = cython.declare(u64, 5)
RLE_START_END = cython.declare(u64, 6)
RLE_START_LENGTH = cython.declare(u64, 7)


@cython.final
@cython.cclass
class Scopes:
    """`lists` holds the range lists, and `base_address` is the unit's low address.

    `lists_base` is where the unit's table of list offsets starts. In a split unit of DWARF 4,
    which has no such table, the offset of every list counts from there.
    """

    entries: Entries
    lists: Cursor
    lists_base: u64
    base_address: u64
    # The start and the end of each range of the last entry read.
    ranges: Column
    # The offset of each function or inlined call, and the row of the one that it is inlined into.
    offsets: Column
    callers: Column
    # The ranges of all of them, and the row that each range belongs to.
    code: Column
    owners: Column
    is_decoded: cython.bint

    def __init__(self, entries: Entries, lists: Cursor, lists_base: u64, base_address: u64) -> None:
        self.entries = entries
        self.lists = lists
        self.lists_base = lists_base
        self.base_address = base_address
        self.ranges = Column()
        self.offsets = Column()
        self.callers = Column()
        self.code = Column()
        self.owners = Column()

    def unit_ranges(self) -> Column:
        """The start and the end of each range of code in the unit."""
        seek(self.entries.info, self.entries.first)
        if self.entries.begin():
            self.read_ranges()
        return Column(self.ranges)

    def find(self, addresses: Column) -> list[list[int]]:
        """For each of the sorted addresses, the offsets of its entries, the innermost first.

        Only the first call decodes the unit. Where ranges overlap, the later entry wins, as in
        LLVM's `DWARFUnit::updateAddressDieMap`.
        """
        innermost: Column = Column()
        innermost.grow_to(addresses.size, ABSENT)
        enclosing: Column = Column()
        pair: u64
        with cython.nogil:
            if not self.is_decoded:
                self.decode(enclosing)
                self.is_decoded = True
            for pair in range(self.owners.size):
                assign(self.code, pair, addresses, innermost, self.owners.at(pair))
        chains = []
        row: u64
        for row in innermost:
            chain = []
            while row != ABSENT:
                chain.append(self.offsets.at(row))
                row = self.callers.at(row)
            chains.append(chain)
        return chains

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def decode(self, enclosing: Column) -> cython.int:
        seek(self.entries.info, self.entries.first)
        while self.entries.info.offset < self.entries.info.end:
            start: u64 = self.entries.info.offset
            if not self.entries.begin():
                enclosing.size -= enclosing.size > 0
                continue
            row: u64 = enclosing.at(enclosing.size - 1) if enclosing.size else ABSENT
            is_function: cython.bint = self.entries.tag == TAG_SUBPROGRAM
            if is_function or (self.entries.tag == TAG_INLINED_SUBROUTINE and row != ABSENT):
                self.read_ranges()
                if is_function and not self.ranges.size:
                    # It is only declared, or the linker discarded it with its inlined calls.
                    row = ABSENT
                else:
                    self.callers.push(ABSENT if is_function else row)
                    row = self.offsets.size
                    self.offsets.push(start)
                    self.code.push_range(self.ranges, 0, self.ranges.size)
                    self.owners.grow_to(self.code.size // 2, row)
            else:
                self.entries.skip()
            if self.entries.has_children:
                enclosing.push(row)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_ranges(self) -> cython.int:
        self.ranges.size = 0
        low: u64 = 0
        high: u64 = 0
        high_is_length: cython.bint = False
        list_offset: u64 = ABSENT
        while self.entries.next_attribute():
            value: u64 = self.entries.value
            if self.entries.attribute == AT_LOW_PC and self.entries.meaning == ADDRESS:
                low = value
            elif self.entries.attribute == AT_HIGH_PC:
                high = value
                high_is_length = self.entries.meaning != ADDRESS
            elif self.entries.attribute == AT_RANGES:
                list_offset = value
                if self.entries.meaning == LIST_INDEX:
                    width: u64 = self.entries.forms.offset_size
                    list_offset = look_up(self.lists, self.lists_base, value, width)
                if self.entries.meaning == LIST_INDEX or self.entries.forms.version < 5:
                    list_offset += self.lists_base
        if list_offset == ABSENT:
            return self.add_range(low, low + high if high_is_length else high)
        seek(self.lists, list_offset)
        return self.read_pairs() if self.entries.forms.version < 5 else self.read_list()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_range(self, start: u64, end: u64) -> cython.int:
        if start < end and not is_discarded(start, self.entries.forms.address_size):
            self.ranges.push(start)
            self.ranges.push(end)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_pairs(self) -> cython.int:
        """A list in `.debug_ranges`, where linkers write 1 for a discarded base address."""
        width: u64 = self.entries.forms.address_size
        base: u64 = self.base_address
        while True:
            start: u64 = read_uint(self.lists, width)
            end: u64 = read_uint(self.lists, width)
            if start == 0 and end == 0:
                return 0
            if start == all_ones(width):
                base = end
            elif base == 0 or not (base == 1 or is_discarded(base, width)):
                self.add_range(base + start, base + end)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_list(self) -> cython.int:
        """A list in `.debug_rnglists`."""
        width: u64 = self.entries.forms.address_size
        base: u64 = self.base_address
        base_is_discarded: cython.bint = base != 0 and is_discarded(base, width)
        start: u64
        while True:
            kind: u64 = self.lists.read_bytes(1)[0]
            if kind == RLE_END_OF_LIST:
                return 0
            if kind > RLE_START_LENGTH:
                fail(b"unknown-range-kind", self.lists.offset, kind)
            if kind == RLE_OFFSET_PAIR:
                start = base + self.lists.read_uleb()
                end: u64 = base + self.lists.read_uleb()
                self.add_range(0 if base_is_discarded else start, end)
                continue
            start = self.read_address(kind < RLE_OFFSET_PAIR)
            if kind in (RLE_BASE_ADDRESSX, RLE_BASE_ADDRESS):
                base = start
                base_is_discarded = is_discarded(base, width)
            elif kind in (RLE_STARTX_ENDX, RLE_START_END):
                self.add_range(start, self.read_address(kind == RLE_STARTX_ENDX))
            else:
                self.add_range(start, start + self.lists.read_uleb())

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def read_address(self, is_index: cython.bint) -> u64:
        if is_index:
            return self.entries.address_at(self.lists.read_uleb())
        return read_uint(self.lists, self.entries.forms.address_size)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def assign(ranges: Column, pair: u64, addresses: Column, owners: Column, owner: u64) -> cython.int:
    """Give each of the sorted addresses that lies in range number `pair` to `owner`."""
    index: u64 = lower_bound(addresses, ranges.at(2 * pair))
    while index < addresses.size and addresses.at(index) < ranges.at(2 * pair + 1):
        owners.put(index, owner)
        index += 1
    return 0


def owners_of(addresses: Column, ranges_by_unit: list[Column]) -> Column:
    """For each of the sorted addresses, the first unit that holds it, or the number of units."""
    owners: Column = Column()
    owners.grow_to(addresses.size, len(ranges_by_unit))
    pair: u64
    for unit in reversed(range(len(ranges_by_unit))):
        ranges: Column = ranges_by_unit[unit]
        for pair in range(ranges.size // 2):
            assign(ranges, pair, addresses, owners, unit)
    return owners
