"""Reads and writes the labels of a file, in the place that its encoding has for them."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._labels.model import DAMAGED, NEWER, Labels, normalised
from profdata._labels.places import (
    Comments,
    Parts,
    Place,
    SpareName,
    trailer_after,
    whole_trailer,
)


def read_labels(content: memoryview, encoding: str, warn: Warn) -> Labels:
    """The profile itself is known to be sound. A damaged block is a warning, and no labels."""
    place = _place(content, encoding)
    try:
        documents = place.documents() if place else []
        return _united(documents, warn) if documents else {}
    except ValueError as damage:
        warn(Diagnostic(DAMAGED, f"the label block is damaged, and is ignored: {damage}"))
        return {}


def with_labels(content: memoryview, encoding: str, labels: Labels) -> Parts | None:
    """The parts of the file with just these labels. None if it has no safe place for any."""
    from profdata._labels.document import encode_document

    place = _place(content, encoding)
    return place.rewritten(encode_document(labels) if labels else None) if place else None


def _united(documents: list[bytes], warn: Warn) -> Labels:
    from profdata._labels.document import VERSION, decode_document

    decoded = [decode_document(document) for document in documents]
    labels = normalised(pair for _, some in decoded for pair in some.items())
    newest = max(version for version, _ in decoded)
    if newest > VERSION:
        taken = "only its keys and values are read" if labels else "it is ignored"
        message = f"the label block has version {newest}, which is newer than {VERSION}; {taken}"
        warn(Diagnostic(NEWER, message, hint="a later release of profdata reads all of it"))
    return labels


def _place(content: memoryview, encoding: str) -> Place | None:
    if encoding == "raw":
        return None
    if encoding == "text":
        return Comments(content)
    if encoding == "binary":
        from profdata._sample.formats.extent import name_table_span

        table = name_table_span(content)
        return SpareName(content, table) if table else None
    if trailer := whole_trailer(content):
        return trailer
    end = _content_end(content, encoding)
    return None if end is None else trailer_after(content, end)


def _content_end(content: memoryview, encoding: str) -> int | None:
    if encoding == "indexed":
        from profdata._indexed import reader as indexed

        return indexed.content_end(content)
    from profdata._sample.formats import extent

    return extent.content_end(content, encoding)
