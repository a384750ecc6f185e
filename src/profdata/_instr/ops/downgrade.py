"""Fits a profile to the release that will read it."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, error
from profdata._base.functions import partial
from profdata._base.hints import TYPE_CHECKING, Callable, Iterator, NamedTuple
from profdata._core.releases import Release, Target
from profdata._instr.kernels.records import has_repeated_name
from profdata._instr.kernels.statistics import (
    count_bound,
    kinds_in_use,
    largest_first_counter,
    rows_by_context_mark,
)
from profdata._instr.model import kinds, versions
from profdata._instr.model.kinds import COUNT_LIMIT, FLAGS, VALUE_KINDS, Flag
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.bitmaps import without_bitmaps
from profdata._instr.ops.merge import merged_alone
from profdata._native.column import Column, filled

if TYPE_CHECKING:
    from profdata._instr.model import functions
    from profdata._instr.ops import rename, statics
else:
    statics = optional.later("profdata._instr.ops.statics")
    rename = optional.later("profdata._instr.ops.rename")
    functions = optional.later("profdata._instr.model.functions")


class Feature(NamedTuple):
    """Content that older releases lack. `remove` is None if dropping it would spoil counts."""

    meaning: str
    since: Release
    remove: Callable[[InstrModel], InstrModel] | None


def features_of(model: InstrModel, *, text: bool = False) -> Iterator[Feature]:
    """What the profile has that some release lacks. Text gained some flags later."""
    records = model.records
    for flag in FLAGS:
        if model.has(flag):
            since = flag.directive_since if text and flag.directive else flag.since
            yield Feature(flag.meaning, since, _FLAG_REMOVERS.get(flag))
    used = kinds_in_use(records)
    for number, kind in enumerate(VALUE_KINDS):
        if used >> number & 1:
            yield Feature(kind.meaning, kind.since, partial(_without_value_kind, number))
    if len(records.bitmaps):
        yield Feature("MC/DC bitmaps", versions.BITMAPS_SINCE, without_bitmaps)
    if len(records.uniforms):
        yield Feature("uniformity bits", versions.UNIFORMITY_SINCE, _without_uniformity)
    if model.vtable_names:
        yield Feature("vtable names", versions.VTABLE_NAMES_SINCE, _without_vtable_names)
    if has_repeated_name(records):
        yield Feature("several hashes of one name", versions.SEVERAL_HASHES_SINCE, None)
    # In a profile from before the marks, such a counter is a count that saturated.
    marks = versions.PSEUDO_COUNTS_SINCE
    has_marks = count_bound(records) > COUNT_LIMIT and largest_first_counter(records) > COUNT_LIMIT
    if has_marks and not model.made_before(marks):
        yield Feature("functions that are only marked hot or warm", marks, _without_pseudo_records)


def oldest_reader(model: InstrModel) -> Release:
    """The first release that can use all of the profile."""
    needs = [feature.since for feature in features_of(model)]
    return max([0, *needs, *(layout.compilers.first for layout in model.bitmap_layouts)])


def without_newer_features(model: InstrModel, target: Target, *, text: bool = False) -> InstrModel:
    """The profile without what the target cannot hold. Raises unless each loss is allowed."""
    newer = [each for each in features_of(model, text=text) if not target.reaches(each.since)]
    for feature in newer:
        if feature.remove is None:
            raise error(
                "would-miscount",
                f"cannot write {feature.meaning}: that needs LLVM {feature.since}, "
                f"and {target.release} would misread the counts",
            )
    for meaning, since, remove in newer:
        if remove and not target.keeps(meaning, since):
            model = remove(model)
    return model


def warn_of_text_losses(model: InstrModel, target: Target) -> None:
    """Warn that text drops uniformity bits.

    This is no error, because llvm-profdata writes such text too, and scripts rely on that.
    """
    if len(model.records.uniforms):
        message = "dropped the mark of uniformity bits: text has none"
        target.warn(Diagnostic("data-dropped", message))


def in_conventions_of(model: InstrModel, target: Target) -> InstrModel:
    """Respell the names and memory operation sizes that changed between releases."""
    if _needs_colons(model, target.release):
        model = rename.renamed(model, statics.with_colon, target.warn)
    if target.release is None:
        return model
    new_buckets = target.reaches(versions.MEMOP_BUCKETS_SINCE)
    all_old = model.made_before(versions.MEMOP_BUCKETS_SINCE)
    if new_buckets == all_old and kinds_in_use(model.records) >> kinds.MEMOP_SIZE & 1:
        bucket = _new_bucket if new_buckets else _old_bucket
        records = rename.with_values(model.records, {kinds.MEMOP_SIZE}, bucket)
        model = merged_alone(model.with_records(records), target.warn)
    return model


def _needs_colons(model: InstrModel, release: Release | None) -> bool:
    """Without a release, names stay as they are, unless the inputs spelled one in both ways."""
    if release is None and model.joined_statics:
        release = max(oldest_reader(model), *(producer.assumed for producer in model.producers))
    return model.has(kinds.IR) and release is not None and release < versions.SEMICOLON_NAMES_SINCE


def _old_bucket(size: int) -> int:
    """The value that stands for a size before LLVM 12.

    Sizes up to 8 are exact, 9 stands for 9 to 8191, and 8192 for the rest.
    """
    return min(size, 9) if size < 8192 else 8192


def _new_bucket(size: int) -> int:
    """The value that stands for an old bucket from LLVM 12 on, by `InstrProfGetRangeRepValue`.

    513 stands for all sizes above 512. 9 is a range in both schemes, so a compiler never takes it
    for an exact size.
    """
    return min(size, 513)


def _without_flag(flag: Flag, model: InstrModel) -> InstrModel:
    return model._replace(flags=model.flags & ~flag.mask)


def without_contexts(model: InstrModel) -> InstrModel:
    """An IR profile with only the records of its first stage."""
    plain = model.records.select(rows_by_context_mark(model.records, marked=False))
    return _without_flag(kinds.CONTEXT_SENSITIVE, model.with_records(plain))


def _without_traces(model: InstrModel) -> InstrModel:
    return _without_flag(kinds.TEMPORAL, model._replace(traces=(), trace_stream_size=0))


_FLAG_REMOVERS = {kinds.CONTEXT_SENSITIVE: without_contexts, kinds.TEMPORAL: _without_traces}


def _without_value_kind(number: int, model: InstrModel) -> InstrModel:
    changed = (
        function._replace(sites={k: sites for k, sites in function.sites.items() if k != number})
        for function in functions.functions_of(model.records)
    )
    return model.with_records(functions.build_records(changed))


def _without_uniformity(model: InstrModel) -> InstrModel:
    starts = filled(model.function_count + 1, 0)
    return model.with_records(model.records.replace(uniform_starts=starts, uniforms=Column()))


def _without_vtable_names(model: InstrModel) -> InstrModel:
    return model._replace(vtable_names=frozenset())


def _without_pseudo_records(model: InstrModel) -> InstrModel:
    records = model.records
    counters, starts = records.counters, records.counter_starts
    rows = Column(row for row in range(len(records)) if counters[starts[row]] <= COUNT_LIMIT)
    return model.with_records(records.select(rows))
