"""Reads small local files many at a time, which halves the time to merge thousands of them."""

from __future__ import annotations

import os
from itertools import chain

from profdata._base import thresholds
from profdata._base.hints import Iterator, Sequence
from profdata._base.workers import Workers, ranges_of
from profdata._io.inputs import Input
from profdata._native.column import Column
from profdata._native.small_files import read_files


def read_regular_files(paths: Sequence[str]) -> list[bytes | None]:
    """The content of each. None if the file must be read in the usual way, if only to learn why."""
    try:
        names = b"".join([b"\0" if "\0" in path else os.fsencode(path) + b"\0" for path in paths])
    except UnicodeError:
        return [None] * len(paths)
    return read_files(names, None)


def read_ahead(inputs: Sequence[Input], workers: Workers) -> Iterator[tuple[Input, bytes | None]]:
    """The inputs in order, each with its content if a free thread has read that ahead."""
    small = thresholds.SMALL_FILE_BYTES

    def load(indexes: range) -> Iterator[tuple[Input, bytes | None]]:
        some = [inputs[index] for index in indexes]
        sizes = [
            each.size if each.size < small and each.loaded is None and "://" not in each.name else 0
            for each in some
        ]
        names = [each.location if size else "" for each, size in zip(some, sizes, strict=True)]
        paths = os.fsencode("\0".join([*names, ""]))
        return zip(some, read_files(paths, Column(sizes)), strict=True)

    pieces = ranges_of(len(inputs), thresholds.FILES_READ_TOGETHER)
    return chain.from_iterable(workers.map(load, pieces))
