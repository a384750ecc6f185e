"""Labels: for each key, its distinct values in sorted order."""

from collections.abc import Iterable, Mapping

Labels = Mapping[str, tuple[str, ...]]


def normalised(pairs: Iterable[tuple[str, Iterable[str]]]) -> Labels:
    """Unite the values of each key. No order or grouping of the pairs changes the result."""
    united: dict[str, set[str]] = {}
    for key, values in pairs:
        united.setdefault(key, set()).update(values)
    return {key: tuple(sorted(united[key])) for key in sorted(united) if united[key]}
