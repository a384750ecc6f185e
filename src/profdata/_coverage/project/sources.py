"""Reads the source files that a report is about."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import TYPE_CHECKING, Sequence
from profdata._base.text import counted
from profdata._coverage.kernels.report_tables import count_line_feeds, has_marker
from profdata._coverage.project.model import ProjectFile
from profdata._io.read_ahead import read_regular_files
from profdata._io.streams import Reader, regular_size

if TYPE_CHECKING:
    from profdata._coverage.project import markers, uniting, unused
else:
    markers = optional.later("profdata._coverage.project.markers")
    uniting = optional.later("profdata._coverage.project.uniting")
    unused = optional.later("profdata._coverage.project.unused")


def _read_source(root: str, path: str) -> tuple[bytes, str]:
    location = os.path.join(root, path)
    # The name comes from a binary or an lcov file, and may be that of a pipe or a device.
    if (size := regular_size(location)) is None:
        return b"", "the source file is missing"
    try:
        return bytes(Reader().read(location, size)), ""
    except OSError as cause:
        return b"", f"the source file cannot be read: {cause.strerror}"


def read_sources(root: str, paths: Sequence[str]) -> list[tuple[bytes, str]]:
    """The content of each; or nothing, and why."""
    contents = read_regular_files([os.path.join(root, path) for path in paths])
    return [
        (content, "") if content else _read_source(root, path)
        for path, content in zip(paths, contents, strict=True)
    ]


def size_of_source(root: str, path: str) -> int:
    """In bytes, or 0 if it is missing."""
    return regular_size(os.path.join(root, path)) or 0


def shortfall(file: ProjectFile, content: bytes) -> str:
    """If the source lacks lines that have counts, a sentence that says so."""
    length = count_line_feeds(content) + (not content.endswith(b"\n") and bool(content))
    if file.last_line() <= length:
        return ""
    return (
        f"the source file is shorter than its mapping: it has {counted(length, 'line')},"
        f" and line {file.last_line():,} has a count"
    )


def checked_against_source(file: ProjectFile, source: tuple[bytes, str], warn: Warn) -> ProjectFile:
    """The file without what its markers leave out. A source that does not fit is a warning."""
    content, problem = source
    if problem:
        hint = "its counts are reported all the same; --root and --map-path say where sources are"
        warn(Diagnostic("source-missing", problem, file=file.path, hint=hint))
    elif problem := shortfall(file, content):
        hint = "report from the revision that was built"
        warn(Diagnostic("source-too-short", problem, file=file.path, hint=hint))
    if file.is_from_lcov:
        file = file._replace(functions=uniting.with_signatures_joined(file.functions, content))
        file = unused.without_unused_comments(file, content)
    return markers.without_marked_code(file, content, warn) if has_marker(content) else file
