"""The figures that say how alike two sample profiles are."""

from __future__ import annotations

from profdata._base.functions import reduce
from profdata._base.hints import NamedTuple, Sequence
from profdata._sample.model.profile import SampleModel

# Less than the reports show, and more than sums of floating-point numbers drift.
_ROUNDING = 0.000005


class Shares(NamedTuple):
    """How many things of a kind the base profile has, the test profile has, and both have."""

    base: int
    test: int
    both: int

    @property
    def either(self) -> int:
        """How many at least one of the two profiles has."""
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
        """A profile that has the function, and its index there. One with names is preferred."""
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
        """From 0 to 1: how alike its lines are, times 1 minus the difference of its two weights."""
        return _similarity(function, *self.weights_of(function))

    def parts(self) -> list[float]:
        """What each function adds to the similarity: its own, times the mean of its weights."""
        parts = []
        for function in self.functions:
            base_weight, test_weight = self.weights_of(function)
            likeness = _similarity(function, base_weight, test_weight)
            parts.append(likeness * (base_weight / 2 + test_weight / 2))
        return parts

    def similarity_from(self, parts: Sequence[float]) -> float:
        """`similarity`, for a caller that has the `parts` already."""
        if not self.base_samples or not self.test_samples:
            return 0.0
        # From Python 3.12 on, `sum` rounds in another way than LLVM's loop.
        return _snapped(reduce(float.__add__, parts, 0.0), 1.0)

    @property
    def similarity(self) -> float:
        """From 0 to 1: the mean of the functions' similarities, by their weights."""
        return self.similarity_from(self.parts())


def _similarity(function: FunctionOverlap, base_weight: float, test_weight: float) -> float:
    if function.base is None or function.test is None:
        return 0.0
    return _snapped((2.0 - function.distance) / 2, 0.0) * (1 - abs(base_weight - test_weight))


def _snapped(value: float, target: float) -> float:
    return target if abs(value - target) < _ROUNDING else value
