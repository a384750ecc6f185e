"""Warnings about a sound output that clang or llvm-cov will be able to use only in part."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import TYPE_CHECKING
from profdata._base.text import counted
from profdata._core.releases import Release, Releases
from profdata._instr.kernels.statistics import rows_by_context_mark
from profdata._instr.model import versions
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, IR
from profdata._instr.model.producers import Producer
from profdata._instr.model.profile import InstrModel

if TYPE_CHECKING:
    from profdata._instr.kernels import matching
else:
    matching = optional.later("profdata._instr.kernels.matching")


def warn_of_several_hashes(model: InstrModel, warn: Warn) -> None:
    """Warn if different compilers gave one front-end function different hashes.

    With one compiler, several hashes of a name are several functions, such as two programs' `main`.
    """
    if model.has(IR):
        return
    names, has_twins = matching.count_repeated_names(model.records)
    if has_twins or (names and _come_from_several_compilers(model.producers)):
        message = (
            f"more than one hash for {counted(names, 'function')}, in the profiles of different "
            "compilers: for each, llvm-cov counts only the runs of the build that it is given "
            "first, so it may report too little coverage ('profdata info' lists them)"
        )
        warn(Diagnostic("several-hashes", message))


def _come_from_several_compilers(producers: frozenset[Producer]) -> bool:
    """Rust beside C does not count, since the two share no functions."""
    of_clang = [each for each in producers if each.hashes and each.hashes.any]
    releases = [each.compilers for each in of_clang or producers]
    return any(one.last < other.first for one in releases for other in releases)


def warn_of_other_compiler(model: InstrModel, target: Release | None, warn: Warn) -> bool:
    """Warn, and return true, if an IR profile is written for a release that did not make it.

    Its static functions must still be spelled as in the inputs.
    """
    if target is None:
        return False
    others = sorted(
        each.compilers
        for each in model.producers
        if each.hashes is None
        and not each.compilers.include(target)
        and not _may_be_rewritten(each, model, target)
    )
    if not others:
        return False
    if any(_ir_hashes_differ(releases, target) for releases in others):
        message = (
            f"clang {target} will not match these IR profiles, because function hashes changed "
            f"in LLVM {versions.IR_HASHES_SINCE}"
        )
        warn(Diagnostic("hashes-unusable", message))
    else:
        message = (
            f"an IR profile from LLVM {others[0]} is written for {target}, whose compiler will "
            "ignore each function that it gives another control flow; "
            "'profdata diff PROFILE BINARY' lists them"
        )
        warn(Diagnostic("consumer-mismatch", message))
    return True


def warn_of_older_compilers(model: InstrModel, warn: Warn) -> None:
    """Unless a release is named, IR profiles of several are indexed for the newest of them."""
    firsts = [each.compilers.first for each in model.producers if each.hashes is None]
    warn_of_other_compiler(model, max(firsts, default=None), warn)


def _may_be_rewritten(producer: Producer, model: InstrModel, target: Release) -> bool:
    """Whether this may be the target's own profile, after a merge by a newer llvm-profdata.

    Such a merge raises the indexed version, but leaves the names as they are.
    """
    if producer.encoding != "indexed" or not versions.IR_HASHES_SINCE <= target < producer.assumed:
        return False
    if target >= versions.SEMICOLON_NAMES_SINCE:
        return True
    records = model.records
    return not any(b";" in records.names[name] for name in records.name)


def _ir_hashes_differ(releases: Releases, target: Release) -> bool:
    if target < versions.IR_HASHES_SINCE:
        return releases.first >= versions.IR_HASHES_SINCE
    return releases.first < versions.IR_HASHES_SINCE


def missing_first_stage(model: InstrModel, file: str | None = None) -> list[Diagnostic]:
    """A note if every record is context-sensitive, and otherwise none."""
    if not (model.has(CONTEXT_SENSITIVE) and model.function_count):
        return []
    if any(len(rows_by_context_mark(table, marked=False)) for table in model.tables):
        return []
    message = (
        "this context-sensitive profile lacks its first stage; before a compiler uses it, "
        "merge it with the profile that -fcs-profile-generate was built with"
    )
    return [Diagnostic("first-stage-missing", message, file=file)]
