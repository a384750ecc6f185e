"""The steps of an export, which the command and the library share."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import NamedTuple, Sequence
from profdata._base.text import counted
from profdata._base.workers import ONE_THREAD, Workers
from profdata._compare import export
from profdata._compare.families import Model, with_counts
from profdata._compare.flame_graph import Picture, flame_graph
from profdata._compare.function_table import table_with_lines, tree_for, warn_if_saturated
from profdata._compare.kernels.function_table import FunctionTable
from profdata._compare.memory import allocation_table, named_tree
from profdata._core import family
from profdata._core.family import Parts
from profdata._core.spelling import Respell
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.overlap import made_alike
from profdata._memprof.model.profile import MemoryModel

FORMATS = ("pprof", "folded", "csv", "svg")
"""What `export` can write."""


class ExportOptions(NamedTuple):
    """All that an export is told, but for its profiles."""

    format: str
    respell: Respell = None
    context_sensitive: bool = False
    allow_loss: bool = False
    by: str = "bytes"
    """What weighs the stacks of a memory profile: "bytes" or "allocations"."""
    binaries: Sequence[str] = ()
    """Where the names of a memory profile's functions are looked for."""
    workers: Workers = ONE_THREAD


def with_stacks(model: family.Model, file: str) -> Model | MemoryModel:
    """The same model, or an error if its family cannot be exported."""
    return model if isinstance(model, MemoryModel) else with_counts(model, file)


def exported(
    models: Sequence[Model | MemoryModel], files: Sequence[str], options: ExportOptions, warn: Warn
) -> Parts:
    """The file's bytes. There is one profile, or for a picture a base and then a test."""
    if isinstance(models[0], MemoryModel):
        heaps = [model for model in models if isinstance(model, MemoryModel)]
        return _of_memory(heaps, files, options, warn)
    return _of_counts(list(map(with_counts, models, files)), files, options, warn)


def _of_memory(
    models: Sequence[MemoryModel], files: Sequence[str], options: ExportOptions, warn: Warn
) -> Parts:
    if options.format == "csv":
        message = "a memory profile has stacks, and no table of functions for CSV"
        raise error("wrong-family", message, file=files[0], hint="use --format=folded")
    tree = named_tree(models, options.binaries, warn)
    weighed = [allocation_table(model, tree, options.by) for model in models]
    tables = [table for table, _ in weighed]
    for table, file in zip(tables, files, strict=True):
        _warn_of_missing_stacks(table, file, warn)
    if options.format == "folded":
        return export.folded(tables[0], options.respell)
    if options.format == "svg":
        return [flame_graph(tables, Picture(files, options.by.removesuffix("s")), options.respell)]
    table, measures = weighed[0]
    return export.pprof(
        table,
        models[0],
        options.respell,
        warn,
        options.workers,
        allow_loss=options.allow_loss,
        measures=measures,
    )


def _of_counts(
    models: Sequence[Model], files: Sequence[str], options: ExportOptions, warn: Warn
) -> Parts:
    first, last = models[0], models[-1]
    if len(models) == 2 and isinstance(first, InstrModel) and isinstance(last, InstrModel):
        models = made_alike(first.with_records(first.records), last.with_records(last.records))
    tree = tree_for(*models)
    tables = [table_with_lines(each, tree, options.context_sensitive, warn) for each in models]
    if options.format == "csv":
        warn_if_saturated(tables[0], files[0], warn)
        return export.csv(tables[0], first, options.respell)
    for table, file in zip(tables, files, strict=True):
        _warn_of_missing_stacks(table, file, warn)
    if options.format == "folded":
        return export.folded(tables[0], options.respell)
    if options.format == "pprof":
        return export.pprof(
            tables[0], first, options.respell, warn, options.workers, allow_loss=options.allow_loss
        )
    unit = "count" if isinstance(first, InstrModel) else "sample"
    return [flame_graph(tables, Picture(files, unit), options.respell)]


def _warn_of_missing_stacks(table: FunctionTable, name: str, warn: Warn) -> None:
    if marked := len(table) - table.mark.tolist().count(0):
        message = f"left out {counted(marked, 'function')} with a warm or hot mark for counts"
        warn(Diagnostic("marked-functions", message, file=name, hint="--format=csv lists them"))
    if not table.total:
        warn(Diagnostic("no-counts", "no counts, so there are no stacks", file=name))
