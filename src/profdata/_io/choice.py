"""Chooses by name among the files inside folders, archives and remote folders."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic
from profdata._base.hints import Iterable, Iterator, Sequence
from profdata._io import names

# File managers leave these in any folder that a person has looked at.
_DESKTOP_FILES = frozenset((".DS_Store", "Thumbs.db", "desktop.ini"))
APPLE_DOUBLE_MAGIC = b"\x00\x05\x16\x07"
"""Starts the file `._NAME`, in which macOS keeps the attributes of NAME."""

_ARCHIVE_SUFFIXES = (
    *(".zip", ".tar", ".tgz", ".txz", ".tbz", ".tbz2", ".tzst"),
    *(".tar.gz", ".tar.xz", ".tar.bz2", ".tar.zst", ".tar.zstd"),
)


def is_desktop_file(base_name: str) -> bool:
    """Whether a file of this name only records how a folder is displayed."""
    return base_name in _DESKTOP_FILES


class NameChoice:
    """The patterns of `--include` and `--exclude`, and what they have done so far.

    A pattern matches the end of a file's path, or of the path of a folder or archive that holds
    the file. The part of the path that the user typed is never matched alone.
    """

    def __init__(self, include: Iterable[str] = (), exclude: Iterable[str] = ()) -> None:
        self.include = tuple(include)
        self.exclude = tuple(exclude)
        self.left_out: set[str] = set()
        """The names of the files that were not taken."""
        self._matched: set[str] = set()

    def takes(self, name: str, typed: int, *, is_folder: bool = False) -> bool:
        """Whether to read what was found below the first `typed` characters of its name."""
        parts = _parts(name)
        ends = range(len(_parts(name[:typed])) + 1, len(parts) + 1)
        included, excluded = (
            {each for each in patterns if _matches(_parts(each), parts, ends)}
            for patterns in (self.include, self.exclude)
        )
        self._matched.update(included, excluded)
        # The files that are wanted may be inside an archive, whose own name is not.
        holds_files = is_folder or name.lower().endswith(_ARCHIVE_SUFFIXES)
        if excluded or (self.include and not included and not holds_files):
            self.left_out.add(name)
            return False
        return True

    def absorb(self, other: NameChoice) -> None:
        """Take in what a copy has done in another process."""
        self.left_out |= other.left_out
        self._matched |= other._matched

    def warnings(self) -> Iterator[Diagnostic]:
        """One for each pattern that has matched nothing. Ask once all archives have been read."""
        for option, patterns in (("include", self.include), ("exclude", self.exclude)):
            for pattern in dict.fromkeys(patterns):
                if pattern not in self._matched:
                    yield Diagnostic(
                        "no-match",
                        f"the {option} pattern '{pattern}' matches no file in a folder or archive",
                    )


def _parts(path: str) -> list[str]:
    path = path.replace("\\", "/") if names.WINDOWS else path
    return [part for part in path.split("/") if part not in ("", ".")]


def _matches(pattern: Sequence[str], parts: Sequence[str], ends: Iterable[int]) -> bool:
    """Whether the pattern matches the parts just before one of the places in `ends`."""
    fnmatchcase = optional.fnmatch.fnmatchcase
    for wanted in reversed(pattern):
        if wanted == "**":
            ends = range(max(ends, default=-1) + 1)
        else:
            ends = [end - 1 for end in ends if end and fnmatchcase(parts[end - 1], wanted)]
    return bool(pattern and ends)
