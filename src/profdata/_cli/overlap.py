"""`profdata overlap`."""

from __future__ import annotations

from profdata._cli import parts
from profdata._cli.console import Console, write_report
from profdata._cli.operands import read_base_and_test
from profdata._cli.options.overlap import OverlapArguments
from profdata._io.names import without_secrets


def run(arguments: OverlapArguments, console: Console) -> None:
    """Report how alike the two profiles are."""
    base, test = read_base_and_test("overlap", arguments, console)
    arguments.files = list(map(without_secrets, arguments.files))
    report = parts.overlap_report(base.family)
    write_report(arguments.output, *report(arguments, base, test, console))
    console.warn_of_idle_options(arguments, base.family)
