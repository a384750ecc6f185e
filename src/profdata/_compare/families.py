"""The families of profile that `diff` and `export` understand."""

from __future__ import annotations

from profdata._base.diagnostics import error
from profdata._core import family
from profdata._instr.model.profile import InstrModel
from profdata._sample.model.profile import SampleModel

Model = InstrModel | SampleModel
"""A profile that has counts for functions."""


def with_counts(model: family.Model, file: str) -> Model:
    """The same model, or an error if its family is not one of these."""
    if isinstance(model, Model):
        return model
    raise error("wrong-family", "this profile has neither counters nor samples", file=file)
