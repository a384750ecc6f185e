"""The two families of profile, which are never merged with each other."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from profdata._model.instr.profile import InstrModel
    from profdata._model.sample import SampleModel

Family: TypeAlias = Literal["instr", "sample"]
Model: TypeAlias = "InstrModel | SampleModel"

FAMILY_NOUNS = {"instr": "an instrumentation profile", "sample": "a sample profile"}
