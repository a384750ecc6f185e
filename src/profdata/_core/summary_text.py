"""A summary of either family, as llvm-profdata prints it."""

from __future__ import annotations

from profdata._base import optional
from profdata._core.summary import CUTOFF_SCALE, Summary


def summary_lines(summary: Summary) -> bytes:
    """The totals and the largest counts."""
    return (
        f"Total functions: {summary.functions}\n"
        f"Maximum function count: {summary.max_function_count}\n"
        f"Maximum internal block count: {summary.max_internal_count}\n"
        f"Total number of blocks: {summary.counters}\n"
        f"Total count: {summary.total}\n"
    ).encode()


def percentile_lines(summary: Summary) -> bytes:
    """What `--detailed-summary` adds: a line for each cutoff."""
    lines = (
        f"{row.counters} blocks ({_percent(row.counters, summary.counters):.2f}%) "
        f"with count >= {row.min_count} "
        f"account for {_percent(row.cutoff, CUTOFF_SCALE):.6g}% of the total counts.\n"
        for row in summary.percentiles
    )
    return "".join(("Detailed summary:\n", *lines)).encode()


def _percent(part: int, whole: int) -> float:
    """In single precision at each step, since that decides how LLVM's last digit rounds."""
    return _single(_single(100 * _single(part)) / _single(whole)) if whole else 0.0


def _single(value: float) -> float:
    return optional.array.array("f", [value])[0]
