"""Multiplies the counts of an instrumentation profile by a fraction."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.ratio import Ratio
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.scaling import counters_without_marks, scaled_records
from profdata._instr.model.kinds import COUNT_LIMIT
from profdata._instr.model.profile import InstrModel, Trace
from profdata._native.scaling import Scaling, exact_sum

_LARGEST = 2**64 - 1


def total_of(records: Records) -> int:
    """The sum of the counters of both stages. A warm or hot mark is no count."""
    total: int = exact_sum(counters_without_marks(records))
    return total


def scaled(model: InstrModel, factor: Ratio, warn: Warn) -> InstrModel:
    """The profile with its counters, the counts of its values and its traces' weights scaled."""
    traces = tuple(scaled_trace(trace, factor) for trace in model.traces)
    return model._replace(tables=(scaled_table(model.records, factor, warn),), traces=traces)


def scaled_table(records: Records, factor: Ratio, warn: Warn) -> Records:
    """The table with its counts scaled. Its rows keep their order."""
    of_counters, of_values = Scaling(*factor, COUNT_LIMIT), Scaling(*factor, _LARGEST)
    table = scaled_records(records, of_counters, of_values)
    if of_counters.saturated or of_values.saturated:
        warn(Diagnostic("counter-overflow", "counter overflow: a scaled count stops at the limit"))
    return table


def scaled_trace(trace: Trace, factor: Ratio) -> Trace:
    """The same trace with its weight scaled."""
    return trace._replace(weight=min(factor.of(trace.weight), _LARGEST))
