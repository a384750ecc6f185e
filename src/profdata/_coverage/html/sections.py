"""What the template of a source page is given for one file."""

from __future__ import annotations

import posixpath

from markupsafe import Markup

from profdata._base.hints import Mapping, NamedTuple, Sequence
from profdata._base.text import counted, printable
from profdata._coverage.html.style import Style
from profdata._coverage.html.templates import page_html
from profdata._coverage.kernels.html_source import outline_html
from profdata._coverage.kernels.report_places import SourceFunction

# No text of the user's can hold this once it is escaped.
_SLOT = Markup("<slot>")


class Section(NamedTuple):
    """One file's part of a page."""

    source_path: str
    cards: Markup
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

    @property
    def path(self) -> str:
        return printable(self.source_path)

    @property
    def folder(self) -> str:
        return self.path.removesuffix(self.name)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def digits(self) -> int:
        return len(str(self.last_line))

    @property
    def function_summary(self) -> str:
        never = sum(not function.hits for function in self.functions)
        return counted(len(self.functions), "function") + (
            f", {never:,} never ran" if never else ""
        )


def source_html(name: str | None, sections: Sequence[Section], style: Style) -> bytes:
    """The page `name` of the output folder, or with None, a page that stands alone."""
    fillings: list[bytes | memoryview] = []
    for each in sections:
        if each.functions:
            fillings.append(outline_html(each.functions, each.names, each.anchor.encode()))
        fillings.append(each.listing)
    frame = page_html("source.html", style, name, files=sections, slot=_SLOT).split(_SLOT.encode())
    page = b"".join(part for pair in zip(frame, [*fillings, b""], strict=True) for part in pair)
    # Pages are UTF-8, whatever the sources are.
    return page if page.isascii() else page.decode(errors="replace").encode()
