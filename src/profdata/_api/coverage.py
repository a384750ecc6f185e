"""The public `coverage`, and the objects that it gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Literal, NamedTuple, final

from profdata._api.arguments import Path, choice, entries, instance, number, path_of, several
from profdata._api.warning import OnWarning, noted_on_failure, python_caller
from profdata._base.workers import Workers
from profdata._coverage import model
from profdata._coverage.project.assembling import Needs
from profdata._coverage.project.by_test import tests_of_line
from profdata._coverage.project.model import TITLES, ProjectFile, Report
from profdata._coverage.project.names import names_of
from profdata._coverage.project.paths import check_pattern
from profdata._pipeline.left_out import skip_limit
from profdata._pipeline.project import ProjectOptions, make_report


class CoverageTally(NamedTuple):
    """How many things of one kind are covered, and how many there are."""

    covered: int
    total: int

    @property
    def percent(self) -> float | None:
        """From 0 to 100, or None if there is nothing to cover."""
        return 100 * self.covered / self.total if self.total else None


class CoverageTotals(NamedTuple):
    """The figures of a file or a report. `branches` counts sides, and `mcdc` conditions."""

    lines: CoverageTally
    functions: CoverageTally
    branches: CoverageTally
    regions: CoverageTally
    mcdc: CoverageTally


class FunctionCoverage(NamedTuple):
    """A function of the source. `calls` is the sum over its instantiations and builds."""

    name: str
    line: int
    calls: int


@final
class FileCoverage:
    """The coverage of one source file. Only `profdata.coverage` makes these."""

    def __init__(self, file: ProjectFile, changed: model.Lines | None, has_tests: bool) -> None:
        self._file = file
        self._changed = changed
        self._has_tests = has_tests

    @property
    def path(self) -> str:
        """Relative to the root, with forward slashes. Absolute if it is outside the root."""
        return self._file.path

    @cached_property
    def totals(self) -> CoverageTotals:
        """Everything in the file counts once."""
        return _public_totals(self._file.totals())

    @cached_property
    def lines(self) -> Mapping[int, int]:
        """How often each line that has code ran, in the order of the lines."""
        return MappingProxyType(dict(zip(*self._file.lines, strict=True)))

    @property
    def missing_lines(self) -> list[int]:
        """The lines that have code and never ran."""
        return [line for line, count in self.lines.items() if not count]

    @property
    def changed_lines(self) -> list[int]:
        """Those of `lines` that the patch or revision given as `changed` touches."""
        return self._changed.numbers.tolist() if self._changed else []

    @cached_property
    def functions(self) -> tuple[FunctionCoverage, ...]:
        """In the order of their lines, with demangled names."""
        functions = self._file.functions
        return tuple(
            FunctionCoverage(name, each.line, each.hits)
            for each, name in zip(functions, names_of(functions), strict=True)
        )

    @cached_property
    def branches(self) -> Mapping[int, tuple[int, ...]]:
        """For each line that has branches, how often each of their sides was taken."""
        sides: dict[int, list[int]] = {}
        for line, count in zip(self._file.branches.line, self._file.branches.counts, strict=True):
            sides.setdefault(line, []).append(count)
        return MappingProxyType({line: tuple(counts) for line, counts in sides.items()})

    def who(self, line: int) -> list[str]:
        """The tests that ran the line. It needs `by_test`."""
        if not self._has_tests:
            raise ValueError("who needs a report that was made with by_test=True")
        return tests_of_line(self._file, number(line, "line", least=1))

    def __repr__(self) -> str:
        covered, total = self.totals.lines
        return f"<FileCoverage {self.path!r}: {covered} of {total} lines>"


@final
class CoverageReport:
    """What `profdata coverage` reports. Only `profdata.coverage` makes these."""

    def __init__(self, report: Report, has_tests: bool) -> None:
        self._report = report
        self._has_tests = has_tests

    @property
    def root(self) -> str:
        """The absolute path of the folder that the files' paths start from."""
        return self._report.root

    @property
    def totals(self) -> CoverageTotals:
        """The sum over the files."""
        return _public_totals(self._report.totals)

    @property
    def changed(self) -> CoverageTally | None:
        """The changed lines that have code, or None if `changed` was not given."""
        return (
            None if self._report.changed is None else CoverageTally(*self._report.changed_tally())
        )

    @cached_property
    def files(self) -> Mapping[str, FileCoverage]:
        """By path, in the order of the paths."""
        changed = self._report.changed or {}
        files = (
            FileCoverage(each, changed.get(each.path), self._has_tests)
            for each in self._report.files
        )
        return MappingProxyType({file.path: file for file in files})

    def __repr__(self) -> str:
        covered, total = self.totals.lines
        return f"<CoverageReport: {covered} of {total} lines in {len(self._report.files)} files>"


def _public_totals(totals: model.Totals) -> CoverageTotals:
    return CoverageTotals(**{name: CoverageTally(*getattr(totals, name)) for name in TITLES})


def coverage(
    inputs: Iterable[Path],
    *,
    root: Path | None = None,
    sources: Iterable[str] = (),
    omit: Iterable[str] = (),
    map_path: Mapping[str, Path] | None = None,
    changed: Path | None = None,
    by_test: bool = False,
    test_name: Literal["file", "folder"] = "file",
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    max_skipped: int | str | None = None,
    threads: int = 0,
    on_warning: OnWarning = None,
) -> CoverageReport:
    """Report on the profiles, binaries and lcov files in some files, folders, archives and URLs.

    The options are those of `profdata coverage`, but `profdata.toml` is not read.
    Raises ProfileError if there is no profile, no mapping or no source to report on.
    """
    naming = choice(test_name, ("file", "folder"), "test_name")
    options = ProjectOptions(
        None if root is None else path_of(root),
        [(_pattern(old), path_of(new)) for old, new in entries(map_path, "map_path")],
        [_pattern(glob) for glob in several(sources, "sources")],
        [_pattern(glob) for glob in several(omit, "omit")],
        None if changed is None else path_of(changed),
        [instance(glob, str, "a pattern") for glob in several(include, "include")],
        [instance(glob, str, "a pattern") for glob in several(exclude, "exclude")],
        max_skipped=None if max_skipped is None else skip_limit(str(max_skipped)),
        test_naming=naming if instance(by_test, bool, "by_test") else None,
        needs=Needs(segments=False),
        workers=Workers(number(threads, "threads")),
    )
    names = [path_of(each) for each in several(inputs, "inputs")]
    with python_caller(on_warning) as warn, noted_on_failure(warn) as noting:
        # The engine's tables serve only the HTML, and are most of the memory.
        return CoverageReport(make_report(names, options, noting)._replace(mappings=None), by_test)


def _pattern(glob: str) -> str:
    return check_pattern(instance(glob, str, "a pattern"))
