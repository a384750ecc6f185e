"""A profile's summary, as full named tuples."""

from typing import NamedTuple

from profdata._core import summary as private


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


def public_summary(summary: private.Summary) -> Summary:
    """The same figures in the public classes."""
    return Summary(*summary[:-1], tuple(map(Percentile._make, summary.percentiles)))
