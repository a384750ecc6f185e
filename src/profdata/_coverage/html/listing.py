"""The lines of a source as HTML, with what is folded between them."""

from __future__ import annotations

from operator import itemgetter

from profdata._base.functions import reduce
from profdata._base.hints import Callable, Iterable, Iterator, Sequence
from profdata._coverage import views
from profdata._coverage.html.decisions import decision_html
from profdata._coverage.html.languages import source_text
from profdata._coverage.html.style import Style
from profdata._coverage.kernels.html_functions import (
    Instantiation,
    instantiations_html,
    shared_starts,
)
from profdata._coverage.kernels.html_source import Listing
from profdata._coverage.kernels.html_text import SourceText
from profdata._coverage.kernels.segments import Sweep
from profdata._coverage.model import Decision, Lines, Segments
from profdata._coverage.project.mappings import branches_of, decisions_of
from profdata._coverage.project.model import NO_BRANCHES, NO_LINES, NO_SEGMENTS
from profdata._native.column import Column

Inset = tuple[int, bytes | memoryview]
"""A line, and the HTML that comes after it."""

# The kernel has escaped the macro's name, and written the listing.
_EXPANSION = b'<details class="inset"><summary>Expansion of <code>%b</code></summary>%b</details>\n'
# Macros nest this deep only where they are used to compute, and nobody reads that.
_DEEPEST_EXPANSION = 20


class View:
    """What the kernel lists. The attributes below are set only where they are wanted."""

    branches = NO_BRANCHES
    insets: Sequence[Inset] = ()
    """In the order of their lines."""
    undecided = Column()
    """The lines, ascending, of the decisions whose MC/DC is incomplete."""
    changed = Column()
    test_sets = Column()
    """For each row of `lines`, the number of the set of tests that ran it."""
    set_sizes = Column()

    def __init__(
        self, lines: Lines, segments: Segments, anchor: str, first: int = 1, last: int = 2**32 - 1
    ) -> None:
        self.lines, self.segments, self.first, self.last = lines, segments, first, last
        self.anchor = anchor
        """What comes before the number in the `id` of a line. Empty for lines without one."""


class Lister:
    """Lists one source file and its parts.

    `names` gives functions' names for the numbers of their symbols. `read`, which only expansions
    need, gives the text of a file that a macro is defined in.
    """

    def __init__(
        self,
        path: str,
        content: bytes,
        style: Style,
        names: Callable[[list[int]], list[bytes]],
        read: Callable[[bytes], SourceText] | None = None,
    ) -> None:
        self.source = source_text(path, content)
        self._style = style
        self._names = names
        self._read = read

    def html(
        self,
        view: View,
        decisions: Sequence[Decision],
        insets: Iterable[Inset],
        source: SourceText | None = None,
    ) -> memoryview:
        """The view, with its decisions and the other insets after their lines."""
        source = source or self.source
        if decisions:
            insets = [
                *((each.end_line, decision_html(each, source)) for each in decisions),
                *insets,
            ]
            view.undecided = Column(each.line for each in decisions if each.tally.missed)
        view.insets = sorted(insets, key=itemgetter(0))
        return Listing(source, view, self._style).html()

    def view_html(
        self,
        part: views.View,
        view: View,
        insets: Sequence[Inset] = (),
        source: SourceText | None = None,
        depth: int = 0,
    ) -> memoryview:
        """As `html`, with all that the style shows of one of the engine's views."""
        style = self._style
        if style.shows_branches:
            view.branches = branches_of(part)
        if style.shows_expansions and depth <= _DEEPEST_EXPANSION:
            insets = [*insets, *self._expansions(part, source or self.source, depth)]
        return self.html(view, decisions_of(part) if style.shows_decisions else (), insets, source)

    def function_html(self, versions: Sequence[views.Function], anchor: str = "") -> memoryview:
        """One instantiation with its own counts. Several builds may each have a version of it."""
        first = versions[0]
        part = first.view()
        sweep = part.sweep
        if len(versions) > 1:
            sweep = reduce(Sweep.plus, (each.view().sweep for each in versions))
            numbers = Column(each.number for each in versions)
            part = views.View(part.coverage, part.file, numbers, part.file_id)
        lines, segments = Lines(*sweep.lines()), Segments(sweep.places, sweep.counts, sweep.flags)
        return self.view_html(part, View(lines, segments, anchor, first.line, first.end_line))

    def instantiations(self, file: views.SourceFile) -> list[Inset]:
        """After each function that has several, a folded listing of each that ran."""
        if not self._style.shows_instantiations:
            return []
        coverage, style = file.coverage, self._style
        groups = shared_starts(coverage.functions, file.defined, self._names)
        decisions = coverage.decisions if style.shows_decisions else {}
        plain: list[Instantiation] = []
        for each in [each for _, members in groups for each in members if each.count]:
            if len(each.versions) > 1 or style.shows_expansions or each.versions[0] in decisions:
                versions = [views.Function(coverage, number) for number in each.versions]
                each.listing = self.function_html(versions)
            else:
                plain.append(each)
        if plain:
            listing = Listing(self.source, View(NO_LINES, NO_SEGMENTS, ""), style)
            numbers = Column([each.versions[0] for each in plain])
            listings = listing.html_of_each(coverage.functions, numbers, style.shows_branches)
            for each, html in zip(plain, listings, strict=True):
                each.listing = html
        return [(line, instantiations_html(members)) for line, members in groups]

    def _expansions(self, view: views.View, source: SourceText, depth: int) -> Iterator[Inset]:
        """After each use of a macro, its definition with the counts of that use, folded."""
        for expansion in view.expansions():
            inner = expansion.view()
            segments = inner.segments
            if self._read and (places := segments.places):
                first, last = places[0] >> 32, places[len(places) - 1] >> 32
                shown = View(inner.lines, segments, "", first, last)
                listing = self.view_html(inner, shown, (), self._read(inner.path), depth + 1)
                name = source.excerpt(*expansion.region[:4])
                yield expansion.region.line, _EXPANSION % (name, listing)
