"""A page of source, which has a section for each of its files."""

from __future__ import annotations

import posixpath

from profdata._base import optional
from profdata._base.hints import Mapping, NamedTuple, Sequence
from profdata._base.text import counted, printable
from profdata._coverage.html.style import Style
from profdata._coverage.html.templates import (
    NOTHING,
    Html,
    asset,
    fill,
    joined,
    keys_html,
    page_html,
    way_to_top,
)
from profdata._coverage.kernels.html_functions import outline_html
from profdata._coverage.kernels.source_functions import SourceFunction, count_run

# It stands for what a kernel has written. No text of the user's can hold it once that is escaped.
_SLOT = Html("<slot>")

_HEADER = """\
<h1>{heading}</h1>
<span class="misses scripted">
<span id="position" class="faint"></span>
<button id="previous" class="tool" title="Previous miss (p)" aria-label="Previous miss">\
&uarr;</button>
<button id="next" class="tool" title="Next miss (n)">&darr; Next miss</button>
</span>"""
_HEADING = (
    '<a id="up" href="{top}index.html">{title}</a> <span class="faint">/ {folder}</span>{name}'
)
_CONTROLS = """\
<div class="controls">
<ul class="legend" aria-label="Legend">
<li class="hit">Ran</li><li class="part">Partly ran</li><li class="miss">Never ran</li>
{changed}</ul>
{branches}<label class="scripted"><input id="region-counts" type="checkbox"> Region counts</label>
</div>
"""
_CHANGED = Html('<li class="changed">Changed</li>')
_ALL_BRANCHES = Html(
    '<label class="scripted"><input id="all-branches" type="checkbox"> All branches</label>\n'
)
_OUTLINE = """\
<details class="outline" open>
<summary>{summary}</summary>
<nav aria-label="Functions">
{links}
</nav>
</details>
"""
_PROBLEM = '<ul class="failures"><li>{problem}</li></ul>'
_KEYS = keys_html(
    {
        "n p": "Next and previous miss",
        "j k": "Next and previous line",
        "Enter": "The line's branches, and the tests that ran it",
        "b": "All branches, or only those that are missing",
        "r": "Counts of regions",
        "u": "Up to the list of files",
    }
)


class Section(NamedTuple):
    """One file's part of a page."""

    source_path: str
    cards: Html
    listing: bytes | memoryview
    last_line: int
    functions: list[SourceFunction]
    names: list[bytes]
    """Of the functions."""
    anchor: str = "L"
    problem: str = ""
    """What is wrong with the source, if anything."""
    has_changes: bool = False
    tests: Mapping[str, Sequence[str]] | None = None
    """The `names` of the tests, and each of the `sets` of them as bits in base 64."""


def source_html(name: str | None, sections: Sequence[Section], style: Style) -> bytes:
    """The page `name` of the output folder, or with None, a page that stands alone."""
    fillings: list[bytes | memoryview] = []
    for each in sections:
        if each.functions:
            fillings.append(outline_html(each.functions, each.names, each.anchor.encode()))
        fillings.append(each.listing)
    frame = _frame(name, sections, style).split(_SLOT.encode())
    page = b"".join([part for pair in zip(frame, [*fillings, b""], strict=True) for part in pair])
    # Pages are UTF-8, whatever the sources are.
    return page if page.isascii() else page.decode(errors="replace").encode()


def _frame(name: str | None, sections: Sequence[Section], style: Style) -> bytes:
    title = heading = style.title
    if name:
        path = printable(sections[0].source_path)
        file_name = posixpath.basename(path)
        folder, top = path.removesuffix(file_name), way_to_top(name)
        heading = fill(_HEADING, top=top, title=title, folder=folder, name=file_name)
        title = fill("{path} &middot; {title}", path=path, title=title)
    articles = [
        _article(each, style, is_first=not index, is_named=not name)
        for index, each in enumerate(sections)
    ]
    header = fill(_HEADER, heading=heading)
    return page_html(name, style, title=title, header=header, main=joined(articles), keys=_KEYS)


def _article(section: Section, style: Style, *, is_first: bool, is_named: bool) -> Html:
    return fill(
        asset("source.html"),
        heading=fill("<h2>{path}</h2>", path=printable(section.source_path)) if is_named else "",
        cards=section.cards,
        problem=fill(_PROBLEM, problem=section.problem) if section.problem else "",
        controls=_controls(section, style) if is_first else "",
        outline=_outline(section.functions) if section.functions else "",
        digits=len(str(section.last_line)),
        listing=_SLOT,
        tests=_tests(section.tests) if section.tests else "",
    )


def _controls(section: Section, style: Style) -> Html:
    changed = _CHANGED if section.has_changes else NOTHING
    return fill(_CONTROLS, changed=changed, branches=_ALL_BRANCHES if style.shows_branches else "")


def _outline(functions: list[SourceFunction]) -> Html:
    never = len(functions) - count_run(functions)
    summary = counted(len(functions), "function") + (f", {never:,} never ran" if never else "")
    return fill(_OUTLINE, summary=summary, links=_SLOT)


def _tests(tests: Mapping[str, Sequence[str]]) -> Html:
    """A script's text has no entities. Without a `<`, nothing in it can end the element."""
    document = Html(optional.json.dumps(tests).replace("<", "\\u003c"))
    return fill('<script type="application/json" id="tests">{document}</script>', document=document)
