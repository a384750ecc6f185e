"""The pages of `profdata cov show -format=html`. Their totals are llvm-cov's."""

from __future__ import annotations

from profdata._base.functions import lru_cache
from profdata._base.hints import Callable, Iterator, Sequence
from profdata._base.text import printable, to_text
from profdata._base.workers import Workers
from profdata._coverage.html.index import Entry
from profdata._coverage.html.languages import source_text
from profdata._coverage.html.listing import Lister, View
from profdata._coverage.html.sections import Section, source_html
from profdata._coverage.html.site import Site
from profdata._coverage.html.style import Style
from profdata._coverage.html.templates import cards_html, fill
from profdata._coverage.kernels.html_text import SourceText
from profdata._coverage.kernels.source_functions import SourceFunction, first_symbols
from profdata._coverage.llvm_cov.filters import FunctionFilter
from profdata._coverage.llvm_cov.sources import Sources
from profdata._coverage.model import Tally
from profdata._coverage.project.mappings import functions_of
from profdata._coverage.project.model import TITLES
from profdata._coverage.views import Coverage, Function

_TITLES = {**TITLES, "instantiations": "Instantiations"}
# Each use of a macro shows its header again, and a few headers hold most macros.
_HEADERS_KEPT = 64


class ShowPages:
    """Makes the pages for some of the files of a `Coverage`."""

    def __init__(
        self,
        coverage: Coverage,
        sources: Sources,
        style: Style,
        measures: Sequence[str],
        chosen: FunctionFilter,
        demangle: Callable[[bytes], bytes],
    ) -> None:
        """`measures` are the fields of `Totals` to show, with `lines` first."""
        self._coverage = coverage
        self._sources = sources
        self._style = style
        self._measures = measures
        self._titles = [_TITLES[name] for name in measures]
        self._chosen = chosen
        self._name = demangle
        self._header = lru_cache(_HEADERS_KEPT)(self._source_text)

    def write(self, folder: str, paths: Sequence[bytes], workers: Workers) -> None:
        """An index, and a page for each file."""
        paths = self._with_functions(paths)

        def make_page(index: int, page: str) -> tuple[Entry, bytes]:
            section, tallies = self._section(paths[index], "L")
            entry = Entry(section.source_path, page, tallies)
            return entry, source_html(page, [section], self._style)

        names = [to_text(path) for path in paths]
        Site(folder, self._style).write(names, make_page, self._titles, workers)

    def one_page(self, paths: Sequence[bytes], workers: Workers) -> bytes:
        """All the files, in a page that needs no other file."""
        paths = self._with_functions(paths)

        def section(index: int) -> Section:
            return self._section(paths[index], f"F{index + 1}L" if index else "L")[0]

        return source_html(None, list(workers.map(section, range(len(paths)))), self._style)

    def _with_functions(self, paths: Sequence[bytes]) -> Sequence[bytes]:
        if not self._chosen.is_active:
            return paths
        files = map(self._coverage.file, paths)
        return [file.path for file in files if self._chosen.functions_of(file)]

    def _names(self, numbers: list[int]) -> list[bytes]:
        symbols = self._coverage.functions.mappings.names
        return list(map(self._name, map(symbols.__getitem__, numbers)))

    def _source_text(self, path: bytes) -> SourceText:
        return source_text(to_text(path), self._sources.text(path) or b"")

    def _section(self, path: bytes, anchor: str) -> tuple[Section, list[Tally]]:
        file, content = self._coverage.file(path), self._sources.text(path)
        lister = Lister(to_text(path), content or b"", self._style, self._names, self._header)
        if (only := self._chosen.functions_of(file)) is not None:
            totals = file.totals(only)
            only.sort(key=lambda function: function.line)
            functions = [SourceFunction(each.line, [(each.name, each.count)]) for each in only]
            listing: bytes | memoryview = b"".join(self._functions_alone(lister, only, anchor))
        else:
            totals = file.totals()
            functions = functions_of(file)
            view = View(file.lines, file.segments, anchor)
            listing = lister.view_html(file, view, lister.instantiations(file))
        tallies = [getattr(totals, name) for name in self._measures]
        section = Section(
            to_text(path),
            cards_html(self._titles, tallies, self._style),
            listing,
            lister.source.line_count,
            functions,
            list(map(self._name, first_symbols(functions))),
            anchor,
            problem="" if content is not None else "the source file is missing",
        )
        return section, tallies

    def _functions_alone(
        self, lister: Lister, functions: list[Function], anchor: str
    ) -> Iterator[bytes | memoryview]:
        """Instantiations share their lines, so only the first has the anchors of the links."""
        linked_to = 0
        for number, function in enumerate(functions):
            name = printable(to_text(self._name(function.name)))
            yield fill("<h3>{name}</h3>", name=name).encode()
            own_anchor = anchor if function.line > linked_to else f"{anchor}{number}-"
            yield lister.function_html([function], own_anchor)
            linked_to = max(linked_to, function.end_line)
