"""Where LLVM's OnDiskHashTable.h puts the items of a chained hash table."""

import cython
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.sorting import sort_pairs

FIRST_BUCKETS = cython.declare(u64, 64)


def buckets_for(items: u64) -> u64:
    """How many buckets a table of so many items has in the file."""
    buckets: u64 = 1
    while items > 2 and buckets <= 4 * items // 3:
        buckets *= 2
    return buckets


def order_from_back(hashes: Column, order: Column) -> cython.int:
    """Set `order` so that the items of each bucket come from its last to its first.

    LLVM puts an item at the front of its chain, and turns every chain round when the table
    doubles, which is on reaching three quarters. At the end, a small table shrinks to fit.
    """
    count: u64 = hashes.size
    buckets: u64 = buckets_for(count)
    item: u64
    if buckets < FIRST_BUCKETS:
        keys = cython.declare(u64[64])
        for item in range(count):
            order.push(count - 1 - item)
            keys[item] = hashes.at(count - 1 - item) % FIRST_BUCKETS
        return sort_pairs(keys, order.span(0, count), count)
    places: Words = order.append_span(count)
    unturned: u64 = count
    turned: u64 = 0
    is_turned: cython.bint = False
    item = count
    while item:
        item -= 1
        # The table doubles just before the item that fills it is put in.
        if buckets > FIRST_BUCKETS and item + 1 < 3 * buckets // 8:
            buckets //= 2
            is_turned = not is_turned
        if is_turned:
            places[turned] = item
            turned += 1
        else:
            unturned -= 1
            places[unturned] = item
    return 0
