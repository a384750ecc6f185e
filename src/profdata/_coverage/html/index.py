"""The list of files, as a tree of folders with their totals."""

from __future__ import annotations

import posixpath

from profdata._base import optional
from profdata._base.functions import lru_cache
from profdata._base.hints import Iterator, NamedTuple, Sequence
from profdata._base.text import counted, printable, to_bytes
from profdata._coverage.html.style import Style
from profdata._coverage.html.templates import (
    Html,
    asset,
    cards_html,
    fill,
    joined,
    keys_html,
    page_html,
    way_to_top,
)
from profdata._coverage.model import Tally
from profdata._coverage.project.model import grade, percent_text, tally_sum

# The script shows further rows as the reader scrolls. It has the same number as ROWS_AT_ONCE.
_FIRST_ROWS = 300

_FOLDER_HEADING = (
    '<a id="up" href="{top}index.html">{title}</a> <span class="faint">/</span> {folder}'
)
_FAILURES = '<ul class="failures" aria-label="Gates that failed">\n{items}</ul>\n'
_HEADING = '<th scope="col" class="measure"><button>{title}</button></th>\n'
_ROW = (
    '<tr data-depth="{depth}"{hidden}><th scope="row" style="--depth:{depth}">{name}</th>'
    "{cells}</tr>\n"
)
_FILE = '<a href="{link}">{name}</a>'
_FOLDER = '<button aria-expanded="true">{name}/</button>'
_KEYS = keys_html(
    {
        "/": "Filter the files",
        "j k": "Next and previous row",
        "Enter": "Open the file, or fold the folder",
    }
)
# RFC 3986 lets a path have these bytes as they are.
_PLAIN_IN_LINKS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-~/"


class Entry(NamedTuple):
    """One file of the list."""

    path: str
    page: str
    """Its page's path in the output folder."""
    tallies: Sequence[Tally]
    """One for each title. The first is of lines."""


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
    page_folder = posixpath.join(posixpath.dirname(name), "")
    rows = [
        fill(_ROW, depth=depth, hidden=" hidden" * (at >= _FIRST_ROWS), name=label, cells=cells)
        for at, (depth, label, cells) in enumerate(_rows(top, page_folder, style))
    ]
    items = joined(fill("<li>{failure}</li>\n", failure=printable(each)) for each in failures)
    main = fill(
        asset("index.html"),
        cards=cards_html(titles, totals, style),
        failures=fill(_FAILURES, items=items) if failures else "",
        file_count=counted(len(entries), "file"),
        first_title=titles[0],
        other_headings=joined(fill(_HEADING, title=title) for title in titles[1:]),
        rows=joined(rows),
    )
    heading = style.title
    if folder:
        heading = fill(
            _FOLDER_HEADING, top=way_to_top(name), title=heading, folder=printable(folder)
        )
    header = fill("<h1>{heading}</h1>", heading=heading)
    return page_html(name, style, title=style.title, header=header, main=main, keys=_KEYS)


def _sums(entries: Sequence[Entry]) -> list[Tally]:
    return [tally_sum(column) for column in zip(*(entry.tallies for entry in entries), strict=True)]


def _rows(top: _Folder, page_folder: str, style: Style) -> Iterator[tuple[int, Html, Html]]:
    """The depth, the name and the figures of each row.

    Folders come before files. A folder that holds only one other shares its row.
    """
    waiting: list[tuple[int, str, _Folder | Entry]] = [(-1, "", top)]
    while waiting:
        depth, name, node = waiting.pop()
        if isinstance(node, Entry):
            link = _link(node.page.removeprefix(page_folder))
            yield depth, fill(_FILE, link=link, name=printable(name)), _cells(node.tallies, style)
            continue
        if node is not top:
            while len(node.folders) == 1 and not node.files:
                [(inner, node)] = node.folders.items()
                name += f"/{inner}"
            yield depth, fill(_FOLDER, name=printable(name)), _cells(_sums(node.below), style)
        members: list[tuple[str, _Folder | Entry]]
        members = [*sorted(node.folders.items()), *sorted(node.files.items())]
        waiting += [(depth + 1, *member) for member in reversed(members)]


def _link(page: str) -> str:
    """Most paths need no quoting, and so no import of `urllib`."""
    stored = to_bytes(page)
    return optional.urllib_parse.quote(stored) if stored.strip(_PLAIN_IN_LINKS) else page


def _cells(tallies: Sequence[Tally], style: Style) -> Html:
    """They hold only numbers, so nothing needs escaping."""
    lines, *others = (_cell(tally, style.watermarks) for tally in tallies)
    missed = tallies[0].missed
    return Html(f'{lines}<td data-value="{missed}">{missed or ""}</td>{"".join(others)}')


@lru_cache(maxsize=4096)
def _cell(tally: Tally, watermarks: tuple[float, float]) -> str:
    if not tally.total:
        return '<td class="none" style="--share:0%">- <small></small></td>'
    percent = percent_text(tally)
    return (
        f'<td class="{grade(tally, *watermarks)}" data-value="{tally.covered / tally.total:.7g}"'
        f' style="--share:{percent}">{percent} <small>{tally.covered}/{tally.total}</small></td>'
    )
