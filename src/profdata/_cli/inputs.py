"""The inputs that a command line names: operands, `--weighted-input`, and a list file."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.diagnostics import Warn, error
from profdata._base.hints import TYPE_CHECKING, Iterator
from profdata._base.text import to_bytes, to_text
from profdata._cli.links import spelled
from profdata._cli.options.common import ListArguments
from profdata._io.choice import NameChoice
from profdata._io.contents import read_text
from profdata._io.inputs import Input, PackedInputs, expand
from profdata._io.names import STANDARD_STREAM, is_url

if TYPE_CHECKING:
    from profdata._base import ratio
else:
    ratio = optional.later("profdata._base.ratio")


def find_inputs(
    arguments: ListArguments, command: str, warn: Warn, *, output: str | None = None
) -> PackedInputs:
    """The inputs in order: operands, weighted inputs, then the list. Folders are expanded."""
    given = [Input(name) for name in arguments.files]
    given += map(_weighted, arguments.weighted_input)
    if arguments.input_files:
        given += _listed(arguments.input_files)
    readers = sum(each.name == STANDARD_STREAM for each in given)
    if readers + (arguments.input_files == STANDARD_STREAM) > 1:
        raise error("bad-option", "standard input is named twice, and can be read only once")
    is_chosen = arguments.include or arguments.exclude
    choice = NameChoice(arguments.include, arguments.exclude) if is_chosen else None
    inputs = expand(given, warn, output=output, choice=choice)
    if not inputs:
        for warning in choice.warnings() if choice else ():
            warn(warning)
        raise error("no-inputs", f"no input files specified. See {spelled(command)} -help")
    return inputs


def _weighted(text: str, *, file: str | None = None, line: int | None = None) -> Input:
    weight, comma, name = text.partition(",")
    parsed = ratio.parse_weight(weight.strip()) if comma else None
    if parsed is None:
        place = f" ({file}, line {line})" if file else ""
        message = f"input weight must be a positive integer or fraction: '{text}'{place}"
        raise error("bad-weight", message)
    return Input(name if os.path.exists(name) else name.strip()).with_weight(parsed)


def _listed(path: str) -> Iterator[Input]:
    for number, line in enumerate(to_bytes(read_text(path)).splitlines(), 1):
        text = to_text(line.strip())
        if not text or text.startswith("#"):
            continue
        # Tools write plain lists, and a test's name may hold a comma.
        before_comma, comma, _ = text.partition(",")
        if (
            not comma
            or is_url(text)
            or (not before_comma.strip().isdigit() and os.path.exists(text))
        ):
            yield Input(text)
        else:
            yield _weighted(text, file=path, line=number)
