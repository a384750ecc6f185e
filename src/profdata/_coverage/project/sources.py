"""Reads the source files that a report is about."""

from __future__ import annotations

import os

from profdata._base import optional, thresholds
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import TYPE_CHECKING, Callable, Container, NamedTuple, Sequence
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

# So many files take about a quarter of a millisecond, which the main thread may have to wait.
_FILES_AT_A_TIME = 16


class Source(NamedTuple):
    """What a report needs to know of a source file."""

    line_count: int
    has_marker: bool = False
    content: bytes = b""
    problem: str = ""
    """Why it could not be read."""


def _source_of(content: bytes) -> Source:
    line_count = count_line_feeds(content) + (not content.endswith(b"\n") and bool(content))
    return Source(line_count, has_marker(content), content)


def _read_source(root: str, path: str) -> Source:
    location = os.path.join(root, path)
    # The name comes from a binary or an lcov file, and may be that of a pipe or a device.
    if (size := regular_size(location)) is None:
        return Source(0, problem="the source file is missing")
    try:
        return _source_of(bytes(Reader().read(location, size)))
    except OSError as cause:
        return Source(0, problem=f"the source file cannot be read: {cause.strerror}")


def read_sources(root: str, paths: Sequence[str]) -> list[Source]:
    """Each with its content."""
    contents = read_regular_files([os.path.join(root, path) for path in paths])
    return [
        _source_of(content) if content else _read_source(root, path)
        for path, content in zip(paths, contents, strict=True)
    ]


class Sources:
    """Reads sources early, while a core is idle. Of most, a report needs only the length."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._expected: list[str] = []
        self._without_markers: dict[str, Source] = {}

    def expect(self, path: str) -> None:
        """The report is likely to have this file."""
        self._expected.append(path)

    def preparation(self, goes_on: Callable[[], bool]) -> Callable[[], None] | None:
        """A job that reads the expected files. None if they are too few to repay a thread."""

        def prepare() -> None:
            while self._expected and goes_on():
                paths = self._expected[-_FILES_AT_A_TIME:]
                del self._expected[-_FILES_AT_A_TIME:]
                for path, source in zip(paths, read_sources(self._root, paths), strict=True):
                    if not (source.has_marker or source.problem):
                        self._without_markers[path] = Source(source.line_count)

        return prepare if len(self._expected) > thresholds.SOURCES_READ_EARLY else None

    def read(self, paths: Sequence[str], whole: Container[str]) -> list[Source]:
        """Only those that have markers, or are among `whole`, are sure to have their content."""
        known = self._without_markers
        unread = [path for path in paths if path not in known or path in whole]
        fresh = dict(zip(unread, read_sources(self._root, unread), strict=True)) if unread else {}
        return [fresh.get(path) or known[path] for path in paths]


def size_of_source(root: str, path: str) -> int:
    """In bytes, or 0 if it is missing."""
    return regular_size(os.path.join(root, path)) or 0


def shortfall(file: ProjectFile, source: Source) -> str:
    """If the source lacks lines that have counts, a sentence that says so."""
    if file.last_line() <= source.line_count:
        return ""
    return (
        "the source file is shorter than its mapping:"
        f" it has {counted(source.line_count, 'line')}, and line {file.last_line():,} has a count"
    )


def check_against_source(file: ProjectFile, source: Source, warn: Warn) -> None:
    """A source that is missing or does not fit is a warning."""
    if source.problem:
        hint = "its counts are reported all the same; --root and --map-path say where sources are"
        warn(Diagnostic("source-missing", source.problem, file=file.path, hint=hint))
    elif problem := shortfall(file, source):
        hint = "report from the revision that was built"
        warn(Diagnostic("source-too-short", problem, file=file.path, hint=hint))


def fitted_to_source(file: ProjectFile, source: Source, warn: Warn) -> ProjectFile:
    """The file without what its markers leave out, or what an lcov file wrongly counts."""
    content = source.content
    if file.is_from_lcov:
        file = file._replace(functions=uniting.with_signatures_joined(file.functions, content))
        file = unused.without_unused_comments(file, content)
    return markers.without_marked_code(file, content, warn) if source.has_marker else file
