"""`profdata coverage --html`."""

from __future__ import annotations

from profdata._base.hints import Sequence
from profdata._base.text import printable
from profdata._base.workers import Workers
from profdata._coverage.html.project_pages import write_project_pages
from profdata._coverage.html.style import Style
from profdata._coverage.project.model import Report
from profdata._coverage.project.sources import size_of_source
from profdata._io.inputs import Input
from profdata._pipeline.project import Watch


def write_html(
    folder: str, report: Report, title: str, failures: Sequence[str], workers: Workers, watch: Watch
) -> None:
    """`failures` are those of the gates, which the index shows."""

    def source(index: int) -> Input:
        path = report.files[index].path
        return Input(path, size=size_of_source(report.root, path))

    with watch(map(source, range(len(report.files)))) as advance:

        def written(index: int) -> None:
            if advance:
                advance(1, source(index).size, 0)

        write_project_pages(folder, report, Style(printable(title)), failures, workers, written)
