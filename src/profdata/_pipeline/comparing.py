"""Compares two profiles of one family."""

from __future__ import annotations

from profdata._base.diagnostics import ProfileError, Warn
from profdata._instr.model.profile import InstrModel
from profdata._pipeline.families import FAMILY_NOUNS, Family, Model
from profdata._pipeline.reading import read_stored


def read_pair(
    base_name: str, test_name: str, warn: Warn, *, family: Family | None = None
) -> tuple[Model, Model]:
    """The base's family, unless one is given, is the one that the test must have."""
    base = read_stored(base_name, warn, family=family)
    found: Family = "instr" if isinstance(base, InstrModel) else "sample"
    try:
        return base, read_stored(test_name, warn, family=found)
    except ProfileError as problem:
        fault = problem.diagnostic
        if family is None and fault.code in ("wrong-family", "unrecognized") and not fault.hint:
            fault.hint = f"{base_name} is {FAMILY_NOUNS[found]}, so {test_name} must be one too"
        raise
