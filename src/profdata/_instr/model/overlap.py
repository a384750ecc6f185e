"""The figures that say how alike two instrumentation profiles are."""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING, Iterator, Mapping, NamedTuple
from profdata._instr.kernels.overlap import Comparison
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import VALUE_KINDS
from profdata._native.column import Column

if TYPE_CHECKING:
    from typing import Literal

    Outcome = Literal["matched", "idle", "mismatched", "only-in-test", "only-in-base"]
    """An idle function never ran in the test. A mismatched one has another hash or counters."""

# In the order of the kernel's numbers.
_OUTCOMES: tuple[Outcome, ...] = ("matched", "idle", "mismatched", "only-in-test")
CHANNELS = 1 + len(VALUE_KINDS)
"""Figures are kept for the counters, and for each kind of value."""


class Figures(NamedTuple):
    """The overlap of the counters, or of one kind of value. The last three go from 0 to 1."""

    base_sum: float
    test_sum: float
    overlap: float
    mismatched: float = 0.0
    """The share of the test's counts in mismatched functions."""
    only_in_test: float = 0.0


class FunctionOverlap(NamedTuple):
    """The figures of one function.

    Its overlap compares shares of the function's own sums, and is 0 unless it is matched.
    """

    name: bytes
    hash: int
    outcome: Outcome
    counters: int
    edges: Figures
    values: Mapping[int, Figures]
    """By the number of each value kind that has counts on either side."""


class InstrOverlap:
    """The figures of the whole profiles, and on demand those of each function."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._zeros = [0.0] * len(comparison.base_totals[0])
        self.base: Records = comparison.base.records
        self.test: Records = comparison.test.records
        self._only_in_base: Column = comparison.rows_only_in_base()
        self.tally: dict[Outcome, int] = dict(zip(_OUTCOMES, comparison.tally, strict=True))
        self.tally["only-in-base"] = len(self._only_in_base)
        shares = {outcome: comparison.shares[line] for line, outcome in enumerate(_OUTCOMES)}
        self.edges, self.values = _by_channel(
            comparison.base_totals[0],
            comparison.test_totals[0],
            shares["matched"],
            shares["mismatched"],
            shares["only-in-test"],
        )

    def scores_of_functions(self, scale: int) -> tuple[Column, Column]:
        """For each row of `test`, times `scale`: its part of the counters' overlap, and its own."""
        comparison = self._comparison
        return comparison.parts.of_counters(scale), comparison.overlaps.of_counters(scale)

    def outcome(self, row: int) -> Outcome:
        """How the function in this row of `test` compares with the base."""
        outcome: Outcome = _OUTCOMES[self._comparison.outcomes[row]]
        return outcome

    def function(self, row: int) -> FunctionOverlap:
        """The figures of the function in this row of `test`."""
        comparison = self._comparison
        base_row = comparison.base_rows[row]
        figures = _by_channel(
            comparison.base.sums[base_row] if base_row < len(self.base) else self._zeros,
            comparison.test.sums[row],
            comparison.overlaps[row],
        )
        return _function(self.test, row, self.outcome(row), *figures)

    def functions(self) -> Iterator[FunctionOverlap]:
        """The figures of the test's functions, then of those whose name only the base has."""
        yield from map(self.function, range(len(self.test)))
        for row in self._only_in_base:
            figures = _by_channel(self._comparison.base.sums[row], self._zeros, self._zeros)
            yield _function(self.base, row, "only-in-base", *figures)


def _by_channel(*fields: list[float]) -> tuple[Figures, dict[int, Figures]]:
    channels = zip(*fields, strict=True)
    edges = Figures(*next(channels))
    return edges, {kind: Figures(*each) for kind, each in enumerate(channels) if each[0] or each[1]}


def _function(
    records: Records, row: int, outcome: Outcome, edges: Figures, values: dict[int, Figures]
) -> FunctionOverlap:
    name = records.names[records.name[row]]
    counters = records.counter_starts[row + 1] - records.counter_starts[row]
    return FunctionOverlap(name, records.hash[row], outcome, counters, edges, values)
