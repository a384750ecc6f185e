"""`profdata diff`."""

from __future__ import annotations

import os
import sys

from profdata._cli.console import Console, is_terminal, write_report
from profdata._cli.operands import read_base_and_test, speller
from profdata._cli.options.diff import DiffArguments
from profdata._cli.stages import warn_of_missing_stage
from profdata._compare.diff import diff
from profdata._compare.diff_json import diff_json
from profdata._compare.diff_text import Screen, diff_text
from profdata._compare.families import with_counts
from profdata._io.storage import write_file

_STALE = 2
_USUAL_WIDTH = 80


def run(arguments: DiffArguments, console: Console) -> int:
    base, test = map(with_counts, read_base_and_test("diff", arguments, console), arguments.files)
    base_name, test_name = arguments.files
    if arguments.cs:
        warn_of_missing_stage(base, base_name, console)
        warn_of_missing_stage(test, test_name, console)
    found = diff(base, test, (base_name, test_name), console.warn, context_sensitive=arguments.cs)
    console.warn_of_idle_options(arguments, found.family)
    if arguments.json:
        write_report(arguments.output, *diff_json(found, arguments.top, speller(arguments)))
    else:
        screen = _screen(arguments.output)
        write_file(arguments.output, diff_text(found, arguments.top, speller(arguments), screen))
    if round(found.similarity * 100, 6) >= arguments.fail_under:
        return 0
    console.say(_shortfall(found.similarity * 100, arguments.fail_under))
    return _STALE


def _shortfall(percent: float, least: float) -> str:
    """With more places where the usual three would round up to the limit."""
    places = 3 if round(percent, 3) < least else 6
    return f"the similarity, {percent:.{places}f}%, is under {least:.12g}%"


def _screen(output: str) -> Screen:
    if not is_terminal(output) or os.environ.get("TERM") == "dumb":
        return Screen()
    width = os.get_terminal_size(sys.stdout.fileno()).columns or _USUAL_WIDTH
    return Screen(width, colour=not os.environ.get("NO_COLOR"))
