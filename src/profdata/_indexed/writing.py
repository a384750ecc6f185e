"""The steps of writing an indexed file: choose, fit, encode."""

from __future__ import annotations

from itertools import chain

from profdata._base.diagnostics import error
from profdata._base.hints import Sequence
from profdata._base.workers import Workers
from profdata._core.family import Model, Pieces, WriteRequest, model_of
from profdata._core.releases import Target
from profdata._indexed import versioning
from profdata._indexed.writer import MemorySection, encode_indexed
from profdata._instr.model.bitmaps import CLANG_18
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.versions import INDEXED_WRITERS, version_of
from profdata._instr.ops import bitmaps, consumers, downgrade
from profdata._instr.settings import InstrWriting
from profdata._labels.block import trailer_of


def indexed_file(
    models: Sequence[Model], request: WriteRequest, memory: MemorySection | None = None
) -> Pieces:
    """The whole file, labels included."""
    model = model_of(InstrModel, models)
    version = request.settings.get(InstrWriting).indexed_version
    content = _encoded(model, request.target, version, request.workers, memory)
    return chain(content, trailer_of(model.labels))


def _encoded(
    model: InstrModel,
    target: Target,
    version: int | None,
    workers: Workers,
    memory: MemorySection | None,
) -> Pieces:
    """The merged model as an indexed file. Without a `version`, the content and target choose."""
    limit = target if version is None else _limited_to(version, target)
    model = bitmaps.with_one_layout(downgrade.without_newer_features(model, limit), target)
    model = _with_readable_bitmaps(model, limit, version)
    is_for_other = consumers.warn_of_other_compiler(model, target.release, target.warn)
    model = downgrade.in_conventions_of(model, limit if model.joined_statics else target)
    needed = max(downgrade.oldest_reader(model), memory.oldest_release if memory else 0)
    guesses = versioning.guesses_for(model.producers, target.release)
    if version is None and CLANG_18 in model.bitmap_layouts:
        # A memory profile has a version of its own, which may be for a later release.
        release = target.release or max(needed, CLANG_18.compilers.last)
        version = version_of(CLANG_18.compilers.last)
        guesses = [guess._replace(doubt=None) for guess in guesses]
    elif version is not None:
        release = target.release or INDEXED_WRITERS[version].last
        guesses = [guess._replace(doubt=None) for guess in guesses]
    elif target.release is not None:
        release = target.release
        version = versioning.highest_version(guesses, release, needed)
    else:
        release = versioning.oldest_release(guesses, needed)
        version = version_of(release)
        consumers.warn_of_older_compilers(model, target.warn)
    consumers.warn_of_several_hashes(model, target.warn)
    if not is_for_other:
        versioning.warn_of_front_end_hashes(guesses, version, target.warn)
    return encode_indexed(model, version, release, workers, memory)


def _with_readable_bitmaps(model: InstrModel, limit: Target, version: int | None) -> InstrModel:
    """The profile without the bitmaps that llvm-cov would misread in the version to be written.

    Clang 18's layout stays only if version 11 can hold all of the profile.
    """
    if not model.bitmap_layouts:
        return model
    if version is not None:
        why = f"version {version} was asked for"
        return bitmaps.readable_as(model, INDEXED_WRITERS[version].first, why, limit)
    if CLANG_18 in model.bitmap_layouts:
        for feature in downgrade.features_of(model):
            if feature.since > CLANG_18.compilers.last:
                why = f"LLVM {feature.since} is needed for {feature.meaning}"
                return bitmaps.readable_as(model, feature.since, why, limit)
        if limit.reaches(CLANG_18.compilers.first):
            return model
    return bitmaps.readable_by_target(model, limit)


def _limited_to(version: int, target: Target) -> Target:
    """A version holds no more than the last release to write it can read."""
    if version not in INDEXED_WRITERS:
        raise error("bad-option", f"indexed versions go from 1 to {max(INDEXED_WRITERS)}")
    writers = INDEXED_WRITERS[version]
    if not target.reaches(writers.first):
        raise error("bad-option", f"LLVM {target.release} cannot read indexed version {version}")
    return target._replace(release=min(writers.last, target.release or writers.last))
