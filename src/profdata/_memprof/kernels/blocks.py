"""LLVM's MemInfoBlocks, the statistics of one allocation context, and how two of them add up."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.profdata._memprof.kernels.blocks import (
    ALLOC_COUNT,
    ALLOC_CPU,
    ALLOC_TIMESTAMP,
    BLOCK_WORDS,
    DEALLOC_CPU,
    DEALLOC_TIMESTAMP,
    HISTOGRAM_LENGTH,
    HISTOGRAM_POINTER,
    HISTOGRAM_START,
    KNOWN,
    LIFETIME_OVERLAPS,
    MAX_SIZE,
    MIGRATED_CPU,
    SAME_ALLOC_CPU,
    SAME_DEALLOC_CPU,
    TOTAL_ACCESS_COUNT,
    TOTAL_DENSITY,
    TOTAL_LIFETIME,
    TOTAL_LIFETIME_DENSITY,
    TOTAL_SIZE,
    Block,
)
from cython.cimports.profdata._native.checks import (
    ABSENT,
    MAX,
    U32_MAX,
    product_overflows,
    saturating_add,
    saturating_multiply,
    u64,
)
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import Cursor


def _mask(*tags: int) -> int:
    return sum([1 << tag for tag in tags])


# How each field adds up, by tag, after `MemInfoBlock::Merge` in LLVM's MemProfData.inc.
TOTALS = cython.declare(u64, _mask(1, 2, 5, 10, 20, 23))
EVENTS = cython.declare(u64, _mask(15, 16, 17, 18))
LEAST = cython.declare(u64, _mask(3, 6, 11, 21, 24))
GREATEST = cython.declare(u64, _mask(4, 7, 12, 19, 22, 25, 26))
OF_LAST_ALLOCATION = cython.declare(u64, _mask(8, 9, 13, 14))
# The fields by which clang tells cold memory, and those from which the density can be estimated.
READ_BY_CLANG = cython.declare(u64, _mask(1, 5, 10, 23))
GIVE_DENSITY = cython.declare(u64, _mask(1, 2, 5, 10))


def is_cold(block: Words) -> cython.bint:
    """`getAllocType` of LLVM's MemProfCommon.cpp, at its default limits and in its precision."""
    if not block[ALLOC_COUNT]:
        return False
    count: cython.float = block[ALLOC_COUNT]
    density: cython.float = block[TOTAL_LIFETIME_DENSITY]
    lifetime: cython.float = block[TOTAL_LIFETIME]
    percent: cython.float = 100
    limit: cython.float = 0.05
    density = density / count / percent
    lifetime = lifetime / count
    return density < limit and lifetime >= 200_000


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def estimated_density(block: Words) -> u64:
    """The total lifetime access density, if all the block's allocations were like their average."""
    accesses: u64 = saturating_multiply(block[TOTAL_ACCESS_COUNT], 100)
    density: u64 = accesses // (block[TOTAL_SIZE] or 1)
    lifetime: u64 = block[TOTAL_LIFETIME] // (block[ALLOC_COUNT] or 1)
    each: u64 = saturating_multiply(density, 1000) // (lifetime or 1)
    return saturating_multiply(each, block[ALLOC_COUNT])


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def measured_fields(block: Words) -> u64:
    """A file whose schema has more fields than its writer knew holds zeros for them.

    No real block has a total size without a greatest one, so that gives such a block away.
    """
    if block[KNOWN] >> MAX_SIZE & 1 and block[TOTAL_SIZE] and not block[MAX_SIZE]:
        return block[KNOWN] & READ_BY_CLANG
    return block[KNOWN]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def ends_later(block: Words, other: Words) -> cython.bint:
    """The runtime meets allocations in the order they are freed. The other fields break ties."""
    if block[DEALLOC_TIMESTAMP] != other[DEALLOC_TIMESTAMP]:
        return block[DEALLOC_TIMESTAMP] > other[DEALLOC_TIMESTAMP]
    if block[ALLOC_TIMESTAMP] != other[ALLOC_TIMESTAMP]:
        return block[ALLOC_TIMESTAMP] > other[ALLOC_TIMESTAMP]
    if block[ALLOC_CPU] != other[ALLOC_CPU]:
        return block[ALLOC_CPU] > other[ALLOC_CPU]
    return block[DEALLOC_CPU] > other[DEALLOC_CPU]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def scaled(value: u64, factor: cython.double) -> u64:
    return cython.cast(u64, cython.cast(cython.double, value) * factor)


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class Blocks:
    """Numbered blocks. Every field has 64 bits here, also those that have 32 in a file.

    With `estimates_density`, an added block that lacks its lifetime access density, as those of
    LLVM 14 and 15 do, gets an estimate. Clang would take 0 for memory that is never touched.
    """

    def __init__(self, *, estimates_density: bool = False) -> None:
        self.words = Column()
        self.histograms = Column()
        self.estimates_density = estimates_density

    def start_only_block(self) -> Words:
        """Forget all blocks, and give block 0 to be filled."""
        self.words.size = self.histograms.size = 0
        self.words.grow_to(BLOCK_WORDS, 0)
        return self.at(0)

    def read_only_block(self, cursor: Cursor, layout: Column) -> cython.int:
        """`layout` has the tag and the width of each packed field."""
        block: Words = self.start_only_block()
        index: u64
        for index in range(0, layout.size, 2):
            tag: u64 = layout.at(index)
            value: u64 = cursor.read_u32() if layout.at(index + 1) == 4 else cursor.read_u64()
            self.words.put(tag, value)
            block[KNOWN] |= cython.cast(u64, 1) << tag
        # It is an address in the process that wrote the file.
        block[HISTOGRAM_POINTER] = 0
        return 0

    def add(
        self, target: u64, source: Blocks, block: u64, weight: u64, is_later: cython.bint
    ) -> u64:
        """Add a block of `source` to `target`, or to a new block for ABSENT. Return which.

        `is_later` says that it is from a later dump of the same process. Otherwise the result does
        not depend on the order in which blocks are added.
        """
        added = cython.declare(Block)
        memcpy(added, source.at(block), cython.sizeof(added))
        missing: u64 = ~added[KNOWN]
        if (
            self.estimates_density
            and missing >> TOTAL_LIFETIME_DENSITY & 1
            and not missing & GIVE_DENSITY
        ):
            added[TOTAL_LIFETIME_DENSITY] = estimated_density(added)
            added[KNOWN] |= 1 << TOTAL_LIFETIME_DENSITY
            self.has_estimates = True
        if weight != 1:
            self.weigh(added, weight)
        if target == ABSENT:
            target = self.words.size // BLOCK_WORDS
            memcpy(self.words.append_span(BLOCK_WORDS), added, cython.sizeof(added))
            self.at(target)[HISTOGRAM_START] = self.at(target)[HISTOGRAM_LENGTH] = 0
        else:
            self.combine(self.at(target), added, is_later)
        if added[HISTOGRAM_LENGTH]:
            self.add_histogram(self.at(target), source, added, weight)
        return target

    def weigh(self, added: Words, weight: u64) -> cython.void:
        tag: cython.int
        for tag in range(1, HISTOGRAM_POINTER):
            if (TOTALS | EVENTS) >> tag & 1:
                added[tag] = self.sum(0, added[tag], weight)

    def combine(self, total: Words, added: Words, is_later: cython.bint) -> cython.void:
        if is_later:
            # The runtime's rule takes the later block for a single allocation.
            added[MIGRATED_CPU] = 0
            added[LIFETIME_OVERLAPS] = added[ALLOC_TIMESTAMP] < total[DEALLOC_TIMESTAMP]
            added[SAME_ALLOC_CPU] = added[ALLOC_CPU] == total[ALLOC_CPU]
            added[SAME_DEALLOC_CPU] = added[DEALLOC_CPU] == total[DEALLOC_CPU]
        replaced: u64 = OF_LAST_ALLOCATION if is_later or ends_later(added, total) else 0
        # A field that only one side knows would describe only some of the allocations.
        ours: u64 = measured_fields(total)
        theirs: u64 = measured_fields(added)
        total[KNOWN] = ours & theirs | (ours | theirs) & READ_BY_CLANG
        self.incomplete_fields |= (ours | theirs) & ~total[KNOWN]
        tag: cython.int
        for tag in range(1, HISTOGRAM_POINTER):
            if (TOTALS | EVENTS) >> tag & 1:
                total[tag] = self.sum(total[tag], added[tag], 1)
            elif LEAST >> tag & 1:
                total[tag] = min(total[tag], added[tag])
            elif GREATEST >> tag & 1:
                total[tag] = max(total[tag], added[tag])
            elif replaced >> tag & 1:
                total[tag] = added[tag]

    def add_histogram(self, total: Words, source: Blocks, added: Words, weight: u64) -> cython.int:
        length: u64 = added[HISTOGRAM_LENGTH]
        if length > total[HISTOGRAM_LENGTH]:
            start: u64 = self.histograms.size
            self.histograms.push_range(
                self.histograms, total[HISTOGRAM_START], total[HISTOGRAM_LENGTH]
            )
            self.histograms.grow_to(start + length, 0)
            total[HISTOGRAM_START] = start
            total[HISTOGRAM_LENGTH] = length
        sums: Words = self.histograms.span(total[HISTOGRAM_START], length)
        values: Words = source.histograms.span(added[HISTOGRAM_START], length)
        index: u64
        for index in range(length):
            sums[index] = self.sum(sums[index], values[index], weight)
        return 0

    def sum(self, total: u64, value: u64, weight: u64) -> u64:
        if product_overflows(value, weight) or value * weight > MAX - total:
            self.has_overflowed = True
        return saturating_add(total, saturating_multiply(value, weight))

    def as_stored(self, block: u64, stored: Words) -> cython.int:
        """Copy the block as a file can hold it: 0 for what is unknown, and counts in 32 bits.

        Clang divides the lifetime and the densities by the count, so they shrink with it.
        """
        memcpy(stored, self.at(block), 8 * BLOCK_WORDS)
        tag: cython.int
        for tag in range(1, HISTOGRAM_POINTER):
            if not stored[KNOWN] >> tag & 1:
                stored[tag] = 0
            elif EVENTS >> tag & 1:
                stored[tag] = min(stored[tag], U32_MAX)
        if stored[ALLOC_COUNT] > U32_MAX:
            factor: cython.double = U32_MAX / cython.cast(cython.double, stored[ALLOC_COUNT])
            stored[ALLOC_COUNT] = U32_MAX
            stored[TOTAL_LIFETIME] = scaled(stored[TOTAL_LIFETIME], factor)
            stored[TOTAL_DENSITY] = scaled(stored[TOTAL_DENSITY], factor)
            stored[TOTAL_LIFETIME_DENSITY] = scaled(stored[TOTAL_LIFETIME_DENSITY], factor)
        return 0

    def inherit_notes(self, other: Blocks) -> None:
        """Remember what happened while the blocks of `other` were added up."""
        self.has_estimates |= other.has_estimates
        self.has_overflowed |= other.has_overflowed
        self.incomplete_fields |= other.incomplete_fields

    def set_hotness(self, block: u64, *, cold: bool) -> None:
        """Give the block the most extreme lifetime and density, as LLVM's random hotness does."""
        words: Words = self.at(block)
        words[TOTAL_LIFETIME] = MAX if cold else 0
        words[TOTAL_LIFETIME_DENSITY] = 0 if cold else MAX
        words[KNOWN] |= 1 << TOTAL_LIFETIME | 1 << TOTAL_LIFETIME_DENSITY

    def fields(self, block: u64) -> dict[int, int]:
        """The value of each known field, by tag."""
        words: Words = self.at(block)
        return {tag: words[tag] for tag in range(1, HISTOGRAM_START) if words[KNOWN] >> tag & 1}

    def histogram(self, block: u64) -> list[int]:
        """The accesses to each 8 bytes of the allocations. Empty if they were not counted."""
        start: u64 = self.at(block)[HISTOGRAM_START]
        return [self.histograms.at(start + at) for at in range(self.at(block)[HISTOGRAM_LENGTH])]

    def counts_as_cold(self, block: u64) -> bool:
        return bool(is_cold(self.at(block)))

    def column(self, blocks: Column, tag: u64) -> Column:
        """One field of each of `blocks`."""
        values: Column = Column()
        index: u64
        for index in range(blocks.size):
            values.push(self.words.at(blocks.at(index) * BLOCK_WORDS + tag))
        return values

    def known_fields(self) -> int:
        """A bit for each tag that some block knows."""
        known: u64 = 0
        start: u64
        for start in range(0, self.words.size, BLOCK_WORDS):
            known |= self.words.at(start + KNOWN)
        return int(known)

    def greatest(self, tag: u64) -> int:
        """The greatest value of one field in any block."""
        greatest: u64 = 0
        start: u64
        for start in range(0, self.words.size, BLOCK_WORDS):
            greatest = max(greatest, self.words.at(start + tag))
        return int(greatest)

    @property
    def has_histograms(self) -> bool:
        return bool(self.histograms.size)
