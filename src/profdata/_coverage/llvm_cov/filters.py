"""Chooses the functions that `show` prints, as in llvm-cov's CoverageFilters.cpp."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Callable, Iterator, NamedTuple, Sequence
from profdata._base.text import to_text
from profdata._core.name_matching import matching
from profdata._coverage.views import Coverage, Function, SourceFile


class Threshold(NamedTuple):
    """A bound on the percentage of one field of `Totals`."""

    field: str
    percent: float
    is_upper: bool


class FunctionFilter(NamedTuple):
    """A function must pass one of the tests of its name, and one of the thresholds."""

    name_tests: Sequence[Callable[[bytes], object]] = ()
    thresholds: Sequence[Threshold] = ()

    @property
    def is_active(self) -> bool:
        """Whether any option chooses among the functions."""
        return bool(self.name_tests or self.thresholds)

    def functions_of(self, file: SourceFile) -> list[Function] | None:
        """None if no filter is set."""
        return list(filter(self._takes, file.functions())) if self.is_active else None

    def for_names_of(self, coverage: Coverage, warn: Warn) -> FunctionFilter:
        """If the tests find no function as llvm-cov tries them, they find demangled names too."""
        tests = self.name_tests
        if not tests:
            return self
        names = (Function(coverage, number).name for number in range(len(coverage.functions)))
        meant = matching(names, lambda name: any(test(name) for test in tests))
        if not meant:
            warn(Diagnostic("no-match", "no function has a name that the filters ask for"))
        return self._replace(name_tests=[meant.__contains__])

    def _takes(self, function: Function) -> bool:
        if self.name_tests and not any(test(function.name) for test in self.name_tests):
            return False
        if not self.thresholds:
            return True
        totals = function.totals()
        return any(
            getattr(totals, field).percent < percent
            if is_upper
            else getattr(totals, field).percent > percent
            for field, percent, is_upper in self.thresholds
        )


def allowlist_test(text: str, file: str) -> Callable[[bytes], bool]:
    """The test of a name against the content of a `-name-allowlist` file."""
    patterns = list(_allowed_patterns(text, file))
    wild = [pattern for pattern in patterns if set(pattern) & set("*?[")]
    literal = set(patterns)

    def is_listed(name: bytes) -> bool:
        text = to_text(name)
        return text in literal or any(
            optional.fnmatch.fnmatchcase(text, pattern) for pattern in wild
        )

    return is_listed


def _allowed_patterns(text: str, file: str) -> Iterator[str]:
    """The file is one of LLVM's special case lists: `[SECTION]` and `KIND:GLOB` lines."""
    is_for_us = True
    for number, spaced in enumerate(text.splitlines(), 1):
        line = spaced.strip()
        if line.startswith("[") and line.endswith("]"):
            is_for_us = any(
                optional.fnmatch.fnmatchcase("llvmcov", each) for each in line[1:-1].split("|")
            )
        elif line and not line.startswith("#"):
            kind, _, pattern = (part.strip() for part in line.partition(":"))
            if not pattern:
                message = f"malformed line '{line}': expected allowlist_fun:NAME"
                raise error("bad-option", message, file=file, line=number)
            if is_for_us and kind == "allowlist_fun":
                yield pattern
