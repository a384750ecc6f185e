"""The changes that `merge` can make to a merged sample profile, in their order."""

from __future__ import annotations

from profdata._base.diagnostics import Warn
from profdata._base.hints import Mapping, NamedTuple
from profdata._core.family import Model
from profdata._core.filtering import NameFilter, warn_of_idle_remapping
from profdata._native.md5 import name_hash
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops import regroup
from profdata._sample.ops.discriminators import as_of_pass
from profdata._sample.ops.regroup import ColdContexts


class SampleTransforms(NamedTuple):
    """The step that changes a sample profile. Its fields are in the order of the changes."""

    summary_by_context: bool = False
    last_pass: str | None = None
    flow_sensitive: bool = False
    new_names: Mapping[bytes, bytes] = {}
    cold_contexts: ColdContexts = ColdContexts()
    layout: str | None = None
    """With `nest`, contexts become inlinees; with `flat`, both are removed."""
    base_profiles: bool = False
    names: NameFilter = NameFilter()

    def apply(self, model: Model, warn: Warn) -> Model:
        if not isinstance(model, SampleModel):
            return model
        model = model._replace(summary_by_context=self.summary_by_context)
        model = regroup.marked_preinlined(model)
        model = as_of_pass(model, self.last_pass, self.flow_sensitive, warn)
        if self.new_names:
            numbers = (model.table.names.number_of(name_hash(old)) for old in self.new_names)
            is_unused = all(number is None for number in numbers)
            if is_unused and self.new_names.keys().isdisjoint(model.symbols):
                warn_of_idle_remapping(warn)
            model = regroup.renamed(model, self.new_names, warn)
        if self.cold_contexts.merge or self.cold_contexts.trim:
            model = regroup.without_cold_contexts(model, self.cold_contexts, warn)
        if self.layout == "flat":
            model = regroup.flattened(model, warn)
        elif self.layout == "nest":
            model = regroup.nested(model, warn, base_profiles=self.base_profiles)
        return _filtered(model, self.names, warn) if self.names.is_set else model


def _filtered(model: SampleModel, names: NameFilter, warn: Warn) -> SampleModel:
    """Only top-level functions are matched; a context as `main:3 @ leaf`."""
    titles = [model.table.title(index) for index in range(len(model.table))]
    if model.hashed:
        names = names._replace(
            keep=names.keep and names.keep.for_hashes(titles, warn),
            drop=names.drop and names.drop.for_hashes(titles, warn),
        )
    passing = names.passing(titles, warn)
    kept = [index for index, title in enumerate(titles) if title in passing]
    names.on_filtered(len(titles) - len(kept), len(titles))
    return model.select(kept)
