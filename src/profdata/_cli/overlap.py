"""`profdata overlap`."""

from __future__ import annotations

from importlib import import_module

from profdata._api.comparing import read_pair
from profdata._cli.console import Console, write_report
from profdata._cli.show import refuse_to_overwrite
from profdata._cli.syntax import Arguments, UsageError
from profdata._model.families import Family
from profdata._model.instr.profile import InstrModel


def run(arguments: Arguments, console: Console) -> None:
    if len(arguments.files) != 2:
        fault = "Too many" if len(arguments.files) > 2 else "Not enough"
        raise UsageError(
            f"{fault} positional arguments specified! overlap takes a base and a test profile."
        )
    refuse_to_overwrite(arguments)
    base_name, test_name = arguments.files
    base, test = read_pair(base_name, test_name, console.warn, family=arguments.family)
    family: Family = "instr" if isinstance(base, InstrModel) else "sample"
    report = import_module(f"profdata._cli.overlap_{family}").report
    write_report(arguments.output, *report(arguments, base, test, console))
    console.warn_of_idle_options(arguments, family)
