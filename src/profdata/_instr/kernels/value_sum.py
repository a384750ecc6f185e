"""The running sum of value profiles."""

import cython
from cython.cimports.profdata._instr.kernels.records import Records, list_owners
from cython.cimports.profdata._native.checks import (
    MAX,
    U32_MAX,
    product_overflows,
    saturating_add,
    saturating_multiply,
    u64,
)
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.pairs import PairIndex, mix
from cython.cimports.profdata._native.prefetch import prefetch
from cython.cimports.profdata._native.sorting import sort_pairs

VALUES_PER_SITE = cython.declare(u64, 255)


@cython.final
@cython.auto_pickle(True)
@cython.cclass
class ValueSum:
    """The count of each (site, value).

    Unknown targets all have the value 0 but are different functions, so they stay apart: the
    largest of one input is added to the largest of another, which no order of inputs changes.
    """

    def __init__(self, kind_is_named: Column) -> None:
        self.index = PairIndex()
        self.counts = Column()
        self.kind_is_named = kind_is_named
        self.unknown = Column()
        self.slots = Column()
        self.used = Column()

    def add(self, place: u64, value: u64, count: u64, weight: u64) -> cython.bint:
        """`place` is 256 times the site, plus an unknown target's rank. True on overflow."""
        entry: u64 = self.index.intern(place, value)
        if entry == self.counts.size:
            self.counts.push(0)
        before: u64 = self.counts.at(entry)
        self.counts.put(entry, saturating_add(before, saturating_multiply(count, weight)))
        return product_overflows(count, weight) or count * weight > MAX - before

    def add_table(
        self, source: Records, targets: Column, weight: u64, overflowed: Column
    ) -> cython.int:
        """`targets` has the sum's site for each of the table's. List those that overflow."""
        list_owners(source.entry_starts, self.used)
        self.prefetch_entries(source, targets)
        index: u64
        for index in range(self.used.size):
            site: u64 = self.used.at(index)
            if self.add_site(targets.at(site), source, site, weight):
                overflowed.push(targets.at(site))
        return 0

    def prefetch_entries(self, source: Records, targets: Column) -> cython.int:
        """Reading a file empties the cache. Misses taken together cost less than one by one."""
        self.slots.size = 0
        place: u64
        index: u64
        for place in range(self.used.size):
            site: u64 = self.used.at(place)
            for index in range(source.entry_starts.at(site), source.entry_starts.at(site + 1)):
                slot: u64 = mix(targets.at(site) << 8, source.values.at(index)) & self.index.mask
                prefetch(self.index.slots.items + slot)
                self.slots.push(slot)
        for index in range(self.slots.size):
            entry: u64 = self.index.slots.at(self.slots.at(index)) & U32_MAX
            entry -= entry != 0
            prefetch(self.index.keys.items + 2 * entry)
            prefetch(self.counts.items + entry)
        return 0

    def add_site(self, target: u64, source: Records, site: u64, weight: u64) -> cython.bint:
        overflow: cython.bint = False
        self.unknown.size = 0
        index: u64
        for index in range(source.entry_starts.at(site), source.entry_starts.at(site + 1)):
            value: u64 = source.values.at(index)
            if value == 0 and self.kind_is_named.at(source.site_kinds.at(site)):
                self.unknown.push(~source.value_counts.at(index))
            else:
                overflow |= self.add(target << 8, value, source.value_counts.at(index), weight)
        count: u64 = self.unknown.size
        if count > 1:
            self.unknown.grow_to(2 * count, 0)
            sort_pairs(self.unknown.span(0, count), self.unknown.span(count, count), count)
        for index in range(min(count, VALUES_PER_SITE)):
            overflow |= self.add(target << 8 | index, 0, ~self.unknown.at(index), weight)
        return overflow

    def fill(self, records: Records, capped: cython.bint) -> None:
        """Give each site of a new table its values: largest count first, then lowest value."""
        most: u64 = VALUES_PER_SITE if capped else MAX
        size: u64 = self.counts.size
        keys: Column = Column()
        order: Column = Column()
        index: u64
        with cython.nogil:
            for index in range(size):
                keys.push(self.index.first(index) >> 8)
                order.push(index)
            sort_pairs(keys.span(0, size), order.span(0, size), size)
            start: u64 = 0
            while start < size:
                site: u64 = keys.at(start)
                count: u64 = 1
                while start + count < size and keys.at(start + count) == site:
                    count += 1
                entries: Words = order.span(start, count)
                rank_entries(self, keys.span(start, count), entries, count)
                records.entry_starts.grow_to(site + 1, records.values.size)
                for index in range(min(count, most)):
                    records.values.push(self.index.second(entries[index]))
                    records.value_counts.push(self.counts.at(entries[index]))
                start += count
            records.entry_starts.grow_to(records.site_kinds.size + 1, records.values.size)


@cython.cfunc
@cython.nogil
def rank_entries(total: ValueSum, keys: Words, entries: Words, count: u64) -> cython.int:
    index: u64
    for index in range(count):
        keys[index] = total.index.second(entries[index])
    sort_pairs(keys, entries, count)
    for index in range(count):
        keys[index] = ~total.counts.at(entries[index])
    return sort_pairs(keys, entries, count)
