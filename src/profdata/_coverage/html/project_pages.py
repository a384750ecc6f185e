"""The pages of `profdata coverage --html`."""

from __future__ import annotations

from binascii import b2a_base64

from profdata._base.hints import Callable, Sequence
from profdata._base.text import printable, to_bytes
from profdata._base.workers import Workers
from profdata._coverage.html.index import Entry
from profdata._coverage.html.listing import Lister, View
from profdata._coverage.html.sections import Section, source_html
from profdata._coverage.html.site import Site
from profdata._coverage.html.style import Style
from profdata._coverage.html.templates import cards_html
from profdata._coverage.kernels.report_tables import spread_tests
from profdata._coverage.model import Tally
from profdata._coverage.project.model import NO_LINES, TITLES, ProjectFile, Report, tally_of
from profdata._coverage.project.names import names_of
from profdata._coverage.project.sources import read_sources, shortfall
from profdata._native.column import Column


def write_project_pages(
    folder: str,
    report: Report,
    style: Style,
    failures: Sequence[str],
    workers: Workers,
    advance: Callable[[int], None],
) -> None:
    """`failures` are those of the gates. `advance` gets the index of each file that is done."""
    measures = report.measures()
    titles = [TITLES[name] for name in measures]
    if report.changed is not None:
        titles.insert(1, "Changed lines")

    def make_page(index: int, page: str) -> tuple[Entry, bytes]:
        file = report.files[index]
        tallies = [getattr(report.file_totals[index], name) for name in measures]
        if report.changed is not None:
            tallies.insert(1, tally_of(report.changed.get(file.path, NO_LINES).counts))
        section = _section(report, file, titles, tallies, style)
        return Entry(file.path, page, tallies), source_html(page, [section], style)

    paths = [file.path for file in report.files]
    Site(folder, style).write(paths, make_page, titles, workers, failures, advance)


def _section(
    report: Report, file: ProjectFile, titles: list[str], tallies: list[Tally], style: Style
) -> Section:
    mappings, names = report.mappings, report.names
    assert mappings is not None and names is not None
    [source] = read_sources(report.root, [file.path])
    lister = Lister(file.path, source.content, style, names.encoded)
    mapped = mappings.file(to_bytes(file.path)) if file.is_mapped else None
    changed = (report.changed or {}).get(file.path, NO_LINES).numbers
    view = View(file.lines, file.segments, "L")
    view.branches, view.changed = file.branches, changed
    view.test_sets, view.set_sizes, tests = _tests(file)
    return Section(
        file.path,
        cards_html(titles, tallies, style),
        lister.html(view, file.decisions, lister.instantiations(mapped) if mapped else ()),
        max(lister.source.line_count, file.last_line()),
        list(file.functions),
        _encoded(names_of(file.functions)),
        problem=source.problem or shortfall(file, source),
        has_changes=bool(changed),
        tests=tests,
    )


def _encoded(names: list[str]) -> list[bytes]:
    return [name.encode("utf-8", "surrogateescape") for name in names]


def _tests(file: ProjectFile) -> tuple[Column, Column, dict[str, list[str]] | None]:
    """Each line's set of tests, each set's size, and the sets for the script.

    Lines of one block have the same tests, so a page holds few sets even for a thousand tests.
    """
    if not file.tests:
        return Column(), Column(), None
    names = sorted(file.tests)
    bits, _ = spread_tests(*file.lines, [file.tests[name] for name in names])
    width = len(bits) // len(file.lines.numbers)
    sets: dict[bytes, int] = {}
    numbers = Column(
        sets.setdefault(bits[start : start + width], len(sets))
        for start in range(0, len(bits), width)
    )
    sizes = Column(int.from_bytes(each).bit_count() for each in sets)
    encoded = [b2a_base64(each, newline=False).decode() for each in sets]
    return numbers, sizes, {"names": [printable(name) for name in names], "sets": encoded}
