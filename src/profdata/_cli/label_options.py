"""The labels that a command line gives."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import TYPE_CHECKING, Iterable
from profdata._labels.model import Labels, check_label, normalised, replaced

if TYPE_CHECKING:
    from profdata._labels import file
else:
    file = optional.later("profdata._labels.file")

Pair = tuple[str, tuple[str]]


def key_and_value(text: str) -> Pair:
    """The label in a word such as `commit=4f2a9c1`. Raises ValueError if it is none."""
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"'{text}' is not KEY=VALUE")
    check_label(key, value)
    return key, (value,)


def opaque_label(text: str) -> Pair:
    """The label of `--embed-label`, whose key is `label`."""
    return key_and_value(f"label={text}")


def label_key(text: str) -> str:
    """The text itself. Raises ValueError if it cannot be a key."""
    check_label(text)
    return text


def given_labels(files: Iterable[str], pairs: Iterable[Pair]) -> Labels:
    """The labels of all options. For one key, a later file wins, and the pairs win over files."""
    labels: Labels = {}
    for path in files:
        labels = replaced(labels, file.read_labels_file(path))
    return replaced(labels, normalised(pairs))
