"""Reads a flat JSON or YAML mapping of labels. Every value stays the text that was typed."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import InFile, ProfileError, error
from profdata._base.hints import Iterator
from profdata._io.contents import read_text
from profdata._labels.model import Labels, check_label

_Entry = tuple[object, object, int | None]
"""A key, its value, and their line."""

_EXAMPLE = "write one 'KEY: VALUE' a line, and quote a value that holds ': ' or starts with [ or {"


def read_labels_file(path: str) -> Labels:
    """The labels in a file of `--labels-from`, each with one value."""
    text = read_text(path)
    labels: dict[str, tuple[str, ...]] = {}
    try:
        with InFile(path):
            for key, value, line in _entries(text):
                labels[str(key)] = (_checked(key, value, line, labels),)
    except RecursionError:
        raise error("bad-labels", "labels must be a flat mapping", file=path) from None
    return labels


def _checked(key: object, value: object, line: int | None, earlier: Labels) -> str:
    if not isinstance(key, str):
        raise _bad("a label's key must be text", line)
    if not isinstance(value, str):
        raise _bad(f"labels must be a flat mapping, and '{key}' holds a list or a mapping", line)
    try:
        check_label(key, value)
    except ValueError as cause:
        raise error("bad-labels", str(cause), line=line) from None
    if key in earlier:
        hint = "for several values, repeat --label"
        raise error("bad-labels", f"the label '{key}' is given twice", line=line, hint=hint)
    return value


def _entries(text: str) -> Iterator[_Entry]:
    """PyYAML misreads JSON that is indented with tabs or spells a character as two escapes."""
    try:
        members = optional.json.loads(
            text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=tuple
        )
    except optional.json.JSONDecodeError:
        members = None
    if not isinstance(members, tuple):
        yield from _yaml_entries(text)
        return
    for key, value in members:
        is_word = value is None or isinstance(value, bool)
        yield key, optional.json.dumps(value) if is_word else value, None


def _yaml_entries(text: str) -> Iterator[_Entry]:
    try:
        root = optional.yaml.compose(text, optional.yaml.BaseLoader)
    except optional.yaml.MarkedYAMLError as cause:
        reason = ", ".join(filter(None, (cause.context, cause.problem)))
        line = cause.problem_mark.line + 1 if cause.problem_mark else None
        raise _bad(f"the file is neither JSON nor YAML: {reason}", line) from None
    except optional.yaml.reader.ReaderError as cause:
        message = "the file is not UTF-8 text, or holds a control character"
        raise error("not-utf8", message, line=text.count("\n", 0, cause.position) + 1) from None
    except (OverflowError, ValueError):
        raise _bad("the file is neither JSON nor YAML: an escape is no character", None) from None
    if root is None or root.value == "":
        raise error("bad-labels", "the file holds no labels", hint="if that is meant, write {}")
    if not isinstance(root, optional.yaml.MappingNode):
        raise _bad("labels must be a mapping of keys to values", root.start_mark.line + 1)
    for key, value in root.value:
        yield key.value, value.value, key.start_mark.line + 1


def _bad(message: str, line: int | None) -> ProfileError:
    return error("bad-labels", message, line=line, hint=_EXAMPLE)
