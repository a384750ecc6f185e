"""The public class of sample profiles."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Literal, Self, SupportsFloat

from profdata._api.arguments import (
    LabelValues,
    Path,
    Renaming,
    choice,
    instance,
    label_values,
    new_names,
    number,
    path_of,
    ratio,
    several,
    stored_name,
)
from profdata._api.profile import Functions, Profile
from profdata._api.sample_function import SampleFunction
from profdata._api.summary import Summary, public_summary
from profdata._api.table import Table, table_of_lines
from profdata._api.warning import OnWarning, python_caller
from profdata._base.text import to_bytes, to_text
from profdata._core.family import model_of
from profdata._core.name_matching import by_other_spelling
from profdata._core.summary import DEFAULT_CUTOFFS
from profdata._labels.model import normalised
from profdata._native.md5 import name_hash
from profdata._sample.formats.name_sources import strings_in
from profdata._sample.kernels.queries import used_names
from profdata._sample.model.profile import SampleModel, summarise
from profdata._sample.model.selection import leaf_names
from profdata._sample.model.trees import model_from_trees
from profdata._sample.ops import regroup
from profdata._sample.ops.discriminators import BITS_OF_PASSES, as_of_pass
from profdata._sample.ops.scaling import scaled_table
from profdata._sample.ops.unhashing import RestoredNames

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
        return regroup.marked_preinlined(self._model)

    @property
    def flags(self) -> frozenset[str]:
        """The kind of profile, such as "probes"; empty for plain line samples."""
        fields = _FIELDS_OF_FLAGS.items()
        return frozenset(flag for flag, field in fields if getattr(self._marked, field))

    @cached_property
    def summary(self) -> Summary:
        """As the newest LLVM computes it. A counter is a line."""
        return public_summary(summarise(self._model))

    @property
    def symbols(self) -> Sequence[str]:
        """The functions in the binary, sampled or not, if the profile lists them."""
        return list(map(to_text, self._model.symbols))

    def find(self, name: str) -> Sequence[SampleFunction]:
        """The function with this name, or each context that ends in it. Hashed names match."""
        stored = to_bytes(instance(name, str, "a name"))
        hashed = int(stored) if self._model.hashed and stored.isdigit() else name_hash(stored)
        indexes = self._indexes.get(hashed) or sorted(
            index
            for meant in self._by_other_spelling.get(stored, ())
            for index in self._indexes.get(name_hash(meant), ())
        )
        return [self.functions[index] for index in indexes]

    @cached_property
    def _by_other_spelling(self) -> dict[bytes, list[bytes]]:
        return by_other_spelling(leaf_names(self._model))

    def with_functions(self, functions: Iterable[SampleFunction]) -> Self:
        """A profile with these functions instead, and the same flags, symbols and labels."""
        return self._of(_holding(functions, self._marked))

    def scale(self, factor: SupportsFloat, *, on_warning: OnWarning = None) -> Self:
        """A profile with each count multiplied and rounded down, but never to 0. All else stays."""
        exact = ratio(factor, "the factor")
        with python_caller(on_warning) as warn:
            return self._of(self._model.with_table(scaled_table(self._model.table, exact, warn)))

    def rename(self, renaming: Renaming, *, on_warning: OnWarning = None) -> Self:
        """A profile with other names, in every place where one stands. Equal records add up."""
        table = self._model.table
        names = (
            b"%d" % table.names.hash(each) if table.hashed else table.names[each]
            for each in used_names(table)
        )
        changes = new_names(renaming, chain(names, self._model.symbols))
        if digits := next(filter(bytes.isdigit, changes.values()), None):
            raise ValueError(f"a new name cannot be digits alone, as {to_text(digits)!r} is")
        with python_caller(on_warning) as warn:
            return self._of(regroup.renamed(self._marked, changes, warn))

    def with_names(
        self, files: Iterable[Path], *, allow_loss: bool = False, on_warning: OnWarning = None
    ) -> Self:
        """A hashed profile with the names that these binaries, or lists of names, have for it."""
        paths = list(map(path_of, several(files, "files")))
        instance(allow_loss, bool, "allow_loss")
        with python_caller(on_warning) as warn:
            step = RestoredNames([each for path in paths for each in strings_in(path)], allow_loss)
            return self._of(model_of(SampleModel, [step.apply(self._model, warn)]))

    def flatten(self, *, on_warning: OnWarning = None) -> Self:
        """A profile whose contexts have lost their callers, or whose inlinees have become calls."""
        with python_caller(on_warning) as warn:
            return self._of(regroup.flattened(self._marked, warn))

    def nest(self, *, base_profiles: bool = False, on_warning: OnWarning = None) -> Self:
        """A profile with inlinees for contexts. `base_profiles` adds each to its function too."""
        instance(base_profiles, bool, "base_profiles")
        with python_caller(on_warning) as warn:
            return self._of(regroup.nested(self._marked, warn, base_profiles=base_profiles))

    def trim(
        self,
        *,
        drop: bool = True,
        merge_depth: int | None = None,
        cutoff: int = DEFAULT_CUTOFFS[-1],
        cold_count: int | None = None,
        on_warning: OnWarning = None,
    ) -> Self:
        """A profile without its cold contexts or functions.

        With `merge_depth`, cold contexts are first merged by that many of their last frames.
        They are cold below `cold_count`, by default the count at `cutoff` millionths.
        """
        if not instance(drop, bool, "drop") and merge_depth is None:
            raise ValueError("drop=False needs a merge_depth, or there is nothing to do")
        cold = regroup.ColdContexts(
            merge=merge_depth is not None,
            trim=drop,
            depth=1 if merge_depth is None else number(merge_depth, "merge_depth", least=1),
            cutoff=number(cutoff, "cutoff", most=DEFAULT_CUTOFFS[-1]),
            threshold=None if cold_count is None else number(cold_count, "cold_count"),
        )
        with python_caller(on_warning) as warn:
            return self._of(regroup.without_cold_contexts(self._marked, cold, warn))

    def as_of_pass(
        self,
        name: Literal["Base", "Pass1", "Pass2", "Pass3", "PassLast"],
        *,
        on_warning: OnWarning = None,
    ) -> Self:
        """A flow-sensitive profile with the discriminators that the compiler has in that pass."""
        choice(name, list(BITS_OF_PASSES), "the pass")
        with python_caller(on_warning) as warn:
            return self._of(as_of_pass(self._marked, name, False, warn))

    def table(self) -> Table:
        """A row for each line, inlinees' too, with its function, its stack and its `count`."""
        return table_of_lines(self._model)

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
