"""Chooses the indexed version. For a front-end profile the number is part of the meaning."""

from __future__ import annotations

from collections.abc import Iterable

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import NamedTuple
from profdata._core.releases import Release, Releases
from profdata._instr.model import versions
from profdata._instr.model.producers import CONCLUSIVE, UNKNOWN_RELEASE, Hashes, Producer
from profdata._instr.model.versions import INDEXED_WRITERS, NARROW_HASHES_SINCE, version_of

_OLDEST = INDEXED_WRITERS[1].first


class Maker(NamedTuple):
    """Our best guess at the compiler behind some of the inputs."""

    release: Release
    hashes: Hashes | None
    """None for IR instrumentation."""
    doubt: Releases | None = None
    """The releases that it might be instead, where that would change the version to write."""


def makers_of(producers: frozenset[Producer], target: Release | None) -> list[Maker]:
    """A guess for each producer.

    Raw version 5, for example, comes from LLVM 10, 11 or 12. The guess is the oldest of them,
    unless the user names one of the three as the `target`.
    """
    undecided = [producer for producer in producers if _spans(producer, NARROW_HASHES_SINCE)]
    wide_seen = any(producer.hashes and producer.hashes.wide for producer in undecided)
    makers = [_maker(producer, target, wide_seen) for producer in producers]
    if any(maker.release == NARROW_HASHES_SINCE and not maker.doubt for maker in makers):
        # A program with enough long functions to prove clang 22 speaks for the small ones too.
        makers = [
            maker._replace(doubt=None) if maker.release == NARROW_HASHES_SINCE else maker
            for maker in makers
        ]
    return sorted(makers, key=repr)


def _spans(producer: Producer, change: Release) -> bool:
    return producer.releases.first < change <= producer.releases.last


def _maker(producer: Producer, target: Release | None, wide_seen: bool) -> Maker:
    releases, assumed, hashes, encoding = producer
    doubt = None
    if hashes and _spans(producer, NARROW_HASHES_SINCE):
        if hashes.wide:
            releases = Releases(releases.first, NARROW_HASHES_SINCE - 1)
        elif hashes.narrow:
            conclusive = hashes.narrow >= CONCLUSIVE
            if encoding == "text":
                return Maker(
                    target or assumed, hashes, releases if conclusive and not target else None
                )
            doubt = None if conclusive or target else releases
            if conclusive or not wide_seen:
                return Maker(NARROW_HASHES_SINCE, hashes, doubt)
    elif hashes and encoding == "raw" and _changes_between(*releases):
        doubt = releases
    if target and releases.include(target):
        return Maker(target, hashes)
    return Maker(assumed, hashes, doubt)


def _changes_between(older: Release, newer: Release) -> bool:
    return _mismatch(Hashes(any=True, logical=True, narrow=1), older, newer) is not None


def _mismatch(hashes: Hashes, made_by: Release, read_as: Release) -> str | None:
    """What clang gets wrong if it treats the functions of one release as those of another."""

    def crosses(change: Release) -> bool:
        return min(made_by, read_as) < change <= max(made_by, read_as)

    if hashes.any and crosses(versions.MORE_CONSTRUCTS_SINCE):
        return "will not match the functions' hashes"
    if (hashes.logical or hashes.long) and crosses(versions.LOGICAL_COUNTERS_SINCE):
        return "will miss long functions' hashes, or misread the counters of && and ||"
    if hashes.long and crosses(versions.WHOLE_MD5_SINCE):
        return "will not match the hashes of long functions"
    affected = hashes.wide if made_by < read_as else hashes.long
    if affected and crosses(NARROW_HASHES_SINCE):
        return "will not match the hashes of long functions"
    return None


def _mismatches(makers: Iterable[Maker], version: int) -> list[tuple[Maker, str]]:
    """The front-end makers whose profiles clang would misread at this version, and how."""
    read_as = INDEXED_WRITERS[version].first
    return [
        (maker, problem)
        for maker in makers
        if maker.hashes and (problem := _mismatch(maker.hashes, maker.release, read_as))
    ]


def oldest_release(makers: list[Maker], needed: Release) -> Release:
    """The oldest that can have made the newest input, or a later one if the content needs it."""
    return max(needed, max((maker.release for maker in makers), default=UNKNOWN_RELEASE))


def highest_version(makers: list[Maker], target: Release, needed: Release) -> int:
    """The highest that the target reads and that keeps the meaning of the newest input."""
    highest = version_of(target)
    front_end = [maker for maker in makers if maker.hashes]
    newest = max((maker.release for maker in front_end), default=_OLDEST)
    lowest = version_of(max(needed, newest))
    candidates = range(highest, min(lowest, highest) - 1, -1)
    return min(candidates, key=lambda version: len(_mismatches(front_end, version)))


def warn_of_front_end_hashes(makers: list[Maker], version: int, warn: Warn) -> None:
    """At most one line: what clang will get wrong, or else what the inputs leave open."""
    for maker, problem in _mismatches(makers, version):
        message = (
            f"given indexed version {version}, clang {problem} in the front-end profiles that "
            f"appear to come from LLVM {maker.release}; this concerns -fprofile-instr-use "
            "(--llvm RELEASE chooses the version)"
        )
        return warn(Diagnostic("hashes-unusable", message))
    for maker in makers:
        if maker.doubt and version <= version_of(maker.doubt.last):
            message = (
                f"wrote indexed version {version}, but the input does not say which of LLVM "
                f"{maker.doubt} made it; for -fprofile-instr-use, name that release with --llvm"
            )
            return warn(Diagnostic("release-unknown", message))
    return None
