"""The functions of a profile as columns, which `diff` and `export` read alike for both families."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._compare.families import Model
from profdata._compare.kernels.function_table import CallTree, FunctionTable
from profdata._instr.kernels.records import Records
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.selection import pseudo_rows, rows_of_stage
from profdata._instr.ops.overlap import added_up, real_counts
from profdata._native.column import Column, counting
from profdata._native.sorting import sorted_by_key
from profdata._sample.model.profile import SampleModel

MARKS = (None, "warm", "hot")
"""By the numbers in `FunctionTable.mark`."""


def tree_for(*models: Model) -> CallTree:
    """A name that any of the profiles spells out stands for its hash in all."""
    tree = CallTree()
    for model in models:
        if isinstance(model, InstrModel):
            tree.learn(model.tables[0].names)
        elif not model.hashed:
            tree.learn(model.table.names)
    # What a call target is recorded as when it lies outside the instrumented code.
    tree.learn_as(0, b"** External Symbol **")
    return tree


def marked_records(model: InstrModel, context_sensitive: bool, warn: Warn) -> Records:
    """Those of one stage that have a warm or hot mark in place of counts."""
    records = model.records
    rows = rows_of_stage(records, model.flags, context_sensitive=context_sensitive)
    return added_up(records.select(pseudo_rows(records, rows)), warn)


def table_with_lines(
    model: Model, tree: CallTree, context_sensitive: bool, warn: Warn
) -> FunctionTable:
    """The functions of one stage and their lines. `tree` is a `tree_for` the model."""
    table = FunctionTable(tree, keep_lines=True)
    if isinstance(model, SampleModel):
        table.add_table(model.table)
    else:
        model = model.with_records(model.records)
        table.add_records(real_counts(model, context_sensitive, warn))
        table.add_records(marked_records(model, context_sensitive, warn))
    return table


def hottest_first(table: FunctionTable) -> Column:
    """The table's rows by falling count."""
    rows: Column = sorted_by_key(counting(len(table)), table.count, descending=True)
    return rows


def warn_if_saturated(table: FunctionTable, file: str, warn: Warn) -> None:
    """Warn if some function's count stopped at the largest 64-bit number."""
    if table.saturated:
        message = (
            "a function's counts add up to more than 64 bits hold; "
            "its count stops there, and shares are of the counts as shown"
        )
        warn(Diagnostic("sum-overflow", message, file=file))
