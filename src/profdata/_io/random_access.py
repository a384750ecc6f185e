"""Reads parts of a file that may be too large to load, such as an executable."""

from __future__ import annotations

import io
from _thread import allocate_lock
from contextlib import contextmanager

from profdata._base.hints import Callable, Iterator
from profdata._io.names import file_error, without_secrets
from profdata._io.streams import open_stream


class RandomAccess:
    """A range of a file or of memory. `name` is for messages. Threads may share one."""

    def __init__(
        self, name: str, size: int, read: Callable[[int, int], bytes], start: int = 0
    ) -> None:
        self.name = name
        self.size = size
        self.start = start
        """Where the range begins in the whole file."""
        self._read = read

    def read(self, offset: int, size: int) -> bytes:
        """The bytes at `offset`; fewer than `size` where the range ends first."""
        size = min(size, self.size - offset)
        return self._read(self.start + offset, size) if size > 0 else b""

    def part(self, offset: int, size: int, name: str) -> RandomAccess:
        """A range that the caller has found to lie within this one."""
        return RandomAccess(name, size, self._read, self.start + offset)


def in_memory(content: bytes | memoryview, name: str) -> RandomAccess:
    """Bytes that are already loaded, behind the same interface as a file."""
    return RandomAccess(name, len(content), lambda at, size: bytes(content[at : at + size]))


@contextmanager
def open_random_access(path: str) -> Iterator[RandomAccess]:
    """A file or URL, readable until the block ends. A pipe cannot seek, so it is read whole."""
    position = allocate_lock()

    def read(start: int, size: int) -> bytes:
        try:
            with position:
                stream.seek(start)
                return stream.read(size)
        except OSError as cause:
            raise file_error(cause, path) from None

    with open_stream(path, seeking=True) as stream:
        try:
            if stream.seekable():
                opened = RandomAccess(without_secrets(path), stream.seek(0, io.SEEK_END), read)
            else:
                opened = in_memory(stream.read(), without_secrets(path))
        except OSError as cause:
            raise file_error(cause, path) from None
        yield opened
