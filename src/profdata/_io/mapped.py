"""Maps a large file into memory in place of reading it, where the command has allowed that.

Reading a file of 24 MB into new memory can take a third of the time of `show`. But a mapped file
that shrinks ends the process. So the library never maps, and the command maps only files of a kind
that instrumented programs never write.
"""

from __future__ import annotations

import io
import os

from profdata._base import optional, thresholds
from profdata._base.hints import TYPE_CHECKING, Callable
from profdata._base.text import printable

if TYPE_CHECKING:
    from profdata._native import mapping
else:
    mapping = optional.later("profdata._native.mapping")

_allowed_starts: list[Callable[[], bytes]] = []


def allow_mapping(start: Callable[[], bytes]) -> None:
    """From now on, map files that begin with `start()`. Nothing may write to them meanwhile."""
    _allowed_starts.append(start)


def mapped(file: io.FileIO, name: str, size: int) -> memoryview | None:
    """The whole file, which had `size` bytes when it was listed. None if it is to be read."""
    if size < thresholds.MAPPED_FILE_BYTES or os.name == "nt":
        return None
    descriptor = file.fileno()
    starts = (start() for start in _allowed_starts)
    if not any(os.pread(descriptor, len(start), 0) == start for start in starts):
        return None
    complaint = f"error: {printable(name)}: the file shrank while it was read [io-error]\n"
    whole = mapping.MappedFile(descriptor, os.fstat(descriptor).st_size, complaint.encode())
    return memoryview(whole) if len(whole) else None
