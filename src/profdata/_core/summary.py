"""The summary from which compilers take their hot and cold thresholds."""

from __future__ import annotations

from profdata._base.hints import NamedTuple, Sequence
from profdata._core.releases import Release
from profdata._native.column import Column
from profdata._native.histogram import reach_goals

CUTOFF_SCALE = 1_000_000
"""Cutoffs are in millionths of a profile's total count."""
HOT_CUTOFF = 990_000
"""By default, the largest counts that make up this share are hot."""
_UPPER_CUTOFFS = (700000, 800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999)
DEFAULT_CUTOFFS = (10000, 100000, 200000, 300000, 400000, 500000, 600000, *_UPPER_CUTOFFS)
"""The cutoffs that llvm-profdata stores in a summary."""
_REPEATED_CUTOFFS = tuple(sorted((*DEFAULT_CUTOFFS, 500000, 600000)))


class Percentile(NamedTuple):
    """The `counters` largest counts, all at least `min_count`, make up `cutoff` millionths."""

    cutoff: int
    min_count: int
    counters: int


class Summary(NamedTuple):
    """A profile's totals and percentiles.

    For samples, a counter is a body line and a function's count is its head count.
    """

    functions: int
    counters: int
    total: int
    max_count: int
    max_function_count: int
    max_internal_count: int
    percentiles: tuple[Percentile, ...]


def cutoffs_for(release: Release | None) -> tuple[int, ...]:
    """The cutoffs that a release stores in a summary. Before 7, two of them are listed twice."""
    return _REPEATED_CUTOFFS if release is not None and release < 7 else DEFAULT_CUTOFFS


def percentiles(
    distinct: Column, occurrences: Column, total: int, cutoffs: Sequence[int]
) -> tuple[Percentile, ...]:
    """The percentile at each cutoff, from a histogram that has the largest count first."""
    ascending = sorted(cutoffs)
    goals = [total * cutoff // CUTOFF_SCALE for cutoff in ascending]
    reached = reach_goals(distinct, occurrences, goals)
    return tuple(Percentile(cutoff, *pair) for cutoff, pair in zip(ascending, reached, strict=True))
