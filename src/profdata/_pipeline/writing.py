"""Turns merged profiles into the bytes of a file."""

from __future__ import annotations

from profdata._base.hints import Sequence
from profdata._core.family import Model, Pieces, WriteRequest
from profdata._pipeline.families import CONTAINERS, FAMILIES, noun_of


def encode(models: Sequence[Model], request: WriteRequest) -> Pieces:
    """The file. `models` are of families that share a container, in the order of their table."""
    first, *others = models
    row = FAMILIES[first.family]
    if row.container and request.encoding in CONTAINERS[row.container].encodings:
        return CONTAINERS[row.container].load().encode(models, request)
    for model in others:
        reason = f"the {request.encoding} encoding holds only {noun_of(first.family)}"
        request.target.lose(f"the {FAMILIES[model.family].adjective} profile", reason)
    return row.load().encode([first], request)
