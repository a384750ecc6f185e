"""Which files a report is about, and where their text is."""

from __future__ import annotations

import os

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn
from profdata._base.functions import lru_cache
from profdata._base.hints import Callable, Iterator, Sequence
from profdata._base.text import to_bytes, to_text
from profdata._coverage.paths import without_dots
from profdata._io.streams import read_as_stored

# Each use of a macro shows its header again, and a few headers hold most macros.
_FILES_KEPT = 64


class Sources:
    """Finds the text of the files that mappings name. Threads may share it."""

    def __init__(self, equivalences: Sequence[tuple[str, str]] = ()) -> None:
        """Each equivalence is a recorded folder and a local one. The first that fits counts."""
        self._equivalences = [(_as_prefix(old), _as_prefix(new)) for old, new in equivalences]
        self.problems: dict[bytes, Diagnostic] = {}
        """Why each file that was asked for could not be read."""
        self.lines: Callable[[bytes], list[bytes] | None] = lru_cache(_FILES_KEPT)(self._lines)
        """A file's lines without their ends, or None."""

    def local_path(self, path: bytes) -> str:
        """Where the source lies on this machine, after `-path-equivalence`."""
        folded = _with_slashes(without_dots(path))
        for old, new in self._equivalences:
            if folded.startswith(old):
                return to_text(new + folded[len(old) :])
        return to_text(path)

    def text(self, path: bytes) -> bytes | None:
        """A file's content, or None."""
        # As an absolute path, no recorded name is taken for a URL or for standard input.
        local = self.local_path(path)
        try:
            if "\0" not in local and os.path.isfile(local):
                return read_as_stored(os.path.abspath(local))
            reason = "No such file or directory"
        except ProfileError as problem:
            reason = problem.diagnostic.message
        hint = "-path-equivalence=FROM,TO finds sources that have moved"
        self.problems[path] = Diagnostic("source-missing", reason, file=local, hint=hint)
        return None

    def _lines(self, path: bytes) -> list[bytes] | None:
        text = self.text(path)
        if text is None:
            return None
        lines = text.replace(b"\r\n", b"\n").split(b"\n")
        return lines if lines[-1] else lines[:-1]

    def named(self, words: Sequence[str], paths: Sequence[bytes], warn: Warn) -> list[bytes]:
        """Those of the sorted `paths` that the words name, as files or by a folder above them.

        A word may give the recorded path or the local one.
        """
        places = {
            path: {os.path.abspath(self.local_path(path)), os.path.abspath(to_text(path))}
            for path in paths
        }
        by_place: dict[str, list[bytes]] = {}
        for path, spellings in places.items():
            for place in {above for each in spellings for above in _upwards(each)}:
                by_place.setdefault(place, []).append(path)
        chosen: list[bytes] = []
        for word in words:
            found = by_place.get(os.path.abspath(word), [])
            if not (found or os.path.exists(word)):
                message = "Source file doesn't exist, proceeded by ignoring it."
                warn(Diagnostic("source-missing", message, file=word))
            chosen += found
        return list(dict.fromkeys(chosen))


def _upwards(path: str) -> Iterator[str]:
    """The path, and each folder above it."""
    yield path
    while (folder := os.path.dirname(path)) != path:
        yield (path := folder)


def _with_slashes(path: bytes) -> bytes:
    return path.replace(b"\\", b"/")


def _as_prefix(folder: str) -> bytes:
    folded = _with_slashes(without_dots(to_bytes(folder)))
    return b"" if folded == b"." else folded.removesuffix(b"/") + b"/"
