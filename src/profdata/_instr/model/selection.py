"""Rows that stand apart in a profile: context-sensitive ones, and those with pseudo counts."""

from profdata._instr.kernels.listing import rows_starting_from
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.statistics import count_bound, rows_by_context_mark
from profdata._instr.model.kinds import COUNT_LIMIT, IR
from profdata._native.column import Column, counting

PSEUDO_COUNTS = {COUNT_LIMIT + 1: "warm", COUNT_LIMIT + 2: "hot"}
"""The first counters that are no counts, but mark a function as warm or hot."""


def rows_of_stage(records: Records, flags: int, *, context_sensitive: bool) -> Column:
    """The rows of the context-sensitive records, or else of the others.

    Bit 60 of a hash marks a context-sensitive record. In a front-end hash that bit means nothing,
    so a front-end profile gives all its rows.
    """
    if not flags & IR.mask:
        return counting(len(records))
    rows: Column = rows_by_context_mark(records, marked=context_sensitive)
    return rows


def pseudo_rows(records: Records, rows: Column) -> Column:
    """Those of `rows` whose first counter is a hot or warm mark."""
    if count_bound(records) <= COUNT_LIMIT:
        return Column()
    pseudo: Column = rows_starting_from(records, rows, min(PSEUDO_COUNTS))
    return pseudo
