"""Adds memory profiles up."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Iterable
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import NameOf
from profdata._core.releases import Release
from profdata._memprof.kernels.sites import Sites
from profdata._memprof.model.data_accesses import DataAccessSum
from profdata._memprof.model.profile import MemoryModel, Order
from profdata._memprof.model.versions import INDEXED_SINCE

_MOST = 2**64 - 1


class MemorySum:
    """Equal contexts add up, and call sites are united. kernels/blocks.py has the rules."""

    def __init__(self) -> None:
        self._sites = Sites(estimates_density=True)
        self._data_accesses = DataAccessSum()
        self._release: Release = INDEXED_SINCE
        # The order of each input, of which only a single one's counts.
        self._orders: list[Order] = []

    def add(self, model: MemoryModel, weight: int, position: int) -> None:
        self._sites.add(model.sites, weight)
        self._data_accesses.add(model.data_accesses, weight)
        self._release = max(self._release, model.release)
        self._orders.append(model.order)

    def absorb(self, other: MemorySum) -> None:
        self._sites.add(other._sites, 1)
        self._data_accesses.add(other._data_accesses.total())
        self._release = max(self._release, other._release)
        self._orders += other._orders

    def finish(self, name_of: NameOf, warn: Warn, workers: Workers = ONE_THREAD) -> MemoryModel:
        self._sites.list_contexts()
        order = self._orders[0] if len(self._orders) == 1 else Order.ARBITRARY
        accesses = self._data_accesses.total()
        if order is Order.ARBITRARY:
            accesses = accesses.sorted()
        sampled = accesses.sampled
        is_too_large = any(each.total > _MOST for each in sampled.values())
        if is_too_large or self._sites.blocks.has_overflowed:
            message = "counter overflow: a total of the memory profile is capped at 2^64 - 1"
            warn(Diagnostic("counter-overflow", message))
        capped = {key: each._replace(total=min(each.total, _MOST)) for key, each in sampled.items()}
        return MemoryModel(self._sites, self._release, order, accesses._replace(sampled=capped))


def merged_alone(model: MemoryModel, warn: Warn) -> MemoryModel:
    """What a merge of just this profile gives, with its labels and all it says of its file."""
    total = MemorySum()
    total.add(model, 1, 0)
    merged = total.finish(str, warn)
    return model._replace(sites=merged.sites, data_accesses=merged.data_accesses)


def with_functions(model: MemoryModel, guids: Iterable[int]) -> MemoryModel:
    """The profile with only the records of these functions."""
    return model._replace(sites=model.sites.selected(set(guids)), process=None)
