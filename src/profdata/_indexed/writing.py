"""The steps of writing an indexed file: choose, fit, encode."""

from __future__ import annotations

from collections.abc import Sequence

from profdata._base.diagnostics import error
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import Model, Parts, WriteRequest, model_of
from profdata._core.releases import Target
from profdata._indexed import versioning
from profdata._indexed.reader import label_place
from profdata._indexed.writer import encode_indexed
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.versions import INDEXED_WRITERS, version_of
from profdata._instr.ops import downgrade
from profdata._instr.settings import InstrWriting
from profdata._labels.block import labelled


def indexed_file(models: Sequence[Model], request: WriteRequest) -> Parts:
    """The whole file, labels included."""
    model = model_of(InstrModel, models)
    version = request.settings.get(InstrWriting).indexed_version
    content = encode_instr_indexed(model, request.target, version, request.workers)
    return labelled(content, "indexed", model.labels, label_place, request.target)


def encode_instr_indexed(
    model: InstrModel, target: Target, version: int | None, workers: Workers = ONE_THREAD
) -> memoryview:
    limit = target if version is None else _limited_to(version, target)
    model = downgrade.in_conventions_of(downgrade.without_newer_features(model, limit), target)
    needed = max((feature.since for feature in downgrade.features_of(model)), default=0)
    makers = versioning.makers_of(model.producers, target.release)
    if version is not None:
        release = target.release or INDEXED_WRITERS[version].last
        makers = [maker._replace(doubt=None) for maker in makers]
    elif target.release is not None:
        release = target.release
        version = versioning.highest_version(makers, release, needed)
    else:
        release = versioning.oldest_release(makers, needed)
        version = version_of(release)
    versioning.warn_of_hashes(makers, version, target.release, target.warn)
    return encode_indexed(model, version, release, workers).view()


def _limited_to(version: int, target: Target) -> Target:
    """A version holds no more than the last release to write it can read."""
    if version not in INDEXED_WRITERS:
        raise error("bad-option", f"indexed versions go from 1 to {max(INDEXED_WRITERS)}")
    writers = INDEXED_WRITERS[version]
    if not target.reaches(writers.first):
        raise error("bad-option", f"LLVM {target.release} cannot read indexed version {version}")
    return target._replace(release=min(writers.last, target.release or writers.last))
