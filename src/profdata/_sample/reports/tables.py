"""What the tables about sample profiles share."""

from __future__ import annotations

from profdata._base.hints import Sequence


def table_row(starts: Sequence[int], cells: Sequence[str], name: bytes) -> bytes:
    """The cells and then the name, each at its column, and always after at least one space."""
    row = ""
    for start, cell in zip(starts, (*cells, ""), strict=True):
        row = (row if start == 0 else f"{row} ").ljust(start) + cell
    return b"%b%b\n" % (row.encode(), name)


def percent(part: int, whole: int, digits: int, *, of_nothing: str | None = None) -> str:
    """The share as text, such as `12.50%`. `of_nothing` replaces the number if `whole` is 0."""
    if not whole and of_nothing:
        return f"{of_nothing}%"
    return f"{float(part) / whole if whole else 0:.{digits}%}"
