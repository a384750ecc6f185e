"""Leaves out of a merged profile what its reader does not need."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Warn
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._core.family import Model, model_of

# Every merge has this step, and one of another family should not load these.
if TYPE_CHECKING:
    from profdata._instr.kernels import records
    from profdata._instr.model import profile
else:
    records = optional.later("profdata._instr.kernels.records")
    profile = optional.later("profdata._instr.model.profile")


class Trimming(NamedTuple):
    """The last step of a merge."""

    sparse: bool = False
    """Drop the functions that never ran."""
    keep_vtable_names: bool = True

    def apply(self, model: Model, warn: Warn) -> Model:
        if model.family != "instr":
            return model
        model = model_of(profile.InstrModel, [model])
        if not self.keep_vtable_names:
            model = model._replace(vtable_names=frozenset())
        if self.sparse:
            rows = records.rows_of_names_that_ran(model.records)
            model = model.with_records(model.records.select(rows))
        return model
