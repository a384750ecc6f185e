"""Keeps a fair sample of temporal traces, the same one however the inputs are grouped."""

from __future__ import annotations

from profdata._base.hints import Callable, NamedTuple
from profdata._instr.model.profile import InstrModel, Trace
from profdata._native.md5 import name_hash

_LARGEST = 2**64 - 1


class TraceLimits(NamedTuple):
    """How many traces a merge keeps, and how many functions of each."""

    reservoir_size: int = 100
    max_length: int = 10_000


class _Ranked(NamedTuple):
    """A trace with its rank, the position of its input, and its place in that input."""

    rank: float
    position: int
    place: int
    trace: Trace


class TraceSample:
    """The traces with the lowest ranks, where a rank is a pseudo-random number.

    The rank comes from a hash of where the trace is among the inputs. So it is the same on any
    thread, and two samples are combined by keeping the lowest ranks of both.
    """

    def __init__(self, limits: TraceLimits) -> None:
        self._limits = limits
        self._kept: list[_Ranked] = []
        self.stream_size = 0

    def add(self, model: InstrModel, weight: int, position: int) -> None:
        length = self._limits.max_length
        traces = [trace for trace in model.traces if trace.functions[:length]]
        if not traces:
            return
        # If an input is itself a sample, each of its traces stands for several runs. Raising the
        # random number to the power 1/runs makes it as large as the best of that many.
        runs_per_trace = max(1, model.trace_stream_size / len(traces))
        ranked = [
            _Ranked(
                -((name_hash(b"%d %d" % (position, place)) / 2**64) ** (1 / runs_per_trace)),
                position,
                place,
                Trace(min(trace.weight * weight, _LARGEST), trace.functions[:length]),
            )
            for place, trace in enumerate(traces)
        ]
        self._keep(ranked, model.trace_stream_size)

    def absorb(self, other: TraceSample) -> None:
        self._keep(other._kept, other.stream_size)

    def change(self, changed: Callable[[Trace], Trace]) -> None:
        """Replace each trace that has been kept so far."""
        self._kept = [each._replace(trace=changed(each.trace)) for each in self._kept]

    def _keep(self, ranked: list[_Ranked], stream_size: int) -> None:
        self._kept = sorted(self._kept + ranked)[: self._limits.reservoir_size]
        self.stream_size = min(self.stream_size + stream_size, _LARGEST)

    def traces(self) -> tuple[Trace, ...]:
        """The traces that were kept, in the order of the inputs."""
        kept = sorted(self._kept, key=lambda each: (each.position, each.place))
        return tuple(each.trace for each in kept)
