"""Turns the paths and URLs that a user gives into the list of files to merge."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable, Iterator, Sequence

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import NamedTuple
from profdata._io.storage import (
    STANDARD_STREAM,
    TEMPORARY_SUFFIX,
    file_error,
    is_url,
    without_file_scheme,
)
from profdata._native.column import Column
from profdata._pipeline.families import Model


class Input(NamedTuple):
    """A file, unless its content or its model is already in memory."""

    name: str
    weight: int = 1
    size: int = 0
    """0 if it is not known, as for a pipe."""
    loaded: bytes | Model | None = None
    path: str = ""
    """Where to read it, if `name` does not lead there from the process that does."""


class PackedInputs(Sequence[Input]):
    """Takes little more than the text of the names, which is all that a merge keeps of a file.

    It holds inputs as they are given, without a `path`, and takes no slices.
    """

    def __init__(self) -> None:
        self._text = bytearray()
        # For each input: where its name starts, its weight and its size. Then where the text ends.
        self._rows = Column([0])
        self._loaded: dict[int, bytes | Model] = {}

    def extend(self, inputs: Iterable[Input]) -> None:
        for given in inputs:
            if given.loaded is not None:
                self._loaded[len(self)] = given.loaded
            self._text += given.name.encode("utf-8", "surrogatepass")
            self._rows.extend((given.weight, given.size, len(self._text)))

    def __len__(self) -> int:
        return len(self._rows) // 3

    def __getitem__(self, index: int) -> Input:  # type: ignore[override]
        index += len(self) if index < 0 else 0
        rows, at = self._rows, 3 * index
        start, weight, size, end = rows[at], rows[at + 1], rows[at + 2], rows[at + 3]
        name = self._text[start:end].decode("utf-8", "surrogatepass")
        return Input(name, weight, size, self._loaded.get(index), "")


def expand(given: Iterable[Input], warn: Warn, *, output: str | None = None) -> Sequence[Input]:
    """A directory stands for the files below it, except `output`. A missing path is fatal."""
    output = output and without_file_scheme(output)
    if output and is_url(output):
        from profdata._io.remote import check_output

        check_output(output)
    skipped = os.stat(output) if output and os.path.isfile(output) else None
    inputs = PackedInputs()
    for each in given:
        name = without_file_scheme(each.name)
        if each.loaded is not None or name == STANDARD_STREAM:
            inputs.extend([each])
        elif is_url(name):
            inputs.extend(_remote_files(name, each.weight, output, warn))
        else:
            inputs.extend(_local_files(name, each.weight, skipped, warn))
    return inputs


def _local_files(
    name: str, weight: int, output: os.stat_result | None, warn: Warn
) -> Iterator[Input]:
    try:
        status = os.stat(name)
        if not stat.S_ISDIR(status.st_mode):
            yield Input(name, weight, status.st_size if stat.S_ISREG(status.st_mode) else 0)
            return
        for path, found in _files_below(name, [status]):
            if _is_wanted(path, bool(output and os.path.samestat(found, output)), warn):
                yield Input(path, weight, found.st_size)
    except OSError as cause:
        raise file_error(cause, cause.filename or name) from None


def _remote_files(url: str, weight: int, output: str | None, warn: Warn) -> Iterator[Input]:
    from profdata._io import remote

    if (size := remote.size_of(url)) is not None:
        yield Input(url, weight, size)
        return
    for found, size in remote.files_below(url):
        if _is_wanted(found, bool(output and remote.is_same(found, output)), warn):
            yield Input(found, weight, size)


def _is_wanted(path: str, is_output: bool, warn: Warn) -> bool:
    if is_output:
        reason = "it is the output of this merge; name it as an input to add to it"
    elif path.endswith(TEMPORARY_SUFFIX):
        reason = "it is the unfinished output of a merge"
    else:
        return True
    warn(Diagnostic("input-skipped", f"left out: {reason}", file=path))
    return False


def _files_below(folder: str, above: list[os.stat_result]) -> Iterator[tuple[str, os.stat_result]]:
    """In order of name, so that the same record wins a clash on every file system."""
    prefix = os.path.join(folder, "")
    for name in sorted(os.listdir(folder)):
        try:
            status = os.stat(prefix + name)
        except OSError as cause:
            # A link that dangles or loops is no file.
            if cause.errno in (errno.ENOENT, errno.ELOOP):
                continue
            raise
        if stat.S_ISREG(status.st_mode):
            yield prefix + name, status
        elif stat.S_ISDIR(status.st_mode) and not any(os.path.samestat(status, up) for up in above):
            yield from _files_below(prefix + name, [*above, status])
