"""Compares two profiles of one family."""

from __future__ import annotations

from profdata._api.reading import read_stored
from profdata._base.diagnostics import Warn
from profdata._model.families import Family, Model
from profdata._model.instr.profile import InstrModel


def read_pair(
    base_name: str, test_name: str, warn: Warn, *, family: Family | None = None
) -> tuple[Model, Model]:
    """The base's family, unless one is given, is the one that the test must have."""
    base = read_stored(base_name, warn, family=family)
    family = "instr" if isinstance(base, InstrModel) else "sample"
    return base, read_stored(test_name, warn, family=family)
