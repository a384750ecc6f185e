"""The engine's answers for a source file, a function and a use of a macro.

`Coverage.file(path)` gives a `SourceFile`. Nothing is computed before it is asked for, and kernels
release the GIL, so `workers.map` over `Coverage.paths` uses all cores and holds few files at once.
"""

from __future__ import annotations

from itertools import starmap

from profdata._base.functions import reduce
from profdata._base.hints import Iterable, Mapping, NamedTuple, Sequence
from profdata._coverage.kernels.functions import Functions
from profdata._coverage.kernels.segments import Sweep
from profdata._coverage.kernels.totals import totals_of
from profdata._coverage.model import Branch, Decision, Lines, Region, Segments, Tally, Totals
from profdata._native.column import Column


class Coverage:
    """All functions of some binaries, with their counts."""

    def __init__(
        self,
        functions: Functions,
        builds: Sequence[Functions],
        decisions: Mapping[int, Sequence[Decision]],
        *,
        is_single_byte: bool = False,
    ) -> None:
        self.functions = functions
        """A function that several builds have alike is here once, with the sum of its counts."""
        self.builds = builds
        """The functions of each build, with that build's counts."""
        self.decisions = decisions
        """By the function's number in `functions`."""
        self.is_single_byte = is_single_byte
        """The counters say only whether code ran, not how often."""
        self.file_numbers = {functions.paths[file]: file for file in functions.files()}
        """By path, the numbers by which kernels know the files."""
        self.paths: list[bytes] = sorted(self.file_numbers)
        """Every source file that a function has regions in."""

    def file(self, path: bytes) -> SourceFile:
        """`path` is one of `paths`."""
        return SourceFile(self, self.file_numbers[path])


class View:
    """The regions of some functions that lie in one piece of source."""

    def __init__(self, coverage: Coverage, file: int, members: Column, file_id: int | None) -> None:
        self.coverage = coverage
        self.file = file
        """The number of `path`, by which kernels know it."""
        self.path: bytes = coverage.functions.paths[file]
        self.members = members
        """The numbers of the functions."""
        self.file_id = file_id
        """None stands for all file ids in the file."""
        self._sweep: Sweep | None = None

    @property
    def sweep(self) -> Sweep:
        """The segments and lines as kernels take them."""
        # In Python 3.11, `cached_property` would let only one thread at a time compute a view.
        if self._sweep is None:
            self._sweep = self._new_sweep()
        return self._sweep

    def _new_sweep(self) -> Sweep:
        return self._sweep_of(self.coverage.functions, self.members)

    def _sweep_of(self, functions: Functions, members: Column) -> Sweep:
        return Sweep.of(functions, members, self.file, self.file_id)

    @property
    def segments(self) -> Segments:
        """The places where the count changes, in order."""
        return Segments(self.sweep.places, self.sweep.counts, self.sweep.flags)

    @property
    def lines(self) -> Lines:
        """The count of each line that has one."""
        return Lines(*self.sweep.lines())

    def branches(self) -> list[Branch]:
        """Function by function. Those in a macro are at its definition, once for each use."""
        rows = self.coverage.functions.branches(self.members, self.file, self.file_id)
        return list(starmap(Branch, rows))

    def decisions(self) -> list[Decision]:
        """Function by function."""
        functions, decisions = self.coverage.functions, self.coverage.decisions
        return [
            decision
            for member in (self.members if decisions else ())
            for decision in decisions.get(member, ())
            if self.file_id in (None, decision.file_id)
            and functions.file_of(member, decision.file_id) == self.file
        ]

    def expansions(self) -> list[Expansion]:
        """The uses of macros, function by function. Those inside a macro are in its own view."""
        rows = self.coverage.functions.expansions(self.members, self.file, self.file_id)
        return [
            Expansion(Region(*region), Function(self.coverage, member), file_id)
            for member, file_id, *region in rows
        ]


class Expansion(NamedTuple):
    """One use of a macro, or an `#include` inside a function."""

    region: Region
    function: Function
    file_id: int

    def view(self) -> View:
        """The macro's definition, with the counts of this use."""
        return self.function.view(self.file_id)


class Function:
    """One instantiation: a plain function, or a template with one choice of arguments."""

    __slots__ = ("column", "count", "coverage", "end_line", "file_id", "line", "name", "number")

    def __init__(self, coverage: Coverage, number: int) -> None:
        self.coverage = coverage
        self.number = number
        facts: tuple[bytes, int, int, int, int, int] = coverage.functions.describe(number)
        # The name is mangled, and the file id is that of the function's own body.
        self.name, self.count, self.file_id, self.line, self.column, self.end_line = facts

    def view(self, file_id: int | None = None) -> View:
        """The function's body, or what another of its file ids stands for."""
        file_id = self.file_id if file_id is None else file_id
        file = self.coverage.functions.file_of(self.number, file_id)
        return View(self.coverage, file, Column([self.number]), file_id)

    def totals(self) -> Totals:
        return _totals(self.coverage, Column([self.number]), unite_lines=False)


class SourceFile(View):
    """All that lies in one file, the definitions of macros included.

    With several builds, `lines` and `segments` are the sums of what each build alone gives.
    """

    def __init__(self, coverage: Coverage, file: int) -> None:
        super().__init__(coverage, file, coverage.functions.in_file(file), None)
        self._builds = [build for build in coverage.builds if build.has_file(file)]
        self.defined = coverage.functions.defined_in(file)
        """The numbers of the functions whose body is in this file."""

    def _new_sweep(self) -> Sweep:
        sweeps = (self._sweep_of(build, build.in_file(self.file)) for build in self._builds)
        return reduce(Sweep.plus, sweeps)

    def functions(self) -> list[Function]:
        """Every instantiation whose body is in this file, in the binaries' order."""
        return [Function(self.coverage, number) for number in self.defined]

    def groups(self) -> list[list[Function]]:
        """The instantiations of each function of the source, in the source's order."""
        by_start: dict[tuple[int, int], list[Function]] = {}
        for function in self.functions():
            by_start.setdefault((function.line, function.column), []).append(function)
        return [by_start[start] for start in sorted(by_start)]

    def totals(self, only: Iterable[Function] | None = None) -> Totals:
        """As llvm-cov counts: a function has the figures of its best instantiation."""
        members = self.defined if only is None else Column(each.number for each in only)
        return _totals(self.coverage, members, unite_lines=len(self._builds) > 1)


def _totals(coverage: Coverage, members: Column, *, unite_lines: bool) -> Totals:
    return Totals(*starmap(Tally, totals_of(coverage.functions, members, unite_lines)))
