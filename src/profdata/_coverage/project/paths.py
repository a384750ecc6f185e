"""Turns the paths that compilers recorded into the report's, and chooses among them."""

from __future__ import annotations

import os
import posixpath
from collections import Counter

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.functions import cache
from profdata._base.hints import Collection, Iterator, Sequence
from profdata._base.text import counted

# Bazel, and builds that copy it, record the working directory under this name.
_WORKING_DIRECTORY = "/proc/self/cwd/"
_CRATES = optional.pattern(r"/registry/src/|/git/checkouts/|^/rustc/")
_WILDCARDS = optional.pattern(r"(\*\*/|\*+|\?|\[!?[^\]/]+\])")


def git_top_level(folder: str) -> str | None:
    """The nearest folder, from this one upwards, that has a `.git`."""
    folder = os.path.abspath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def default_root() -> str:
    """The top of the git work tree, or else the working directory."""
    return git_top_level(os.curdir) or os.getcwd()


def portable(path: str) -> str:
    """With forward slashes and without `.` and `..`, whichever system recorded it."""
    # Windows puts `\\?\` before a path that may be long.
    return posixpath.normpath(path.replace("\\", "/").removeprefix("//?/"))


def _has_drive(path: str) -> bool:
    return path[1:3] in (":/", ":\\") and path[0].isascii() and path[0].isalpha()


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or _has_drive(path)


def is_outside(path: str) -> bool:
    """Whether a path of the report is not under the root."""
    return _is_absolute(path)


def _expression(pattern: str) -> str:
    """`*` matches any characters, slashes too, but as few as it can. `**/` may match none."""
    parts = _WILDCARDS.split(pattern)
    parts[::2] = map(optional.re.escape, parts[::2])
    parts[1::2] = map(_wildcard_expression, parts[1::2])
    return "".join(parts)


def _wildcard_expression(wildcard: str) -> str:
    if wildcard.startswith("["):
        members = optional.re.escape(wildcard[1:-1].removeprefix("!")).replace(r"\-", "-")
        return f"[{'^' if wildcard[1] == '!' else ''}{members}]"
    return {"**/": "(?:.*?/)??", "?": "[^/]"}.get(wildcard, ".*?")


def check_pattern(pattern: str) -> str:
    """Raises ValueError for a glob that cannot be used."""
    try:
        optional.re.compile(_expression(portable(pattern)))
    except optional.re.error as cause:
        raise ValueError(f"'{pattern}' is not a valid pattern: {cause.msg}") from None
    if not pattern:
        raise ValueError("a pattern cannot be empty")
    return pattern


class _Pattern:
    """Matches a path, or one of the folders above it, and remembers whether it ever did."""

    def __init__(self, option: str, given: str, expression: str) -> None:
        self.option = option
        self._description = f"--{option} '{given}'"
        self._expression = expression + r"(?:/|\Z)"
        self._has_matched = False

    def rest_of(self, path: str) -> str | None:
        """What follows the part that matches, or None."""
        flags = optional.re.DOTALL | (optional.re.IGNORECASE if _has_drive(path) else 0)
        match = optional.re.match(self._expression, path, flags)
        self._has_matched |= match is not None
        return match and path[match.end() :]

    def warn_if_idle(self, warn: Warn) -> None:
        if not self._has_matched:
            warn(Diagnostic("no-match", f"{self._description} matches no source file"))


class _Glob(_Pattern):
    """A pattern of `--sources` or `--omit`."""

    def __init__(self, option: str, given: str, root: str) -> None:
        glob = portable(given)
        if glob.partition("/")[0] in (".", ".."):
            glob = portable(posixpath.join(optional.glob.escape(root), glob))
        self.is_absolute = _is_absolute(glob)
        # As in .gitignore, a name without a slash matches at any depth. So does `*/tests/*`.
        if glob.startswith("*/") or ("/" not in glob and not given.startswith(("./", ".\\"))):
            glob = "**/" + glob.removeprefix("*/")
        super().__init__(option, given, _expression(glob.rstrip("/")))
        self._root = root

    def matches(self, path: str) -> bool:
        is_relative = not _is_absolute(path)
        whole = posixpath.join(self._root, path) if self.is_absolute and is_relative else path
        return self.rest_of(whole) is not None


class SourcePaths:
    """Applies `--root`, `--map-path`, `--sources` and `--omit`."""

    def __init__(
        self,
        root: str,
        maps: Sequence[tuple[str, str]] = (),
        sources: Sequence[str] = (),
        omit: Sequence[str] = (),
    ) -> None:
        self.root = portable(os.path.abspath(root))
        self._prefix = posixpath.join(self.root, "")
        self._is_here = self.root == portable(os.getcwd())
        self.outside: set[str] = set()
        """The paths that were left out only because they are not under the root."""
        self._real_folder = cache(lambda folder: portable(os.path.realpath(folder)))
        self._maps = [
            (_Pattern("map-path", old, _expression(portable(old).rstrip("/"))), new)
            for old, new in maps
        ]
        self._sources = [_Glob("sources", glob, self.root) for glob in sources]
        self._omit = [_Glob("omit", glob, self.root) for glob in omit]

    def of_recorded(self, recorded: str) -> str:
        """The path in the report of a file as a mapping or an lcov file names it."""
        path = portable(recorded)
        for pattern, new in self._maps:
            if (rest := pattern.rest_of(path)) is not None:
                return self.of_local(os.path.abspath(os.path.join(new, rest)))
        path = path.removeprefix(_WORKING_DIRECTORY)
        # A relative path starts from the root, unless it leads to a file only from where we are.
        if not (self._is_here or os.path.isabs(path) or os.path.exists(self._prefix + path)):
            path = os.path.abspath(path) if os.path.exists(path) else path
        return self.of_local(path)

    def of_local(self, path: str) -> str:
        """A path as the report has it: relative to the root, or absolute if it is outside."""
        if not _is_absolute(path := portable(path)):
            path = portable(self._prefix + path) if path[0] == "." else self._prefix + path
        if path.startswith(self._prefix):
            return path.removeprefix(self._prefix)
        if os.path.isabs(path) and "\0" not in path:
            # The build, or this command, may have reached the root through a symbolic link.
            folder, name = posixpath.split(path)
            real = posixpath.join(self._real_folder(folder), name)
            if real.startswith(prefix := posixpath.join(self._real_folder(self.root), "")):
                return real.removeprefix(prefix)
        return path

    def is_wanted(self, path: str) -> bool:
        """Whether the report is to have this file. Only an absolute glob reaches outside."""
        outside = is_outside(path)
        if not (outside or self._omit or self._sources):
            return True
        # Every glob is tried, so that none is reported as idle because another came first.
        omitting = [glob for glob in self._omit if glob.matches(path)]
        reaching = (glob for glob in self._sources if glob.is_absolute or not outside)
        naming = [glob for glob in reaching if glob.matches(path)]
        if outside and not (naming or omitting):
            self.outside.add(path)
        return not omitting and bool(naming or not (outside or self._sources))

    def warn_of_likely_mistakes(self, warn: Warn, excused: Collection[str]) -> None:
        """Of patterns that matched nothing, and of another machine's copy of the sources.

        Call it once every path has been seen. The patterns of the `excused` options may be idle.
        """
        for pattern in (*(pattern for pattern, _ in self._maps), *self._sources, *self._omit):
            if pattern.option not in excused:
                pattern.warn_if_idle(warn)
        here = os.curdir if self._is_here else self.root
        for folder, count in self._copies_of_root():
            message = f"{counted(count, 'source')} in {folder} left out, as outside the root"
            hint = f"if these are the project's own, add --map-path '{folder}={here}'"
            warn(Diagnostic("sources-outside-root", message, hint=hint))

    def _copies_of_root(self) -> Iterator[tuple[str, int]]:
        """The folders outside whose files are mostly under the root too, and their numbers."""
        totals: Counter[str] = Counter()
        alike: Counter[str] = Counter()
        # Every crate has a src/lib.rs, so those of the dependencies prove nothing.
        for path in (path for path in self.outside if not _CRATES.search(path)):
            slashes = [index for index in range(1, len(path)) if path[index] == "/"]
            totals.update(path[:slash] for slash in slashes)
            for slash in slashes:
                if os.path.isfile(os.path.join(self.root, path[slash + 1 :])):
                    alike[path[:slash]] += 1
                    break
        return ((each, totals[each]) for each in sorted(alike) if 2 * alike[each] >= totals[each])


def meant_by(name: str, paths: Collection[str], root: str) -> list[str]:
    """The paths of a report that a user may mean: from here, from the root, or by their end."""
    local = SourcePaths(root).of_local
    for path in (local(os.path.abspath(name)), local(name)):
        if path in paths:
            return [path]
    return sorted(path for path in paths if path.endswith(f"/{portable(name)}"))
