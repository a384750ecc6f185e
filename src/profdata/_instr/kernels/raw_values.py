"""The value data of raw profiles, and its addresses turned into name hashes."""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._instr.kernels.records import Records, list_owners
from cython.cimports.profdata._instr.kernels.values import read_value_block, write_value_block
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import ABSENT, Bytes, fail, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import Cursor, load_u32, load_u64
from cython.cimports.profdata._native.pairs import PairIndex
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs

AHEAD = cython.declare(u64, 32)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def load_address(at: Bytes, width: u64, big_endian: cython.bint) -> u64:
    return load_u64(at, big_endian) if width == 8 else load_u32(at, big_endian)


@cython.final
@cython.cclass
class AddressMap:
    """The name hash of whatever lies at an address, or 0."""

    starts: Column
    owners: Column
    hashes: Column
    sizes: Column
    first_starts: Column
    shift: u64
    # Programs call few addresses indirectly. Looking among those beats searching all the starts.
    called: PairIndex
    called_hashes: Column
    sites: Column

    def __init__(self, starts: Column, hashes: Column, sizes: Column | None = None) -> None:
        """Without `sizes`, only the start itself matches. A start of 0 is no address."""
        self.starts = Column()
        self.owners = Column()
        self.hashes = hashes
        self.first_starts = starts
        self.shift = 0
        self.called = PairIndex()
        self.called_hashes = Column()
        self.sites = Column()
        self.sizes = Column() if sizes is None else sizes
        owner: u64
        with cython.nogil:
            for owner in range(starts.size):
                if starts.at(owner):
                    self.starts.push(starts.at(owner))
                    self.owners.push(owner)
            count: u64 = self.starts.size
            sort_pairs(self.starts.span(0, count), self.owners.span(0, count), count)

    def resolve_if_moved(
        self, records: Records, kind: u64, section: Cursor, offset: u64, width: u64
    ) -> bool:
        """`resolve` for another run of the binary, if that was only loaded at another address.

        The run's addresses are at `offset` in each of the records that fill `section`. False, with
        nothing replaced, unless they have all moved by the same distance.
        """
        with cython.nogil:
            moved: cython.bint = self.move_to(section, offset, width)
            if moved:
                self.replace_addresses(records, kind)
        return bool(moved)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def move_to(self, section: Cursor, offset: u64, width: u64) -> cython.bint:
        count: u64 = self.first_starts.size
        if not self.owners.size:
            return False
        stride: u64 = (section.end - section.offset) // count
        field: Bytes = section.span(section.offset + offset, (count - 1) * stride + width)
        big_endian: cython.bint = section.big_endian
        old: Words = self.first_starts.span(0, count)
        owner: u64 = self.owners.at(0)
        shift: u64 = load_address(field + owner * stride, width, big_endian) - old[owner]
        difference: u64 = 0
        for owner in range(count):
            prefetch(field + min(owner + AHEAD, count - 1) * stride)
            expected: u64 = old[owner] + (shift & -cython.cast(u64, old[owner] != 0))
            difference |= load_address(field + owner * stride, width, big_endian) ^ expected
        if not difference:
            self.shift = shift
        return not difference

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def hash_at(self, address: u64) -> u64:
        address -= self.shift
        entry: u64 = self.called.find(address, 0)
        if entry != ABSENT:
            return self.called_hashes.at(entry)
        hashed: u64 = self.search(address)
        if hashed:
            self.called.intern(address, 0)
            self.called_hashes.push(hashed)
        return hashed

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def search(self, address: u64) -> u64:
        count: u64 = self.starts.size
        if count == 0:
            return 0
        starts: Words = self.starts.span(0, count)
        place: u64 = 0
        while count > 1:
            half: u64 = count // 2
            place += half if starts[place + half] <= address else 0
            count -= half
        owner: u64 = self.owners.at(place)
        size: u64 = self.sizes.at(owner) if self.sizes.size else 1
        if address - starts[place] >= size:
            return 0
        # Where the linker folded identical functions into one, LLVM takes the smallest hash.
        hashed: u64 = self.hashes.at(owner)
        while place and starts[place - 1] == starts[place]:
            place -= 1
            hashed = min(hashed, self.hashes.at(self.owners.at(place)))
        return hashed

    def resolve(self, records: Records, kind: u64) -> None:
        """Replace the addresses in the sites of one kind, in a table that is still being built."""
        with cython.nogil:
            self.replace_addresses(records, kind)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def replace_addresses(self, records: Records, kind: u64) -> cython.int:
        list_owners(records.entry_starts, self.sites)
        place: u64
        index: u64
        for place in range(self.sites.size):
            site: u64 = self.sites.at(place)
            if records.site_kinds.at(site) == kind:
                for index in range(
                    records.entry_starts.at(site), records.entry_starts.at(site + 1)
                ):
                    records.values.put(index, self.hash_at(records.values.at(index)))
        return 0


@cython.final
@cython.cclass
class ValueReader:
    """Reads the value data of a module's runs: one block for each record that has sites.

    Most sites see nothing in a run, so most blocks need only be compared with an empty one.
    """

    template: Records
    known_kinds: u64
    # For each block, its row and where it starts in `empty`; for each word there, its block.
    rows: Column
    starts: Column
    empty: Buffer
    block_of_word: Column

    def __init__(self, template: Records, known_kinds: u64) -> None:
        self.template = template
        self.known_kinds = known_kinds
        self.rows = Column()
        self.starts = Column([0])
        self.empty = Buffer()
        self.block_of_word = Column()
        block: u64
        with cython.nogil:
            list_owners(template.site_starts, self.rows)
            for block in range(self.rows.size):
                write_value_block(self.empty, template, self.rows.at(block))
                self.starts.push(self.empty.size)
                self.block_of_word.grow_to(self.empty.size // 8, block)
            self.block_of_word.push(self.rows.size)

    def read(self, cursor: Cursor, records: Records) -> Records:
        """`records`, which were made from the template, with the values at the cursor."""
        found: Records = Records(records.names)
        with cython.nogil:
            self.read_blocks(cursor, found)
        return records.replace(
            entry_starts=found.entry_starts, values=found.values, value_counts=found.value_counts
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def read_blocks(self, cursor: Cursor, found: Records) -> cython.int:
        found.entry_starts.reserve(self.template.site_kinds.size)
        block: u64 = self.skip_empty(cursor, 0)
        while block < self.rows.size:
            start: u64 = cursor.offset
            row: u64 = self.rows.at(block)
            first: u64 = self.template.site_starts.at(row)
            sites: u64 = self.template.site_starts.at(row + 1) - first
            found.entry_starts.grow_to(first + 1, found.values.size)
            found.site_kinds.size = 0
            read_value_block(cursor, found, self.known_kinds)
            if found.site_kinds.size != sites or memcmp(
                found.site_kinds.span(0, sites),
                self.template.site_kinds.span(first, sites),
                8 * sites,
            ):
                fail(b"other-sites", start, row)
            block = self.skip_empty(cursor, block + 1)
        return found.entry_starts.grow_to(self.template.site_kinds.size + 1, found.values.size)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def skip_empty(self, cursor: Cursor, block: u64) -> u64:
        """Step over the empty blocks from this one on. Return the first that may not be."""
        if cursor.big_endian:
            return block
        start: u64 = self.starts.at(block)
        size: u64 = min(self.empty.size - start, (cursor.end - cursor.offset) // 8 * 8)
        expected: Bytes = self.empty.span(start, size)
        found: Bytes = cursor.span(cursor.offset, size)
        same: u64 = 0
        while same < size and load_u64(found + same, False) == load_u64(expected + same, False):
            same += 8
        block = self.block_of_word.at((start + same) // 8)
        cursor.read_bytes(self.starts.at(block) - start)
        return block
