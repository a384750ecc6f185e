"""The tables of `report`, as in llvm-cov's CoverageReport.cpp."""

from __future__ import annotations

import posixpath

from profdata._base.hints import Callable, Iterable, Iterator, NamedTuple, Sequence
from profdata._coverage.llvm_cov.style import GREEN, RED, YELLOW, Style
from profdata._coverage.model import Tally, Totals, added
from profdata._coverage.paths import without_dots
from profdata._coverage.views import SourceFile

_LEAST_NAME_WIDTH = 25
_GOOD_PERCENT = 80


class _Group(NamedTuple):
    """Three columns: the total, how many were missed, and the percentage."""

    titles: tuple[bytes, bytes, bytes]
    widths: tuple[int, int, int]
    colours: tuple[str | None, str]
    """The fields of `Totals` whose percentages colour the second column and the third."""


_AS_LINES = "lines", "lines"
_FILE_GROUPS = {
    "regions": _Group(
        (b"Regions", b"Missed Regions", b"Cover"), (12, 18, 10), ("regions", "regions")
    ),
    "functions": _Group(
        (b"Functions", b"Missed Functions", b"Executed"), (12, 18, 10), (None, "functions")
    ),
    "instantiations": _Group(
        (b"Instantiations", b"Missed Insts.", b"Executed"), (16, 16, 10), (None, "instantiations")
    ),
    "lines": _Group((b"Lines", b"Missed Lines", b"Cover"), (12, 18, 10), _AS_LINES),
    "branches": _Group((b"Branches", b"Missed Branches", b"Cover"), (12, 18, 10), _AS_LINES),
    "mcdc": _Group((b"MC/DC Conditions", b"Missed Conditions", b"Cover"), (20, 21, 10), _AS_LINES),
}
_FUNCTION_GROUPS = {
    "regions": _Group((b"Regions", b"Miss", b"Cover"), (10, 8, 8), ("regions", "regions")),
    "lines": _Group((b"Lines", b"Miss", b"Cover"), (10, 8, 8), _AS_LINES),
    "branches": _Group((b"Branches", b"Miss", b"Cover"), (10, 8, 8), ("lines", "branches")),
    "mcdc": _Group((b"MC/DC Conditions", b"Miss", b"Cover"), (20, 8, 8), ("lines", "mcdc")),
}


class TableOptions(NamedTuple):
    """Which columns a table has, by the names of the fields of `Totals`."""

    shown: frozenset[str]
    style: Style = Style()


class _Table:
    def __init__(self, groups: dict[str, _Group], options: TableOptions, nothing: bytes) -> None:
        """`nothing` stands for the percentage of no things."""
        self._groups = {field: group for field, group in groups.items() if field in options.shown}
        self._style = options.style
        self._nothing = nothing
        self._name_width = _LEAST_NAME_WIDTH

    def widen_for(self, rows: Sequence[tuple[bytes, Totals]]) -> None:
        self._name_width = max([self._name_width, *(len(name) for name, _ in rows)])

    def heading(self, first_title: bytes) -> bytes:
        titles = (
            title.rjust(width)
            for group in self._groups.values()
            for title, width in zip(group.titles, group.widths, strict=True)
        )
        return first_title.ljust(self._name_width) + b"".join(titles) + b"\n" + self.rule()

    def rule(self) -> bytes:
        width = self._name_width + sum(sum(group.widths) for group in self._groups.values())
        return b"-" * width + b"\n"

    def row(self, name: bytes, totals: Totals) -> bytes:
        coloured = self._style.coloured
        cells = [self._style.harmless(name).ljust(self._name_width)]
        for field, (_, widths, colours) in self._groups.items():
            tally: Tally = getattr(totals, field)
            missed_colour, colour = (_colour_of(totals, each) for each in colours)
            cells.append(b"%*d" % (widths[0], tally.total))
            cells.append(coloured(b"%*d" % (widths[1], tally.missed), missed_colour))
            if tally.total or not self._nothing:
                cells.append(coloured(b"%*.2f%%" % (widths[2] - 1, tally.percent), colour))
            else:
                cells.append(self._nothing.rjust(widths[2]))
        return b"".join(cells) + b"\n"


def _colour_of(totals: Totals, field: str | None) -> int | None:
    if field is None:
        return None
    tally: Tally = getattr(totals, field)
    return GREEN if not tally.missed else YELLOW if tally.percent >= _GOOD_PERCENT else RED


def file_table(
    rows: Sequence[tuple[bytes, Totals]],
    options: TableOptions,
    *,
    lists_empty: bool = True,
    total_name: bytes = b"TOTAL",
) -> bytes:
    """A row for each name, and their total. Files without functions are listed apart."""
    table = _Table(_FILE_GROUPS, options, b"-")
    table.widen_for([*rows, (total_name, Totals())])
    lines = [table.heading(b"Filename")]
    lines += [table.row(name, totals) for name, totals in rows if totals.functions.total]
    empty = [table.row(name, totals) for name, totals in rows if not totals.functions.total]
    if empty and lists_empty:
        lines += [b"\nFiles which contain no functions:\n", *empty]
    return b"".join([*lines, table.rule(), table.row(total_name, added(row[1] for row in rows))])


def without_common_folders(paths: Sequence[bytes]) -> list[bytes]:
    """The names of files in a table. A lone file keeps its whole path."""
    paths = [without_dots(path) for path in paths]
    common = (len(paths) > 1 and posixpath.commonprefix(paths)) or b""
    start = max(common.rfind(b"/"), common.rfind(b"\\")) + 1
    return [path[start:] for path in paths]


def function_tables(
    files: Iterable[SourceFile], options: TableOptions, demangle: Callable[[bytes], bytes]
) -> Iterator[bytes]:
    """For each file, a row for each instantiation."""
    table = _Table(_FUNCTION_GROUPS, options._replace(shown=options.shown | {"regions"}), b"")
    for index, file in enumerate(files):
        rows = [(demangle(function.name), function.totals()) for function in file.functions()]
        table.widen_for(rows)
        title = b"%bFile '%b':\n" % (b"\n" if index else b"", options.style.harmless(file.path))
        lines = [title, table.heading(b"Name"), *(table.row(*row) for row in rows)]
        if rows:
            lines += [table.rule(), table.row(b"TOTAL", added(row[1] for row in rows))]
        yield b"".join(lines)
