"""The steps of writing an instrumentation profile as text."""

from __future__ import annotations

from profdata._base.hints import Sequence
from profdata._base.workers import Workers
from profdata._core.family import Model, Parts, WriteRequest, model_of
from profdata._core.releases import Target
from profdata._instr.formats.text import encode_text
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops import bitmaps, consumers, downgrade
from profdata._labels.block import labelled
from profdata._labels.places import Comments


def text_file(models: Sequence[Model], request: WriteRequest) -> Parts:
    """The whole file, labels included."""
    model = model_of(InstrModel, models)
    target = request.target
    header, *records = _encoded(model, target, request.workers)
    front = labelled(header, "text", model.labels, lambda text, _: Comments(text), target)
    return [*front, *records]


def _encoded(model: InstrModel, target: Target, workers: Workers) -> list[memoryview]:
    model = downgrade.without_newer_features(model, target, text=True)
    downgrade.warn_of_text_losses(model, target)
    consumers.warn_of_other_compiler(model, target.release, target.warn)
    model = downgrade.in_conventions_of(bitmaps.fit_for_text(model, target), target)
    consumers.warn_of_several_hashes(model, target.warn)
    return encode_text(model, target.release, workers)
