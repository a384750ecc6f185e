"""The two families of profile, which are never merged with each other."""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Literal, TypeAlias

    from profdata._instr.model.profile import InstrModel
    from profdata._sample.model.profile import SampleModel

Family: TypeAlias = 'Literal["instr", "sample"]'
Model: TypeAlias = "InstrModel | SampleModel"

FAMILY_NOUNS: dict[Family, str] = {
    "instr": "an instrumentation profile",
    "sample": "a sample profile",
}
