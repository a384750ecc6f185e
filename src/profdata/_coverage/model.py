"""What coverage says of a piece of source, as plain values.

Lines and columns count from 1, columns in bytes, and an end is exclusive. A *file id* is a
function's own number for one piece of source: its body has one, and so has each use of a macro.
"""

from __future__ import annotations

from profdata._base.hints import Iterable, NamedTuple
from profdata._native.column import Column


class Tally(NamedTuple):
    """How many things there are of one kind, and how many of them ran."""

    covered: int = 0
    total: int = 0

    @property
    def missed(self) -> int:
        """How many never ran."""
        return self.total - self.covered

    @property
    def percent(self) -> float:
        """0 if there is nothing to cover."""
        return self.covered / self.total * 100 if self.total else 0.0


class Totals(NamedTuple):
    """llvm-cov's summary of a function, a file or several files."""

    regions: Tally = Tally()
    lines: Tally = Tally()
    branches: Tally = Tally()
    mcdc: Tally = Tally()
    functions: Tally = Tally()
    instantiations: Tally = Tally()


def added(parts: Iterable[Totals]) -> Totals:
    """The totals of several files."""
    kinds = zip(*parts, strict=True)
    return Totals(*(Tally(*map(sum, zip(*tallies, strict=True))) for tallies in kinds))


class Lines(NamedTuple):
    """The lines that have a count, in ascending order."""

    numbers: Column
    counts: Column


# The bits of `Segments.flags`.
HAS_COUNT = 1
"""A flag of a segment: the code from here on is counted, and not skipped."""
IS_ENTRY = 2
"""A region starts here. Otherwise an outer region resumes, or a gap starts."""
IS_GAP = 4
"""White space and braces between statements, which do not make a line count as run."""


class Segments(NamedTuple):
    """The source cut wherever the count may change. A segment lasts until the next one."""

    places: Column
    """`line << 32 | column`, ascending."""
    counts: Column
    flags: Column


class Region(NamedTuple):
    """A stretch of code, and how often it ran."""

    line: int
    column: int
    end_line: int
    end_column: int
    count: int  # type: ignore[assignment]


class Branch(NamedTuple):
    """A condition, and how often it was true and false.

    A side that the compiler knew to be impossible is *folded*, and counts for nothing.
    """

    line: int
    column: int
    end_line: int
    end_column: int
    true_count: int
    false_count: int
    true_folded: bool
    false_folded: bool


class Condition(NamedTuple):
    """One operand of a decision."""

    line: int
    column: int
    is_folded: bool
    pair: tuple[int, int] | None
    """Two indexes into `Decision.vectors` which show that this condition alone decides."""


class TestVector(NamedTuple):
    """One way through a decision that some run took."""

    values: tuple[bool | None, ...]
    """For each condition; None if it was not evaluated."""
    result: bool


class Extent(NamedTuple):
    """A stretch of the source that a file id stands for."""

    line: int
    column: int
    end_line: int
    end_column: int
    file_id: int


class Decision(NamedTuple):
    """A boolean expression with its MC/DC data."""

    line: int
    column: int
    end_line: int
    end_column: int
    file_id: int
    conditions: tuple[Condition, ...]
    vectors: tuple[TestVector, ...]
    extents: tuple[Extent, ...]
    """Of each condition. Those that a macro brings have another file id than the decision."""

    @property
    def tally(self) -> Tally:
        """Of the conditions that are not folded, those that have a pair."""
        counted = [each for each in self.conditions if not each.is_folded]
        return Tally(sum(each.pair is not None for each in counted), len(counted))
