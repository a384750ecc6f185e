"""`profdata export`."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.text import counted
from profdata._cli import parts
from profdata._cli.console import Console, is_terminal, write_report
from profdata._cli.operands import read_operand, refuse_to_overwrite, speller
from profdata._cli.options.export import ExportArguments
from profdata._cli.stages import warn_of_missing_stage
from profdata._cli.syntax import UsageError
from profdata._compare import export
from profdata._compare.families import with_counts
from profdata._compare.function_table import table_with_lines, warn_if_saturated
from profdata._compare.kernels.function_table import FunctionTable
from profdata._io.storage import write_file


def run(arguments: ExportArguments, console: Console) -> None:
    _check(arguments)
    [name] = arguments.files
    models = read_operand(name, arguments.family, console).models()
    model = with_counts(parts.with_names(arguments, models, console)[0], name)
    console.warn_of_idle_options(arguments, model.family)
    if arguments.cs:
        warn_of_missing_stage(model, name, console)
    table = table_with_lines(model, console.warn, context_sensitive=arguments.cs)
    respell = speller(arguments)
    if arguments.format == "csv":
        warn_if_saturated(table, name, console.warn)
        write_report(arguments.output, *export.csv(table, model, respell))
        return
    _warn_of_missing_stacks(table, name, console.warn)
    if arguments.format == "folded":
        content = export.folded(table, respell)
    else:
        content = export.pprof(table, model, respell, console.warn, allow_loss=arguments.allow_loss)
    write_file(arguments.output, *content)


def _check(arguments: ExportArguments) -> None:
    if len(arguments.files) != 1:
        fault = "Too many" if arguments.files else "Not enough"
        raise UsageError(f"{fault} positional arguments specified! export takes one profile.")
    if arguments.format is None:
        raise UsageError("export needs --format=pprof, --format=folded or --format=csv.")
    if arguments.format == "pprof" and is_terminal(arguments.output):
        raise error("bad-option", "pprof's format is not written to a terminal", hint="use -o")
    refuse_to_overwrite(arguments)


def _warn_of_missing_stacks(table: FunctionTable, name: str, warn: Warn) -> None:
    if marked := len(table) - table.mark.tolist().count(0):
        message = f"left out {counted(marked, 'function')} with a warm or hot mark for counts"
        warn(Diagnostic("marked-functions", message, file=name, hint="--format=csv lists them"))
    if not table.total:
        warn(Diagnostic("no-counts", "no counts, so there are no stacks", file=name))
