"""The table of commands. A command's code is imported only when it is run."""

from __future__ import annotations

from profdata._base.hints import Any, Callable, NamedTuple, TypeVar
from profdata._cli import process
from profdata._cli.console import Console
from profdata._cli.options.records import CommandArguments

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

    def run(arguments: MergeArguments, console: Console) -> None:
        process.expect_profiles(arguments.files, arguments.num_threads)
        from profdata._cli import merge

        merge.run(arguments, console)

    return _checked(MergeArguments, run)


def _show() -> Program:
    from profdata._cli.options.show import ShowArguments

    def run(arguments: ShowArguments, console: Console) -> None:
        process.expect_profiles(arguments.files)
        from profdata._cli import show

        show.run(arguments, console)

    return _checked(ShowArguments, run)


def _overlap() -> Program:
    from profdata._cli.options.overlap import OverlapArguments

    def run(arguments: OverlapArguments, console: Console) -> None:
        process.expect_profiles(arguments.files)
        from profdata._cli import overlap

        overlap.run(arguments, console)

    return _checked(OverlapArguments, run)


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
    from profdata._cli.cov_report import run
    from profdata._cli.options.cov import CovReportArguments

    return _checked(CovReportArguments, run)


def _cov_show() -> Program:
    from profdata._cli.cov_show import run
    from profdata._cli.options.cov import CovShowArguments

    return _checked(CovShowArguments, run)


def _cov_export() -> Program:
    from profdata._cli.cov_export import run
    from profdata._cli.options.cov import CovExportArguments

    return _checked(CovExportArguments, run)


def _launchers() -> Program:
    from profdata._cli.launchers import run
    from profdata._cli.options.launchers import LaunchersArguments

    return _checked(LaunchersArguments, run)


def _coverage() -> Program:
    from profdata._cli.coverage import run
    from profdata._cli.options.coverage import CoverageArguments

    return _checked(CoverageArguments, run)


def _checked(record: type[_Arguments], run: Callable[[_Arguments, Console], int | None]) -> Program:
    """Has the type checker see that the function takes this record."""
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
