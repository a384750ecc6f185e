"""Stable sorts: by an integer key, and by the bytes of a name."""

import cython
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcmp, memcpy, memset
from cython.cimports.profdata._native.checks import MAX, Bytes, resized, u64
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
GROUPS_FETCHED_TOGETHER = cython.declare(u64, 16)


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
        # The names of the groups from here on have been asked for.
        fetched: u64 = groups.size
        with cython.nogil:
            while groups.size:
                group: Words = groups.span(groups.size - 3, 3)
                if group[1] > left_alone:
                    if group[1] > FEW_ITEMS:
                        fetched = MAX
                    elif groups.size <= fetched:
                        fetched = groups.size - min(groups.size, 3 * GROUPS_FETCHED_TOGETHER)
                        self.fetch(groups, fetched)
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
    def fetch(self, groups: Column, first: u64) -> cython.int:
        """Ask for the names of several small groups. One alone would wait for each step in turn."""
        step: u64
        at: u64
        index: u64
        for step in range(3):
            for at in range(first // 3, groups.size // 3):
                group: Words = groups.span(3 * at, 3)
                for index in range(group[0], group[0] + min(group[1], FEW_ITEMS)):
                    item: u64 = self.order.at(index)
                    if step == 0:
                        prefetch(self.name_of.items + item)
                    elif step == 1:
                        prefetch(self.names.starts.items + self.name_of.at(item))
                    else:
                        text: Bytes = self.names.bytes_of(self.name_of.at(item)) + group[2]
                        prefetch(text)
                        prefetch(text + 64)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def end_of_agreement(self, items: Words, count: u64, depth: u64) -> u64:
        """How far the items' names are the same, to within a word. Up to `depth` they are."""
        first: Bytes = self.names.bytes_of(self.name_of.at(items[0]))
        end: u64 = self.names.length_of(self.name_of.at(items[0]))
        index: u64
        for index in range(1, count):
            name: u64 = self.name_of.at(items[index])
            other: Bytes = self.names.bytes_of(name)
            end = min(end, self.names.length_of(name))
            same: u64 = depth
            while same + 8 <= end and not memcmp(first + same, other + same, 8):
                same += 8
            end = same
            if end == depth:
                break
        return end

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
                    agreed: u64 = depth + KEY_BYTES
                    # C++ names that agree in seven more bytes often do so for a long way.
                    is_whole: cython.bint = index - tie == count
                    groups.push(self.end_of_agreement(items, count, agreed) if is_whole else agreed)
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
