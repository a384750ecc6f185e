"""The part of a diff that depends on the family: it fills both function tables, and scores them."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import NamedTuple
from profdata._compare.function_table import marked_records
from profdata._compare.kernels.changes import WHOLE
from profdata._compare.kernels.function_table import FunctionTable
from profdata._instr.kernels.matching import hashes_as_in
from profdata._instr.kernels.records import rows_of_names_that_ran
from profdata._instr.model.kinds import FLAGS, IR
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.overlap import made_alike, overlap_of_alike
from profdata._native.column import Column
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.overlap import overlap_samples

_MEANING_OF_COUNTERS = IR.mask | sum(flag.mask for flag in FLAGS if flag.changes_counters)


class Facts(NamedTuple):
    """What `Changes` needs besides the two tables. Shares in columns are in parts of `WHOLE`."""

    similarity: float
    parts: Column
    """What each of the test's first rows adds to the similarity. Any other row adds nothing."""
    overlaps: Column
    """For the same rows, how alike the counts are spread within the function."""
    base_hashes: Column
    """For each row of the base, the hash in its file."""
    mismatched: Column
    """For each row of a base with probes, its samples in code that has another checksum now."""
    test_is_whole: bool = False
    """The test lists every function of the program, so one that it lacks is gone."""
    test_ran: bool = True


def compare_records(
    base: InstrModel,
    before: FunctionTable,
    test: InstrModel,
    after: FunctionTable,
    context_sensitive: bool,
    warn: Warn,
) -> Facts:
    """Put the records of one stage into `before` and `after`."""
    _warn_of_other_kind(base, test, warn)
    base = base.with_records(base.records)
    alike, test = made_alike(base, test)
    found = overlap_of_alike(alike, test, warn, context_sensitive=context_sensitive)
    base_hashes = Column()
    for records in (found.base, marked_records(alike, context_sensitive, warn)):
        before.add_records(records)
        is_changed = alike.records.hash is not base.records.hash and not base.has(IR)
        base_hashes.extend(hashes_as_in(records, base.records) if is_changed else ())
    after.add_records(found.test)
    after.add_records(marked_records(test, context_sensitive, warn))
    return Facts(
        found.edges.overlap,
        *found.scores_of_functions(WHOLE),
        base_hashes if len(base_hashes) else before.hash,
        mismatched=Column(),
        test_is_whole=len(after) > 0 and _lists_every_function(test),
    )


def _lists_every_function(model: InstrModel) -> bool:
    """A raw file does. Any other may be sparse, unless it has a function that never ran."""
    if model.origin and model.origin.encoding == "raw":
        return True
    return len(rows_of_names_that_ran(model.records)) < model.function_count


def _warn_of_other_kind(base: InstrModel, test: InstrModel, warn: Warn) -> None:
    differing = (base.flags ^ test.flags) & _MEANING_OF_COUNTERS
    if differing and base.function_count and test.function_count:
        first, second = (", ".join(model.kind_names) for model in (base, test))
        message = (
            f"the counters mean different things in the base ({first}) and the test ({second})"
        )
        warn(Diagnostic("mixed-instrumentation", message))


def compare_samples(
    base: SampleModel, before: FunctionTable, test: SampleModel, after: FunctionTable, warn: Warn
) -> Facts:
    """Put the functions or contexts into `before` and `after`."""
    found = overlap_samples(base, test, warn)
    # Symbols come first, because they can spell out the hashes in either table.
    for model, table in ((base, before), (test, after)):
        for symbol in model.symbols:
            table.add_symbol(symbol)
    before.add_table(base.table)
    after.add_table(test.table)
    functions = found.functions[: len(test.table)]
    parts = found.parts()
    return Facts(
        found.similarity_from(parts),
        Column(int(min(part, 1) * WHOLE) for part in parts[: len(functions)]),
        Column(int(max(1 - function.distance / 2, 0) * WHOLE) for function in functions),
        before.hash,
        before.mismatched_counts(after) if base.probes else Column(),
    )
