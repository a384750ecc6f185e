"""Cobertura's XML, as its coverage-04.dtd defines it. A folder is a package, a file a class."""

from __future__ import annotations

import posixpath

from profdata._base import optional
from profdata._base.hints import Iterator
from profdata._base.text import printable
from profdata._base.version import VERSION
from profdata._coverage.kernels.report_text import cobertura_lines
from profdata._coverage.model import Tally, Totals, added
from profdata._coverage.project.model import ProjectFile, Report
from profdata._coverage.project.names import names_of

# XML cannot hold these two, nor the controls that `printable` spells out.
_NOT_IN_XML = {0xFFFE: "\\ufffe", 0xFFFF: "\\uffff"}


def cobertura_text(report: Report, timestamp: int) -> Iterator[bytes | memoryview]:
    """`timestamp` is in seconds since 1970."""
    lines, branches = report.totals.lines, report.totals.branches
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<coverage {_rates(report.totals)} lines-covered="{lines.covered}"'
        f' lines-valid="{lines.total}" branches-covered="{branches.covered}"'
        f' branches-valid="{branches.total}" version="profdata {VERSION}"'
        f' timestamp="{timestamp}">\n'
        f"<sources><source>{_text(report.root)}</source></sources>\n<packages>\n"
    ).encode()
    packages: dict[str, list[tuple[ProjectFile, Totals]]] = {}
    for file, totals in zip(report.files, report.file_totals, strict=True):
        packages.setdefault(posixpath.dirname(file.path), []).append((file, totals))
    for folder, members in packages.items():
        name = _text(folder.strip("/").replace("/", ".") or ".")
        rates = _rates(added(totals for _, totals in members))
        yield f'<package name="{name}" {rates}>\n<classes>\n'.encode()
        for file, totals in members:
            yield b"".join(_class(file, totals))
        yield b"</classes>\n</package>\n"
    yield b"</packages>\n</coverage>\n"


def _class(file: ProjectFile, totals: Totals) -> Iterator[bytes | memoryview]:
    path = _text(file.path)
    methods = "".join(
        f'<method name="{_text(name)}" signature=""'
        f' line-rate="{int(function.hits > 0)}" branch-rate="{int(function.hits > 0)}"'
        f' complexity="0"><lines><line number="{function.line}" hits="{function.hits}"/></lines>'
        "</method>\n"
        for function, name in zip(file.functions, names_of(file.functions), strict=True)
    )
    yield f'<class name="{path}" filename="{path}" {_rates(totals)}>\n'.encode()
    yield f"<methods>\n{methods}</methods>\n<lines>\n".encode()
    yield cobertura_lines(*file.lines, file.branches.line, file.branches.counts)
    yield b"</lines>\n</class>\n"


def _rates(totals: Totals) -> str:
    return (
        f'line-rate="{_rate(totals.lines)}" branch-rate="{_rate(totals.branches)}" complexity="0"'
    )


def _rate(tally: Tally) -> str:
    """Cobertura calls nothing to cover fully covered."""
    return f"{tally.covered / tally.total if tally.total else 1:.6f}"


def _text(text: str) -> str:
    allowed = text if text.isprintable() else printable(text).translate(_NOT_IN_XML)
    return optional.html.escape(allowed)
