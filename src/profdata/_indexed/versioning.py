"""Chooses the indexed version to write.

Clang hashes a front-end function, and numbers its counters, by the version of the profile that it
is given. So a profile with the wrong version can silently fail to match.
"""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Iterable, NamedTuple
from profdata._core.releases import Release, Releases
from profdata._instr.model import versions
from profdata._instr.model.producers import CONCLUSIVE, UNKNOWN_RELEASE, Hashes, Producer
from profdata._instr.model.versions import INDEXED_WRITERS, NARROW_HASHES_SINCE, version_of

_OLDEST = INDEXED_WRITERS[1].first


class Guess(NamedTuple):
    """Our best guess at the compiler that made some of the inputs."""

    release: Release
    hashes: Hashes | None
    """None for IR instrumentation."""
    doubt: Releases | None = None
    """The releases that it might be instead, where that would change the version to write."""


def guesses_for(producers: frozenset[Producer], target: Release | None) -> list[Guess]:
    """A guess for each producer.

    Raw version 5, for example, comes from LLVM 10, 11 or 12. The guess is the oldest of them,
    unless the user names one of the three as the `target`.
    """
    undecided = [producer for producer in producers if _spans(producer, NARROW_HASHES_SINCE)]
    wide_seen = any(producer.hashes and producer.hashes.wide for producer in undecided)
    guesses = [_guess(producer, target, wide_seen) for producer in producers]
    if any(guess.release == NARROW_HASHES_SINCE and not guess.doubt for guess in guesses):
        # If one input proves clang 22, assume the same of those that are too small to tell.
        guesses = [
            guess._replace(doubt=None) if guess.release == NARROW_HASHES_SINCE else guess
            for guess in guesses
        ]
    return sorted(guesses, key=repr)


def _spans(producer: Producer, change: Release) -> bool:
    return producer.releases.first < change <= producer.releases.last


def _guess(producer: Producer, target: Release | None, wide_seen: bool) -> Guess:
    releases, assumed, hashes, encoding = producer
    doubt = None
    if hashes and _spans(producer, NARROW_HASHES_SINCE):
        if hashes.wide:
            releases = Releases(releases.first, NARROW_HASHES_SINCE - 1)
        elif hashes.narrow:
            conclusive = hashes.narrow >= CONCLUSIVE
            if encoding == "text":
                return Guess(
                    target or assumed, hashes, releases if conclusive and not target else None
                )
            doubt = None if conclusive or target else releases
            if conclusive or not wide_seen:
                return Guess(NARROW_HASHES_SINCE, hashes, doubt)
    elif hashes and encoding == "raw" and _changes_between(*releases):
        doubt = releases
    if target and releases.include(target):
        return Guess(target, hashes)
    return Guess(assumed, hashes, doubt)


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


def _mismatches(guesses: Iterable[Guess], version: int) -> list[tuple[Guess, str]]:
    """The guessed compilers whose front-end profiles clang misreads at this version, and how."""
    read_as = INDEXED_WRITERS[version].first
    return [
        (guess, problem)
        for guess in guesses
        if guess.hashes and (problem := _mismatch(guess.hashes, guess.release, read_as))
    ]


def oldest_release(guesses: list[Guess], needed: Release) -> Release:
    """The release to write for when the user names none.

    It is the oldest that can have made the newest input, or `needed` if the content needs a later
    one.
    """
    return max(needed, max((guess.release for guess in guesses), default=UNKNOWN_RELEASE))


def highest_version(guesses: list[Guess], target: Release, needed: Release) -> int:
    """The highest version that the target reads, among those that clang misreads least."""
    highest = version_of(target)
    front_end = [guess for guess in guesses if guess.hashes]
    newest = max((guess.release for guess in front_end), default=_OLDEST)
    lowest = version_of(max(needed, newest))
    candidates = range(highest, min(lowest, highest) - 1, -1)
    return min(candidates, key=lambda version: len(_mismatches(front_end, version)))


def warn_of_front_end_hashes(guesses: list[Guess], version: int, warn: Warn) -> None:
    """Warn once if clang will misread this version, or else if the compiler is in doubt."""
    for guess, problem in _mismatches(guesses, version):
        message = (
            f"given indexed version {version}, clang {problem} in the front-end profiles that "
            f"appear to come from LLVM {guess.release}; this concerns -fprofile-instr-use "
            "(--llvm RELEASE chooses the version)"
        )
        return warn(Diagnostic("hashes-unusable", message))
    for guess in guesses:
        if guess.doubt and version <= version_of(guess.doubt.last):
            message = (
                f"wrote indexed version {version}, but the input does not say which of LLVM "
                f"{guess.doubt} made it; for -fprofile-instr-use, name that release with --llvm"
            )
            return warn(Diagnostic("release-unknown", message))
    return None
