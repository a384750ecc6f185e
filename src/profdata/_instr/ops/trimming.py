"""Leaves out of a merged profile what its reader does not need."""

from __future__ import annotations

from profdata._base.diagnostics import Warn
from profdata._base.hints import NamedTuple
from profdata._core.family import Model
from profdata._instr.kernels.records import rows_of_names_that_ran
from profdata._instr.model.profile import InstrModel


class Trimming(NamedTuple):
    """The last step of a merge."""

    sparse: bool = False
    """Drop the functions that never ran."""
    keep_vtable_names: bool = True

    def apply(self, model: Model, warn: Warn) -> Model:
        if not isinstance(model, InstrModel):
            return model
        if not self.keep_vtable_names:
            model = model._replace(vtable_names=frozenset())
        if self.sparse:
            model = model.with_records(model.records.select(rows_of_names_that_ran(model.records)))
        return model
