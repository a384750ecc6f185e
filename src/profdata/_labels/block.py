"""Reads and writes the labels of a file, in the place that its encoding has for them."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import TYPE_CHECKING, Callable
from profdata._core.family import LabelPlace, Parts
from profdata._core.releases import Target
from profdata._labels.model import DAMAGED, NEWER, Labels, normalised

if TYPE_CHECKING:
    from profdata._labels import document, places
else:
    document = optional.later("profdata._labels.document")
    places = optional.later("profdata._labels.places")


def read_labels(place: LabelPlace | None, warn: Warn) -> Labels:
    """The labels in a file. A damaged block gives a warning, and no labels."""
    try:
        documents = place.documents() if place else []
        return _united(documents, warn) if documents else {}
    except ValueError as damage:
        warn(Diagnostic(DAMAGED, f"the label block is damaged, and is ignored: {damage}"))
        return {}


def with_labels(place: LabelPlace, labels: Labels) -> Parts:
    """The parts of the file with just these labels."""
    return place.rewritten(document.encode_document(labels) if labels else None)


def trailer_of(labels: Labels) -> Parts:
    """What to append to a new file whose labels stand at its end."""
    return with_labels(places.Trailer(memoryview(b""), 0), labels) if labels else []


def labelled(
    content: memoryview,
    encoding: str,
    labels: Labels,
    find_place: Callable[[memoryview, str], LabelPlace | None],
    target: Target,
) -> Parts:
    """A newly encoded file with its labels. If it has no place for them, they are a loss."""
    if not labels:
        return [content]
    if place := find_place(content, encoding):
        return with_labels(place, labels)
    target.lose("the labels", f"the {encoding} encoding has no place for them")
    return [content]


def _united(documents: list[bytes], warn: Warn) -> Labels:
    decoded = [document.decode_document(each) for each in documents]
    labels = normalised(pair for _, some in decoded for pair in some.items())
    newest = max(version for version, _ in decoded)
    if newest > (known := document.VERSION):
        taken = "only its keys and values are read" if labels else "it is ignored"
        message = f"the label block has version {newest}, which is newer than {known}; {taken}"
        warn(Diagnostic(NEWER, message, hint="a later release of profdata reads all of it"))
    return labels
