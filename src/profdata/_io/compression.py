"""Takes the layers of compression off a stream."""

from __future__ import annotations

import io
import shutil
from contextlib import contextmanager
from typing import IO, Any, cast

from profdata._base import optional
from profdata._base.diagnostics import InFile, ProfileError, error
from profdata._base.functions import partial
from profdata._base.hints import Callable, Iterator
from profdata._io.names import file_error
from profdata._io.packing import HEAD_SIZE, HeadCheck, is_empty_tar, packing_of

# CI systems put a .tar.gz into a zip. An archive that holds itself must end somewhere.
_MOST_LAYERS = 8
# Enough to tell any packing, and to hold the whole of an empty tar.
_PEEK_SIZE = 16 << 10
_READ_SIZE = 64 << 10


def _open_gzip(stream: IO[bytes]) -> object:
    return optional.gzip.open(stream)


def _open_xz(stream: IO[bytes]) -> object:
    return io.BufferedReader(_JoinedStreams(stream, optional.lzma.LZMADecompressor))


def _open_bzip2(stream: IO[bytes]) -> object:
    return io.BufferedReader(_JoinedStreams(stream, optional.bz2.BZ2Decompressor))


def _open_zstd(stream: IO[bytes]) -> object:
    # `zstd --long=31` needs the largest window.
    options: dict[int, int] = {optional.zstd.DecompressionParameter.window_log_max: 31}
    decompressor = partial(optional.zstd.ZstdDecompressor, options=options)
    return io.BufferedReader(_JoinedStreams(stream, decompressor))


_OPENERS: dict[str | None, Callable[[IO[bytes]], object]] = {
    "gzip": _open_gzip,
    "xz": _open_xz,
    "bzip2": _open_bzip2,
    "zstd": _open_zstd,
}


class _JoinedStreams(io.RawIOBase):
    """Compressed streams one after another, with any zeros between and after them.

    The libraries' own file classes would take a damaged second stream for the end of the file.
    bsdtar pads what it writes to a pipe with zeros.
    """

    def __init__(self, source: IO[bytes], new_decompressor: Callable[[], Any]) -> None:
        self._source = source
        self._new_decompressor = new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        plain = b""
        while not plain:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._after_padding(self._decompressor.unused_data)):
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (packed := self._source.read(_READ_SIZE)):
                raise EOFError
            plain = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(plain)] = plain
        return len(plain)

    def _after_padding(self, packed: bytes) -> bytes:
        while not packed.lstrip(b"\0"):
            if not (packed := self._source.read(_READ_SIZE)):
                break
        return packed.lstrip(b"\0")


@contextmanager
def unpacking(name: str) -> Iterator[None]:
    """Reports what goes wrong inside as damage to the file. Each library has its own exceptions."""
    try:
        yield
    except (MemoryError, ProfileError):
        raise
    except EOFError:
        raise error("truncated", "cannot unpack: the file is cut short", file=name) from None
    except Exception as cause:
        if isinstance(cause, OSError) and cause.errno:
            raise file_error(cause, name) from None
        raise error("bad-archive", f"cannot unpack: {cause}", file=name) from None


class _Peeked:
    """A stream whose first bytes have been read, and are given once more."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.head = stream.read(_PEEK_SIZE)
        self._unread = io.BytesIO(self.head)
        self._stream = stream

    def read(self, size: int) -> bytes:
        start = self._unread.read(size)
        return start + self._stream.read(size - len(start)) if len(start) < size else start

    def as_file(self) -> IO[bytes]:
        """For the libraries, which need only `read` of a file."""
        return cast("IO[bytes]", self)


class Unpacked:
    """What a stream holds once it is decompressed: one file, or an archive of them."""

    def __init__(self, stream: IO[bytes], name: str, layers: int = 0) -> None:
        self.name = name
        self.stored = stream
        self.layers = layers + 1
        """How many archives and compressed files lie around the content, plus one."""
        with unpacking(name):
            self.content = _Peeked(stream)
            while self.layers <= _MOST_LAYERS and (opener := _OPENERS.get(self._packing())):
                self.content = _Peeked(cast("IO[bytes]", opener(self.content.as_file())))
                self.layers += 1
        if self.layers > _MOST_LAYERS:
            message = f"cannot unpack: it is packed more than {_MOST_LAYERS} times over"
            raise error("bad-archive", message, file=name)
        self.archive = self._packing()
        """tar or zip; None for one file."""

    def _packing(self) -> str | None:
        head = self.content.head
        return "tar" if is_empty_tar(head, self.name) else packing_of(head)

    def read(self, check: HeadCheck | None = None) -> bytes:
        """The whole content, unless `check` refuses its start."""
        with unpacking(self.name), InFile(self.name):
            head = self.content.read(HEAD_SIZE)
            if len(head) < HEAD_SIZE:
                return head
            if check:
                check(head)
            whole = io.BytesIO()
            whole.write(head)
            shutil.copyfileobj(self.content.as_file(), whole, HEAD_SIZE)
            return whole.getvalue()
