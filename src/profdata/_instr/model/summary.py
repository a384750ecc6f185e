"""The summary of instrumentation records."""

from profdata._base.hints import Sequence
from profdata._core.summary import DEFAULT_CUTOFFS, Summary, percentiles
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.statistics import summed_counts
from profdata._native.histogram import histogram


def summarise(
    records: Records,
    cutoffs: Sequence[int] = DEFAULT_CUTOFFS,
    *,
    plain: bool = True,
    context_sensitive: bool = True,
    skip_pseudo_records: bool = True,
    skip_saturated: bool = False,
) -> Summary:
    """The summary of the records.

    `plain` and `context_sensitive` choose records by bit 60 of their hash.
    """
    functions, counters, total, largest_first, largest_other, counts = summed_counts(
        records,
        plain=plain,
        context_sensitive=context_sensitive,
        skip_pseudo_records=skip_pseudo_records,
        skip_saturated=skip_saturated,
        keeps=bool(cutoffs),
    )
    return Summary(
        functions=functions,
        counters=counters,
        total=total,
        max_count=max(largest_first, largest_other),
        max_function_count=largest_first,
        max_internal_count=largest_other,
        percentiles=percentiles(*histogram(counts), total, cutoffs) if cutoffs else (),
    )
