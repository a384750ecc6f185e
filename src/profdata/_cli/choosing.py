"""Chooses the profile that `show` or `export` is about, since a file may hold two."""

from __future__ import annotations

from profdata._base.workers import Workers
from profdata._cli import parts
from profdata._cli.console import Console
from profdata._cli.options.common import MemoryArguments
from profdata._core.settings import Settings
from profdata._io.inputs import Input
from profdata._pipeline.reading import Operand, ReadOptions, left_out


def chosen_profile(
    name: str, asked: str | None, binaries: MemoryArguments, console: Console
) -> tuple[Operand, str]:
    """The operand, and the family that the user asked for, or else its first with a warning."""
    options = ReadOptions(asked, Settings(parts.memory_reading(binaries)), Workers())
    operand = Operand(Input(name), options, console.warn)
    first, *others = operand.families
    for other in () if asked else others:
        console.warn(left_out(other, operand.name))
    return operand, asked or first
