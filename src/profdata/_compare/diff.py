"""What changed between two profiles of one family, function by function."""

from __future__ import annotations

from typing import NamedTuple

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._compare.families import Model
from profdata._compare.function_table import (
    hottest_first,
    marked_records,
    tree_for,
    warn_if_saturated,
)
from profdata._compare.kernels.changes import Changes
from profdata._compare.kernels.function_table import CallTree, FunctionTable
from profdata._instr.model.kinds import FLAGS, IR, kind_names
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
"""By the numbers in `Changes.kind`."""

# Sums of millions of shares drift by less, so equal profiles come to exactly 1.
_SIMILARITY_DIGITS = 8
_MEANING_OF_COUNTERS = IR.mask | sum(flag.mask for flag in FLAGS if flag.changes_counters)


class Side(NamedTuple):
    file: str
    labels: Labels
    table: FunctionTable


class Diff(NamedTuple):
    family: str
    has_hashes: bool
    similarity: float
    base: Side
    test: Side
    changes: Changes
    ranking: Column
    """The rows of `changes`, by falling change in share. The unchanged come last."""
    site_ranking: Column
    """Its call sites, by falling number of calls in the test."""

    @property
    def tree(self) -> CallTree:
        tree: CallTree = self.base.table.tree
        return tree

    @property
    def tally(self) -> dict[str, int]:
        return dict(zip(KINDS, self.changes.tally, strict=True))

    @property
    def differing_labels(self) -> dict[str, tuple[tuple[str, ...], tuple[str, ...]]]:
        base, test = self.base.labels, self.test.labels
        pairs = {key: (base.get(key, ()), test.get(key, ())) for key in sorted({*base, *test})}
        return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


def diff(
    base: Model, test: Model, files: tuple[str, str], warn: Warn, *, context_sensitive: bool = False
) -> Diff:
    tree = tree_for(base, test)
    before, after = FunctionTable(tree, keep_lines=False), FunctionTable(tree, keep_lines=False)
    if isinstance(base, InstrModel) and isinstance(test, InstrModel):
        similarity = _count_records(base, before, test, after, context_sensitive, warn)
    else:
        assert isinstance(base, SampleModel) and isinstance(test, SampleModel)
        similarity = _count_samples(base, before, test, after, warn)
    sides = Side(files[0], base.labels, before), Side(files[1], test.labels, after)
    for side in sides:
        warn_if_saturated(side.table, side.file, warn)
        if not side.table.total:
            warn(Diagnostic("no-counts", "no counts, so the similarity is 0", file=side.file))
    changes = Changes(before, after, hottest_first(before), hottest_first(after))
    return Diff(
        base.family,
        isinstance(base, InstrModel) or base.probes,
        min(round(similarity, _SIMILARITY_DIGITS), 1.0),
        *sides,
        changes,
        _falling(changes.weight),
        _falling(gathered(after.site_calls, changes.test_site)),
    )


def _falling(keys: Column) -> Column:
    rows: Column = sorted_by_key(counting(len(keys)), keys, descending=True)
    return rows


def _count_records(
    base: InstrModel,
    before: FunctionTable,
    test: InstrModel,
    after: FunctionTable,
    staged: bool,
    warn: Warn,
) -> float:
    from profdata._instr.ops.overlap import overlap

    base, test = base.with_records(base.records), test.with_records(test.records)
    _warn_of_other_kind(base, test, warn)
    found = overlap(base, test, warn, context_sensitive=staged)
    for model, counted, table in ((base, found.base, before), (test, found.test, after)):
        table.add_records(counted)
        table.add_records(marked_records(model, staged, warn))
    return found.edges.overlap


def _warn_of_other_kind(base: InstrModel, test: InstrModel, warn: Warn) -> None:
    differing = (base.flags ^ test.flags) & _MEANING_OF_COUNTERS
    if differing and base.function_count and test.function_count:
        first, second = (", ".join(kind_names(model.flags)) for model in (base, test))
        message = (
            f"the counters mean different things in the base ({first}) and the test ({second})"
        )
        warn(Diagnostic("mixed-instrumentation", message))


def _count_samples(
    base: SampleModel, before: FunctionTable, test: SampleModel, after: FunctionTable, warn: Warn
) -> float:
    from profdata._sample.ops.overlap import overlap_samples

    similarity = overlap_samples(base, test, warn).similarity
    # Symbols come first, because they can spell out the hashes in either table.
    for model, table in ((base, before), (test, after)):
        for symbol in model.symbols:
            table.add_symbol(symbol)
    before.add_table(base.table)
    after.add_table(test.table)
    return similarity
