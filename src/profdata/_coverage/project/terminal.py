"""The table that `profdata coverage` prints."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import Iterator, NamedTuple, Sequence
from profdata._base.text import printable
from profdata._coverage.model import Tally
from profdata._coverage.project.model import (
    TITLES,
    Report,
    grade,
    missing_text,
    percent_text,
    tally_of,
)

_GAP = "  "
_COLOURS = {"high": "32", "medium": "33", "low": "31", "none": "2"}
_BOLD, _FAINT = "1", "2"
# With less room than this for the missing lines, the files' rows show percentages alone.
_LEAST_ROOM = 16


class Screen(NamedTuple):
    """Where the table goes. A pipe has no width, and gets every missing range."""

    width: int | None = None
    has_colour: bool = False


class _Row(NamedTuple):
    name: str
    tallies: Sequence[Tally]
    missing: str = ""


def table_text(report: Report, screen: Screen) -> str:
    """A row for each file and for the total; then the same for the changed lines."""
    measures = report.measures()
    rows = [
        _Row(file.path, [getattr(totals, name) for name in measures], missing_text(file.lines))
        for file, totals in zip(report.files, report.file_totals, strict=True)
    ]
    total = _Row("Total", [getattr(report.totals, name) for name in measures])
    lines = [*_table("File", [TITLES[name] for name in measures], rows, total, screen)]
    if report.changed:
        rows = [
            _Row(path, [tally_of(changed.counts)], missing_text(changed))
            for path, changed in report.changed.items()
        ]
        total = _Row("Total changed", [report.changed_tally()])
        lines += ["", *_table("Changed file", ["Changed lines"], rows, total, screen)]
    elif report.changed is not None:
        lines += ["", "No changed line has code."]
    return "".join(f"{line}\n" for line in lines)


def _table(
    heading: str, titles: list[str], rows: list[_Row], total: _Row, screen: Screen
) -> Iterator[str]:
    def paint(text: str, colour: str) -> str:
        return f"\x1b[{colour}m{text}\x1b[0m" if screen.has_colour and text.strip() else text

    names = [printable(row.name) for row in (*rows, total)]
    name_width = max(_width(heading), *map(_width, names))
    fraction_widths = [len(_fraction(tally)) for tally in total.tallies]
    widths = [
        max(len(title), len("99.9% ") + width)
        for title, width in zip(titles, fraction_widths, strict=True)
    ]
    is_narrow = screen.width is not None and (
        screen.width - name_width - sum(widths) - len(_GAP) * (len(widths) + 1) < _LEAST_ROOM
    )
    if is_narrow:
        widths = [max(len(title), len("99.9%")) for title in titles]
    used = name_width + sum(widths) + len(_GAP) * (len(widths) + 1)
    room = None if screen.width is None else max(screen.width - used, _LEAST_ROOM)

    def cells(index: int) -> list[str]:
        """One column, with the total last."""
        tallies = [row.tallies[index] for row in (*rows, total)]
        fraction_width = 0 if is_narrow else fraction_widths[index] + 1
        percents = [percent_text(each).rjust(widths[index] - fraction_width) for each in tallies]
        fractions = ["" if is_narrow else _fraction(each).rjust(fraction_width) for each in tallies]
        if screen.has_colour:
            percents = [*map(paint, percents, (_COLOURS[grade(each)] for each in tallies))]
            fractions = [paint(fraction, _FAINT) for fraction in fractions]
        return [*map(str.__add__, percents, fractions)]

    paddings = [" " * (name_width - _width(name)) for name in names]
    names[-1] = paint(names[-1], _BOLD)
    missing = [_fitted(row.missing, room) for row in (*rows, total)]
    columns = map(str.__add__, names, paddings), *map(cells, range(len(titles))), missing
    *lines, last = [_GAP.join(row).rstrip() for row in zip(*columns, strict=True)]
    headings = _GAP.join([heading.ljust(name_width), *map(str.rjust, titles, widths), "Missing"])
    rule = paint("-" * len(headings), _FAINT)
    yield from (paint(headings, _BOLD), rule, *lines, rule, last)


def _fraction(tally: Tally) -> str:
    covered, total = tally
    return f"{covered}/{total}" if total else ""


def _width(text: str) -> int:
    """How many cells of a terminal the text takes."""
    if text.isascii():
        return len(text)
    table = optional.unicodedata
    return sum(1 + (table.east_asian_width(c) in "WF") for c in text if not table.combining(c))


def _fitted(text: str, room: int | None) -> str:
    """As many of the ranges as there is room for, and the number of the others."""
    if room is None or len(text) <= room:
        return text
    ranges = text.split(", ")
    shown = text[: room - len(f" +{len(ranges)} more") + 1].rpartition(",")[0] or ranges[0]
    hidden = len(ranges) - shown.count(",") - 1
    return f"{shown} +{hidden} more" if hidden else shown
