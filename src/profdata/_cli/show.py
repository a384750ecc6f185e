"""`profdata show`."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module

from profdata._base.diagnostics import ProfileError, error
from profdata._cli.console import Console, write_report
from profdata._cli.syntax import Arguments, UsageError
from profdata._io.storage import STANDARD_STREAM, read_file
from profdata._pipeline.decode import recognise, without_byte_order_mark
from profdata._pipeline.families import Family


def run(arguments: Arguments, console: Console) -> None:
    if arguments.debug_info:
        from profdata._cli.show_debug_info import show_debug_info

        show_debug_info(arguments, console)
        return
    name = _input_name(arguments)
    refuse_to_overwrite(arguments)
    if arguments.json:
        vars(arguments).update(show_format="json")
    content = read_file(name)
    family = _family_of(name, content, arguments.family)
    report = import_module(f"profdata._cli.show_{family}").report
    parts = report(arguments, name, content, console)
    labels = _labels(arguments, content, family) if arguments.labels else b""
    # Warnings come first: a client reads both streams as one, and parses its end.
    console.warn_of_idle_options(arguments, family)
    console.close()
    write_report(arguments.output, labels, *parts)


def _labels(arguments: Arguments, content: bytes, family: Family) -> bytes:
    """They go first, because clients parse the end of the report."""
    from profdata._labels.text import label_lines
    from profdata._labels.block import read_labels

    if arguments.show_format == "json":
        if family == "instr":
            return b""
        message = "the JSON of a sample profile is a list of functions, with no place for labels"
        raise error("bad-option", message, hint="'profdata info --json' has them")
    body = without_byte_order_mark(memoryview(content))
    # Reading the profile has warned of a damaged block.
    labels = read_labels(body, recognise(body, family).encoding, lambda _: None) if body else {}
    margin = "# " if arguments.text else ""
    title = f"{margin}Labels:{'' if labels else ' none'}\n"
    return (title + label_lines(labels, f"{margin}  ")).encode()


def speller(arguments: Arguments) -> Callable[[bytes], bytes] | None:
    if not arguments.demangle:
        return None
    from profdata._core.demangle import demangle

    return demangle


def _input_name(arguments: Arguments) -> str:
    if not arguments.files:
        raise error(
            "no-inputs",
            "the positional argument '<profdata-file>' is required "
            "unless '--debug-info' is provided",
        )
    if len(arguments.files) > 1:
        raise UsageError("Too many positional arguments specified! show takes one profile.")
    return arguments.files[0]


def refuse_to_overwrite(arguments: Arguments) -> None:
    """A report must not replace a profile that it describes, under any spelling of its path."""
    if arguments.output == STANDARD_STREAM or not os.path.isfile(arguments.output):
        return
    for name in arguments.files:
        if os.path.exists(name) and os.path.samefile(name, arguments.output):
            message = "Input file name cannot be the same as the output file name!"
            raise error("bad-option", message, file=name)


def _family_of(name: str, content: bytes, expected: Family | None) -> Family:
    if not content:
        return expected or "instr"
    try:
        return recognise(memoryview(content), expected).family
    except ProfileError as problem:
        problem.diagnostic.file = name
        raise
