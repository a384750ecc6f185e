"""Labels: for each key, its distinct values in sorted order."""

from profdata._base.hints import Iterable, Mapping

Labels = Mapping[str, tuple[str, ...]]
"""For each key, its values."""

DAMAGED = "damaged-labels"
"""The code of the warning about a label block that cannot be read."""
NEWER = "newer-labels"
"""The code of the warning about a label block of a later version."""


def normalised(pairs: Iterable[tuple[str, Iterable[str]]]) -> Labels:
    """Unite the values of each key. No order or grouping of the pairs changes the result."""
    united: dict[str, set[str]] = {}
    for key, values in pairs:
        united.setdefault(key, set()).update(values)
    return {key: tuple(sorted(united[key])) for key in sorted(united) if united[key]}


def replaced(labels: Labels, changes: Labels) -> Labels:
    """Each key of `changes` takes those values; one with none is removed."""
    return normalised({**labels, **changes}.items())


def check_label(key: str, *values: str) -> None:
    """Raises ValueError for what no label block can hold."""
    if not key:
        raise ValueError("a label's key cannot be empty")
    try:
        "".join((key, *values)).encode()
    except UnicodeEncodeError:
        raise ValueError(f"the label '{key}' is not UTF-8 text") from None
