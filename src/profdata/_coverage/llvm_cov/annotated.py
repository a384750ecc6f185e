"""Source text with its counts, as in llvm-cov's SourceCoverageViewText.cpp."""

from __future__ import annotations

from itertools import groupby

from profdata._base.functions import lru_cache
from profdata._base.hints import TYPE_CHECKING, Callable, Iterable, Iterator, NamedTuple, Sequence
from profdata._coverage.llvm_cov.filters import FunctionFilter
from profdata._coverage.llvm_cov.notes import abbreviated, branch_row, decision_rows
from profdata._coverage.llvm_cov.sources import Sources
from profdata._coverage.llvm_cov.style import CYAN, MAGENTA, ON_CYAN, ON_RED, RED, Style
from profdata._coverage.model import HAS_COUNT, IS_ENTRY, IS_GAP
from profdata._coverage.paths import without_dots
from profdata._coverage.views import Expansion, Function, SourceFile, View

if TYPE_CHECKING:
    from typing import TypeAlias

_Rows: TypeAlias = "Iterator[bytes | _Rows]"
"""Text, and the views nested in it. Macros nest too deeply for one call to print another's."""
_Segment = tuple[int, int, int]
"""A column, a count and flags."""

_NUMBER_WIDTH = 5
_COUNT_WIDTH = 7
_INDENT = b"  |"
_NO_SEGMENT = (0, 0, 0)
# A damaged column must not ask for gigabytes of spaces.
_FARTHEST_MARKER = 1 << 16


class ShowOptions(NamedTuple):
    """What `show` prints besides the source."""

    line_counts: bool = True
    regions: bool = False
    expansions: bool = False
    instantiations: bool = True
    branches: str | None = None
    """Either "count" or "percent"."""
    mcdc: bool = False
    binary_counters: bool = False
    style: Style = Style()


class Annotator:
    """Prints files and functions. Threads may share it."""

    def __init__(
        self,
        sources: Sources,
        options: ShowOptions,
        demangle: Callable[[bytes], bytes],
        chosen: FunctionFilter,
    ) -> None:
        self._sources = sources
        self._options = options
        self._style = options.style
        self._demangle = demangle
        self._chosen = chosen
        self._spell = lru_cache(4096)(_zero_or_one if options.binary_counters else abbreviated)
        self._margin = _NUMBER_WIDTH + 1 + (_COUNT_WIDTH + 1 if options.line_counts else 0)

    def text_of(self, file: SourceFile, *, with_name: bool) -> bytes:
        """The whole file, or its chosen functions. Empty if it has none, or cannot be read."""
        functions = self._chosen.functions_of(file)
        if functions == [] or self._sources.lines(file.path) is None:
            return b""
        rows: list[bytes | _Rows] = []
        for function in functions or ():
            rows += self._heading(self._demangle(function.name)), self._view(function.view(), 0)
        if functions is None and len(file.segments.places):
            rows += self._heading(without_dots(file.path)) * with_name, self._view(file, 0)
        return _flattened(iter([*rows, b"\n"])) if rows else b""

    def _heading(self, name: bytes) -> bytes:
        return self._style.coloured(self._style.harmless(name) + b":\n", CYAN)

    def _view(self, view: View, depth: int, *, is_macro: bool = False) -> _Rows:
        source = self._sources.lines(view.path) or []
        places = view.segments.places
        first, last = 1, len(source)
        if not isinstance(view, SourceFile):
            first, last = max(places[0] >> 32, 1), min(places[len(places) - 1] >> 32, last)
        counts = dict(zip(*view.lines, strict=True))
        expansions = self._expansions(view)
        notes = self._notes(view, depth + 1, is_macro)
        needs_segments = self._options.regions or self._style.has_colours
        segments = _by_line(view) if needs_segments else {}
        is_plain = self._options.line_counts and not any(self._style)
        prefix, spell, carried = _INDENT * depth, self._spell, _NO_SEGMENT
        for number in range(first, last + 1):
            text, count, own = source[number - 1], counts.get(number), segments.get(number, ())
            uses = expansions.get(number, ())
            if is_plain:
                shown = b"" if count is None else spell(count)
                yield b"%b%5d|%7b|%b\n" % (prefix, number, shown, text)
            else:
                marked = self._marked(text, carried, own, uses[0].region.column if uses else 0)
                yield b"%b%5d|%b%b\n" % (prefix, number, self._count_cell(count, own), marked)
            if len(own) > 1 and self._options.regions:
                yield self._markers(own, count or 0, prefix)
            if uses or number in notes:
                yield self._below(text, carried, own, uses, notes.get(number, ()), depth)
            carried = own[-1] if own else carried

    def _below(
        self,
        text: bytes,
        carried: _Segment,
        own: Sequence[_Segment],
        uses: Sequence[Expansion],
        notes: Iterable[bytes | _Rows],
        depth: int,
    ) -> _Rows:
        """All that comes under one line, between rules."""
        prefix = _INDENT * depth
        rule = b"%b  %b\n" % (prefix, b"-" * (self._margin + 4))
        for index, use in enumerate(uses):
            yield rule
            if index:
                marked = self._marked(text, carried, own, use.region.column)
                yield b"%b%b%b\n%b" % (prefix, b" " * (self._margin + bool(depth)), marked, rule)
            yield self._view(use.view(), depth + 2, is_macro=True)
        for note in notes:
            yield from (rule, note)
        yield rule

    def _expansions(self, view: View) -> dict[int, list[Expansion]]:
        by_line: dict[int, list[Expansion]] = {}
        uses = view.expansions() if self._options.expansions else []
        for use in sorted(uses, key=lambda use: use.region[:2]):
            inner = use.view()
            if len(inner.segments.places) and self._sources.lines(inner.path) is not None:
                by_line.setdefault(use.region.line, []).append(use)
        return by_line

    def _notes(self, view: View, depth: int, is_macro: bool) -> dict[int, list[bytes | _Rows]]:
        """By line: the instantiations that end there, then branches, then decisions."""
        options, prefix = self._options, _INDENT * depth
        notes: dict[int, list[bytes | _Rows]] = {}
        if options.instantiations and isinstance(view, SourceFile):
            for group in view.groups():
                for function in group if len(group) > 1 else ():
                    rows = self._instantiation(function, depth)
                    notes.setdefault(function.end_line, []).append(rows)
        spell = self._spell if options.branches == "count" else None
        branches = view.branches() if options.branches else ()
        for line, alike in groupby(branches, lambda branch: branch.line):
            texts = (prefix + branch_row(each, spell) + b"\n" for each in alike)
            notes.setdefault(line, []).append(b"".join(texts))
        decisions = view.decisions() if options.mcdc and not is_macro else ()
        for line, ending in groupby(decisions, lambda decision: decision.end_line):
            texts = (
                prefix + row + b"\n" for each in ending for row in decision_rows(each, self._style)
            )
            notes.setdefault(line, []).append(b"".join(texts))
        return notes

    def _instantiation(self, function: Function, depth: int) -> _Rows:
        name = self._demangle(function.name)
        yield _INDENT * depth + b" "
        if function.count:
            yield from (self._heading(name), self._view(function.view(), depth))
        else:
            text = b"Unexecuted instantiation: %b\n" % self._style.harmless(name)
            yield self._style.coloured(text, RED)

    def _count_cell(self, count: int | None, own: Sequence[_Segment]) -> bytes:
        if not self._options.line_counts:
            return b""
        if count is None:
            return b" " * _COUNT_WIDTH + b"|"
        shown = self._spell(count)
        regions = sum(flags == HAS_COUNT | IS_ENTRY for _, _, flags in own)
        coloured = self._style.coloured(shown, MAGENTA if regions > 1 else None)
        return b" " * (_COUNT_WIDTH - len(shown)) + coloured + b"|"

    def _marked(
        self, text: bytes, carried: _Segment, own: Sequence[_Segment], macro_column: int
    ) -> bytes:
        """The line, with what never ran on red, and the macro at that column on cyan."""
        text = self._style.harmless(text)
        if not self._style.has_colours:
            return text
        is_missed = not carried[1] and carried[2] & (HAS_COUNT | IS_GAP) == HAS_COUNT
        colour = ON_RED if is_missed else None
        pieces, start = [], 1
        for column, count, flags in own:
            end = max(min(column, len(text) + 1), start)
            pieces.append(self._style.coloured(text[start - 1 : end - 1], colour))
            start = end
            if flags & HAS_COUNT and not count and (colour == ON_RED or not flags & IS_GAP):
                colour = ON_RED
            else:
                colour = ON_CYAN if start == macro_column else None
        return b"".join([*pieces, self._style.coloured(text[start - 1 :], colour)])

    def _markers(self, own: Sequence[_Segment], line_count: int, prefix: bytes) -> bytes:
        """A row of `^count` for the regions that start in the line and differ from it."""
        entries = [each for each in own[:-1] if each[2] & IS_ENTRY and each[1] != line_count]
        if not any(flags & HAS_COUNT for _, _, flags in entries):
            return b""
        row, reached = [prefix, b" " * self._margin], 1
        for column, count, _ in entries:
            marker = b"^" + abbreviated(count)
            row += (b" " * min(column - reached, _FARTHEST_MARKER), marker)
            reached = column + len(marker)
        return b"".join([*row, b"\n"])


def _zero_or_one(count: int) -> bytes:
    return b"1" if count else b"0"


def _by_line(view: View) -> dict[int, list[_Segment]]:
    segments: dict[int, list[_Segment]] = {}
    for place, count, flags in zip(*view.segments, strict=True):
        segments.setdefault(place >> 32, []).append((place & 0xFFFFFFFF, count, flags))
    return segments


def _flattened(rows: _Rows) -> bytes:
    parts: list[bytes] = []
    unfinished = [rows]
    while unfinished:
        for row in unfinished[-1]:
            if not isinstance(row, bytes):
                unfinished.append(row)
                break
            parts.append(row)
        else:
            unfinished.pop()
    return b"".join(parts)
