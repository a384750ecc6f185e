"""Opens compressed files, and walks tar and zip archives in one pass."""

from __future__ import annotations

import gzip
import io
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple, Self, cast

from profdata._base.diagnostics import Diagnostic, ProfileError, error
from profdata._io.packing import HEAD_SIZE, packing_of


def _open_xz(stream: IO[bytes]) -> lzma.LZMAFile:
    file = lzma.LZMAFile(stream)  # noqa: SIM115
    # Otherwise a damaged second stream passes for the end of the file.
    file._buffer.raw._trailing_error = ()  # type: ignore[attr-defined]
    return file


_OPENERS: dict[str | None, Callable[..., object]] = {"gzip": gzip.open, "xz": _open_xz}
# CI systems put a .tar.gz into a zip. An archive that holds itself must end somewhere.
_MOST_LAYERS = 8
_TAR_READ_SIZE = 64 << 10
_ZIP_INDEX_ENTRY = b"PK\x01\x02"
# macOS stores a file's attributes in a member `._NAME` beside it.
_APPLE_DOUBLE = b"\x00\x05\x16\x07"
# zipfile refuses encryption and unknown methods with RuntimeError, and bad offsets with ValueError.
_FAULTS = (
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class Member(NamedTuple):
    name: str
    size: int
    """As the archive lists it."""
    read: Callable[[], bytes]
    """May run on another thread. Its ProfileError concerns this member alone."""


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise error("truncated", "cannot unpack: the file is cut short", file=name) from None
    except _FAULTS as cause:
        if isinstance(cause, OSError) and cause.errno:
            raise error("io-error", cause.strerror or str(cause), file=name) from None
        raise error("bad-archive", f"cannot unpack: {cause}", file=name) from None


class _Peeked:
    """A stream whose first bytes are known, and still to be read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.head = self._unread = stream.read(HEAD_SIZE)
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        start = self._unread if size < 0 else self._unread[:size]
        self._unread = self._unread[len(start) :]
        return start + self._stream.read(size if size < 0 else size - len(start))


class Unpacked:
    """What a stream holds once it is decompressed: one file, or an archive of them."""

    def __init__(self, stream: IO[bytes], name: str, layers: int = 0) -> None:
        self.name = name
        self._stream = stream
        self._layers = layers + 1
        with _reading(name):
            self._content = _Peeked(stream)
            while opener := _OPENERS.get(packing_of(self._content.head)):
                self._content = _Peeked(cast("IO[bytes]", opener(self._content)))
                self._layers += 1
                self._check_depth()
        self._check_depth()
        self._packing = packing_of(self._content.head)
        self.is_archive = self._packing in ("tar", "zip")
        if self._packing and not self.is_archive:
            message = f"cannot unpack: {self._packing} compression is not supported"
            raise error("bad-archive", message, file=name, hint="use gzip or xz")

    def _check_depth(self) -> None:
        if self._layers > _MOST_LAYERS:
            message = f"cannot unpack: it is packed more than {_MOST_LAYERS} times over"
            raise error("bad-archive", message, file=self.name)

    def read(self) -> bytes:
        with _reading(self.name):
            return self._content.read()

    def members(self) -> Generator[Member, None, None]:
        """The files in stored order, those of inner archives included.

        A checksum may cover all of them, so none is to be trusted if this raises.
        """
        with _reading(self.name):
            yield from self._tar_members() if self._packing == "tar" else self._zip_members()

    def _tar_members(self) -> Iterator[Member]:
        source = cast("IO[bytes]", self._content)
        tar = tarfile.open(None, "r|", source, _TAR_READ_SIZE, tarinfo=_StrictHeader)  # noqa: SIM115
        while header := tar.next():
            # tarfile remembers every header, for a random access that a stream does not have.
            tar.members.clear()  # type: ignore[attr-defined]
            if header.issym() or header.islnk():
                yield self._link(header.name)
            elif file := tar.extractfile(header):
                content = partial(io.BytesIO, file.read())
                yield from self._members_of(header.name, header.size, content)
        # Reading to the end also makes the decompressor compare its checksum.
        while rest := tar.fileobj.read(_TAR_READ_SIZE):
            if rest.strip(b"\0"):
                raise tarfile.ReadError("data follows the mark that ends the archive")

    def _zip_members(self) -> Iterator[Member]:
        # A zip's index is at its end, and only a file can go there and back cheaply.
        in_place = self._layers == 1 and self._stream.seekable()
        try:
            archive = zipfile.ZipFile(self._stream if in_place else io.BytesIO(self.read()))
        except zipfile.BadZipFile as cause:
            raise zipfile.BadZipFile(f"the zip's index is cut off or damaged ({cause})") from None
        _check_index(archive)
        for entry in archive.infolist():
            if stat.S_ISLNK(entry.external_attr >> 16):
                yield self._link(entry.filename)
            elif entry.file_size or not entry.filename.endswith("/"):
                opener = partial(archive.open, entry)
                yield from self._members_of(entry.filename, entry.file_size, opener)

    def _members_of(self, path: str, size: int, open_: Callable[[], IO[bytes]]) -> Iterator[Member]:
        name = self._name_of(path)
        try:
            with _reading(name):
                inner = Unpacked(open_(), name, self._layers)
        except ProfileError as problem:
            yield Member(name, size, partial(_fail, problem.diagnostic))
            return
        if inner.is_archive:
            yield from inner.members()
        elif not inner._content.head.startswith(_APPLE_DOUBLE):
            yield Member(name, size, inner.read)

    def _link(self, path: str) -> Member:
        problem = Diagnostic(
            "bad-archive",
            "cannot unpack: this is a link, and links in an archive are not followed",
            file=self._name_of(path),
            hint="tar stores the files themselves with --dereference --hard-dereference",
        )
        return Member(self._name_of(path), 0, partial(_fail, problem))

    def _name_of(self, path: str) -> str:
        return f"{self.name}/{path.removeprefix('./').lstrip('/')}"


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a missing or damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.InvalidHeaderError as cause:  # type: ignore[attr-defined]
            raise tarfile.ReadError(f"{cause} at byte {archive.offset} of the tar") from None
        except (tarfile.EmptyHeaderError, tarfile.TruncatedHeaderError):  # type: ignore[attr-defined]
            raise EOFError from None


def _check_index(archive: zipfile.ZipFile) -> None:
    """zipfile silently misses members of joined zips, and those that a wrong length swallows."""
    entries = archive.infolist()
    start = min((entry.header_offset for entry in entries), default=archive.start_dir)
    if start or any(_ZIP_INDEX_ENTRY in entry.extra + entry.comment for entry in entries):
        raise zipfile.BadZipFile("the zip's index does not list all that the file holds")


def _fail(problem: Diagnostic) -> bytes:
    raise ProfileError(problem)


def only_file(content: bytes, name: str) -> bytes:
    """The decompressed content, or the member of an archive that has just one."""
    unpacked = Unpacked(io.BytesIO(content), name)
    if not unpacked.is_archive:
        return unpacked.read()
    members = unpacked.members()
    first = next(members, None)
    if first is None or next(members, None):
        raise error(
            "bad-archive",
            f"one profile is wanted, and the archive holds {'several' if first else 'no'} files",
            file=name,
            hint="'profdata merge' makes one profile of an archive" if first else None,
        )
    return first.read()
