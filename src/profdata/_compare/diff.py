"""What changed between two profiles of one family, function by function."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import NamedTuple
from profdata._compare.families import Model
from profdata._compare.function_table import hottest_first, tree_for, warn_if_saturated
from profdata._compare.kernels.changes import Changes
from profdata._compare.kernels.function_table import CallTree, FunctionTable
from profdata._compare.pairing import compare_records, compare_samples
from profdata._core.origin import Origin
from profdata._instr.model.profile import InstrModel
from profdata._labels.model import Labels
from profdata._native.column import Column, counting
from profdata._native.rows import gathered
from profdata._native.sorting import sorted_by_key
from profdata._sample.model.profile import SampleModel

KINDS = (
    "added",
    "removed",
    "hash-changed",
    "newly-run",
    "no-longer-run",
    "hotter",
    "colder",
    "mark-changed",
    "unchanged",
)
"""What became of a function's share, by the numbers in `Changes.kind`."""
CAUSES = (*KINDS, "shifted", "inlinee-changed", "same-count")
"""What became of the function itself, by the numbers in `Changes.cause`."""
STALE_REASONS = (None, "hash", "counters", "value-sites", "inlinee", "gone")
"""Why the compiler will discard counts of the base, by the numbers in `Changes.stale`."""
PROGRAM = Origin("program")
"""Of the records of an instrumented binary, whose counts are zero because it never ran."""

# Sums of millions of shares drift by less, so equal profiles come to exactly 1.
_SIMILARITY_DIGITS = 8


class Side(NamedTuple):
    """The base or the test."""

    file: str
    labels: Labels
    table: FunctionTable
    hashes: Column
    """Those in the file. `table` has the test's where only the compiler's release differs."""


class Portion(NamedTuple):
    """Some functions of the base, and those of their counts that the compiler will discard."""

    functions: int
    counts: int


class Staleness(NamedTuple):
    """How much of the base a compiler will discard when it builds the code behind the test."""

    share: float
    """From 0 to 1, of all the base's counts."""
    mismatched: Portion
    gone: Portion | None
    """None if the test may lack functions that the code still has."""


class Diff(NamedTuple):
    """The result of `diff`. `changes` has a row for each function of either side."""

    family: str
    has_hashes: bool
    """False for samples without probes, of which nothing is known to be stale."""
    similarity: float | None
    """From 0 to 1. None if the test is a program that never ran."""
    stale: Staleness
    base: Side
    test: Side
    changes: Changes

    @property
    def tree(self) -> CallTree:
        """The names and contexts that the rows of both sides refer to."""
        tree: CallTree = self.base.table.tree
        return tree

    @property
    def tally(self) -> dict[str, int]:
        """How many functions are of each of `KINDS`."""
        return dict(zip(KINDS, self.changes.tally, strict=True))

    @property
    def cause_tally(self) -> dict[str, int]:
        """How many functions are of each of `CAUSES`."""
        return dict(zip(CAUSES, self.changes.cause_tally, strict=True))

    @property
    def differing_labels(self) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
        """For each key whose values differ, those of the base and those of the test."""
        if self.similarity is None:
            return {}  # A binary cannot have labels.
        base, test = self.base.labels, self.test.labels
        pairs = {key: (base.get(key, ()), test.get(key, ())) for key in sorted({*base, *test})}
        return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}

    def by_change_in_share(self) -> Column:
        """The rows of `changes`, largest change first. The unchanged come last."""
        return _falling(self.changes.weight)

    def by_cost(self) -> Column:
        """The rows of `changes`, by falling loss or stale share. What is no cause comes last."""
        return _falling(self.changes.cost)

    def sites_by_calls(self) -> Column:
        """The call sites of `changes`, by falling number of calls in the test."""
        return _falling(gathered(self.test.table.site_calls, self.changes.test_site))


def diff(
    base: Model, test: Model, files: tuple[str, str], warn: Warn, *, context_sensitive: bool = False
) -> Diff:
    """Compare two profiles of one family. The test may have the origin `PROGRAM`."""
    test_ran = test.origin != PROGRAM
    tree = tree_for(base, test)
    before, after = FunctionTable(tree, keep_lines=False), FunctionTable(tree, keep_lines=False)
    if isinstance(base, InstrModel) and isinstance(test, InstrModel):
        facts = compare_records(base, before, test, after, context_sensitive, warn)
    else:
        assert isinstance(base, SampleModel) and isinstance(test, SampleModel)
        facts = compare_samples(base, before, test, after, warn)
    if not test_ran:
        _require_records(after, files[1], context_sensitive)
        facts = facts._replace(test_ran=False, test_is_whole=True)
    sides = (
        Side(files[0], base.labels, before, facts.base_hashes),
        Side(files[1], test.labels, after, after.hash),
    )
    for side in sides if test_ran else sides[:1]:
        warn_if_saturated(side.table, side.file, warn)
        if not side.table.total:
            figure = "similarity" if test_ran else "stale share"
            warn(Diagnostic("no-counts", f"no counts, so the {figure} is 0", file=side.file))
    changes = Changes(before, after, hottest_first(before), hottest_first(after), facts)
    return Diff(
        base.family,
        isinstance(base, InstrModel) or base.probes,
        min(round(facts.similarity, _SIMILARITY_DIGITS), 1.0) if test_ran else None,
        _staleness(changes, before, facts.test_is_whole),
        *sides,
        changes,
    )


def _require_records(table: FunctionTable, file: str, context_sensitive: bool) -> None:
    if not len(table):
        stage, remedy = (
            ("context-sensitive", "leave out") if context_sensitive else ("plain", "use")
        )
        message = f"the binary has no {stage} records to compare with"
        raise error("bad-option", message, file=file, hint=f"{remedy} --cs")


def _falling(keys: Column) -> Column:
    rows: Column = sorted_by_key(counting(len(keys)), keys, descending=True)
    return rows


def _staleness(changes: Changes, base: FunctionTable, test_is_whole: bool) -> Staleness:
    reasons = gathered(changes.stale, changes.stale_rows)
    counts = gathered(changes.stale_count, changes.stale_rows).tolist()
    is_gone = STALE_REASONS.index("gone")
    gone = [count for reason, count in zip(reasons, counts, strict=True) if reason == is_gone]
    return Staleness(
        sum(counts) / sum(base.count) if any(counts) else 0.0,
        Portion(len(counts) - len(gone), sum(counts) - sum(gone)),
        Portion(len(gone), sum(gone)) if test_is_whole else None,
    )
