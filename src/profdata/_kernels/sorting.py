"""Stable sorts: by an integer key, and by the bytes of a name."""

import cython
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.profdata._kernels.checks import Bytes, resized, u64
from cython.cimports.profdata._kernels.column import Column, Words
from cython.cimports.profdata._kernels.cursor import load_u64
from cython.cimports.profdata._kernels.names import Names
from cython.cimports.profdata._kernels.prefetch import prefetch

AHEAD = cython.declare(u64, 24)
SHORT_RUN = cython.declare(u64, 40)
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
    if count <= SHORT_RUN:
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
    if count <= SHORT_RUN:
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
    names: Names, name_of: Column, run: Words, keys: Words, count: u64, depth: u64
) -> cython.int:
    """An item leads to its name, and that to its text. Each step is asked for well before use."""
    index: u64
    for index in range(count):
        keys[index] = name_of.at(run[index])
        prefetch(names.starts.items + keys[index])
    for index in range(min(count, AHEAD)):
        prefetch(names.text.data + names.starts.at(keys[index]) + depth)
    for index in range(count):
        if index + AHEAD < count:
            prefetch(names.text.data + names.starts.at(keys[index + AHEAD]) + depth)
        keys[index] = name_key(names, keys[index], depth)
    return 0


@cython.cfunc
@cython.nogil
def sort_by_name(
    names: Names, name_of: Column, order: Column, keys: Column, pending: Column
) -> cython.int:
    """`pending` holds (start, count, depth) for each run whose names agree up to `depth`."""
    while pending.size:
        start: u64 = pending.at(pending.size - 3)
        count: u64 = pending.at(pending.size - 2)
        depth: u64 = pending.at(pending.size - 1)
        pending.size -= 3
        run_keys: Words = keys.span(start, count)
        run: Words = order.span(start, count)
        fill_keys(names, name_of, run, run_keys, count, depth)
        sort_pairs(run_keys, run, count)
        tie: u64 = 0
        index: u64
        for index in range(1, count + 1):
            if index == count or run_keys[index] != run_keys[tie]:
                if index - tie > 1 and run_keys[tie] & 0xFF > KEY_BYTES:
                    pending.push(start + tie)
                    pending.push(index - tie)
                    pending.push(depth + KEY_BYTES)
                tie = index
    return 0


def sorted_by_name(order: Column, names: Names, name_of: Column) -> Column:
    """The items of `order`, by the bytes of `names[name_of[item]]`."""
    result: Column = Column()
    keys: Column = Column()
    pending: Column = Column([0, order.size, 0])
    with cython.nogil:
        result.push_range(order, 0, order.size)
        keys.grow_to(order.size, 0)
        sort_by_name(names, name_of, result, keys, pending)
    return result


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
