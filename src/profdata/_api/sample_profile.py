"""The public class of sample profiles."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Self

from profdata._api.arguments import (
    LabelValues,
    choice,
    instance,
    label_values,
    several,
    stored_name,
)
from profdata._api.profile import Functions, Profile
from profdata._api.sample_function import SampleFunction
from profdata._base.text import to_bytes, to_text
from profdata._core.summary import Summary
from profdata._labels.model import normalised
from profdata._native.md5 import name_hash
from profdata._sample.model.profile import SampleModel, summarise
from profdata._sample.model.trees import model_from_trees
from profdata._sample.ops.regroup import marked_preinlined

_FIELDS_OF_FLAGS = {
    "probes": "probes",
    "contexts": "contexts",
    "flow-sensitive": "flow_sensitive",
    "preinlined": "preinlined",
    "partial": "partial",
}


class SampleProfile(Profile[SampleModel, SampleFunction]):
    """A sample profile. It never changes; its methods give new ones."""

    def __init__(
        self,
        functions: Iterable[SampleFunction] = (),
        *,
        flags: Iterable[str] = (),
        symbols: Iterable[str] = (),
        labels: LabelValues | None = None,
    ) -> None:
        """Functions with one name are added up. Callers and hashes set their own flags."""
        named = {choice(flag, _FIELDS_OF_FLAGS, "a flag") for flag in several(flags, "flags")}
        empty = model_from_trees(())._replace(
            probes="probes" in named,
            contexts="contexts" in named,
            flow_sensitive="flow-sensitive" in named,
            preinlined="preinlined" in named,
            partial="partial" in named,
            symbols=tuple(sorted(set(map(stored_name, several(symbols, "symbols"))))),
            labels=normalised(label_values(labels, "labels").items()),
        )
        self._model = _holding(functions, empty)

    @property
    def functions(self) -> Sequence[SampleFunction]:
        """The top-level functions or contexts, the largest total first."""
        table = self._model.table
        return Functions(range(len(table)), partial(SampleFunction._of, table))

    @cached_property
    def _marked(self) -> SampleModel:
        return marked_preinlined(self._model)

    @property
    def flags(self) -> frozenset[str]:
        """The kind of profile, such as "probes"; empty for plain line samples."""
        fields = _FIELDS_OF_FLAGS.items()
        return frozenset(flag for flag, field in fields if getattr(self._marked, field))

    @cached_property
    def summary(self) -> Summary:
        """As the newest LLVM computes it. A counter is a line."""
        return summarise(self._model)

    @property
    def symbols(self) -> Sequence[str]:
        """The functions in the binary, sampled or not, if the profile lists them."""
        return list(map(to_text, self._model.symbols))

    def find(self, name: str) -> Sequence[SampleFunction]:
        """The function with this name, or each context that ends in it. Hashed names match."""
        stored = to_bytes(instance(name, str, "a name"))
        hashed = int(stored) if self._model.hashed and stored.isdigit() else name_hash(stored)
        return [self.functions[index] for index in self._indexes.get(hashed, ())]

    def with_functions(self, functions: Iterable[SampleFunction]) -> Self:
        """A profile with these functions instead, and the same flags, symbols and labels."""
        return self._of(_holding(functions, self._marked))

    @cached_property
    def _indexes(self) -> dict[int, list[int]]:
        indexes: dict[int, list[int]] = {}
        for index in range(len(self._model.table)):
            indexes.setdefault(self._model.table.name_hash(index), []).append(index)
        return indexes

    def _selected(self, indexes: list[int]) -> SampleModel:
        return self._marked.select(indexes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SampleProfile):
            return NotImplemented
        return self.flags == other.flags and self._model.same_content(other._model)


def _holding(functions: Iterable[SampleFunction], model: SampleModel) -> SampleModel:
    given = several(functions, "functions")
    trees = [instance(function, SampleFunction, "a function")._tree for function in given]
    built = model_from_trees(trees, exact=True)
    return model.with_table(built.table)._replace(
        probes=model.probes or built.probes,
        contexts=model.contexts or built.contexts,
        unique_suffixes=model.unique_suffixes or built.unique_suffixes,
    )
