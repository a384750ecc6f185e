"""`profdata overlap`."""

from __future__ import annotations

from importlib import import_module

from profdata._cli.console import Console, write_report
from profdata._cli.operands import read_base_and_test
from profdata._cli.syntax import Arguments
from profdata._instr.model.profile import InstrModel
from profdata._pipeline.families import Family


def run(arguments: Arguments, console: Console) -> None:
    base, test = read_base_and_test("overlap", arguments, console)
    family: Family = "instr" if isinstance(base, InstrModel) else "sample"
    report = import_module(f"profdata._cli.overlap_{family}").report
    write_report(arguments.output, *report(arguments, base, test, console))
    console.warn_of_idle_options(arguments, family)
