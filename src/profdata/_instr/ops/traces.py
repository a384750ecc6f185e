"""Keeps a fair sample of temporal traces, the same one however the inputs are grouped."""

from __future__ import annotations

from collections.abc import Callable

from profdata._base.hints import NamedTuple
from profdata._instr.model.profile import InstrModel, Trace
from profdata._native.md5 import name_hash

_LARGEST = 2**64 - 1


class TraceLimits(NamedTuple):
    reservoir_size: int = 100
    max_length: int = 10_000


class _Drawn(NamedTuple):
    lot: float
    position: int
    place: int
    trace: Trace


class TraceSample:
    """Each trace draws a lot from its position, and the lowest lots stay."""

    def __init__(self, limits: TraceLimits) -> None:
        self._limits = limits
        self._drawn: list[_Drawn] = []
        self.stream_size = 0

    def add(self, model: InstrModel, weight: int, position: int) -> None:
        length = self._limits.max_length
        traces = [trace for trace in model.traces if trace.functions[:length]]
        if not traces:
            return
        # An input that is itself a sample stands for more runs, so its traces get better lots.
        runs_per_trace = max(1, model.trace_stream_size / len(traces))
        drawn = [
            _Drawn(
                -((name_hash(b"%d %d" % (position, place)) / 2**64) ** (1 / runs_per_trace)),
                position,
                place,
                Trace(min(trace.weight * weight, _LARGEST), trace.functions[:length]),
            )
            for place, trace in enumerate(traces)
        ]
        self._keep(drawn, model.trace_stream_size)

    def absorb(self, other: TraceSample) -> None:
        self._keep(other._drawn, other.stream_size)

    def change(self, changed: Callable[[Trace], Trace]) -> None:
        """Replace each trace that has been kept so far."""
        self._drawn = [each._replace(trace=changed(each.trace)) for each in self._drawn]

    def _keep(self, drawn: list[_Drawn], stream_size: int) -> None:
        self._drawn = sorted(self._drawn + drawn)[: self._limits.reservoir_size]
        self.stream_size = min(self.stream_size + stream_size, _LARGEST)

    def traces(self) -> tuple[Trace, ...]:
        """In input order."""
        kept = sorted(self._drawn, key=lambda drawn: (drawn.position, drawn.place))
        return tuple(drawn.trace for drawn in kept)
