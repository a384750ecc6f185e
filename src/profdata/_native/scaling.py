"""Multiplies counts by a fraction, in integers, so that every machine gets the same result."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import MAX, U32_MAX, product_overflows, u64
from cython.cimports.profdata._native.column import Column, Words

from profdata._base.hints import Sequence


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def upper_product(a: u64, b: u64) -> u64:
    """The upper 64 bits of `a * b`. Not every C compiler has integers of 128 bits."""
    lowest: u64 = (a & U32_MAX) * (b & U32_MAX)
    first: u64 = (a >> 32) * (b & U32_MAX) + (lowest >> 32)
    second: u64 = (a & U32_MAX) * (b >> 32) + (first & U32_MAX)
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)


@cython.final
@cython.cclass
class Scaling:
    """`Ratio.of` for whole columns. A result stops at `limit`, which sets `saturated`.

    The factor is kept to 128 binary places, rounded up. That gives the exact result whenever the
    count times the denominator is below 2**128, as it is for any weight of up to 19 decimals.
    """

    saturated = cython.declare(cython.bint, visibility="readonly")
    limit: u64
    whole: u64
    upper_places: u64
    lower_places: u64

    def __init__(self, numerator: int, denominator: int, limit: u64) -> None:
        fixed = min(-(-(numerator << 128) // denominator), (1 << 192) - 1)
        rest, self.lower_places = divmod(fixed, 1 << 64)
        self.whole, self.upper_places = divmod(rest, 1 << 64)
        self.limit = limit

    def scaled(self, items: Column, width: u64 = 1, places: Sequence[int] = (0,)) -> Column:
        """A copy of rows of `width` items, in which the items at these places are scaled."""
        copy: Column = Column()
        copy.push_range(items, 0, items.size)
        rows: u64 = copy.size // width
        words: Words = copy.span(0, copy.size)
        place: u64
        row: u64
        for place in places:
            if place >= width:
                raise IndexError(place)
            with cython.nogil:
                for row in range(rows):
                    if words[row * width + place]:
                        words[row * width + place] = self.of(words[row * width + place])
        return copy

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def of(self, count: u64) -> u64:
        middle: u64 = count * self.upper_places
        carry: u64 = upper_product(count, self.lower_places) > MAX - middle
        part: u64 = upper_product(count, self.upper_places) + carry
        if (
            part > self.limit
            or product_overflows(count, self.whole)
            or count * self.whole > self.limit - part
        ):
            self.saturated = True
            return self.limit
        return count * self.whole + part or 1


def exact_sum(items: Column) -> int:
    """The sum of all items, even past 64 bits."""
    total: u64 = 0
    carries: u64 = 0
    index: u64
    with cython.nogil:
        for index in range(items.size):
            total += items.items[index]
            carries += total < items.items[index]
    return (cython.cast(object, carries) << 64) + total  # type: ignore[no-any-return,operator]
