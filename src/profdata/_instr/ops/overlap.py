"""How alike two instrumentation profiles are: the sum over counts of the smaller share."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Warn
from profdata._base.functions import partial
from profdata._base.hints import TYPE_CHECKING
from profdata._base.workers import ONE_THREAD, Workers
from profdata._instr.kernels.listing import rows_without
from profdata._instr.kernels.matching import hashes_as_in
from profdata._instr.kernels.overlap import Comparison, FunctionIndex, Reals, Side
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import IR
from profdata._instr.model.overlap import CHANNELS, InstrOverlap
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.selection import pseudo_rows, rows_of_stage
from profdata._native.column import counting

if TYPE_CHECKING:
    from profdata._instr.ops import merge, statics
else:
    merge = optional.later("profdata._instr.ops.merge")
    statics = optional.later("profdata._instr.ops.statics")


def _in_one_spelling(base: InstrModel, test: InstrModel) -> tuple[InstrModel, InstrModel]:
    base, test = base.with_records(base.records), test.with_records(test.records)
    if not (base.has(IR) and test.has(IR)):
        return base, test
    test = statics.with_twins_renamed(test, same_hash_only=True) or test
    return statics.spelled_as(base, test), test


def made_alike(base: InstrModel, test: InstrModel) -> tuple[InstrModel, InstrModel]:
    """Both profiles, with the differences gone that come only from their compilers' releases.

    The base takes the test's spelling of a static function in an IR profile. It takes the test's
    front-end hash if the two differ only in the four top bits, which clang 22 began to clear.
    """
    base, test = _in_one_spelling(base, test)
    if base.has(IR) or test.has(IR):
        return base, test
    hashes = hashes_as_in(base.records, test.records)
    return base.with_records(base.records.replace(hash=hashes)), test


def overlap(
    base: InstrModel, test: InstrModel, warn: Warn, *, context_sensitive: bool = False
) -> InstrOverlap:
    """Compares the real counts of one stage, with repeats added up, in the order of names."""
    return overlap_of_alike(*made_alike(base, test), warn, context_sensitive=context_sensitive)


def overlap_of_alike(
    base: InstrModel, test: InstrModel, warn: Warn, *, context_sensitive: bool
) -> InstrOverlap:
    """As `overlap`, for two profiles that `made_alike` has returned."""
    channels = _channels(base, test)
    base_side, test_side = (
        Side(real_counts(model, context_sensitive, warn), channels, wrap=False)
        for model in (base, test)
    )
    totals = (side.totals(counting(len(side.records))) for side in (base_side, test_side))
    functions = FunctionIndex(base_side.records)
    return InstrOverlap(Comparison(base_side, test_side, functions, *totals))


def _channels(*models: InstrModel) -> int:
    """Profiles without value sites need figures only for their counters."""
    has_sites = any(len(table.site_kinds) for model in models for table in model.tables)
    return CHANNELS if has_sites else 1


def real_counts(model: InstrModel, context_sensitive: bool, warn: Warn) -> Records:
    """The records of one stage, added up, but for those that are only marked hot or warm."""
    records = model.records
    rows = rows_of_stage(records, model.flags, context_sensitive=context_sensitive)
    return added_up(records.select(rows_without(rows, pseudo_rows(records, rows))), warn)


def added_up(records: Records, warn: Warn) -> Records:
    """The table sorted, with each name and hash once."""
    return merge.merged_alone(InstrModel((records,)), warn).records


def overlap_as_llvm(
    base: InstrModel,
    test: InstrModel,
    warn: Warn,
    *,
    context_sensitive: bool = False,
    workers: Workers = ONE_THREAD,
) -> tuple[InstrOverlap, list[str]]:
    """The overlap as llvm-profdata computes it, and the faults of that which affect these inputs.

    llvm-profdata takes its totals from one stage, but then scores every record of the test as it is
    stored.
    """
    channels = _channels(base, test)

    def measured(model: InstrModel) -> tuple[Side, Reals, FunctionIndex, list[str]]:
        records = model.records
        side = Side(records, channels, wrap=True)
        rows = rows_of_stage(records, model.flags, context_sensitive=context_sensitive)
        found = {
            "mixes context-sensitive and other records": len(rows) < len(records),
            "takes the marks of warm and hot functions for counts": len(pseudo_rows(records, rows)),
            "lets sums wrap around": side.carried,
        }
        its_faults = [fault for fault, is_present in found.items() if is_present]
        return side, side.totals(rows), FunctionIndex(records), its_faults

    first, second = workers.run_all([partial(measured, each) for each in made_alike(base, test)])
    base_side, base_totals, functions, base_faults = first
    test_side, test_totals, test_functions, test_faults = second
    faults = [*dict.fromkeys(base_faults + test_faults)]
    if test_functions.has_repeats:
        faults.append("does not add up the test's repeated records")
    if functions.has_repeats:
        base_side = Side(added_up(base_side.records, warn), channels, wrap=True)
        functions = FunctionIndex(base_side.records)
    comparison = Comparison(base_side, test_side, functions, base_totals, test_totals)
    if comparison.met_repeated_values():
        faults.append("does not add up a site's repeated values")
    return InstrOverlap(comparison), faults
