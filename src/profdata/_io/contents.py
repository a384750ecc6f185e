"""Gets the bytes of the profiles that an input holds: one, or an archive's many."""

from __future__ import annotations

import io
from collections.abc import Iterator

from profdata._base.diagnostics import Diagnostic, ProfileError
from profdata._base.hints import TYPE_CHECKING
from profdata._io.inputs import Input
from profdata._io.packing import HEAD_SIZE, packing_of
from profdata._io.storage import file_error, is_url, open_stream, read_as_stored
from profdata._native.files import Reader
from profdata._pipeline.families import Model

if TYPE_CHECKING:
    from typing import IO, TypeAlias

    from profdata._io.archives import Member, Unpacked

Content: TypeAlias = "memoryview | Model | Diagnostic"
"""A profile's bytes, the profile itself, or why it cannot be had."""

# A larger file may be an archive that does not fit in memory, so its head is looked at first.
_READ_AT_ONCE = 16 << 20


class Archive:
    """An open archive, to be read once and closed."""

    def __init__(self, stream: IO[bytes], unpacked: Unpacked) -> None:
        self._stream = stream
        self.members = unpacked.members()

    def offset(self) -> int:
        return self._stream.tell() if self._stream.seekable() else 0

    def close(self) -> None:
        self._stream.close()


def open_input(given: Input, reader: Reader) -> Content | Archive:
    """Bytes hold until the reader's next use."""
    if not (given.loaded is None or isinstance(given.loaded, bytes)):
        return given.loaded
    try:
        source = _source_of(given, reader) if given.loaded is None else memoryview(given.loaded)
        if isinstance(source, memoryview):
            return _unpack(io.BytesIO(source), given.name) if packing_of(source) else source
        return _unpack(source, given.name)
    except ProfileError as problem:
        if problem.diagnostic.file == given.path:
            problem.diagnostic.file = given.name
        return problem.diagnostic


def _source_of(given: Input, reader: Reader) -> memoryview | IO[bytes]:
    path = given.path or given.name
    is_small = 0 < given.size <= _READ_AT_ONCE
    if is_url(path):
        return memoryview(read_as_stored(path)) if is_small else open_stream(path)
    try:
        if is_small:
            return reader.read(path, given.size)
        return _local_source(open_stream(path), path, given.size, reader)
    except OSError as cause:
        raise file_error(cause, path) from None


def _local_source(
    stream: io.BufferedReader, path: str, size: int, reader: Reader
) -> memoryview | IO[bytes]:
    try:
        head = stream.peek(HEAD_SIZE)
    except OSError:
        stream.close()
        raise
    # A pipe may give its head in pieces, which only unpacking waits for.
    if packing_of(head) or 0 < len(head) < HEAD_SIZE:
        return stream
    with stream:
        return reader.read(path, size) if size else memoryview(stream.read())


def _unpack(stream: IO[bytes], name: str) -> memoryview | Archive:
    from profdata._io.archives import Unpacked

    archive = None
    try:
        unpacked = Unpacked(stream, name)
        archive = Archive(stream, unpacked) if unpacked.is_archive else None
        return archive or memoryview(unpacked.read())
    finally:
        if not archive:
            stream.close()


def content_of(member: Member) -> memoryview | Diagnostic:
    try:
        return memoryview(member.read())
    except ProfileError as problem:
        return problem.diagnostic


def profiles_of(given: Input, reader: Reader | None = None) -> Iterator[tuple[str, Content]]:
    """The name and content of each profile. Bytes hold until the next is asked for.

    Damage to an archive as a whole comes last, under the archive's name.
    """
    opened = open_input(given, reader or Reader())
    if not isinstance(opened, Archive):
        yield given.name, opened
        return
    try:
        for member in opened.members:
            yield member.name, content_of(member)
    except ProfileError as problem:
        yield given.name, problem.diagnostic
    finally:
        opened.close()
