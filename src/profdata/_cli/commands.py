"""The table of commands. A command's code is imported only when it is run."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.hints import TYPE_CHECKING, Any, Callable, NamedTuple, TypeVar
from profdata._cli import process
from profdata._cli.console import Console
from profdata._cli.options.records import CommandArguments

if TYPE_CHECKING:
    from profdata._cli import cov_export, cov_report, cov_show, coverage, merge, overlap, show
    from profdata._cli.options.cov import CovArguments
else:
    cov_export = optional.later("profdata._cli.cov_export")
    cov_report = optional.later("profdata._cli.cov_report")
    cov_show = optional.later("profdata._cli.cov_show")
    coverage = optional.later("profdata._cli.coverage")
    merge = optional.later("profdata._cli.merge")
    overlap = optional.later("profdata._cli.overlap")
    show = optional.later("profdata._cli.show")

_Arguments = TypeVar("_Arguments", bound=CommandArguments)


class Program(NamedTuple):
    """A command's record of options, and the function that takes it. None is the status 0."""

    record: type[CommandArguments]
    run: Callable[[Any, Console], int | None]


class Command(NamedTuple):
    """What the overview says of a command."""

    operands: str
    summary: str
    load: Callable[[], Program]


def _merge() -> Program:
    from profdata._cli.options.merge import MergeArguments

    def prepare(given: MergeArguments) -> None:
        is_long = len(given.files) > 1 or any(map(os.path.isdir, given.files))
        process.expect_profiles(given.files, given.num_threads, is_long=is_long)

    return _prepared(MergeArguments, prepare, lambda: merge.run)


def _show() -> Program:
    from profdata._cli.options.show import ShowArguments

    return _prepared(
        ShowArguments,
        lambda given: process.expect_profiles(given.files, keeps_names=given.prints_names),
        lambda: show.run,
    )


def _overlap() -> Program:
    from profdata._cli.options.overlap import OverlapArguments

    return _prepared(
        OverlapArguments, lambda given: process.expect_profiles(given.files), lambda: overlap.run
    )


def _diff() -> Program:
    from profdata._cli.diff import run
    from profdata._cli.options.diff import DiffArguments

    return _checked(DiffArguments, run)


def _export() -> Program:
    from profdata._cli.export import run
    from profdata._cli.options.export import ExportArguments

    return _checked(ExportArguments, run)


def _order() -> Program:
    from profdata._cli.options.order import OrderArguments
    from profdata._cli.order import run

    return _checked(OrderArguments, run)


def _info() -> Program:
    from profdata._cli.info import run
    from profdata._cli.options.info import InfoArguments

    return _checked(InfoArguments, run)


def _label() -> Program:
    from profdata._cli.label import run
    from profdata._cli.options.label import LabelArguments

    return _checked(LabelArguments, run)


def _cov_report() -> Program:
    from profdata._cli.options.cov import CovReportArguments

    return _prepared(CovReportArguments, _expect_objects, lambda: cov_report.run)


def _cov_show() -> Program:
    from profdata._cli.options.cov import CovShowArguments

    return _prepared(CovShowArguments, _expect_objects, lambda: cov_show.run)


def _cov_export() -> Program:
    from profdata._cli.options.cov import CovExportArguments

    return _prepared(CovExportArguments, _expect_objects, lambda: cov_export.run)


def _expect_objects(arguments: CovArguments) -> None:
    process.expect_inputs([*arguments.files[:1], *arguments.object], arguments.num_threads)


def _launchers() -> Program:
    from profdata._cli.launchers import run
    from profdata._cli.options.launchers import LaunchersArguments

    return _checked(LaunchersArguments, run)


def _coverage() -> Program:
    from profdata._cli.options.coverage import CoverageArguments

    return _prepared(
        CoverageArguments,
        lambda given: process.expect_inputs(given.files, given.num_threads),
        lambda: coverage.run,
    )


def _checked(record: type[_Arguments], run: Callable[[_Arguments, Console], int | None]) -> Program:
    """Has the type checker see that the function takes this record."""
    return Program(record, run)


def _prepared(
    record: type[_Arguments],
    prepare: Callable[[_Arguments], None],
    load: Callable[[], Callable[[_Arguments, Console], int | None]],
) -> Program:
    """What `prepare` starts on another core goes on while `load` imports the command's code."""

    def run(arguments: _Arguments, console: Console) -> int | None:
        prepare(arguments)
        return load()(arguments, console)

    return Program(record, run)


_COV_OPERANDS = "[OBJECT] [SOURCE...]"

COMMANDS = {
    "coverage": Command("INPUT...", "Report and gate the coverage of a project", _coverage),
    "merge": Command("INPUT...", "Merge profiles of any versions into one", _merge),
    "show": Command("FILE", "Print a profile's summary and functions", _show),
    "overlap": Command("BASE TEST", "Measure how alike two profiles are", _overlap),
    "diff": Command("BASE TEST", "Say what changed between two profiles", _diff),
    "export": Command("FILE", "Write a profile for pprof, flame graphs or spreadsheets", _export),
    "order": Command("FILE", "Order functions for the linker, from temporal traces", _order),
    "info": Command("INPUT...", "Say what each profile is, and whether it is whole", _info),
    "label": Command("FILE [KEY=VALUE...]", "List or edit the labels of a profile", _label),
    "cov report": Command(_COV_OPERANDS, "Print a table of each file's coverage", _cov_report),
    "cov show": Command(_COV_OPERANDS, "Print source with its counts, or write HTML", _cov_show),
    "cov export": Command(_COV_OPERANDS, "Write coverage as JSON or lcov", _cov_export),
    "launchers": Command("FOLDER", "Put an llvm-profdata and an llvm-cov in a folder", _launchers),
}
"""By name, in the order of the help. A name of two words starts with one of `GROUPS`."""

GROUPS = {"cov": "Report coverage as llvm-cov does, for the binaries of every compiler at once"}
"""The summary of each group of commands."""

REFUSED = {
    "cov gcov": "it reads GCC's .gcda files; use gcov, and give its lcov to 'profdata coverage'",
    "cov convert-for-testing": "it only serves LLVM's own tests",
}
"""Commands of LLVM's tools that we lack, and why."""
