"""Questions about a whole table: its counts, and what its hashes say of the compiler."""

from __future__ import annotations

import cython
from cython.cimports.profdata._instr.kernels.records import COUNT_LIMIT, Records, extent
from cython.cimports.profdata._native.checks import MAX, Bytes, u64
from cython.cimports.profdata._native.column import Column, Words, all_bits

CONTEXT_SENSITIVE_BIT = cython.declare(u64, 60)
# Clang packs ten six-bit codes into a short function's hash. This has the low bit of each.
EACH_CODE = cython.declare(u64, int("000001" * 10, 2))
LOGICAL_AND = cython.declare(u64, 14)


def summed_counts(
    records: Records,
    *,
    plain: cython.bint,
    context_sensitive: cython.bint,
    skip_pseudo_records: cython.bint,
    skip_saturated: cython.bint,
    keeps: cython.bint,
) -> tuple[int, int, int, int, int, Column]:
    """Of the counts in a summary: their functions, number, wrapped sum, largest first and other.

    With `keeps`, the last result has the counts themselves, and must not be changed.
    """
    takes_all: cython.bint = plain and (
        context_sensitive or not all_bits(records.hash) >> CONTEXT_SENSITIVE_BIT & 1
    )
    if takes_all and all_bits(records.counters) <= COUNT_LIMIT:
        return (*summed_whole(records), records.counters)
    kept: Column = Column()
    functions: u64 = 0
    counters: u64 = 0
    total: u64 = 0
    largest_first: u64 = 0
    largest_other: u64 = 0
    row: u64
    index: u64
    with cython.nogil:
        kept.reserve(records.counters.size if keeps else 0)
        for row in range(records.hash.size):
            marked: cython.bint = records.hash.at(row) >> CONTEXT_SENSITIVE_BIT & 1
            if not (context_sensitive if marked else plain):
                continue
            if skip_pseudo_records and records.first_counter(row) > COUNT_LIMIT:
                continue
            functions += 1
            length: u64 = extent(records.counter_starts, row)
            own: Words = records.counters.span(records.counter_starts.at(row), length)
            for index in range(length):
                count: u64 = own[index]
                if skip_saturated and count == MAX:
                    continue
                if keeps:
                    kept.push(count)
                counters += 1
                total += count
                largest_first = max(largest_first, 0 if index else count)
                largest_other = max(largest_other, count if index else 0)
    return functions, counters, total, largest_first, largest_other, kept


@cython.cfunc
def summed_whole(records: Records) -> tuple:  # type: ignore[type-arg]
    """As `summed_counts` where none is left out. Rows' lengths are unpredictable, so it ignores
    them, and asks whether a count is a row's first only if it would be the largest other."""
    rows: u64 = records.hash.size
    starts: Words = records.counter_starts.span(0, rows + 1)
    counts: Words = records.counters.span(0, starts[rows])
    total: u64 = 0
    largest_first: u64 = 0
    largest_other: u64 = 0
    row: u64
    index: u64
    with cython.nogil:
        for row in range(rows):
            largest_first = max(largest_first, records.first_counter(row))
        row = 0
        for index in range(starts[rows]):
            total += counts[index]
            if counts[index] > largest_other:
                while starts[row] < index:
                    row += 1
                largest_other = largest_other if starts[row] == index else counts[index]
    return rows, starts[rows], total, largest_first, largest_other


def count_bound(records: Records) -> int:
    """A number that no counter exceeds, which is far quicker to find than the largest."""
    return int(all_bits(records.counters))


def largest_first_counter(records: Records) -> int:
    """The largest first counter of any row, a hot or warm mark included."""
    largest: u64 = 0
    row: u64
    for row in range(records.hash.size):
        largest = max(largest, records.first_counter(row))
    return int(largest)


def rows_by_context_mark(records: Records, *, marked: cython.bint) -> Column:
    """The rows whose hash has, or lacks, the bit that marks a context-sensitive record."""
    rows: Column = Column()
    row: u64
    for row in range(records.hash.size):
        if cython.cast(cython.bint, records.hash.at(row) >> CONTEXT_SENSITIVE_BIT & 1) == marked:
            rows.push(row)
    return rows


@cython.cfunc
@cython.nogil
def is_rust(records: Records, row: u64) -> cython.bint:
    """By the two manglings: `_R...`, and `_ZN...17h`, sixteen digits, `E`."""
    name: Bytes = records.names.bytes_of(records.name.at(row))
    length: u64 = records.names.length_of(records.name.at(row))
    if length < 3 or name[0] != ord("_"):
        return False
    if name[1] == ord("R"):
        return True
    return (
        length > 22
        and name[length - 20] == ord("1")
        and name[length - 19] == ord("7")
        and name[length - 18] == ord("h")
        and name[length - 1] == ord("E")
    )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def codes_above_one(codes: u64) -> u64:
    return (codes >> 1 | codes >> 2 | codes >> 3 | codes >> 4 | codes >> 5) & EACH_CODE


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_packed(hashed: u64) -> cython.bint:
    """Codes are below 40, and none under the highest is 0. Few MD5s look like that."""
    too_large: u64 = hashed >> 5 & (hashed >> 4 | hashed >> 3) & EACH_CODE
    in_use: u64 = codes_above_one(hashed) | hashed & EACH_CODE
    return not (hashed >> 60 | too_large | in_use >> 6 & ~in_use)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def has_logical_operator(hashed: u64) -> cython.bint:
    """The code of || differs from that of && in its low bit alone."""
    return codes_above_one(hashed ^ LOGICAL_AND * EACH_CODE) != EACH_CODE


def front_end_hashes(records: Records, enough: u64) -> tuple[int, int, int, int, bool]:
    """Rust's aside, how many are: 64-bit MD5s; 60-bit MD5s; packings; packings with && or ||.

    Each sort is counted only up to `enough`, since that takes a look at the name. The last result
    is whether a Rust name was among those.
    """
    wide: u64 = 0
    narrow: u64 = 0
    packed: u64 = 0
    logical: u64 = 0
    rust: cython.bint = False
    row: u64
    some_wide: cython.bint = all_bits(records.hash) >> 60 != 0
    for row in range(records.hash.size):
        hashed: u64 = records.hash.at(row)
        is_packing: cython.bint = is_packed(hashed)
        is_md5: cython.bint = (not is_packing) & (hashed >> 40 != 0)
        is_wide: cython.bint = hashed >> 60 != 0
        adds_wide: cython.bint = is_wide & (wide < enough)
        adds_narrow: cython.bint = is_md5 & (not is_wide) & (narrow < enough)
        adds_packed: cython.bint = (not is_md5) & (hashed != 0) & (packed < enough)
        is_logical: cython.bint = is_packing & has_logical_operator(hashed)
        adds_logical: cython.bint = is_logical & (logical < enough)
        if not (adds_wide | adds_narrow | adds_packed | adds_logical):
            continue
        if is_rust(records, row):
            rust = True
        else:
            wide += adds_wide
            narrow += adds_narrow
            packed += adds_packed
            logical += adds_logical
        if packed and (wide or (narrow == enough and not some_wide)):
            break  # The rest could say no more.
    return wide, narrow, packed, logical, rust


def kinds_in_use(records: Records) -> int:
    """Bit k is set if some site has kind k."""
    kinds: u64 = 0
    site: u64
    for site in range(records.site_kinds.size):
        kinds |= 1 << records.site_kinds.at(site)
    return int(kinds)
