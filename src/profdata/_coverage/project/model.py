"""What is known of one source file, and the totals that every output shows."""

from __future__ import annotations

from profdata._base import thresholds
from profdata._base.hints import (
    Callable,
    Iterable,
    Iterator,
    Mapping,
    NamedTuple,
    Sequence,
    TypeVar,
)
from profdata._base.workers import Workers, batches_of
from profdata._coverage.kernels.naming import ReadableNames
from profdata._coverage.kernels.report_tables import count_positive, missing_ranges, ranges_text
from profdata._coverage.kernels.report_text import Rows, text_of
from profdata._coverage.kernels.source_functions import SourceFunction, count_run
from profdata._coverage.model import Decision, Lines, Segments, Tally, Totals
from profdata._coverage.views import Coverage
from profdata._native.column import Column
from profdata._native.rows import gathered


class Regions(NamedTuple):
    """Stretches of code with a count of their own, in the order of the fields."""

    line: Column
    column: Column
    end_line: Column
    end_column: Column
    within: Column
    """0, unless the code comes from a macro. The place is then that of the macro's outermost use,
    and this number tells the parts of that use apart."""
    counts: Column


class Branches(NamedTuple):
    """The sides of conditions, without those that the compiler proved impossible.

    The place is as in `Regions`. An lcov file gives only the line: the columns are then 0,
    `within` is its block, and `side` has no meaning beyond its order.
    """

    line: Column
    column: Column
    end_line: Column
    end_column: Column
    within: Column
    side: Column
    """0 for true, 1 for false."""
    counts: Column


class Gaps(NamedTuple):
    """Stretches of lines that some input has no counts for, between lines that it counts."""

    first: Column
    stop: Column
    """The line after the last."""
    inputs: Column
    """How many inputs have the gap."""


Table = TypeVar("Table", Lines, Regions, Branches, Gaps)
"""Columns of equal length. The last holds counts, and the others together are the row's key."""

NO_LINES = Lines(*[Column()] * len(Lines._fields))
NO_REGIONS = Regions(*[Column()] * len(Regions._fields))
NO_SEGMENTS = Segments(*[Column()] * len(Segments._fields))
NO_GAPS = Gaps(*[Column()] * len(Gaps._fields))
NO_BRANCHES = Branches(*[Column()] * len(Branches._fields))
NOTHING = Tally()


def picked(table: Table, rows: Column) -> Table:
    """The table with only these rows."""
    return type(table)(*(gathered(column, rows) for column in table))


TITLES = {
    "lines": "Lines",
    "functions": "Functions",
    "branches": "Branches",
    "regions": "Regions",
    "mcdc": "MC/DC",
}
"""The fields of `Totals` that the report has, in its order, with their headings."""


def tally_of(counts: Column) -> Tally:
    """A row is covered if its count is not 0."""
    return Tally(count_positive(counts), len(counts))


def tally_sum(tallies: Iterable[Tally]) -> Tally:
    """The sum of any number of tallies."""
    return Tally(*map(sum, zip((0, 0), *tallies, strict=True)))


class ProjectFile(NamedTuple):
    """The coverage of one source file, by one input or by all."""

    path: str
    lines: Lines = NO_LINES
    functions: Sequence[SourceFunction] = ()
    branches: Branches = NO_BRANCHES
    regions: Regions = NO_REGIONS
    decisions: tuple[Decision, ...] = ()
    """In order. What a macro brings has the extent of the outermost use, and the file id 1."""
    tests: Mapping[str, bytes] = {}
    """For each test that ran any of it, the lines that it ran, as `packed_lines` writes them."""
    is_from_lcov: bool = False
    """Whether any of it comes from an lcov file."""
    is_mapped: bool = False
    """Whether any of it comes from mappings, so that the engine has its instantiations."""
    gaps: Gaps = NO_GAPS
    """Empty unless it was united from several inputs."""
    segments: Segments = NO_SEGMENTS
    """Empty if no output needs them, or if an lcov file has a part: that knows only whole lines."""

    def last_line(self) -> int:
        """The last line that has a count, or 0."""
        numbers = self.lines.numbers
        return numbers[len(numbers) - 1] if numbers else 0

    def mcdc_tally(self) -> Tally:
        """The conditions of all its decisions."""
        return tally_sum(each.tally for each in self.decisions) if self.decisions else NOTHING

    def totals(self) -> Totals:
        """Everything in it counts once."""
        regions, lines = tally_of(self.regions.counts), tally_of(self.lines.counts)
        branches = tally_of(self.branches.counts)
        functions = Tally(count_run(self.functions), len(self.functions))
        return Totals(regions, lines, branches, self.mcdc_tally(), functions, NOTHING)


Piece = bytes | memoryview | Rows
FileWriter = Callable[[ProjectFile, Totals], Iterable[Piece]]


class Report(NamedTuple):
    """All that the writers are given."""

    root: str
    """The absolute path of the folder that the files' paths are relative to."""
    files: list[ProjectFile]
    """In the order of their paths."""
    file_totals: list[Totals]
    totals: Totals
    changed: dict[str, Lines] | None = None
    """With a patch: for each file in which it changes code, the lines of code that it changes."""
    mappings: Coverage | None = None
    """The engine's answers, which only the HTML needs."""
    names: ReadableNames | None = None
    """The names of the symbols in `mappings`."""

    def changed_tally(self) -> Tally:
        """The changed lines of all files."""
        return tally_sum(tally_of(lines.counts) for lines in (self.changed or {}).values())

    def written(self, write: FileWriter, workers: Workers) -> Iterator[memoryview]:
        """The files' text in order, several at a time. Other threads write the next meanwhile."""

        def text(files: list[tuple[ProjectFile, Totals]]) -> memoryview:
            return text_of(piece for each in files for piece in write(*each))

        batches = batches_of(
            zip(self.files, self.file_totals, strict=True),
            lambda each: each[1].lines.total * (1 + len(each[0].tests)),
            thresholds.LINES_WRITTEN_TOGETHER,
        )
        return workers.map(text, batches)

    def measures(self) -> list[str]:
        """The fields of `Totals` that are worth showing: lines, and all that have any total."""
        return [name for name in TITLES if name == "lines" or getattr(self.totals, name).total]


def percent_text(tally: Tally) -> str:
    """To one decimal, but 100% only if nothing is missing, and 0% only if nothing is covered."""
    percent = tally.percent
    if 0.1 <= percent <= 99.9:
        return f"{percent:.1f}%"
    if tally.covered in (0, tally.total):
        return f"{percent:.0f}%" if tally.total else "-"
    return "0.1%" if percent < 0.1 else "99.9%"


def missing_text(lines: Lines) -> str:
    """The lines that did not run, as `7, 12-15`. A range passes over lines without code."""
    return ranges_text(*missing_ranges(*lines))


def grade(tally: Tally, high: float = 90, low: float = 75) -> str:
    """`high`, `medium`, `low` or `none`, which choose a colour. The usual limits are genhtml's."""
    if not tally.total:
        return "none"
    return "high" if tally.percent >= high else "medium" if tally.percent >= low else "low"
