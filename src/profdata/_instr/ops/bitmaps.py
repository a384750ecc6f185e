"""Keeps MC/DC bitmaps out of files in which llvm-cov would take them for the other layout."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic
from profdata._core.releases import Release, Target
from profdata._instr.model.bitmaps import CLANG_18, CLANG_19, UNMARKED, BitmapLayout
from profdata._instr.model.profile import InstrModel
from profdata._native.column import Column, filled

# llvm-profdata 22 takes a longer bitmap in text for a file that is cut short.
_LONGEST_IN_TEXT = 255


def without_bitmaps(model: InstrModel) -> InstrModel:
    """The same profile with no MC/DC data."""
    starts = filled(model.function_count + 1, 0)
    records = model.records.replace(bitmap_starts=starts, bitmaps=Column())
    return model.with_records(records)._replace(stated_layouts={})


def with_one_layout(model: InstrModel, target: Target) -> InstrModel:
    """The profile with one known layout or none. Bitmaps of two layouts go to `Target.lose`.

    Clang 18's layout stays when its bitmaps are gone: given indexed version 12 or later, llvm-cov
    crashes on a program that clang 18 built with MC/DC, whatever the profile holds.
    """
    sources = dict(model.bitmap_layouts)
    only_older = {CLANG_18: sources[CLANG_18]} if CLANG_18 in sources else {}
    if not len(model.records.bitmaps):
        return model._replace(stated_layouts=only_older)
    if UNMARKED in sources:
        file = sources.pop(UNMARKED)
        assumed = CLANG_18 if target.release == CLANG_18.compilers.first else CLANG_19
        target.warn(_assumption(assumed, file))
        sources.setdefault(assumed, file)
    if len(sources) < 2:
        return model._replace(stated_layouts=sources)
    older, newer = (f" ({sources[each]})" if sources[each] else "" for each in (CLANG_18, CLANG_19))
    target.lose(
        "MC/DC bitmaps",
        f"those of {CLANG_18.title}{older} and of {CLANG_19.title}{newer} have different layouts, "
        "and one profile holds only one; merge each compiler's runs apart",
    )
    return without_bitmaps(model)._replace(stated_layouts=only_older)


def _assumption(assumed: BitmapLayout, file: str) -> Diagnostic:
    other, remedy = (CLANG_19, "leave out") if assumed == CLANG_18 else (CLANG_18, "use")
    message = (
        f"nothing says which layout the MC/DC bitmaps have, so they are taken for those of "
        f"{assumed.title}; if they come from {other.title}, {remedy} --llvm 18"
    )
    return Diagnostic("layout-assumed", message, file=file or None)


def readable_as(model: InstrModel, release: Release, why: str, target: Target) -> InstrModel:
    """The profile, without its bitmaps if their layout is not that of `release`.

    `why` says what ties the output to that release.
    """
    for layout in model.bitmap_layouts:
        if not layout.compilers.include(release):
            needs = "11 (with a later one it may crash)" if layout == CLANG_18 else "12 or later"
            if len(model.records.bitmaps):
                reason = f"for those of {layout.title}, llvm-cov needs indexed version {needs}"
                target.lose("MC/DC bitmaps", f"{reason}, and {why}")
            return without_bitmaps(model)
    return model


def readable_by_target(model: InstrModel, target: Target) -> InstrModel:
    """As `readable_as`, for the target's release if it names one."""
    if target.release is None:
        return model
    return readable_as(model, target.release, f"the output is for {target.release}", target)


def fit_for_text(model: InstrModel, target: Target) -> InstrModel:
    """The profile with the bitmaps that text for the target can hold.

    A comment states the layout in our text. llvm-profdata skips comments, and would give the
    bitmaps the indexed version of its own release.
    """
    model = with_one_layout(model, target)
    release = target.release or CLANG_18.compilers.last
    if CLANG_18 not in model.bitmap_layouts or release <= CLANG_18.compilers.last:
        model = readable_by_target(model, target)
    else:
        message = (
            f"llvm-profdata {release} would index clang 18's MC/DC runs so that llvm-cov "
            "misreads them; index this text with profdata, which reads its mark"
        )
        target.warn(Diagnostic("consumer-mismatch", message))
    return _within_llvm_text_limit(model, target)


def _within_llvm_text_limit(model: InstrModel, target: Target) -> InstrModel:
    starts = model.records.bitmap_starts.view()
    if (
        starts[-1] <= _LONGEST_IN_TEXT
        or max(map(int.__sub__, starts[1:], starts)) <= _LONGEST_IN_TEXT
    ):
        return model
    reason = f"llvm-profdata cannot read one of more than {_LONGEST_IN_TEXT} bytes from text"
    if target.release is None:
        message = f"only profdata will read these MC/DC bitmaps: {reason}"
        target.warn(Diagnostic("consumer-mismatch", message))
        return model
    target.lose("MC/DC bitmaps", reason)
    return without_bitmaps(model)
