"""How often each count occurs."""

import cython
from cython.cimports.profdata._native.checks import MAX, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.sorting import sort_pairs

SMALL = cython.declare(u64, 4096)


def histogram(counts: Column) -> tuple[Column, Column]:
    """The distinct counts, largest first, and the occurrences of each."""
    tally: Column = Column()
    large: Column = Column()
    unused: Column = Column()
    distinct: Column = Column()
    occurrences: Column = Column()
    index: u64
    with cython.nogil:
        # Most counts are small, and tallying those leaves little to sort.
        tally.grow_to(SMALL, 0)
        small: Words = tally.span(0, SMALL)
        for index in range(counts.size):
            count: u64 = counts.at(index)
            if count < SMALL:
                small[count] += 1
            else:
                large.push(~count)
        unused.grow_to(large.size, 0)
        sort_pairs(large.span(0, large.size), unused.span(0, large.size), large.size)
        for index in range(large.size):
            if index == 0 or large.at(index) != large.at(index - 1):
                distinct.push(~large.at(index))
                occurrences.push(0)
            occurrences.span(occurrences.size - 1, 1)[0] += 1
        for index in range(SMALL):
            if small[SMALL - 1 - index]:
                distinct.push(SMALL - 1 - index)
                occurrences.push(small[SMALL - 1 - index])
    return distinct, occurrences


def reach_goals(distinct: Column, occurrences: Column, goals: list[int]) -> list[tuple[int, int]]:
    """For each goal, the smallest count needed to reach it, and how many counts that takes.

    Counts are added from the largest down, and the goals must ascend. Sums wrap, as they do in
    LLVM's ProfileSummaryBuilder.cpp.
    """
    found = []
    reached: u64 = 0
    taken: u64 = 0
    count: u64 = 0
    step: u64 = 0
    for goal in goals:
        needed: u64 = min(goal, MAX)
        while (reached < needed or goal > MAX) and step < distinct.size:
            count = distinct.at(step)
            reached += count * occurrences.at(step)
            taken += occurrences.at(step)
            step += 1
        found.append((count, taken))
    return found
