"""Finds functions that the inputs know under more than one hash."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from profdata._instr.kernels.adding import RecordSum
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, KIND_IS_NAMED
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.downgrade import without_contexts
from profdata._native.column import counting
from profdata._native.names import Names
from profdata._native.sorting import sorted_by_key


class SeveralHashes(NamedTuple):
    name: bytes
    first_files: dict[int, str]
    """For each hash, the first file that has it."""


class HashCensus:
    def __init__(self, names: Names) -> None:
        self._records = RecordSum(names, KIND_IS_NAMED)
        self._files: list[str] = []

    def add(self, model: InstrModel, file: str) -> None:
        # A context-sensitive record always has a hash of its own.
        plain = without_contexts(model) if model.has(CONTEXT_SENSITIVE) else model
        for table in plain.tables:
            self._records.add(table, 1, len(self._files), None)
        self._files.append(file)

    def several_hashes(self) -> list[SeveralHashes]:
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
