"""The steps of writing an instrumentation profile: choose, fit, encode."""

from __future__ import annotations

from profdata._base.diagnostics import error
from profdata._core.releases import Target
from profdata._indexed import versioning
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.versions import INDEXED_WRITERS, version_of
from profdata._instr.ops import downgrade


def encode_instr_text(model: InstrModel, target: Target) -> memoryview:
    from profdata._instr.formats.text import encode_text

    model = downgrade.without_newer_features(model, target, text=True)
    downgrade.warn_of_text_losses(model, target)
    return encode_text(downgrade.in_conventions_of(model, target)).view()


def encode_instr_indexed(model: InstrModel, target: Target, version: int | None) -> memoryview:
    from profdata._indexed.writer import encode_indexed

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
    return encode_indexed(model, version, release).view()


def _limited_to(version: int, target: Target) -> Target:
    """A version holds no more than the last release to write it can read."""
    if version not in INDEXED_WRITERS:
        raise error("bad-option", f"indexed versions go from 1 to {max(INDEXED_WRITERS)}")
    writers = INDEXED_WRITERS[version]
    if not target.reaches(writers.first):
        raise error("bad-option", f"LLVM {target.release} cannot read indexed version {version}")
    return target._replace(release=min(writers.last, target.release or writers.last))
