"""The two profiles that `diff` and `overlap` compare."""

from __future__ import annotations

from profdata._cli.console import Console
from profdata._cli.show import refuse_to_overwrite
from profdata._cli.syntax import Arguments, UsageError
from profdata._pipeline.comparing import read_pair
from profdata._pipeline.families import Model


def read_base_and_test(command: str, arguments: Arguments, console: Console) -> tuple[Model, Model]:
    if len(arguments.files) != 2:
        fault = "Too many" if len(arguments.files) > 2 else "Not enough"
        raise UsageError(
            f"{fault} positional arguments specified! {command} takes a base and a test profile."
        )
    refuse_to_overwrite(arguments)
    base_name, test_name = arguments.files
    return read_pair(base_name, test_name, console.warn, family=arguments.family)
