"""The public `diff`, and the types of its result. Their names are the keys of `diff --json`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from profdata._api.arguments import Path, instance
from profdata._api.profile import Functions
from profdata._api.reports import with_names
from profdata._api.sources import Given, given_input
from profdata._api.warning import OnWarning, python_caller
from profdata._base.text import to_text
from profdata._base.workers import Workers
from profdata._compare import diff as comparing
from profdata._compare.families import with_counts
from profdata._compare.function_table import MARKS
from profdata._compare.kernels.changes import WHOLE
from profdata._compare.kernels.function_table import FunctionTable
from profdata._io.names import without_secrets
from profdata._native.column import Column
from profdata._native.rows import NO_ROW
from profdata._pipeline.comparing import read_for_diff
from profdata._pipeline.reading import ReadOptions
from profdata._sample.model.profile import SampleModel


class FunctionCounts(NamedTuple):
    """A function in one of the two profiles."""

    count: int  # type: ignore[assignment]
    share: float
    hash: int | None
    """None for samples without probes."""
    mark: str | None
    """If a mark stands in place of its counts, "warm" or "hot"."""


class FunctionDiff(NamedTuple):
    """What became of one function or context."""

    name: str
    change: str
    cause: str
    loss: float
    """What it takes from the similarity."""
    stale: str | None
    """Why the compiler will discard some of its counts in the base, if it will."""
    stale_count: int
    base: FunctionCounts | None
    test: FunctionCounts | None


class TopTarget(NamedTuple):
    """The most frequent target of a call site in one of the two profiles."""

    target: str
    count: int  # type: ignore[assignment]
    calls: int


class CallSiteDiff(NamedTuple):
    """A call site whose most frequent target changed."""

    function: str
    site: str
    base: TopTarget
    test: TopTarget


class Diff(NamedTuple):
    """What changed between two profiles. The first two fields are fractions of one."""

    similarity: float | None
    """None if the test is a binary."""
    stale_share: float
    """Of the base's counts, those that the compiler will discard."""
    knows_gone: bool
    """The test lists every function, so `stale_share` includes those that are gone."""
    labels: Mapping[str, tuple[tuple[str, ...], tuple[str, ...]]]
    """For each key that differs, its values in the base and in the test."""
    functions: Sequence[FunctionDiff]
    """The largest loss or stale share first."""
    call_sites: Sequence[CallSiteDiff]


def diff(
    base: Given,
    test: Given,
    *,
    context_sensitive: bool = False,
    names_from: Iterable[Path] = (),
    on_warning: OnWarning = None,
) -> Diff:
    """Compare two profiles of one family, as `profdata diff` does.

    `test` may be the path of an instrumented binary, which need never have run.
    """
    instance(context_sensitive, bool, "context_sensitive")
    with python_caller(on_warning) as warn:
        given = given_input(base, "<base>", None), given_input(test, "<test>", None)
        files = without_secrets(given[0].name), without_secrets(given[1].name)
        models = read_for_diff(*given, ReadOptions(workers=Workers()), warn)
        first, second = map(with_counts, with_names(models, names_from, warn), files)
        if context_sensitive and isinstance(first, SampleModel):
            raise ValueError("context_sensitive is for instrumentation profiles")
        found = comparing.diff(first, second, files, warn, context_sensitive=context_sensitive)
    rows = found.by_cost()
    return Diff(
        found.similarity,
        found.stale.share,
        found.stale.gone is not None,
        found.differing_labels,
        Functions(range(len(rows)), lambda index: _function(found, rows[index])),
        [_call_site(found, row) for row in found.sites_by_calls()],
    )


def _title(found: comparing.Diff, node: int) -> str:
    return to_text(found.tree.titles(Column([node]))[0])


def _function(found: comparing.Diff, row: int) -> FunctionDiff:
    changes = found.changes
    return FunctionDiff(
        _title(found, changes.node[row]),
        comparing.KINDS[changes.kind[row]],
        comparing.CAUSES[changes.cause[row]],
        changes.loss[row] / WHOLE,
        comparing.STALE_REASONS[changes.stale[row]],
        changes.stale_count[row],
        _counts(found.base, changes.base_row[row], found.has_hashes),
        _counts(found.test, changes.test_row[row], found.has_hashes),
    )


def _counts(side: comparing.Side, row: int, has_hashes: bool) -> FunctionCounts | None:
    if row == NO_ROW:
        return None
    count, hashed = side.table.count[row], side.hashes[row] if has_hashes else None
    return FunctionCounts(
        count, count / (side.table.total or 1), hashed, MARKS[side.table.mark[row]]
    )


def _call_site(found: comparing.Diff, row: int) -> CallSiteDiff:
    test, site = found.test.table, found.changes.test_site[row]
    line, discriminator = divmod(test.site_location[site], 2**32)
    return CallSiteDiff(
        _title(found, test.site_node[site]),
        f"{line}.{discriminator}" if discriminator else str(line),
        _target(found.base.table, found.changes.base_site[row]),
        _target(test, site),
    )


def _target(table: FunctionTable, site: int) -> TopTarget:
    name = to_text(table.tree.names[table.site_target[site]])
    return TopTarget(name, table.site_count[site], table.site_calls[site])
