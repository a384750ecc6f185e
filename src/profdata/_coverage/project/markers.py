"""Leaves out the code that lcov's `LCOV_EXCL_*` markers name."""

from __future__ import annotations

from bisect import bisect_right

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Iterable
from profdata._coverage.kernels.report_tables import packed_lines, rows_by_range, unpacked_lines
from profdata._coverage.model import Lines
from profdata._coverage.project.model import ProjectFile, Table, picked
from profdata._native.column import Column

_MARKER = optional.pattern(rb"LCOV_EXCL_(BR_)?(LINE|START|STOP)\b")
_AFTER_THE_LAST_LINE = 2**32


def without_marked_code(file: ProjectFile, source: bytes, warn: Warn) -> ProjectFile:
    """A function, region, branch or decision goes with the line on which it starts."""
    code_ranges, branch_ranges = _marked_ranges(source, file.path, warn)
    code, branches = edges_of(code_ranges), edges_of(code_ranges + branch_ranges)
    tests = {
        test: packed_lines(*_outside(Lines(*unpacked_lines(packed)), code))
        for test, packed in file.tests.items()
    }
    return file._replace(
        lines=_outside(file.lines, code),
        functions=tuple(each for each in file.functions if not _holds(code, each.line)),
        branches=_outside(file.branches, branches),
        regions=_outside(file.regions, code),
        decisions=tuple(each for each in file.decisions if not _holds(branches, each.line)),
        tests={test: packed for test, packed in tests.items() if packed},
    )


def edges_of(ranges: Iterable[range]) -> Column:
    """Ranges of lines, which may overlap, as `rows_by_range` takes them."""
    edges: list[int] = []
    for lines in sorted(ranges, key=lambda lines: lines.start):
        if edges and lines.start <= edges[-1]:
            edges[-1] = max(edges[-1], lines.stop)
        else:
            edges += (lines.start, lines.stop)
    return Column(edges)


def _marked_ranges(source: bytes, path: str, warn: Warn) -> tuple[list[range], list[range]]:
    """The lines to leave out, and those whose branches to leave out.

    As in lcov, a section includes the line of its START and not that of its STOP.
    """
    ranges: dict[bytes, list[range]] = {b"": [], b"BR_": []}
    opened: dict[bytes, int] = {}
    line, offset = 1, 0
    for marker in _MARKER.finditer(source):
        line += source.count(b"\n", offset, marker.start())
        offset = marker.start()
        kind, word = marker[1] or b"", marker[2]
        if word == b"LINE":
            ranges[kind].append(range(line, line + 1))
        elif word == b"START":
            opened.setdefault(kind, line)
        elif kind in opened:
            start = opened.pop(kind)
            ranges[kind].append(range(start, max(line, start + 1)))
        else:
            message = f"{marker[0].decode()} ends no section"
            warn(Diagnostic("unpaired-marker", message, file=path, line=line))
    for kind, start in opened.items():
        ranges[kind].append(range(start, _AFTER_THE_LAST_LINE))
        message = f"LCOV_EXCL_{kind.decode()}START has no STOP, so it holds to the end of the file"
        warn(Diagnostic("unpaired-marker", message, file=path, line=start))
    return ranges[b""], ranges[b"BR_"]


def _outside(table: Table, edges: Column) -> Table:
    return picked(table, rows_by_range(table[0], edges, False))


def _holds(edges: Column, line: int) -> bool:
    return bisect_right(edges.view(), line) % 2 == 1
