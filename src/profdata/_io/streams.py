"""Opens files for reading, and reads and writes descriptors of any kind in whole.

A read or a write may move only a part of the bytes, and none at all if another process has made
the descriptor non-blocking, as Node.js and some CI runners do with pipes.
"""

from __future__ import annotations

import errno
import io
import os
import stat
import sys

from profdata._base import optional, thresholds
from profdata._base.hints import TYPE_CHECKING
from profdata._io.mapped import mapped
from profdata._io.names import (
    STANDARD_STREAM,
    file_error,
    is_url,
    own_descriptor,
    without_file_scheme,
)
from profdata._native.small_files import read_into

if TYPE_CHECKING:
    from typing import IO, Any, TextIO

    from profdata._io import remote
else:
    remote = optional.later("profdata._io.remote")


def unbuffered(standard: TextIO | None) -> IO[bytes]:
    """The bytes under a standard stream. Python has None for one that was closed at its start."""
    if standard is None:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    return getattr(standard.buffer, "raw", standard.buffer)


def write_whole(file: IO[bytes] | io.RawIOBase, content: bytes | memoryview) -> None:
    """Write all of the content to an unbuffered file, waiting for room if need be."""
    rest = memoryview(content)
    rest = rest.cast("B") if rest.nbytes else memoryview(b"")
    while rest:
        written = file.write(rest)
        if written is None:
            _wait_for(file.fileno(), writing=True)
        elif written:
            rest = rest[written:]
        else:
            raise OSError(errno.EIO, "the file took only a part of what was written")


def _wait_for(descriptor: int, *, writing: bool) -> None:
    selectors = optional.selectors
    with selectors.DefaultSelector() as selector:
        selector.register(descriptor, selectors.EVENT_WRITE if writing else selectors.EVENT_READ)
        selector.select()


class _Borrowed(io.RawIOBase):
    """A descriptor that this process was started with. It cannot seek, and stays open."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readinto(self, buffer: Any) -> int:
        while (count := self._file.readinto(buffer)) is None:
            _wait_for(self._file.fileno(), writing=False)
        return int(count)

    def readable(self) -> bool:
        return True


def open_stream(name: str, *, seeking: bool = False) -> io.BufferedReader:
    """Open a path, a URL or `-`. Reading a local file may still raise OSError.

    `seeking` asks a web server for ranges, so that the download can seek.
    """
    name = without_file_scheme(name)
    if is_url(name):
        return remote.open_stream(name, seeking=seeking)
    try:
        if name == STANDARD_STREAM:
            return io.BufferedReader(_Borrowed(unbuffered(sys.stdin)))
        # Linux cannot open a socket again by its path, and macOS shares the descriptor's flags.
        descriptor = own_descriptor(name)
        if descriptor is not None and not stat.S_ISREG(os.fstat(descriptor).st_mode):
            return io.BufferedReader(_Borrowed(io.FileIO(descriptor, closefd=False)))
        return open(name, "rb")
    except OSError as cause:
        raise file_error(cause, name) from None


def read_as_stored(name: str) -> bytes:
    """The whole content of a path, a URL or `-`, without unpacking it."""
    name = without_file_scheme(name)
    return remote.read(name) if is_url(name) else first_bytes(name, -1)


def first_bytes(name: str, count: int) -> bytes:
    """The start of a file as it is stored, to choose files before any is loaded."""
    try:
        with open_stream(name) as stream:
            return stream.read(count)
    except OSError as cause:
        raise file_error(cause, name) from None


def regular_status(path: str) -> os.stat_result | None:
    """Of a local file. None if it is missing, or is a folder, a pipe or a device."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def regular_size(path: str) -> int | None:
    """The size in `regular_status`."""
    status = regular_status(path)
    return status.st_size if status else None


class Reader:
    """Reads local files into one reused buffer, which saves faulting in new pages for each."""

    def __init__(self) -> None:
        self._buffer = memoryview(bytearray())

    def read(self, path: str, size: int) -> memoryview:
        """The content holds until the next call. `size` is what the file had when it was listed."""
        fits = 0 < size < min(len(self._buffer), thresholds.MAPPED_FILE_BYTES)
        if fits and read_into(os.fsencode(path), self._buffer) == size:
            return self._buffer[:size].toreadonly()
        with io.FileIO(path) as file:
            if whole := mapped(file, path, size):
                return whole
            if len(self._buffer) <= size:
                self._buffer = memoryview(b"")  # This frees the old buffer first.
                self._buffer = memoryview(bytearray(size + size // 32 + 1))
            filled = file.readinto(self._buffer) or 0
            if filled == size:
                return self._buffer[:size].toreadonly()
            # The file has changed since it was listed, or the system reads only so much at once.
            while filled < len(self._buffer) and (count := file.readinto(self._buffer[filled:])):
                filled += count
            if filled == len(self._buffer):
                return memoryview(self._buffer.tobytes() + file.readall())
        return self._buffer[:filled].toreadonly()
