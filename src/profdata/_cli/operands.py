"""The profiles that a report is about, and how it spells their names."""

from __future__ import annotations

from profdata._base.diagnostics import Warn
from profdata._base.hints import Callable
from profdata._base.workers import Workers
from profdata._cli.console import Console
from profdata._cli.options.common import DemangleArguments, FamilyArguments, OutputArguments
from profdata._cli.syntax import UsageError
from profdata._core.demangle import demangle
from profdata._core.family import Model
from profdata._core.settings import Settings
from profdata._core.spelling import Respell
from profdata._io import inputs
from profdata._io.inputs import Input
from profdata._pipeline.reading import Operand, ReadOptions, read_pair


def read_operand(name: str, family: str | None, console: Console) -> Operand:
    """A file as it is stored; a folder or an archive merged."""
    return Operand(Input(name), ReadOptions(family, workers=Workers()), console.warn)


def read_base_and_test(
    command: str,
    arguments: FamilyArguments,
    console: Console,
    read: Callable[[Input, Input, ReadOptions, Warn], tuple[Model, Model]] = read_pair,
    settings: Settings | None = None,
) -> tuple[Model, Model]:
    """The two profiles that `diff` or `overlap` compares. They are of one family."""
    if len(arguments.files) != 2:
        fault = "Too many" if len(arguments.files) > 2 else "Not enough"
        raise UsageError(
            f"{fault} positional arguments specified! {command} takes a base and a test profile."
        )
    refuse_to_overwrite(arguments)
    base, test = map(Input, arguments.files)
    options = ReadOptions(arguments.family, settings or Settings(), Workers())
    return read(base, test, options, console.warn)


def refuse_to_overwrite(arguments: OutputArguments) -> None:
    """A report must not replace a profile that it describes, under any spelling of its path."""
    for name in arguments.files:
        inputs.refuse_to_overwrite(inputs.files_at_risk(name, arguments.output), arguments.output)


def speller(arguments: DemangleArguments) -> Respell:
    """What to print for each name."""
    return demangle if arguments.demangle else None
