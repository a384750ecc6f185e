"""The list of files, as a tree of folders with their totals."""

from __future__ import annotations

import posixpath
from urllib.parse import quote

from markupsafe import Markup

from profdata._base.functions import lru_cache
from profdata._base.hints import Iterator, NamedTuple, Sequence
from profdata._base.text import counted, printable, to_bytes
from profdata._coverage.html.style import Style
from profdata._coverage.html.templates import cards_html, page_html
from profdata._coverage.model import Tally
from profdata._coverage.project.model import grade, percent_text, tally_sum

# The script shows further rows as the reader scrolls. It has the same number as ROWS_AT_ONCE.
_FIRST_ROWS = 300


class Entry(NamedTuple):
    """One file of the list."""

    path: str
    page: str
    """Its page's path in the output folder."""
    tallies: Sequence[Tally]
    """One for each title. The first is of lines."""


class _Row(NamedTuple):
    depth: int
    name: str
    link: str
    """Empty for a folder."""
    cells: Markup


class _Folder:
    def __init__(self) -> None:
        self.folders: dict[str, _Folder] = {}
        self.files: dict[str, Entry] = {}
        self.below: list[Entry] = []


def index_html(
    name: str,
    entries: Sequence[Entry],
    titles: Sequence[str],
    style: Style,
    failures: Sequence[str] = (),
    folder: str = "",
) -> bytes:
    """The page `name`, for the whole report or for the entries of one `folder`."""
    top = _Folder()
    for entry in entries:
        *parents, file_name = entry.path.removeprefix(folder).split("/")
        node = top
        for parent in parents:
            node = node.folders.get(parent) or node.folders.setdefault(parent, _Folder())
            node.below.append(entry)
        node.files[file_name] = entry
    totals = _sums(entries) or [Tally()] * len(titles)
    return page_html(
        "index.html",
        style,
        name,
        folder=printable(folder),
        cards=cards_html(titles, totals, style),
        failures=[printable(failure) for failure in failures],
        file_count=counted(len(entries), "file"),
        titles=titles,
        rows=_rows(top, posixpath.join(posixpath.dirname(name), ""), style),
        first_rows=_FIRST_ROWS,
    )


def _sums(entries: Sequence[Entry]) -> list[Tally]:
    return [tally_sum(column) for column in zip(*(entry.tallies for entry in entries), strict=True)]


def _rows(top: _Folder, page_folder: str, style: Style) -> Iterator[_Row]:
    """Folders come before files. A folder that holds only one other shares its row."""
    waiting: list[tuple[int, str, _Folder | Entry]] = [(-1, "", top)]
    while waiting:
        depth, name, node = waiting.pop()
        if isinstance(node, Entry):
            link = quote(to_bytes(node.page.removeprefix(page_folder)))
            yield _Row(depth, printable(name), link, _cells(node.tallies, style))
            continue
        if node is not top:
            while len(node.folders) == 1 and not node.files:
                [(inner, node)] = node.folders.items()
                name += f"/{inner}"
            yield _Row(depth, printable(name), "", _cells(_sums(node.below), style))
        members: list[tuple[str, _Folder | Entry]]
        members = [*sorted(node.folders.items()), *sorted(node.files.items())]
        waiting += [(depth + 1, *member) for member in reversed(members)]


def _cells(tallies: Sequence[Tally], style: Style) -> Markup:
    """They hold only numbers. A template's macro would take most of the time of a long list."""
    lines, *others = (_cell(tally, style.watermarks) for tally in tallies)
    missed = tallies[0].missed
    return Markup(f'{lines}<td data-value="{missed}">{missed or ""}</td>{"".join(others)}')


@lru_cache(maxsize=4096)
def _cell(tally: Tally, watermarks: tuple[float, float]) -> str:
    if not tally.total:
        return '<td class="none" style="--share:0%">- <small></small></td>'
    percent = percent_text(tally)
    return (
        f'<td class="{grade(tally, *watermarks)}" data-value="{tally.covered / tally.total:.7g}"'
        f' style="--share:{percent}">{percent} <small>{tally.covered}/{tally.total}</small></td>'
    )
