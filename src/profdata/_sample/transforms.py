"""The steps between a merge's sum and its output, in their order."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from profdata._base.diagnostics import Warn, error
from profdata._core.filtering import NameFilter, filter_instr, filter_sample
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops import rename
from profdata._compare.supplement import Thresholds, supplemented
from profdata._pipeline.families import Model
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops import regroup
from profdata._sample.ops.discriminators import as_of_pass
from profdata._sample.ops.regroup import ColdContexts


class Transforms(NamedTuple):
    """In the order of the steps. One for the other family does nothing, but for `supplement`."""

    last_pass: str | None = None
    flow_sensitive: bool = False
    new_names: Mapping[bytes, bytes] = {}
    supplement: SampleModel | None = None
    thresholds: Thresholds = Thresholds()
    cold_contexts: ColdContexts = ColdContexts()
    layout: Literal["nest", "flat"] | None = None
    base_profiles: bool = False
    names: NameFilter = NameFilter()
    on_filtered: Callable[[int, int], None] | None = None
    """Told how many functions the filter dropped, and of how many."""

    def apply(self, model: Model, warn: Warn) -> Model:
        if isinstance(model, InstrModel):
            model = self._change_instr(model, warn)
        else:
            model = self._change_sample(model, warn)
        return self._filter(model, warn) if any(self.names) else model

    def _change_instr(self, model: InstrModel, warn: Warn) -> InstrModel:
        if self.new_names:
            model = rename.renamed(model, lambda name: self.new_names.get(name, name), warn)
        if self.supplement is not None:
            model = supplemented(model, self.supplement, self.thresholds, warn)
        return model

    def _change_sample(self, model: SampleModel, warn: Warn) -> SampleModel:
        if self.supplement is not None:
            raise error("bad-option", "-supplement-instr-with-sample can only work with -instr")
        model = regroup.marked_preinlined(model)
        model = as_of_pass(model, self.last_pass, self.flow_sensitive, warn)
        if self.new_names:
            model = regroup.renamed(model, self.new_names, warn)
        if self.cold_contexts.merge or self.cold_contexts.trim:
            model = regroup.without_cold_contexts(model, self.cold_contexts, warn)
        if self.layout == "flat":
            model = regroup.flattened(model, warn)
        elif self.layout == "nest":
            model = regroup.nested(model, warn, base_profiles=self.base_profiles)
        return model

    def _filter(self, model: Model, warn: Warn) -> Model:
        before = _function_count(model)
        if isinstance(model, InstrModel):
            model = filter_instr(model, self.names)
        else:
            model = filter_sample(model, self.names, warn)
        if self.on_filtered:
            self.on_filtered(before - _function_count(model), before)
        return model


def _function_count(model: Model) -> int:
    return len(set(model.records.name)) if isinstance(model, InstrModel) else len(model.table)
