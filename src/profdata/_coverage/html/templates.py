"""Fills in templates, which are format strings. Every value is escaped unless it is `Html`.

Importing a template library and compiling its templates would take a quarter of a large report's
time, and most of a small one's.
"""

from __future__ import annotations

import os

from profdata._base.functions import cache
from profdata._base.hints import Iterable, Mapping
from profdata._base.version import VERSION
from profdata._coverage.html.style import Style
from profdata._coverage.model import Tally
from profdata._coverage.project.model import grade, percent_text
from profdata._io.streams import read_as_stored

STATIC_FILES = ("style.css", "control.js")
"""The files that every page loads from the top of the output folder."""

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&#34;", "'": "&#39;"})
_LINKED = '<link rel="stylesheet" href="{top}style.css">\n<script src="{top}control.js"></script>'
_INLINE = "<style>{style}</style>\n<script>{script}</script>"
_KEY = "<dt>{keys}</dt><dd>{meaning}</dd>\n"
_CARD = (
    '<li class="{grade}" style="--share:{share}"><span>{title}</span> <strong>{percent}</strong> '
    "<small>{covered:,} of {total:,}</small></li>\n"
)


class Html(str):
    """Text that is HTML already. No text of the user's may be made into this but by `fill`."""

    __slots__ = ()


NOTHING = Html()
"""For a part of a template that is left out."""


def fill(template: str, **values: str | int) -> Html:
    """The template, which must be our own text, with the values in its fields."""
    for name, value in values.items():
        if not isinstance(value, Html | int):
            values[name] = value.translate(_ESCAPES)
    return Html(template.format_map(values))


def joined(parts: Iterable[Html]) -> Html:
    """The parts, one after the other."""
    return Html("".join(parts))


@cache
def asset(name: str) -> Html:
    """The content of a file in `assets/`."""
    return Html(read_as_stored(os.path.join(os.path.dirname(__file__), "assets", name)).decode())


def way_to_top(name: str) -> str:
    """What leads from the page of this name to the output folder."""
    return "../" * name.count("/")


def page_html(
    name: str | None, style: Style, *, title: str, header: Html, main: Html, keys: Html
) -> bytes:
    """A whole page. One without a `name` in the output folder carries its own style and script."""
    if name:
        static_files = fill(_LINKED, top=way_to_top(name))
    else:
        static_files = fill(_INLINE, style=asset("style.css"), script=asset("control.js"))
    page = fill(
        asset("page.html"),
        title=title,
        static_files=static_files,
        body_classes=style.body_classes,
        tab_size=style.tab_size,
        header=header,
        main=main,
        version=VERSION,
        created=f" on {style.created}" if style.created else "",
        keys=keys,
    )
    return page.encode()


def keys_html(meanings: Mapping[str, str]) -> Html:
    """Rows for the dialog of keys. Keys that share a meaning have spaces between them."""

    def marked(keys: str) -> Html:
        return Html(" ".join(fill("<kbd>{key}</kbd>", key=key) for key in keys.split()))

    return joined(fill(_KEY, keys=marked(keys), meaning=each) for keys, each in meanings.items())


def cards_html(titles: Iterable[str], tallies: Iterable[Tally], style: Style) -> Html:
    """The totals at the top of a page."""
    cards = [
        fill(
            _CARD,
            grade=grade(tally, *style.watermarks),
            percent=(percent := percent_text(tally)),
            share=percent if tally.total else "0%",
            title=title,
            covered=tally.covered,
            total=tally.total,
        )
        for title, tally in zip(titles, tallies, strict=True)
    ]
    return fill('<ul class="cards">\n{cards}</ul>\n', cards=joined(cards))
