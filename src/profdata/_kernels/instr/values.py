"""Value sites: the block that raw and indexed files share, and addresses turned into hashes."""

import cython
from cython.cimports.profdata._kernels.buffer import Buffer
from cython.cimports.profdata._kernels.checks import Bytes, fail, out_of_bounds, u64
from cython.cimports.profdata._kernels.column import Column, Words
from cython.cimports.profdata._kernels.cursor import Cursor, load_u64
from cython.cimports.profdata._kernels.instr.records import Records, extent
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
@cython.nogil
def read_sites(cursor: Cursor, records: Records, kind: u64) -> cython.int:
    sites: u64 = cursor.read_u32()
    sizes: Bytes = cursor.read_bytes(sites + (-sites & 7))
    site: u64
    index: u64
    for site in range(sites):
        size: u64 = sizes[site]
        pairs: Bytes = cursor.read_bytes(16 * size)
        for index in range(size):
            records.values.push(load_u64(pairs + 16 * index, cursor.big_endian))
            records.value_counts.push(load_u64(pairs + 16 * index + 8, cursor.big_endian))
        records.end_site(kind)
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
    row: u64
    site: u64
    with cython.nogil:
        found.site_kinds.reserve(shape.site_kinds.size)
        found.entry_starts.reserve(shape.site_kinds.size)
        for row in range(shape.hash.size):
            if extent(shape.site_starts, row) == 0:
                continue
            start: u64 = cursor.offset
            read_value_block(cursor, found, known_kinds)
            if found.site_kinds.size != shape.site_starts.at(row + 1):
                fail(b"other-sites", start, row)
            for site in range(shape.site_starts.at(row), found.site_kinds.size):
                if found.site_kinds.at(site) != shape.site_kinds.at(site):
                    fail(b"other-sites", start, row)
    return found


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

    def __init__(self, starts: Column, hashes: Column, sizes: Column | None = None) -> None:
        """Without `sizes`, only the start itself matches. A start of 0 is no address."""
        self.starts = Column()
        self.owners = Column()
        self.hashes = hashes
        self.first_starts = starts
        self.shift = 0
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
        for owner in range(count):
            difference |= new[owner] ^ old[owner] + (shift & -cython.cast(u64, old[owner] != 0))
        if not difference:
            self.shift = shift
        return not difference

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def hash_at(self, address: u64) -> u64:
        address -= self.shift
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
        site: u64
        index: u64
        with cython.nogil:
            for site in range(records.site_kinds.size):
                if records.site_kinds.at(site) != kind:
                    continue
                start: u64 = records.entry_starts.at(site)
                for index in range(start, records.entry_starts.at(site + 1)):
                    records.values.put(index, self.hash_at(records.values.at(index)))
