"""Renames functions, merges cold contexts, and converts between layouts."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, KernelFault, Warn, error
from profdata._base.hints import Mapping, NamedTuple
from profdata._base.text import to_text
from profdata._core.summary import DEFAULT_CUTOFFS
from profdata._native.column import Column, counting
from profdata._native.md5 import name_hash
from profdata._sample.kernels.limits import first_function_with_far_inlinee
from profdata._sample.kernels.queries import Features
from profdata._sample.kernels.regroup import Nesting, Regrouping
from profdata._sample.kernels.table import DEPTH_LIMIT, LINE_LIMIT, SampleTable
from profdata._sample.model.profile import (
    DUPLICATED_INTO_BASE,
    SHOULD_BE_INLINED,
    SampleModel,
    summarise,
)
from profdata._sample.model.selection import spells_hash


class ColdContexts(NamedTuple):
    """A context is cold if its total is below `threshold`, by default the count at `cutoff`."""

    merge: bool = False
    trim: bool = False
    depth: int = 1
    """The frames that a merged context keeps."""
    cutoff: int = DEFAULT_CUTOFFS[-1]
    threshold: int | None = None


def marked_preinlined(model: SampleModel) -> SampleModel:
    """Set `preinlined` if any record should be inlined, before a later step drops that record."""
    if model.preinlined or not Features(model.table).attributes & SHOULD_BE_INLINED:
        return model
    return model._replace(preinlined=True)


def renamed(model: SampleModel, new_names: Mapping[bytes, bytes], warn: Warn) -> SampleModel:
    """Rename functions, inlinees, call targets and symbols. Records that meet are added up.

    In a hashed profile, an old name may also be given as its hash in decimal.
    """
    regrouping = Regrouping(model.table)
    hashes = (
        int(old) if model.hashed and spells_hash(old) else name_hash(old) for old in new_names
    )
    numbers = dict(zip(new_names, map(model.table.names.number_of, hashes), strict=True))
    suffixes = model.unique_suffixes
    for old, number in numbers.items():
        if number is not None:
            regrouping.rename(number, new_names[old])
            suffixes |= model.hashed and b".__uniq." in new_names[old]
    regrouping.add_all()
    symbols = tuple(sorted({new_names.get(symbol, symbol) for symbol in model.symbols}))
    model = model._replace(symbols=symbols, unique_suffixes=suffixes)
    return model.with_table(_finished(regrouping, warn))


def without_cold_contexts(model: SampleModel, cold: ColdContexts, warn: Warn) -> SampleModel:
    """The profile with its cold contexts merged, dropped, or both.

    With both `merge` and `trim`, a merged context goes if it is still cold.

    In a profile without contexts, `trim` drops cold functions.
    """
    if cold.merge and not model.contexts:
        warn(Diagnostic("idle-option", "the profile has no contexts to merge"))
        if not cold.trim:
            return model
        cold = cold._replace(merge=False)
    table = model.table
    threshold = _cold_threshold(model, cold)
    # Functions are sorted by total, so the cold ones are last.
    warm_count = sum(table.total(index) >= threshold for index in range(len(table)))
    warm = model.select(range(warm_count))
    if not cold.merge or warm_count == len(table):
        return warm
    shortened = Regrouping(table)
    shortened.add_shortened(Column(range(warm_count, len(table))), cold.depth)
    united = Regrouping(warm.table)
    united.add_all()
    united.add_from(_finished(shortened, warn), threshold if cold.trim else 0)
    return model.with_table(_finished(united, warn))


def _cold_threshold(model: SampleModel, cold: ColdContexts) -> int:
    if cold.threshold is not None:
        return cold.threshold
    percentiles = summarise(model).percentiles
    return next(each.min_count for each in percentiles if each.cutoff >= cold.cutoff)


def flattened(model: SampleModel, warn: Warn) -> SampleModel:
    """Contexts lose their callers. In a profile without contexts, inlinees become calls."""
    regrouping = Regrouping(model.table)
    if model.contexts:
        regrouping.add_shortened(counting(len(model.table)), 1)
    else:
        regrouping.add_outlined()
    return model._replace(contexts=False).with_table(_finished(regrouping, warn))


def nested(model: SampleModel, warn: Warn, *, base_profiles: bool = False) -> SampleModel:
    """The profile with each context as an inlinee of its caller.

    With `base_profiles`, each new inlinee also counts towards the function of its name.
    """
    if not model.contexts:
        return model
    regrouping = Regrouping(model.table)
    try:
        Nesting(regrouping, DUPLICATED_INTO_BASE if base_profiles else 0).add_all()
        table = _finished(regrouping, warn)
    except KernelFault as fault:
        if fault.reason != "too-deep":
            raise
        message = f"nesting the contexts would give inlinees more than {DEPTH_LIMIT} deep"
        raise error("too-deep", message) from None
    if (index := first_function_with_far_inlinee(table)) is not None:
        raise error(
            "limit-exceeded",
            f"nesting the contexts would give an inlinee a line offset outside 0 to {LINE_LIMIT}, "
            "which only a context can have",
            function=to_text(table.title(index)),
        )
    return model._replace(contexts=False).with_table(table)


def _finished(regrouping: Regrouping, warn: Warn) -> SampleTable:
    builder = regrouping.builder
    table: SampleTable = builder.finish()
    for title in sorted({builder.title(node) for node in regrouping.mismatched}):
        message = "Function hash mismatch: records with another checksum are left out"
        warn(Diagnostic("hash-mismatch", message, function=to_text(title)))
    for title in sorted(map(builder.title, builder.overflowed)):
        warn(Diagnostic("counter-overflow", "Counter overflow", function=to_text(title)))
    return table
