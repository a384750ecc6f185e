"""Fills in the templates of `assets/`."""

from __future__ import annotations

from _thread import allocate_lock

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from profdata._base.functions import cache
from profdata._base.hints import Iterable
from profdata._base.version import VERSION
from profdata._coverage.html.style import Style
from profdata._coverage.model import Tally
from profdata._coverage.project.model import grade, percent_text

STATIC_FILES = ("style.css", "control.js")
"""The files that every page loads from the top of the output folder."""

_LOADER = PackageLoader(__package__, "assets")
_ENVIRONMENT = Environment(
    loader=_LOADER,
    autoescape=True,
    auto_reload=False,
    # Folding constants takes longer than it saves on a few hundred pages.
    optimized=False,
    trim_blocks=True,
    undefined=StrictUndefined,
)
_compiling = allocate_lock()


def static_text(name: str) -> str:
    """The content of one of `STATIC_FILES`."""
    return _LOADER.get_source(_ENVIRONMENT, name)[0]


def page_html(template: str, style: Style, name: str | None, **values: object) -> bytes:
    """A whole page. One without a `name` in the output folder carries its own style and script."""
    inline = None if name else {each: Markup(static_text(each)) for each in STATIC_FILES}
    top = "../" * (name or "").count("/")
    text = _template(template).render(values, style=style, top=top, inline=inline, version=VERSION)
    return text.encode()


def part_html(macro: str, *arguments: object) -> Markup:
    """What a macro makes of its arguments. Each has a file, so only those in use are compiled."""
    part: Markup = getattr(_template(f"{macro}.html").module, macro)(*arguments)
    return part


@cache
def _template(name: str) -> Template:
    """Without the lock, each thread would compile the template for its first page."""
    with _compiling:
        _ENVIRONMENT.get_template("base.html")
        return _ENVIRONMENT.get_template(name)


def cards_html(titles: Iterable[str], tallies: Iterable[Tally], style: Style) -> Markup:
    """The totals at the top of a page."""
    measures = [
        (title, tally, percent_text(tally), grade(tally, *style.watermarks))
        for title, tally in zip(titles, tallies, strict=True)
    ]
    return part_html("cards", measures)
