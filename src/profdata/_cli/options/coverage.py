"""The options of `coverage`."""

from __future__ import annotations

from profdata._cli.label_options import key_and_value
from profdata._cli.options.records import CommandArguments, flag, optional, repeated, value
from profdata._cli.options.values import natural, one_of, percentage
from profdata._coverage.project.paths import check_pattern
from profdata._pipeline.fold import FAILURE_MODES
from profdata._pipeline.left_out import skip_limit


def _path_map(text: str) -> tuple[str, str]:
    old, equals, new = text.partition("=")
    if not (old and equals):
        raise ValueError(f"'{text}' is not FROM=TO")
    return check_pattern(old), new


def _file_and_line(text: str) -> tuple[str, int]:
    file, _, line = text.rpartition(":")
    if not (file and line.isascii() and line.isdigit() and len(line) < 10 and int(line)):
        raise ValueError(f"'{text}' is not FILE:LINE")
    return file, int(line)


def _gate(what: str, needs: str = "") -> float | None:
    return optional(f"Exit with status 2 if {what} is lower", "PERCENT", percentage, needs=needs)


class CoverageArguments(CommandArguments):
    """All the options of `coverage`. Each may also stand in `profdata.toml`."""

    html = optional("Write a report for a browser into DIR", "DIR", str)
    lcov = optional("Write lcov to FILE; - is standard output", "FILE", str)
    cobertura = optional("Write Cobertura XML to FILE", "FILE", str)
    json = optional("Write JSON to FILE", "FILE", str)
    markdown = optional("Write a summary for a pull request to FILE", "FILE", str)
    title = value("The heading of the HTML and the Markdown", "TEXT", str, "Coverage")
    quiet = flag("Print no table", aliases="q")

    root = optional("Report sources under DIR; by default the git top level, or here", "DIR", str)
    sources = repeated("Report only the sources that match", "GLOB", check_pattern)
    omit = repeated("Leave out the sources that match", "GLOB", check_pattern)
    map_path = repeated("Find in TO the sources that were built in FROM", "FROM=TO", _path_map)

    changed = optional("Report the lines changed since a revision, or by a patch", "REF|PATCH", str)
    fail_under = _gate("line coverage")
    fail_under_functions = _gate("function coverage")
    fail_under_branches = _gate("branch coverage")
    fail_under_regions = _gate("region coverage")
    fail_under_mcdc = _gate("MC/DC coverage")
    fail_under_file = _gate("the line coverage of any file")
    fail_under_changed = _gate("the coverage of changed lines")

    by_test = flag("Keep which tests ran each line, for the HTML, lcov and JSON")
    test_name = value(
        "Name a test that has no label after its profile's file or folder",
        "file|folder",
        one_of("file", "folder"),
        "file",
        needs="by-test who",
    )
    who = optional("Print the tests that ran a line, not the table", "FILE:LINE", _file_and_line)

    include = repeated("In folders and archives, read only the files that match", "GLOB", str)
    exclude = repeated("In folders and archives, pass over the files that match", "GLOB", str)
    select = repeated("Count only profiles with this label", "KEY=VALUE", key_and_value)
    max_skipped = optional("Fail if more inputs than this are left out", "N|N%", skip_limit)
    failure_mode = value(
        "Fail if any input is damaged, or only if all are; warn also takes counts above 2^56",
        "any|all|warn",
        one_of(*FAILURE_MODES),
        "all",
    )

    config = optional("Read options from FILE, in place of profdata.toml", "FILE", str)
    num_threads = value("Threads to use; 0 chooses", "N", natural, 0, aliases="j")
