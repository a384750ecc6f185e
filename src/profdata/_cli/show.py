"""`profdata show`."""

from __future__ import annotations

from profdata._base.diagnostics import error
from profdata._cli import parts
from profdata._cli.choosing import chosen_profile
from profdata._cli.console import Console, write_report
from profdata._cli.operands import refuse_to_overwrite
from profdata._cli.options.show import ShowArguments
from profdata._cli.syntax import UsageError
from profdata._labels.text import label_lines
from profdata._pipeline.reading import Operand


def run(arguments: ShowArguments, console: Console) -> None:
    """Print one profile, or the records in a binary's debug information."""
    if arguments.debug_info:
        parts.show_debug_info(arguments.debug_info, arguments, console)
        return
    name = _input_name(arguments)
    refuse_to_overwrite(arguments)
    if arguments.json:
        arguments.show_format = "json"
    operand, family = chosen_profile(name, arguments.family, arguments, console)
    report = parts.show_report(family)(arguments, operand, console)
    labels = _labels(arguments, operand, family) if arguments.labels else b""
    # Warnings come first: a client reads both streams as one, and parses its end.
    console.warn_of_idle_options(arguments, family)
    console.close()
    write_report(arguments.output, labels, *report)


def _labels(arguments: ShowArguments, operand: Operand, family: str) -> bytes:
    """They go first, because clients parse the end of the report."""
    if arguments.show_format == "json":
        if family != "sample":
            return b""
        message = "the JSON of a sample profile is a list of functions, with no place for labels"
        raise error("bad-option", message, hint="'profdata info --json' has them")
    labels = operand.labels
    margin = "# " if arguments.text or family == "memory" else ""
    title = f"{margin}Labels:{'' if labels else ' none'}\n"
    return (title + label_lines(labels, f"{margin}  ")).encode()


def _input_name(arguments: ShowArguments) -> str:
    if not arguments.files:
        raise error(
            "no-inputs",
            "the positional argument '<profdata-file>' is required "
            "unless '--debug-info' is provided",
        )
    if len(arguments.files) > 1:
        raise UsageError("Too many positional arguments specified! show takes one profile.")
    return arguments.files[0]
