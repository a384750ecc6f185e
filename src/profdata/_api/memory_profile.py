"""The public class of memory profiles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Self

from profdata._api.arguments import Renaming, instance, new_names
from profdata._api.memory_function import Allocation, MemoryFunction, allocation_of, function_at
from profdata._api.profile import Functions, Profile
from profdata._base.text import to_bytes, to_text
from profdata._core.name_matching import by_other_spelling
from profdata._memprof.formats.write_yaml import yaml_parts
from profdata._memprof.kernels.records import Records
from profdata._memprof.kernels.sites import Sites
from profdata._memprof.model.data_accesses import Symbol
from profdata._memprof.model.names import guid_of
from profdata._memprof.model.profile import MemoryModel, Order
from profdata._memprof.model.versions import OPTIONAL_YAML_LISTS_SINCE, YAML_SINCE
from profdata._memprof.ops.merge import with_functions
from profdata._memprof.ops.naming import renamed


class MemoryProfile(Profile[MemoryModel, MemoryFunction]):
    """A memory profile (MemProf). It never changes; its methods give new ones."""

    def __init__(self) -> None:
        """An empty one. `read` and `merge` give the others, also from YAML in memory."""
        self._model = MemoryModel(Sites(), YAML_SINCE)

    @cached_property
    def _records(self) -> Records:
        return self._model.records()

    @property
    def functions(self) -> Sequence[MemoryFunction]:
        """In the order of the file; after a merge of several inputs, in order of GUID."""
        return Functions(range(len(self._records)), partial(function_at, self._records))

    @cached_property
    def contexts(self) -> Sequence[Allocation]:
        """Each call stack that allocates, once. Add these up: functions share their allocations."""
        stacks, blocks = self._records.contexts()
        return Functions(
            range(len(stacks)),
            lambda index: allocation_of(self._records, stacks[index], blocks[index]),
        )

    @property
    def flags(self) -> frozenset[str]:
        """Which of "histograms", "callees" and "data-accesses" it has."""
        return frozenset(self._model.kind_names)

    @property
    def data_accesses(self) -> Mapping[str | int, int]:
        """How often each variable, or string literal by its hash, was accessed; 0 if it is cold."""
        sampled, cold = self._model.data_accesses
        totals = dict.fromkeys(cold, 0) | {symbol: each.total for symbol, each in sampled.items()}
        return {_spelled(symbol): total for symbol, total in totals.items()}

    def find(self, name: str) -> Sequence[MemoryFunction]:
        """The function whose GUID is this name's hash; or else those with it demangled or bare."""
        wanted = to_bytes(instance(name, str, "a name"))
        is_stored = guid_of(wanted) in self._indexes
        meant = [wanted] if is_stored else self._by_other_spelling.get(wanted, [])
        return [self.functions[self._indexes[guid_of(each)]] for each in meant]

    @cached_property
    def _by_other_spelling(self) -> dict[bytes, list[bytes]]:
        return by_other_spelling(name for name in self._names if guid_of(name) in self._indexes)

    @property
    def _names(self) -> list[bytes]:
        names = self._model.sites.stacks.names
        return [names[each] for each in range(len(names))]

    def rename(self, renaming: Renaming) -> Self:
        """A profile with other names, in frames and callees too. Equal contexts add up.

        A function is asked only about the names that the profile has, and an indexed file has none.
        """
        return self._with(renamed(self._model, new_names(renaming, self._names)))

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {guid: index for index, guid in enumerate(self._records.guid)}

    def _selected(self, indexes: list[int]) -> MemoryModel:
        return with_functions(self._model, [self._records.guid[index] for index in indexes])

    def __eq__(self, other: object) -> bool:
        """Names and histograms, which only some encodings hold, and the order do not count."""
        if not isinstance(other, MemoryProfile):
            return NotImplemented
        return self.labels == other.labels and _content(self._model) == _content(other._model)


def _spelled(symbol: Symbol) -> str | int:
    return symbol if isinstance(symbol, int) else to_text(symbol)


def _content(model: MemoryModel) -> bytes:
    ordered = model._replace(order=Order.ARBITRARY, data_accesses=model.data_accesses.sorted())
    return b"".join(yaml_parts(ordered, OPTIONAL_YAML_LISTS_SINCE))
