"""The block of value sites, which raw and indexed files share."""

import cython
from cython.cimports.profdata._instr.kernels.records import Records, extent
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import Bytes, fail, out_of_bounds, u64
from cython.cimports.profdata._native.column import Words
from cython.cimports.profdata._native.cursor import Cursor, load_u64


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
    """For how many kinds of value the record has sites."""
    site: u64 = records.site_starts.at(row)
    stop: u64 = records.site_starts.at(row + 1)
    kinds: u64 = 0
    while site < stop:
        site = end_of_kind(records, site, stop)
        kinds += 1
    return kinds


def write_value_block(out: Buffer, records: Records, row: u64) -> cython.int:
    """Write the record's value sites as LLVM's ValueProfData."""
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
