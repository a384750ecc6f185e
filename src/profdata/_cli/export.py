"""`profdata export`."""

from __future__ import annotations

from profdata._base.diagnostics import error
from profdata._base.hints import Sequence
from profdata._base.workers import Workers
from profdata._cli import parts
from profdata._cli.choosing import chosen_profile
from profdata._cli.console import Console, is_terminal, write_report
from profdata._cli.operands import read_base_and_test, refuse_to_overwrite, speller
from profdata._cli.options.export import ExportArguments
from profdata._cli.stages import warn_of_missing_stage
from profdata._cli.syntax import UsageError
from profdata._compare.exporting import ExportOptions, exported, with_stacks
from profdata._core.family import Model
from profdata._core.settings import Settings
from profdata._io.names import without_secrets
from profdata._io.output import write_file
from profdata._memprof.model.profile import MemoryModel


def run(arguments: ExportArguments, console: Console) -> None:
    """Write one profile for a viewer, or the change between two as a flame graph."""
    format = _checked_format(arguments)
    names = list(map(without_secrets, arguments.files))
    named = parts.with_names(arguments, _read(arguments, console), console)
    models = list(map(with_stacks, named, names))
    console.warn_of_idle_options(arguments, models[0].family)
    for model, name in zip(models, names, strict=True) if arguments.cs else ():
        if not isinstance(model, MemoryModel):
            warn_of_missing_stage(model, name, console)
    options = ExportOptions(
        format,
        speller(arguments),
        arguments.cs,
        arguments.allow_loss,
        arguments.by,
        arguments.profiled_binary,
        Workers(),
    )
    content = exported(models, names, options, console.warn)
    (write_report if format == "csv" else write_file)(arguments.output, *content)


def _read(arguments: ExportArguments, console: Console) -> Sequence[Model]:
    if len(arguments.files) == 2:
        settings = Settings(parts.memory_reading(arguments))
        return read_base_and_test("export", arguments, console, settings=settings)
    refuse_to_overwrite(arguments)
    operand, family = chosen_profile(arguments.files[0], arguments.family, arguments, console)
    return [operand.model_of_family(family)]


def _checked_format(arguments: ExportArguments) -> str:
    if not 1 <= len(arguments.files) <= (2 if arguments.format == "svg" else 1):
        fault = "Too many" if arguments.files else "Not enough"
        raise UsageError(
            f"{fault} positional arguments specified! export takes one profile, "
            "or with --format=svg a base and a test."
        )
    if arguments.format is None:
        raise UsageError(
            "export needs --format=pprof, --format=folded, --format=csv or --format=svg."
        )
    if arguments.format == "pprof" and is_terminal(arguments.output):
        raise error("bad-option", "pprof's format is not written to a terminal", hint="use -o")
    return arguments.format
