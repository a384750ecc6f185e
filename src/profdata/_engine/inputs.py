"""Turns the paths that a user gives into the list of files to merge."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.storage import STANDARD_STREAM, TEMPORARY_SUFFIX, file_error
from profdata._model.families import Model


class Input(NamedTuple):
    """A file, unless its content or its model is already in memory."""

    name: str
    weight: int = 1
    size: int = 0
    loaded: bytes | Model | None = None


def expand(given: Iterable[Input], warn: Warn, *, output: str | None = None) -> list[Input]:
    """A directory stands for the files below it, except `output`. A missing path is fatal."""
    skipped = os.stat(output) if output and os.path.isfile(output) else None
    inputs = []
    for each in given:
        if each.loaded is not None or each.name == STANDARD_STREAM:
            inputs.append(each)
            continue
        try:
            status = os.stat(each.name)
            if not stat.S_ISDIR(status.st_mode):
                inputs.append(Input(each.name, each.weight, status.st_size))
                continue
            for path, found in _files_below(each.name, [status]):
                if reason := _reason_to_skip(path, found, skipped):
                    warn(Diagnostic("input-skipped", f"left out: {reason}", file=path))
                else:
                    inputs.append(Input(path, each.weight, found.st_size))
        except OSError as cause:
            raise file_error(cause, cause.filename or each.name) from None
    return inputs


def _reason_to_skip(path: str, found: os.stat_result, output: os.stat_result | None) -> str | None:
    if output and os.path.samestat(found, output):
        return "it is the output of this merge; name it as an input to add to it"
    if path.endswith(TEMPORARY_SUFFIX):
        return "it is the unfinished output of a merge"
    return None


def _files_below(folder: str, above: list[os.stat_result]) -> Iterator[tuple[str, os.stat_result]]:
    """In order of name, so that the same record wins a clash on every file system."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.is_file():
            yield entry.path, entry.stat()
        elif entry.is_dir() and not any(os.path.samestat(entry.stat(), up) for up in above):
            yield from _files_below(entry.path, [*above, entry.stat()])
