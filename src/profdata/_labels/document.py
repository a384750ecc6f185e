"""The JSON document inside every label block, as docs/labels.md specifies it."""

from __future__ import annotations

from profdata._base import optional
from profdata._labels.model import Labels, check_label, normalised

VERSION = 1
"""The version of the document that is written, and the newest that is fully understood."""


def encode_document(labels: Labels) -> bytes:
    """The labels as JSON. It is one line of ASCII, so no value can end a comment or a string."""
    document = {"version": VERSION, "labels": dict(labels)}
    return optional.json.dumps(document, separators=(",", ":")).encode()


def decode_document(text: bytes) -> tuple[int, Labels]:
    """The document's version and labels. Raises ValueError, with the cause, if it is damaged."""
    try:
        document = optional.json.loads(text.decode(), object_pairs_hook=_without_repeats)
    except (UnicodeDecodeError, optional.json.JSONDecodeError, RecursionError):
        raise ValueError("it does not hold JSON") from None
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError("it has no version")
    labels = document.get("labels")
    if isinstance(labels, dict) and all(map(_is_list_of_text, labels.values())):
        for key, values in labels.items():
            check_label(key, *values)
        return version, normalised(labels.items())
    if version > VERSION:
        return version, {}
    raise ValueError("its labels are not lists of text")


def _without_repeats(members: list[tuple[str, object]]) -> dict[str, object]:
    if len(dict(members)) < len(members):
        raise ValueError("it repeats a key")
    return dict(members)


def _is_list_of_text(values: object) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)
