"""`profdata coverage`."""

from __future__ import annotations

import os
import time
from contextlib import closing, contextmanager

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, error
from profdata._base.hints import TYPE_CHECKING, Iterable, Iterator, Sequence
from profdata._base.text import printable, to_bytes
from profdata._base.workers import Workers
from profdata._cli import parts
from profdata._cli.console import Console
from profdata._cli.coverage_config import add_configuration
from profdata._cli.options.coverage import CoverageArguments
from profdata._coverage.project.assembling import Needs
from profdata._coverage.project.gates import Verdict, judge
from profdata._coverage.project.model import Report
from profdata._coverage.project.paths import meant_by
from profdata._io.inputs import Input
from profdata._io.names import STANDARD_STREAM, is_url
from profdata._io.output import is_terminal, write_file, write_pieces
from profdata._io.output_folder import OutputFolder
from profdata._labels.model import normalised
from profdata._labels.rules import LabelRules
from profdata._pipeline.fold import Advance
from profdata._pipeline.project import ProjectOptions, make_report

if TYPE_CHECKING:
    from profdata._coverage.project import by_test, cobertura, json_report, lcov, markdown, terminal
else:
    by_test = optional.later("profdata._coverage.project.by_test")
    cobertura = optional.later("profdata._coverage.project.cobertura")
    json_report = optional.later("profdata._coverage.project.json_report")
    lcov = optional.later("profdata._coverage.project.lcov")
    markdown = optional.later("profdata._coverage.project.markdown")
    terminal = optional.later("profdata._coverage.project.terminal")

_GATE_FAILED = 2


def run(arguments: CoverageArguments, console: Console) -> int:
    """Write the reports. The status is 2 if a gate fails."""
    configured = add_configuration(arguments)
    console.warn_of_idle_options(arguments)
    outputs = _checked_outputs(arguments)
    has_table = not (arguments.who or arguments.quiet or STANDARD_STREAM in outputs)
    workers = Workers(arguments.num_threads)
    options = ProjectOptions(
        arguments.root,
        arguments.map_path,
        arguments.sources,
        arguments.omit,
        arguments.changed,
        arguments.include,
        arguments.exclude,
        LabelRules(select=normalised(arguments.select)),
        arguments.failure_mode,
        arguments.max_skipped,
        test_naming=arguments.test_name if arguments.by_test or arguments.who else None,
        tests_only_of=arguments.who[0] if arguments.who and not outputs else None,
        lcov_output=arguments.lcov,
        configured=configured,
        needs=_needs(arguments, outputs, has_table=has_table),
        workers=workers,
    )
    report = make_report(arguments.files, options, console.warn, console.say, _watch)
    verdicts = judge(report, _limits(arguments))
    if arguments.who:
        text = _who_ran(report, *arguments.who, console)
    else:
        text = terminal.table_text(report, _screen()) if has_table else ""
    _write_files(arguments, report, verdicts, workers)
    failures = [failure for verdict in verdicts for failure in verdict.failures]
    if arguments.html is not None:
        parts.coverage_html()(arguments.html, report, arguments.title, failures, workers, _watch)
    write_file(STANDARD_STREAM, to_bytes(text))
    console.close()
    for failure in failures:
        console.say(f"failed: {failure}")
    return _GATE_FAILED if failures else 0


def _checked_outputs(arguments: CoverageArguments) -> list[str]:
    """Refuse what cannot work before any input is read."""
    given = (
        arguments.lcov,
        arguments.cobertura,
        arguments.json,
        arguments.markdown,
        arguments.html,
    )
    outputs = [name for name in given if name is not None]
    places = [name if name == STANDARD_STREAM else os.path.abspath(name) for name in outputs]
    places += [STANDARD_STREAM] if arguments.who else []
    if twice := [place for place in places if places.count(place) > 1]:
        where = "standard output" if twice[0] == STANDARD_STREAM else twice[0]
        raise error("bad-option", f"two outputs would go to {where}")
    if arguments.html == STANDARD_STREAM:
        raise error("bad-option", "--html needs a folder, and cannot write to standard output")
    if arguments.fail_under_changed is not None and arguments.changed is None:
        raise error("bad-option", "--fail-under-changed needs --changed to say what changed")
    if [*arguments.files, arguments.changed].count(STANDARD_STREAM) > 1:
        raise error("bad-option", "standard input is named twice, and can be read only once")
    return outputs


def _needs(arguments: CoverageArguments, outputs: Sequence[str], *, has_table: bool) -> Needs:
    """lcov and Cobertura have no regions. The table and Markdown name no function or branch."""
    has_details = any(output != arguments.markdown for output in outputs)
    with_regions = set(outputs) - {arguments.lcov, arguments.cobertura}
    return Needs(
        regions=has_table or bool(with_regions) or arguments.fail_under_regions is not None,
        segments=arguments.html is not None,
        details=has_details or bool(arguments.who) or arguments.changed is not None,
        function_names=has_details,
    )


def _limits(arguments: CoverageArguments) -> dict[str, float]:
    limits = {
        "lines": arguments.fail_under,
        "functions": arguments.fail_under_functions,
        "branches": arguments.fail_under_branches,
        "regions": arguments.fail_under_regions,
        "mcdc": arguments.fail_under_mcdc,
        "file": arguments.fail_under_file,
        "changed": arguments.fail_under_changed,
    }
    return {gate: least for gate, least in limits.items() if least is not None}


def _who_ran(report: Report, name: str, line: int, console: Console) -> str:
    files = {file.path: file for file in report.files}
    meant = meant_by(name, files, report.root)
    if len(meant) != 1:
        reason = f"may be any of {', '.join(meant)}" if meant else "is not a source of the report"
        raise error("bad-option", f"for --who: '{name}' {reason}")
    file = files[meant[0]]
    if not by_test.has_line(file.lines.numbers, line):
        console.warn(Diagnostic("no-match", "the line has no code", file=file.path, line=line))
    return "".join(f"{printable(test)}\n" for test in by_test.tests_of_line(file, line))


def _write_files(
    arguments: CoverageArguments, report: Report, verdicts: Sequence[Verdict], workers: Workers
) -> None:
    if arguments.lcov is not None:
        _write(arguments.lcov, lcov.lcov_text(report, workers))
    if arguments.cobertura is not None:
        _write(arguments.cobertura, cobertura.cobertura_text(report, int(time.time())))
    if arguments.json is not None:
        _write(arguments.json, json_report.json_text(report, verdicts, workers))
    if arguments.markdown is not None:
        _write(
            arguments.markdown, [markdown.markdown_text(report, verdicts, arguments.title).encode()]
        )


def _write(name: str, pieces: Iterable[bytes | memoryview]) -> None:
    """As the HTML does, a file gets its folder if that is missing."""
    if not is_url(name):
        OutputFolder(os.path.dirname(name) or os.curdir)
    write_pieces(name, pieces)


@contextmanager
def _watch(inputs: Iterable[Input]) -> Iterator[Advance | None]:
    """A bar on a terminal, for a step that takes long. No warning comes while it is there."""
    if not os.isatty(2):
        yield None
        return
    with closing(parts.progress(list(inputs), lambda warning: None)) as progress:
        yield progress.advance


def _screen() -> terminal.Screen:
    if not is_terminal(STANDARD_STREAM) or os.environ.get("TERM") == "dumb":
        return terminal.Screen()
    return terminal.Screen(os.get_terminal_size().columns or None, not os.environ.get("NO_COLOR"))
