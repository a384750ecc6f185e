"""Gets the bytes of the files that an input holds: one, or an archive's many."""

from __future__ import annotations

import io

from profdata._base import optional, thresholds
from profdata._base.diagnostics import Diagnostic, InFile, ProfileError, amended, error
from profdata._base.functions import partial
from profdata._base.hints import TYPE_CHECKING, Callable, Iterator
from profdata._io.inputs import Input
from profdata._io.mapped import mapped
from profdata._io.names import file_error, is_url, without_file_scheme, without_secrets
from profdata._io.packing import HEAD_SIZE, HeadCheck, Member, is_empty_tar, packing_of
from profdata._io.streams import Reader, open_stream

if TYPE_CHECKING:
    from typing import IO, Any, TypeAlias

    from profdata._io import remote, unpackers
    from profdata._io.compression import Unpacked
else:
    remote = optional.later("profdata._io.remote")
    unpackers = optional.later("profdata._io.unpackers")

Content: TypeAlias = "memoryview | Diagnostic | Any"
"""A file's bytes, why they cannot be had, or the profile that the caller put into the input."""

_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Archive:
    """An open archive. Whoever is given one closes it."""

    def __init__(
        self,
        first: Unpacked,
        given: Input,
        check: HeadCheck | None,
        reopen: Callable[[], IO[bytes]] | None,
    ) -> None:
        self._unpacked = first
        self._reopen = reopen
        self._is_walked = False
        typed = given.typed or len(given.name)
        self._walker = unpackers.walker(given.choice, typed, check, can_repeat=reopen is not None)

    def walk(self) -> Iterator[Member]:
        """One pass. If `is_outdated` afterwards, forget its members and walk again."""
        if self._is_walked and self._reopen:
            self.close()
            self._unpacked = unpackers.decompressed(self._reopen(), self._unpacked.name)
        self._is_walked = True
        self._walker.is_outdated = False
        yield from self._walker.members(self._unpacked)

    @property
    def is_outdated(self) -> bool:
        """Whether the last pass found that a member which it gave is replaced, or linked to."""
        return self._walker.is_outdated

    @property
    def members(self) -> Iterator[Member]:
        """Only the members that count. This takes one more pass than `walk` mostly does."""
        try:
            while self._reopen and (self.is_outdated or not self._is_walked):
                for _ in self.walk():
                    pass
        except ProfileError:
            pass  # The last pass meets the same damage, after the members that come before it.
        yield from self.walk()
        if self.is_outdated:
            raise error("io-error", "the file changed while it was read", file=self._unpacked.name)

    def offset(self) -> int:
        """How much of the stored file this pass has read, or 0 if that is not known."""
        stored = self._unpacked.stored
        return stored.tell() if stored.seekable() else 0

    def close(self) -> None:
        self._unpacked.stored.close()


def open_input(
    given: Input,
    reader: Reader | None = None,
    check: HeadCheck | None = None,
    stored: bytes | None = None,
) -> Content | Archive:
    """The input's content, or its open archive. Bytes hold until the reader's next use.

    `check` sees the start of each large file, so that a stray core dump is not loaded. `stored`
    is the file as it is stored, if the caller has read it already.
    """
    name, _, size, loaded, path = given[:5]
    loaded = stored or loaded
    if not (loaded is None or isinstance(loaded, bytes)):
        return loaded
    location = path or name
    try:
        if loaded is not None:
            content = memoryview(loaded)
        elif not 0 < size <= thresholds.READ_AT_ONCE_BYTES:
            return _open_large(given, reader, check)
        elif is_url(location):
            content = memoryview(remote.read(location))
        else:
            content = (reader or Reader()).read(location, size)
        return _open_loaded(content, given, check)
    except OSError as cause:
        return file_error(cause, name).diagnostic
    except ProfileError as problem:
        is_own = problem.diagnostic.file in (None, location)
        return amended(problem.diagnostic, file=name) if is_own else problem.diagnostic


def _open_loaded(
    content: memoryview, given: Input, check: HeadCheck | None
) -> memoryview | Archive:
    if not (packing_of(content) or is_empty_tar(content, given.name)):
        return content
    stored = bytes(content)
    return _open_packed(io.BytesIO(stored), given, check, lambda: io.BytesIO(stored))


def _open_large(
    given: Input, reader: Reader | None, check: HeadCheck | None
) -> memoryview | Archive:
    """For a file that may not fit in memory, or whose size is not known."""
    location = given.location
    stream = open_stream(location)
    try:
        head = stream.read(HEAD_SIZE)
        if len(head) < HEAD_SIZE:
            stream.close()
            return _open_loaded(memoryview(head), given, check)
        packing = packing_of(head)
        reopen = partial(open_stream, location, seeking=packing == "zip")
        if is_url(location) and packing == "zip":
            stream.close()
            return _open_packed(reopen(), given, check, reopen)
        if not stream.seekable():
            resumed = io.BufferedReader(_Resumed(head, stream))
            return _open_packed(resumed, given, check, reopen if is_url(location) else None)
        if packing or is_url(location):
            stream.seek(0)
            return _open_packed(stream, given, check, reopen)
        with stream:
            if check:
                check(head)
            if reader and given.size:
                return reader.read(location, given.size)
            # Reading through the buffer would copy the whole file to put its start in front.
            with io.FileIO(stream.fileno(), closefd=False) as file:
                file.seek(0)
                return mapped(file, given.name, given.size) or memoryview(file.readall())
    except BaseException:
        stream.close()
        raise


class _Resumed(io.RawIOBase):
    """A pipe or a download, with the bytes that were taken from it put back in front."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._rest.readinto(buffer))

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._rest.close()
        super().close()


def _open_packed(
    stream: IO[bytes],
    given: Input,
    check: HeadCheck | None,
    reopen: Callable[[], IO[bytes]] | None,
) -> memoryview | Archive:
    content = unpackers.decompressed(stream, given.name)
    if content.archive:
        return Archive(content, given, check, reopen)
    with stream:
        return memoryview(content.read(check))


def content_of(member: Member) -> memoryview | Diagnostic:
    """The member's bytes, or why they cannot be had."""
    try:
        return memoryview(member.read())
    except ProfileError as problem:
        return problem.diagnostic


def profiles_of(
    given: Input, reader: Reader | None = None, check: HeadCheck | None = None
) -> Iterator[tuple[str, Content]]:
    """The name and content of each file. Bytes hold until the next is asked for.

    Damage to an archive as a whole comes last, under the archive's name.
    """
    opened = open_input(given, reader, check)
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


def read_file(name: str, check: HeadCheck | None = None) -> bytes:
    """The content of a path, a URL or `-`: decompressed, or the only member of an archive."""
    return _only_file(Input(without_secrets(name), path=without_file_scheme(name)), check)


def unpacked(content: bytes, name: str) -> bytes:
    """As `read_file`, for bytes that are already in memory."""
    return _only_file(Input(name, loaded=content), None)


def _only_file(given: Input, check: HeadCheck | None) -> bytes:
    found = None
    for _, content in profiles_of(given, check=check):
        if isinstance(content, Diagnostic):
            raise ProfileError(content)
        if found is not None:
            raise _not_one_file(given, "several")
        found = content.obj
    if found is None:
        raise _not_one_file(given, "no")
    return bytes(found)


def _not_one_file(given: Input, count: str) -> ProfileError:
    message = f"one file is wanted, and the archive holds {count} files"
    return error("bad-archive", message, file=given.name)


def read_text(name: str) -> str:
    """A list, a response file or the like: UTF-8, or UTF-16 as PowerShell's `>` writes it.

    Bytes that are not UTF-8 survive, as they do in file names.
    """
    with InFile(without_secrets(name)):
        content = read_file(name)
        encoding = "utf-16" if content.startswith(_UTF16_MARKS) else "utf-8-sig"
        try:
            text = content.decode(encoding, "surrogateescape")
        except UnicodeDecodeError as cause:
            raise error("not-utf8", "the file's UTF-16 is damaged", offset=cause.start) from None
        if "\0" in text:
            raise error("not-utf8", "the file is not UTF-8 text (it holds NUL bytes)")
        return text
