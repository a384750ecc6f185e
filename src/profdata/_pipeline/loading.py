"""Reads one profile as the public classes hold it: repeats added up, and in order."""

from __future__ import annotations

from collections.abc import Sequence

from profdata._base.diagnostics import ProfileError, Warn
from profdata._indexed.reader import add_names_of
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.merge import merged_alone
from profdata._io.inputs import Input
from profdata._io.storage import read_file, unpacked
from profdata._native.column import Column
from profdata._pipeline.families import Family, Model
from profdata._pipeline.reading import read_stored


def read_settled(
    given: Input, warn: Warn, family: Family | None = None, wanted: Sequence[bytes] | None = None
) -> Model:
    content = read_file(given.name) if given.loaded is None else given.loaded
    if not isinstance(content, bytes):
        return content
    content = unpacked(content, given.name)
    model = read_stored(given.name, warn, content=content, family=family, wanted=wanted)
    if not isinstance(model, InstrModel):
        return model
    model = merged_alone(model, warn, given.name)
    if wanted is None:
        return model
    records = model.records
    if model.origin and model.origin.encoding == "indexed":
        _add_target_names(model, content, given.name)
        return model
    chosen = set(wanted)
    rows = (row for row, name in enumerate(records.name) if records.names[name] in chosen)
    return model.with_records(records.select(Column(rows)))


def _add_target_names(model: InstrModel, content: bytes, file: str) -> None:
    """Targets and traces hold hashes, and their names are in buckets that were passed over."""
    traced = (hashed for trace in model.traces for hashed in trace.functions)
    try:
        add_names_of(memoryview(content), {*model.records.values, *traced}, model.records.names)
    except ProfileError as problem:
        problem.diagnostic.file = file
        raise
