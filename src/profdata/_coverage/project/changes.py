"""The lines of code that a patch, or the work since a git revision, adds or changes."""

from __future__ import annotations

import codecs
import os

from profdata._base import optional
from profdata._base.diagnostics import error
from profdata._base.hints import Iterable
from profdata._base.text import to_bytes, to_text
from profdata._coverage.kernels.report_tables import rows_by_range
from profdata._coverage.model import Lines
from profdata._coverage.project.markers import edges_of
from profdata._coverage.project.model import ProjectFile, picked
from profdata._coverage.project.paths import SourcePaths, git_top_level
from profdata._io.contents import read_text
from profdata._io.names import STANDARD_STREAM

Changes = dict[str, list[int]]
"""For each file, by its name in the patch, the numbers that the added lines have afterwards."""

# The user's configuration must not change the form of the patch. Deleted files have no lines.
_GIT_DIFF = (
    *("diff", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative"),
    *("--find-renames", "--diff-filter=d", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--submodule=short", "--merge-base", "--end-of-options"),
)


def read_changes(revision_or_patch: str, root: str) -> Changes:
    """A name that leads to a file is a patch. Anything else is given to git."""
    name = revision_or_patch
    is_patch = name == STANDARD_STREAM or (os.path.exists(name) and not os.path.isdir(name))
    text = read_text(name) if is_patch else _git_diff(name, root)
    # unidiff would take a carriage return for a part of the file's name.
    lines = [line.removesuffix("\r") + "\n" for line in text.removesuffix("\n").split("\n")]
    try:
        patch = optional.unidiff.patch.PatchSet(lines)
    except optional.unidiff.errors.UnidiffParseError as cause:
        raise error("bad-patch", f"not a unified diff: {str(cause).strip()}", file=name) from None
    if text.strip() and not patch:
        raise error("bad-patch", "not a unified diff: it names no file", file=name)
    changes: Changes = {}
    for file in patch:
        added = [line.target_line_no for hunk in file for line in hunk if line.is_added]
        changes.setdefault(_unquoted(file.target_file), []).extend(filter(None, added))
    return changes


def _git_diff(revision: str, root: str) -> str:
    """From where the revision and HEAD parted, to the work tree: what a pull request shows."""
    command = ["git", "-C", root, *_GIT_DIFF, revision, "--"]
    try:
        done = optional.subprocess.run(command, capture_output=True)
    except OSError as cause:
        message = f"'{revision}' is not a file, and git cannot be run: {cause.strerror}"
        raise error("bad-revision", message) from None
    if done.returncode:
        reason = to_text(done.stderr).strip().partition("\n")[0]
        if git_top_level(root) is None:
            reason = f"{root} is not in a git work tree"
        raise error(
            "bad-revision",
            f"'{revision}' is not a file, and git cannot compare with it: {reason}",
            hint="a shallow clone lacks the history: fetch the revision and its merge base",
        )
    return to_text(done.stdout)


def _unquoted(name: str) -> str:
    """git writes a name with unusual characters as a C string."""
    name = name.strip()
    if not (name.startswith('"') and name.endswith('"')):
        return name
    return to_text(codecs.decode(to_bytes(name[1:-1]), "unicode_escape").encode("latin-1"))


def changed_lines(
    changes: Changes, files: Iterable[ProjectFile], paths: SourcePaths
) -> dict[str, Lines]:
    """Of each file in the report, the changed lines that have code."""
    by_path = {file.path: file for file in files}
    folders = (git_top_level(paths.root) or paths.root, paths.root)
    ranges: dict[str, list[range]] = {}
    for name, numbers in changes.items():
        # git and `diff -r` put one folder before each name; `diff -u` on one file does not.
        names = (name[2:], name) if name.startswith("b/") else (name, name.partition("/")[2])
        meant = (paths.of_local(os.path.join(top, each)) for each in names for top in folders)
        for path in meant:
            if path in by_path:
                ranges.setdefault(path, []).extend(range(line, line + 1) for line in numbers)
            if path in by_path or os.path.isfile(os.path.join(paths.root, path)):
                break
    changed = {}
    for path in sorted(ranges):
        lines = by_path[path].lines
        if rows := rows_by_range(lines.numbers, edges_of(ranges[path]), True):
            changed[path] = picked(lines, rows)
    return changed
