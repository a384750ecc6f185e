"""Reads one profile as the public classes hold it: repeats added up, and in order."""

from __future__ import annotations

from collections.abc import Sequence

from profdata._base.diagnostics import Warn
from profdata._base.workers import Workers
from profdata._core.family import Model
from profdata._core.settings import Settings
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.merge import merged_alone
from profdata._io.inputs import Input
from profdata._memprof.model.names import guid_of
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.ops import merge as memory
from profdata._native.column import Column
from profdata._pipeline.reading import Operand, ReadOptions
from profdata._sample.model.profile import SampleModel
from profdata._sample.model.selection import functions_named


def load(
    given: Input,
    warn: Warn,
    family: str | None = None,
    wanted: Sequence[bytes] | None = None,
    settings: Settings | None = None,
) -> list[Model]:
    """One for each family that it holds. With `wanted`, only the functions of those names."""
    operand = Operand(given, ReadOptions(family, settings or Settings(), Workers()), warn)

    def loaded(model: Model) -> Model:
        is_merged = operand.content is None
        if isinstance(model, InstrModel):
            ordered = model if is_merged else merged_alone(model, warn, given.name)
            return ordered if wanted is None else _only(wanted, ordered, model)
        if isinstance(model, MemoryModel):
            whole = model if is_merged else memory.merged_alone(model, warn)
            return whole if wanted is None else memory.with_functions(whole, map(guid_of, wanted))
        if isinstance(model, SampleModel) and wanted is not None:
            return functions_named(model, wanted)
        return model

    return list(map(loaded, operand.models(wanted)))


def _only(wanted: Sequence[bytes], model: InstrModel, stored: InstrModel) -> InstrModel:
    """Call targets and traces keep their names, even those of functions that are left out."""
    names, chosen = model.records.names, set(wanted)
    if stored.origin and stored.origin.encoding == "indexed":
        for number in range(len(stored.records.names)):
            names.add(stored.records.names[number])
    rows = (row for row, name in enumerate(model.records.name) if names[name] in chosen)
    return model.with_records(model.records.select(Column(rows)))
