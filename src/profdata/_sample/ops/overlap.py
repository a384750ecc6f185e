"""How alike two sample profiles are, by LLVM's measures.

Only the counts of lines matter, inlinees' included: not totals, heads or call targets.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._core.summary import HOT_CUTOFF
from profdata._sample.kernels.overlap import Comparison, Side
from profdata._sample.model.profile import SampleModel, summarise

# Less than the reports show, and more than sums of floating-point numbers drift.
_ROUNDING = 0.000005
_WORD = 2**64


class Shares(NamedTuple):
    """How many things of a kind the base profile has, the test profile has, and both have."""

    base: int
    test: int
    both: int

    @property
    def either(self) -> int:
        return self.base + self.test - self.both


class FunctionOverlap(NamedTuple):
    """A function or context of either profile."""

    base: int | None
    """Its index in the base profile, if it is there."""
    test: int | None
    base_samples: int
    test_samples: int
    base_peak: int
    """The largest count."""
    test_peak: int
    base_only: int
    """Samples on lines that the test profile lacks."""
    test_only: int
    common: int
    """The sum, over the lines, of the smaller of the two counts."""
    combined: int
    """The sum of the larger."""
    distance: float
    """The sum, over the lines, of the difference in their shares of the function: 0 to 2."""


class SampleOverlap(NamedTuple):
    """The counts are sums of those in `functions`."""

    base: SampleModel
    test: SampleModel
    functions: Sequence[FunctionOverlap]
    """Those of the test profile in its order, then those that only the base profile has."""
    base_samples: int
    test_samples: int
    base_only: int
    test_only: int
    common: int
    combined: int
    all_functions: Shares
    hot_functions: Shares
    hot_lines: Shares

    def home_of(self, function: FunctionOverlap) -> tuple[SampleModel, int]:
        """A profile that has the function, with its name if either has that, and its index."""
        if function.base is not None and (function.test is None or self.test.hashed):
            return self.base, function.base
        assert function.test is not None
        return self.test, function.test

    def weights_of(self, function: FunctionOverlap) -> tuple[float, float]:
        """The function's shares of the base and the test profile."""
        return (
            float(function.base_samples) / (self.base_samples or 1),
            float(function.test_samples) / (self.test_samples or 1),
        )

    def similarity_of(self, function: FunctionOverlap) -> float:
        """From 0 to 1: the likeness of its lines, less for any difference in its weights."""
        if function.base is None or function.test is None:
            return 0.0
        base_weight, test_weight = self.weights_of(function)
        likeness = _snapped((2.0 - function.distance) / 2, 0.0)
        return likeness * (1 - abs(base_weight - test_weight))

    @property
    def similarity(self) -> float:
        """From 0 to 1: the mean of the functions' similarities, by their weights."""
        if not self.base_samples or not self.test_samples:
            return 0.0
        result = 0.0
        for function in self.functions:
            base_weight, test_weight = self.weights_of(function)
            result += self.similarity_of(function) * (base_weight / 2 + test_weight / 2)
        return _snapped(result, 1.0)


def hot_threshold(model: SampleModel, cutoff: int = HOT_CUTOFF) -> int:
    """The least count among the hottest lines that make up `cutoff` millionths of the samples.

    Compilers trust the file's summary, so that comes first.
    """
    stored = model.stored_summary.percentiles if model.stored_summary else ()
    rows = stored if any(row.cutoff >= cutoff for row in stored) else summarise(model).percentiles
    for row in rows:
        if row.cutoff >= cutoff:
            return row.min_count
    message = f"Desired percentile exceeds the maximum cutoff: {cutoff} > {rows[-1].cutoff}"
    raise error("bad-option", message)


def overlap_samples(
    base: SampleModel,
    test: SampleModel,
    warn: Warn,
    threshold_of: Callable[[SampleModel], int] = hot_threshold,
) -> SampleOverlap:
    """Functions and inlinees are matched by the hashes of their names."""
    _check_comparable(base, test)
    base_threshold, test_threshold = threshold_of(base), threshold_of(test)
    comparison = Comparison(Side(base.table, base_threshold), Side(test.table, test_threshold))
    functions = list(map(FunctionOverlap._make, comparison.rows()))
    combined = sum(function.combined for function in functions)
    # No other sum is larger than this one.
    if comparison.wrapped or combined >= _WORD:
        warn(_overflow())
    base_hot = {f.base for f in functions if f.base_peak >= base_threshold} - {None}
    test_hot = [f for f in functions if f.test_peak >= test_threshold and f.test is not None]
    matched = len(base.table) + len(test.table) - len(functions)
    return SampleOverlap(
        base=base,
        test=test,
        functions=functions,
        base_samples=wrapped_sum(function.base_samples for function in functions),
        test_samples=wrapped_sum(function.test_samples for function in functions),
        base_only=wrapped_sum(function.base_only for function in functions),
        test_only=wrapped_sum(function.test_only for function in functions),
        common=wrapped_sum(function.common for function in functions),
        combined=combined % _WORD,
        all_functions=Shares(len(base.table), len(test.table), matched),
        hot_functions=Shares(
            len(base_hot), len(test_hot), sum(function.base in base_hot for function in test_hot)
        ),
        hot_lines=Shares(**comparison.hot_lines),
    )


def _check_comparable(base: SampleModel, test: SampleModel) -> None:
    for kind, in_base, in_test in (
        ("probe-based", base.probes, test.probes),
        ("CS", base.contexts, test.contexts),
    ):
        if in_base != in_test:
            which = "base" if in_base else "test"
            raise error(
                "incompatible-kinds",
                f"cannot compare {kind} profile with non-{kind} profile: "
                f"only the {which} profile is {kind}",
            )


def wrapped_sum(counts: Iterable[int], warn: Warn | None = None) -> int:
    """In 64 bits, as LLVM adds."""
    total = sum(counts)
    if warn and total >= _WORD:
        warn(_overflow())
    return total % _WORD


def _overflow() -> Diagnostic:
    message = "the samples add up to more than 64 bits hold, so sums and percentages are wrong"
    return Diagnostic("sum-overflow", message)


def _snapped(value: float, target: float) -> float:
    return target if abs(value - target) < _ROUNDING else value
