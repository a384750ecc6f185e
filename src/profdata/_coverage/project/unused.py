"""Takes the comments of unused functions out of what lcov files give.

Clang maps an inline function that a program does not use as one region, comments and all. Where
another shard has the function's code, those lines would look like code that never ran.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from profdata._base import optional
from profdata._coverage.kernels.report_tables import missed_gaps, rows_by_range
from profdata._coverage.project.markers import edges_of
from profdata._coverage.project.model import ProjectFile, picked

_LITERAL_OR_COMMENT = rb"""(?s)"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|(//[^\n]*|/\*.*?\*/)"""


def without_unused_comments(file: ProjectFile, source: bytes) -> ProjectFile:
    """Leave out the lines of a function that one input passes over and only such a region has.

    The sign of such a region is a count on a line without code. What lies next to that line in the
    same gap, such as an `#if 0` block, goes too, unless some input tells the two apart.
    """
    starts = [function.line for function in file.functions]
    gaps = [
        range(first, stop)
        for first, stop in missed_gaps(*file.lines, file.gaps.first, file.gaps.stop)
        if bisect_left(starts, first) == bisect_left(starts, stop)
    ]
    if not gaps or file.path.endswith(".rs"):
        return file
    blank = _lines_without_code(source)
    # Before release 12, Clang counted such lines in every function.
    if any(count and line in blank for line, count in zip(*file.lines, strict=True)):
        return file
    edges = sorted({*file.gaps.first, *file.gaps.stop})
    dropped: list[range] = []
    for gap in gaps:
        lines = [range(line, line + 1) for line in gap if line in blank]
        is_undivided = bisect_right(edges, gap.start) == bisect_left(edges, gap.stop)
        dropped += [gap] if lines and is_undivided else lines
    kept = rows_by_range(file.lines.numbers, edges_of(dropped), False)
    return file._replace(lines=picked(file.lines, kept))


def _lines_without_code(source: bytes) -> set[int]:
    def without_comment(token: optional.re.Match[bytes]) -> bytes:
        return b"\n" * token[0].count(b"\n") if token[1] else token[0]

    lines = optional.re.sub(_LITERAL_OR_COMMENT, without_comment, source).split(b"\n")
    return {number for number, line in enumerate(lines, 1) if not line.strip()}
