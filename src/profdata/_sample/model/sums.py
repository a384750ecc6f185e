"""Totals and hot thresholds of a sample profile, as LLVM computes them."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Iterable
from profdata._core.summary import HOT_CUTOFF
from profdata._sample.model.profile import SampleModel, summarise

WORD = 2**64
"""LLVM's sums wrap around here."""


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


def wrapped_sum(counts: Iterable[int], warn: Warn | None = None) -> int:
    """The sum modulo 2^64, as LLVM adds. `warn` is told if it wrapped around."""
    total = sum(counts)
    if warn and total >= WORD:
        warn(overflow_warning())
    return total % WORD


def overflow_warning() -> Diagnostic:
    """The warning for a sum that has wrapped around."""
    message = "the samples add up to more than 64 bits hold, so sums and percentages are wrong"
    return Diagnostic("sum-overflow", message)
