"""How alike two sample profiles are, by LLVM's measures.

Only the counts of lines matter, inlinees' included: not totals, heads or call targets.
"""

from __future__ import annotations

from itertools import starmap

from profdata._base.diagnostics import Warn, error
from profdata._base.hints import Any, Callable
from profdata._sample.kernels.overlap import Comparison, Side
from profdata._sample.model.overlap import FunctionOverlap, SampleOverlap, Shares
from profdata._sample.model.profile import SampleModel
from profdata._sample.model.sums import WORD, hot_threshold, overflow_warning, wrapped_sum


def overlap_samples(
    base: SampleModel,
    test: SampleModel,
    warn: Warn,
    threshold_of: Callable[[SampleModel], int] = hot_threshold,
) -> SampleOverlap:
    """Compare two profiles. Functions and inlinees are matched by the hashes of their names."""
    _check_comparable(base, test)
    base_threshold, test_threshold = threshold_of(base), threshold_of(test)
    comparison = Comparison(Side(base.table, base_threshold), Side(test.table, test_threshold))
    rows: list[tuple[Any, ...]] = comparison.rows()
    functions = list(starmap(FunctionOverlap, rows))
    combined = sum(function.combined for function in functions)
    # No other sum is larger than this one.
    if comparison.wrapped or combined >= WORD:
        warn(overflow_warning())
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
        combined=combined % WORD,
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
