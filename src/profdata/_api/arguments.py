"""Checks of what callers pass. A wrong type is a TypeError, and a wrong value a ValueError."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from numbers import Number
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias, TypeVar

from profdata._base.ratio import Ratio, parse_weight
from profdata._base.text import to_bytes, to_text
from profdata._io.names import STANDARD_STREAM
from profdata._labels.model import Labels, check_label

Path: TypeAlias = str | os.PathLike[str]
"""A file, a folder or a URL."""
LabelValues: TypeAlias = Mapping[str, str | Iterable[str]]
"""For each key of a label, one value or several."""
Renaming: TypeAlias = Mapping[str, str] | Callable[[str], str]
"""The new name of each old one, as a table or as a function."""

_T = TypeVar("_T")
_LARGEST = 2**64 - 1


def wrong_type(what: str, expected: str, value: object) -> TypeError:
    """The error for an argument. Here and below, `what` names the argument in messages."""
    return TypeError(f"{what} must be {expected}, not {type(value).__name__}")


def instance(value: object, kind: type[_T], what: str) -> _T:
    """The value, if it is of this class."""
    if not isinstance(value, kind):
        raise wrong_type(what, kind.__name__, value)
    return value


def number(value: SupportsIndex, what: str, *, least: int = 0, most: int = _LARGEST) -> int:
    """NumPy's integers pass; a bool, which is seldom meant as a count, does not."""
    # Before NumPy 2.3 its bool has `__index__` too.
    if type(value).__name__ in ("bool", "bool_") or not hasattr(value, "__index__"):
        raise wrong_type(what, "an integer", value)
    whole = operator.index(value)
    if not least <= whole <= most:
        raise ValueError(f"{what} must be from {least} to {most}, not {whole}")
    return whole


def ratio(value: SupportsFloat, what: str) -> Ratio:
    """A float counts as the decimal that it prints as, so 0.29 of 100 is 29 and not 28."""
    if isinstance(value, bool) or not (isinstance(value, Number) or hasattr(value, "__index__")):
        raise wrong_type(what, "a number", value)
    exact = parse_weight(str(value if isinstance(value, Number) else operator.index(value)))  # type: ignore[arg-type]
    if exact is None:
        raise ValueError(f"{what} must be above 0 and below 2**64, not {value}")
    return exact


def choice(value: _T, choices: Collection[_T], what: str) -> _T:
    """The value, if it is one of these words."""
    if value is not None:
        instance(value, str, what)
    if value not in choices:
        raise ValueError(f"{what} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def several(values: Iterable[_T], what: str) -> list[_T]:
    """A lone string would otherwise pass as a list of its characters."""
    if isinstance(values, str | bytes | bytearray | Mapping) or not _is_iterable(values):
        raise wrong_type(what, "a list or another iterable", values)
    return list(values)


def _is_iterable(values: object) -> bool:
    return isinstance(values, Iterable) or hasattr(values, "__getitem__")


def pair(value: Any, what: str) -> tuple[Any, Any]:
    """The two items of a tuple or a list."""
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise TypeError(f"expected {what}, not {value!r}")
    return value[0], value[1]


def entries(mapping: Mapping[Any, _T] | None, what: str) -> Iterable[tuple[Any, _T]]:
    """The keys and values of a mapping; none for None."""
    if mapping is not None and not isinstance(mapping, Mapping):
        raise wrong_type(what, "a mapping", mapping)
    return mapping.items() if mapping else ()


def path_of(path: Path) -> str:
    """Only on the command line does `-` stand for a stream."""
    name = os.fsdecode(path)
    return os.path.join(os.curdir, name) if name == STANDARD_STREAM else name


def stored_name(name: str) -> bytes:
    """A name's bytes as a profile holds them. Raises if no file could hold it."""
    if not instance(name, str, "a name") or "\0" in name:
        raise ValueError(f"a name cannot be empty or hold a NUL: {name!r}")
    return to_bytes(name)


def stored_name_or_hash(name: str | int) -> bytes | int:
    """For a call target, which may be known only by its hash."""
    if not isinstance(name, str) and not hasattr(name, "__index__"):
        raise wrong_type("a name", "str, or its hash", name)
    return stored_name(name) if isinstance(name, str) else number(name, "a name's hash")


def shown_name(name: bytes | int) -> str | int:
    """The reverse of `stored_name_or_hash`."""
    return to_text(name) if isinstance(name, bytes) else name


def new_names(renaming: Renaming, known: Iterable[bytes]) -> dict[bytes, bytes]:
    """The names that change, and what they become. A function is asked about each `known` one."""
    if isinstance(renaming, Mapping):
        pairs = [(stored_name(old), stored_name(new)) for old, new in renaming.items()]
    elif callable(renaming):
        pairs = [(old, stored_name(renaming(to_text(old)))) for old in dict.fromkeys(known) if old]
    else:
        raise wrong_type("the renaming", "a mapping or a function", renaming)
    return {old: new for old, new in pairs if old != new}


def changed_fields(function: object, fields: Collection[str], changes: Mapping[str, Any]) -> Any:
    """The arguments that would build the function again, with these changes."""
    if unknown := set(changes) - set(fields):
        raise TypeError(f"replace() takes {', '.join(fields)}, and not {min(unknown)!r}")
    return {each: changes[each] if each in changes else getattr(function, each) for each in fields}


def label_values(labels: Mapping[str, str | Iterable[str] | None] | None, what: str) -> Labels:
    """A key with None or an empty list stays, without values."""
    checked = {}
    for key, given in entries(labels, what):
        value_of = f"a value of the label {instance(key, str, 'the key of a label')!r}"
        is_lone = isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable)
        values: Iterable[object] = () if given is None else (given,) if is_lone else given
        checked[key] = tuple(instance(value, str, value_of) for value in values)
        check_label(key, *checked[key])
    return checked
