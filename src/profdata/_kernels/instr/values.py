"""Value sites: the block that raw and indexed files share, and addresses turned into hashes."""

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._kernels.buffer import Buffer
from cython.cimports.profdata._kernels.checks import ABSENT, Bytes, fail, out_of_bounds, u64
from cython.cimports.profdata._kernels.column import Column, Words
from cython.cimports.profdata._kernels.cursor import Cursor, load_u64
from cython.cimports.profdata._kernels.instr.records import Records, extent, list_owners
from cython.cimports.profdata._kernels.pairs import PairIndex
from cython.cimports.profdata._kernels.sorting import sort_pairs


def read_value_block(cursor: Cursor, records: Records, known_kinds: u64) -> cython.int:
    """Push the sites of one record."""
    start: u64 = cursor.offset
    size: u64 = cursor.read_u32()
    kinds: u64 = cursor.read_u32()
    lowest_kind: u64 = 0
    while kinds:
        kind: u64 = cursor.read_u32()
        if kind >= known_kinds:
            fail(b"unknown-value-kind", cursor.offset - 4, kind)
        if kind < lowest_kind:
            fail(b"bad-value-block", start, size)
        read_sites(cursor, records, kind)
        lowest_kind = kind + 1
        kinds -= 1
    if cursor.offset - start != size:
        fail(b"bad-value-block", start, size)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
def read_sites(cursor: Cursor, records: Records, kind: u64) -> cython.int:
    sites: u64 = cursor.read_u32()
    sizes: Bytes = cursor.read_bytes(sites + (-sites & 7))
    kinds: Words = records.site_kinds.append_span(sites)
    ends: Words = records.entry_starts.append_span(sites)
    end: u64 = records.values.size
    index: u64
    for index in range(sites):
        end += sizes[index]
        ends[index] = end
        kinds[index] = kind
    entries: u64 = end - records.values.size
    if entries:
        big_endian: cython.bint = cursor.big_endian
        pairs: Bytes = cursor.read_bytes(16 * entries)
        values: Words = records.values.append_span(entries)
        counts: Words = records.value_counts.append_span(entries)
        for index in range(entries):
            values[index] = load_u64(pairs + 16 * index, big_endian)
            counts[index] = load_u64(pairs + 16 * index + 8, big_endian)
    return 0


def end_of_kind(records: Records, site: u64, stop: u64) -> u64:
    """The first site before `stop` whose kind is not that of `site`."""
    kind: u64 = records.site_kinds.at(site)
    while site < stop and records.site_kinds.at(site) == kind:
        site += 1
    return site


def count_kinds(records: Records, row: u64) -> u64:
    site: u64 = records.site_starts.at(row)
    stop: u64 = records.site_starts.at(row + 1)
    kinds: u64 = 0
    while site < stop:
        site = end_of_kind(records, site, stop)
        kinds += 1
    return kinds


def write_value_block(out: Buffer, records: Records, row: u64) -> cython.int:
    start: u64 = out.size
    out.put_u64(0)
    if not records.site_kinds.size:
        return out.patch_uint(start, 8, 4)
    first: u64 = records.site_starts.at(row)
    stop: u64 = records.site_starts.at(row + 1)
    index: u64
    while first < stop:
        end: u64 = end_of_kind(records, first, stop)
        out.put_uint(records.site_kinds.at(first), 4)
        out.put_uint(end - first, 4)
        for index in range(first, end):
            if extent(records.entry_starts, index) > 255:
                out_of_bounds(extent(records.entry_starts, index), 256)
            out.put_byte(extent(records.entry_starts, index))
        out.put_repeated(0, first - end & 7)
        for index in range(records.entry_starts.at(first), records.entry_starts.at(end)):
            out.put_u64(records.values.at(index))
            out.put_u64(records.value_counts.at(index))
        first = end
    out.patch_uint(start, out.size - start, 4)
    return out.patch_uint(start + 4, count_kinds(records, row), 4)


def read_raw_values(cursor: Cursor, shape: Records, known_kinds: u64) -> Records:
    """One block for each row of `shape` that has sites. Only the result's sites are filled."""
    found: Records = Records(shape.names)
    rows: Column = Column()
    block: u64
    with cython.nogil:
        found.site_kinds.reserve(shape.site_kinds.size)
        found.entry_starts.reserve(shape.site_kinds.size)
        list_owners(shape.site_starts, rows)
        for block in range(rows.size):
            start: u64 = cursor.offset
            first: u64 = found.site_kinds.size
            read_value_block(cursor, found, known_kinds)
            stop: u64 = shape.site_starts.at(rows.at(block) + 1)
            if found.site_kinds.size != stop or not same_kinds(found, shape, first, stop):
                fail(b"other-sites", start, rows.at(block))
    return found


@cython.cfunc
@cython.inline
@cython.nogil
def same_kinds(a: Records, b: Records, first: u64, stop: u64) -> cython.bint:
    """Kinds ascend in both, so where the first and the last are alike, all between them are."""
    a_kinds: Words = a.site_kinds.span(first, stop - first)
    b_kinds: Words = b.site_kinds.span(first, stop - first)
    last: u64 = stop - first - 1
    kind: u64 = a_kinds[0]
    if not (kind ^ a_kinds[last] | kind ^ b_kinds[0] | kind ^ b_kinds[last]):
        return True
    return not memcmp(a_kinds, b_kinds, 8 * (stop - first))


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
    # The few addresses that runs do call, and their hashes: quicker to ask than all the starts.
    called: PairIndex
    called_hashes: Column

    def __init__(self, starts: Column, hashes: Column, sizes: Column | None = None) -> None:
        """Without `sizes`, only the start itself matches. A start of 0 is no address."""
        self.starts = Column()
        self.owners = Column()
        self.hashes = hashes
        self.first_starts = starts
        self.shift = 0
        self.called = PairIndex()
        self.called_hashes = Column()
        self.sizes = Column() if sizes is None else sizes
        owner: u64
        with cython.nogil:
            for owner in range(starts.size):
                if starts.at(owner):
                    self.starts.push(starts.at(owner))
                    self.owners.push(owner)
            count: u64 = self.starts.size
            sort_pairs(self.starts.span(0, count), self.owners.span(0, count), count)

    def move_to(self, starts: Column) -> bool:
        """Serve another run of the binary, if it was only loaded at another address."""
        count: u64 = starts.size
        if count != self.first_starts.size or not self.owners.size:
            return False
        old: Words = self.first_starts.span(0, count)
        new: Words = starts.span(0, count)
        shift: u64 = new[self.owners.at(0)] - old[self.owners.at(0)]
        difference: u64 = 0
        owner: u64
        with cython.nogil:
            for owner in range(count):
                # All ones unless there is no address, spelled so that it becomes vector code.
                present: u64 = -((old[owner] | -old[owner]) >> 63)
                difference |= new[owner] ^ old[owner] + (shift & present)
        if not difference:
            self.shift = shift
        return not difference

    @cython.cfunc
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
        used: Column = Column()
        place: u64
        index: u64
        with cython.nogil:
            list_owners(records.entry_starts, used)
            for place in range(used.size):
                site: u64 = used.at(place)
                if records.site_kinds.at(site) != kind:
                    continue
                start: u64 = records.entry_starts.at(site)
                for index in range(start, records.entry_starts.at(site + 1)):
                    records.values.put(index, self.hash_at(records.values.at(index)))
