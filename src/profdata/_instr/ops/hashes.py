"""Finds functions that the inputs know under more than one hash."""

from __future__ import annotations

from itertools import groupby

from profdata._base.hints import NamedTuple
from profdata._instr.kernels.adding import RecordSum
from profdata._instr.kernels.matching import rows_of_repeated_names
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, KIND_IS_NAMED
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.downgrade import without_contexts
from profdata._native.column import counting
from profdata._native.names import Names
from profdata._native.sorting import sorted_by_key


def _first_stage(model: InstrModel) -> InstrModel:
    """A context-sensitive record always has a hash of its own."""
    return without_contexts(model) if model.has(CONTEXT_SENSITIVE) else model


def several_hashes_in(model: InstrModel) -> dict[bytes, list[int]]:
    """The names that have more than one hash in this profile, and those hashes; both sorted."""
    records = _first_stage(model).records
    hashes: dict[bytes, set[int]] = {}
    for row in rows_of_repeated_names(records):
        hashes.setdefault(records.names[records.name[row]], set()).add(records.hash[row])
    return {name: sorted(hashes[name]) for name in sorted(hashes) if len(hashes[name]) > 1}


class SeveralHashes(NamedTuple):
    """A name that the inputs know under more than one hash."""

    name: bytes
    first_files: dict[int, str]
    """For each hash, the first file that has it."""


class HashesOfInputs:
    """Collects the names and hashes of many profiles."""

    def __init__(self, names: Names) -> None:
        self._records = RecordSum(names, KIND_IS_NAMED)
        self._files: list[str] = []

    def add(self, model: InstrModel, file: str) -> None:
        for table in _first_stage(model).tables:
            self._records.add(table, 1, len(self._files), None)
        self._files.append(file)

    def several_hashes(self) -> list[SeveralHashes]:
        """The names that have more than one hash among all the profiles, sorted."""
        records = self._records.records()
        by_name = sorted_by_key(counting(len(records)), records.name)
        found = []
        for name, rows in groupby(by_name, records.name.__getitem__):
            first_files: dict[int, str] = {}
            for row in rows:
                file = self._files[self._records.first_input[row]]
                first_files.setdefault(records.hash[row], file)
            if len(first_files) > 1:
                found.append(SeveralHashes(records.names[name], first_files))
        return sorted(found, key=lambda each: each.name)
