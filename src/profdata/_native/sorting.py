"""Stable sorts: by an integer key, and by the bytes of a name."""

import cython
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.profdata._native.checks import Bytes, resized, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.cursor import load_u64
from cython.cimports.profdata._native.names import Names
from cython.cimports.profdata._native.prefetch import prefetch

from profdata._base import thresholds
from profdata._base.functions import partial
from profdata._base.workers import ONE_THREAD, Workers

AHEAD = cython.declare(u64, 24)
FEW_ITEMS = cython.declare(u64, 40)
KEY_BYTES = cython.declare(u64, 7)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def insertion_sort(keys: Words, items: Words, count: u64) -> cython.void:
    index: u64
    for index in range(1, count):
        key: u64 = keys[index]
        item: u64 = items[index]
        place: u64 = index
        while place and keys[place - 1] > key:
            keys[place] = keys[place - 1]
            items[place] = items[place - 1]
            place -= 1
        keys[place] = key
        items[place] = item


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def radix_sort(keys: Words, items: Words, count: u64, spare: Words) -> cython.void:
    """Split on the highest eight bits that differ, then sort each part: at most eight deep."""
    if count <= FEW_ITEMS:
        insertion_sort(keys, items, count)
        return
    differing: u64 = 0
    index: u64
    for index in range(count):
        differing |= keys[index] ^ keys[0]
    if not differing:
        return
    shift: u64 = 0
    while differing >> shift > 0xFF:
        shift += 1

    ends = cython.declare(u64[257])
    memset(ends, 0, cython.sizeof(ends))
    for index in range(count):
        ends[(keys[index] >> shift & 0xFF) + 1] += 1
    for index in range(256):
        ends[index + 1] += ends[index]
    for index in range(count):
        digit: u64 = keys[index] >> shift & 0xFF
        spare[ends[digit]] = keys[index]
        spare[count + ends[digit]] = items[index]
        ends[digit] += 1
    memcpy(keys, spare, 8 * count)
    memcpy(items, spare + count, 8 * count)

    start: u64 = 0
    for index in range(256):
        if ends[index] - start > 1:
            radix_sort(keys + start, items + start, ends[index] - start, spare)
        start = ends[index]


def sort_pairs(keys: Words, items: Words, count: u64) -> cython.int:
    """Sort both arrays by ascending key. Equal keys keep their order."""
    if count <= FEW_ITEMS:
        insertion_sort(keys, items, count)
        return 0
    spare: Words = cython.cast(Words, resized(cython.NULL, count, 16))
    radix_sort(keys, items, count, spare)
    free(spare)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
def name_key(names: Names, name: u64, depth: u64) -> u64:
    """Seven bytes from `depth` on, then how many of them exist, so that a prefix sorts first."""
    text: Bytes = names.bytes_of(name) + depth
    rest: u64 = names.length_of(name) - depth
    if rest > KEY_BYTES:
        return load_u64(text, True) >> 8 << 8 | KEY_BYTES + 1
    key: u64 = rest
    index: u64
    for index in range(rest):
        key |= cython.cast(u64, text[index]) << 56 - 8 * index
    return key


@cython.cfunc
@cython.inline
@cython.nogil
def fill_keys(
    names: Names, name_of: Column, group: Words, keys: Words, count: u64, depth: u64
) -> cython.int:
    """An item leads to its name, and that to its text. Each step is asked for well before use."""
    index: u64
    for index in range(count):
        keys[index] = name_of.at(group[index])
        prefetch(names.starts.items + keys[index])
    for index in range(min(count, AHEAD)):
        prefetch(names.text.data + names.starts.at(keys[index]) + depth)
    for index in range(count):
        if index + AHEAD < count:
            prefetch(names.text.data + names.starts.at(keys[index + AHEAD]) + depth)
        keys[index] = name_key(names, keys[index], depth)
    return 0


@cython.final
@cython.cclass
class NameSort:
    """A group is the (start, count, depth) of items whose names agree up to that depth."""

    names: Names
    name_of: Column
    order: Column
    keys: Column

    def __init__(self, order: Column, names: Names, name_of: Column) -> None:
        self.names = names
        self.name_of = name_of
        self.order = Column()
        self.keys = Column()
        self.order.push_range(order, 0, order.size)
        self.keys.append_span(order.size)

    def sort(self, groups: Column, left_alone: u64 = 0) -> tuple[Column, Column]:
        """Groups of at most `left_alone` items come back unsorted, as those of each half."""
        front: Column = Column()
        back: Column = Column()
        with cython.nogil:
            while groups.size:
                group: Words = groups.span(groups.size - 3, 3)
                if group[1] > left_alone:
                    groups.size -= 3
                    self.split(group[0], group[1], group[2], groups)
                    continue
                if 2 * group[0] + group[1] < self.order.size:
                    front.push_range(groups, groups.size - 3, 3)
                else:
                    back.push_range(groups, groups.size - 3, 3)
                groups.size -= 3
        return front, back

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def split(self, start: u64, count: u64, depth: u64, groups: Column) -> cython.int:
        """Sort a group by its next bytes, and push the groups that still tie."""
        keys: Words = self.keys.span(start, count)
        items: Words = self.order.span(start, count)
        fill_keys(self.names, self.name_of, items, keys, count, depth)
        sort_pairs(keys, items, count)
        tie: u64 = 0
        index: u64
        for index in range(1, count + 1):
            if index == count or keys[index] != keys[tie]:
                if index - tie > 1 and keys[tie] & 0xFF > KEY_BYTES:
                    groups.push(start + tie)
                    groups.push(index - tie)
                    groups.push(depth + KEY_BYTES)
                tie = index
        return 0


def sorted_by_name(
    order: Column, names: Names, name_of: Column, workers: Workers = ONE_THREAD
) -> Column:
    """The items of `order`, by the bytes of `names[name_of[item]]`."""
    job: NameSort = NameSort(order, names, name_of)
    whole: Column = Column([0, order.size, 0])
    if order.size < thresholds.NAMES_SORTED_ON_TWO_THREADS or workers.count == 1:
        job.sort(whole)
        return job.order
    front, back = job.sort(whole, order.size * 2 // 3)
    workers.run_all([partial(job.sort, front), partial(job.sort, back)])
    return job.order


def sorted_by_key(order: Column, key_of: Column, *, descending: cython.bint = False) -> Column:
    """The items of `order`, by `key_of[item]`."""
    result: Column = Column()
    keys: Column = Column()
    index: u64
    with cython.nogil:
        result.push_range(order, 0, order.size)
        for index in range(order.size):
            key: u64 = key_of.at(order.at(index))
            keys.push(~key if descending else key)
        sort_pairs(keys.span(0, order.size), result.span(0, order.size), order.size)
    return result
