"""The changes that `merge` can make to a merged instrumentation profile, in their order."""

from __future__ import annotations

from profdata._base.diagnostics import Warn
from profdata._base.hints import Mapping, NamedTuple
from profdata._core.family import Model
from profdata._core.filtering import NameFilter, warn_of_idle_remapping
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.rename import renamed
from profdata._native.column import Column


class InstrTransforms(NamedTuple):
    """The step that renames and filters. Its fields are in the order of the changes."""

    new_names: Mapping[bytes, bytes] = {}
    names: NameFilter = NameFilter()

    def apply(self, model: Model, warn: Warn) -> Model:
        if not isinstance(model, InstrModel):
            return model
        if self.new_names:
            stored = model.records.names
            if all(stored[number] not in self.new_names for number in range(len(stored))):
                warn_of_idle_remapping(warn)
            model = renamed(model, lambda name: self.new_names.get(name, name), warn)
        return _filtered(model, self.names, warn) if self.names.is_set else model


def _filtered(model: InstrModel, names: NameFilter, warn: Warn) -> InstrModel:
    records = model.records
    numbers = set(records.name)
    passing = names.passing([records.names[number] for number in numbers], warn)
    kept = {number for number in numbers if records.names[number] in passing}
    names.on_filtered(len(numbers) - len(kept), len(numbers))
    rows = Column(row for row, number in enumerate(records.name) if number in kept)
    return model.with_records(records.select(rows))
