"""`profdata diff`."""

from __future__ import annotations

import os
import sys

from profdata._base.diagnostics import error
from profdata._base.hints import Iterator
from profdata._cli import parts
from profdata._cli.console import Console, is_terminal, write_report
from profdata._cli.operands import read_base_and_test, speller
from profdata._cli.options.diff import DiffArguments
from profdata._cli.stages import warn_of_missing_stage
from profdata._compare.diff import Diff, diff
from profdata._compare.diff_json import diff_json
from profdata._compare.diff_text import Screen, diff_text
from profdata._compare.families import with_counts
from profdata._io.names import without_secrets
from profdata._io.output import write_file
from profdata._pipeline.comparing import read_for_diff

_FAILED_GATE = 2
_USUAL_WIDTH = 80


def run(arguments: DiffArguments, console: Console) -> int:
    """Print the diff, and give the status of its gates."""
    models = read_base_and_test("diff", arguments, console, read_for_diff)
    base, test = map(with_counts, parts.with_names(arguments, models, console), arguments.files)
    base_name, test_name = map(without_secrets, arguments.files)
    if arguments.cs:
        warn_of_missing_stage(base, base_name, console)
        warn_of_missing_stage(test, test_name, console)
    found = diff(base, test, (base_name, test_name), console.warn, context_sensitive=arguments.cs)
    console.warn_of_idle_options(arguments, found.family)
    _check_gates(arguments, found, console)
    respell = speller(arguments)
    if arguments.json:
        write_report(arguments.output, *diff_json(found, arguments.top, respell))
    else:
        screen, with_stale = _screen(arguments.output), arguments.max_stale is not None
        text = diff_text(found, arguments.top, respell, screen, with_stale=with_stale)
        write_file(arguments.output, text)
    failures = list(_failures(arguments, found))
    for failure in failures:
        console.say(failure)
    return _FAILED_GATE if failures else 0


def _check_gates(arguments: DiffArguments, found: Diff, console: Console) -> None:
    """A gate that cannot fail must not pass in silence."""
    if found.similarity is None and arguments.fail_under:
        message = "--fail-under needs a second profile, and a binary has no counts"
        raise error("bad-option", message, hint="--max-stale checks a profile against a binary")
    if arguments.max_stale is not None and not found.has_hashes:
        console.warn_of_idle("max-stale", "on samples without probes, which have no checksums")


def _failures(arguments: DiffArguments, found: Diff) -> Iterator[str]:
    least, most = arguments.fail_under, arguments.max_stale
    if found.similarity is not None and round(found.similarity * 100, 6) < least:
        yield f"the similarity, {_beside(found.similarity * 100, least)}, is under {least:.12g}%"
    # Twelve digits forgive the rounding of the division, and no stale count is too small for 0.
    if most is not None and float(f"{found.stale.share * 100:.12g}") > most:
        yield f"the stale share, {_beside(found.stale.share * 100, most)}, is over {most:.12g}%"


def _beside(percent: float, limit: float) -> str:
    """With more digits where the usual three places would round to the limit, or past it."""
    rounded = round(percent, 3)
    if rounded != limit and (rounded < limit) == (percent < limit):
        return f"{percent:.3f}%"
    return f"{percent:.6f}%" if round(percent, 6) != limit else f"{percent:.12g}%"


def _screen(output: str) -> Screen:
    if not is_terminal(output) or os.environ.get("TERM") == "dumb":
        return Screen()
    width = os.get_terminal_size(sys.stdout.fileno()).columns or _USUAL_WIDTH
    return Screen(width, colour=not os.environ.get("NO_COLOR"))
