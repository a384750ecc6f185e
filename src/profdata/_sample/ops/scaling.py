"""Multiplies the counts of a sample profile by a fraction."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.ratio import Ratio
from profdata._native.scaling import Scaling, exact_sum
from profdata._sample.kernels import scaling as kernel
from profdata._sample.kernels.queries import line_counts
from profdata._sample.kernels.table import SampleTable
from profdata._sample.model.profile import DUPLICATED_INTO_BASE


def total_of(table: SampleTable) -> int:
    """The samples of all lines, as the summary adds them up, but even past 64 bits."""
    counts, _, _ = line_counts(table, True, DUPLICATED_INTO_BASE)
    total: int = exact_sum(counts)
    return total


def scaled_table(table: SampleTable, factor: Ratio, warn: Warn) -> SampleTable:
    """Each count is rounded by itself, so a total need not stay the sum of its lines."""
    scaling = Scaling(*factor, 2**64 - 1)
    scaled: SampleTable = kernel.scaled_table(table, scaling)
    if scaling.saturated:
        warn(Diagnostic("counter-overflow", "Counter overflow: a scaled count stops at the limit"))
    return scaled
