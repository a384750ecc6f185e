"""Walks tar and zip archives, and finds the files that unpacking them to a disk would leave."""

from __future__ import annotations

import io
import posixpath
import stat
import tarfile
import zipfile
from typing import IO, Self

from profdata._base.diagnostics import Diagnostic, InFile, ProfileError, error
from profdata._base.functions import partial
from profdata._base.hints import Callable, Iterator
from profdata._io.choice import APPLE_DOUBLE_MAGIC, NameChoice, is_desktop_file
from profdata._io.compression import Unpacked, unpacking
from profdata._io.packing import HEAD_SIZE, HeadCheck, Member, packing_of, unreadable

_TAR_READ_SIZE = 64 << 10
_ZIP_INDEX_ENTRY = b"PK\x01\x02"
_UNPACK_FIRST = "save the archive to a file, which can be read twice"

_Place = tuple[int, ...]
"""Of an archive within others: its number among the entries of each of them."""


class Walker:
    """Walks one archive, and those inside it, as often as it takes.

    A tar has no index, so only a later entry shows that a member is replaced, or has a hard link
    and so counts twice. Most tars have neither, and are read once. For the others, `is_outdated`
    is set, and the next walk gives the right members.
    """

    def __init__(
        self, choice: NameChoice | None, typed: int, check: HeadCheck | None, *, can_repeat: bool
    ) -> None:
        self.is_outdated = False
        self._choice = choice
        self._typed = typed
        self._check = check
        self._can_repeat = can_repeat
        # For each such tar, and each of its entries that counts: the paths that it ends up under.
        self._corrections: dict[_Place, dict[int, list[str]]] = {}

    def members(self, archive: Unpacked, place: _Place = ()) -> Iterator[Member]:
        """The files in stored order. A checksum may cover all, so trust none if this raises."""
        with unpacking(archive.name):
            walk = self._tar_members if archive.archive == "tar" else self._zip_members
            yield from walk(archive, place)

    def _tar_members(self, archive: Unpacked, place: _Place) -> Iterator[Member]:
        corrected = self._corrections.get(place)
        entry_of: dict[str, int] = {}
        is_changed = corrected is not None
        for number, (header, file) in enumerate(_tar_entries(archive)):
            path = _plain_path(header.name)
            linked = entry_of.get(_plain_path(header.linkname)) if header.islnk() else None
            # GNU tar stores a file that it is given twice as a link to itself.
            if linked is not None and linked == entry_of.get(path):
                continue
            if path in entry_of and self._takes(archive, path):
                if not self._can_repeat:
                    message = f"cannot unpack: a later '{path}' replaces one that was already read"
                    raise error("bad-archive", message, file=archive.name, hint=_UNPACK_FIRST)
                is_changed = True
            if linked is not None and self._can_repeat:
                entry_of[path] = linked
                is_changed = is_changed or self._takes(archive, path)
                continue
            entry_of[path] = number
            paths = [path] if corrected is None else corrected.get(number, [])
            if names := [_name_of(archive, each) for each in paths if self._takes(archive, each)]:
                yield from self._tar_entry(header, file, names, archive.layers, (*place, number))
        if is_changed:
            self._correct(place, entry_of)

    def _correct(self, place: _Place, entry_of: dict[str, int]) -> None:
        paths: dict[int, list[str]] = {}
        for path, number in entry_of.items():
            paths.setdefault(number, []).append(path)
        if paths != self._corrections.get(place):
            self._corrections[place] = paths
            self.is_outdated = True

    def _tar_entry(
        self,
        header: tarfile.TarInfo,
        file: IO[bytes] | None,
        names: list[str],
        layers: int,
        place: _Place,
    ) -> Iterator[Member]:
        """The bytes are taken out now, since the tar moves on while another thread decodes them."""
        if file is None:
            hint = _UNPACK_FIRST if header.islnk() and not self._can_repeat else None
            yield from (_link(name, hint) for name in names)
            return
        content = file.read(HEAD_SIZE)
        if header.size > HEAD_SIZE:
            if self._check and not packing_of(content):
                try:
                    with InFile(names[0]):
                        self._check(content)
                except ProfileError as problem:
                    yield from (unreadable(name, problem.diagnostic) for name in names)
                    return
            content += file.read()
        for name in names:
            yield from self._inside(name, header.size, partial(io.BytesIO, content), layers, place)

    def _zip_members(self, archive: Unpacked, place: _Place) -> Iterator[Member]:
        # A zip's index is at its end, and only a file can go there and back cheaply.
        in_place = archive.layers == 1 and archive.stored.seekable()
        try:
            zipped = zipfile.ZipFile(archive.stored if in_place else io.BytesIO(archive.read()))
        except zipfile.BadZipFile as cause:
            raise zipfile.BadZipFile(f"the zip's index is cut off or damaged ({cause})") from None
        _check_index(zipped)
        for number, (path, entry) in enumerate(_zip_entries(zipped).items()):
            if not self._takes(archive, path):
                continue
            name = _name_of(archive, path)
            if stat.S_ISLNK(entry.external_attr >> 16):
                yield _link(name)
            else:
                size, opener = entry.file_size, partial(zipped.open, entry)
                yield from self._inside(name, size, opener, archive.layers, (*place, number))

    def _inside(
        self, name: str, size: int, opener: Callable[[], IO[bytes]], layers: int, place: _Place
    ) -> Iterator[Member]:
        """The member itself, or its members if it is an archive."""
        try:
            with unpacking(name):
                inner = Unpacked(opener(), name, layers)
        except ProfileError as problem:
            yield unreadable(name, problem.diagnostic)
            return
        if inner.archive:
            yield from self.members(inner, place)
        elif not inner.content.head.startswith(APPLE_DOUBLE_MAGIC):
            yield Member(name, size, partial(inner.read, self._check))

    def _takes(self, archive: Unpacked, path: str) -> bool:
        if is_desktop_file(posixpath.basename(path)):
            return False
        return not self._choice or self._choice.takes(_name_of(archive, path), self._typed)


def _tar_entries(archive: Unpacked) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    """Each regular file with its content, and each link with None."""
    source = archive.content.as_file()
    tar = tarfile.open(None, "r|", source, _TAR_READ_SIZE, tarinfo=_StrictHeader, encoding="utf-8")  # noqa: SIM115
    while header := tar.next():
        # tarfile remembers every header, for a random access that a stream does not have.
        tar.members.clear()  # type: ignore[attr-defined]
        if header.issym() or header.islnk():
            yield header, None
        elif file := tar.extractfile(header):
            yield header, file
    # Reading to the end also makes the decompressor compare its checksum.
    while rest := tar.fileobj.read(_TAR_READ_SIZE):
        if rest.strip(b"\0"):
            raise tarfile.ReadError("data follows the mark that ends the archive")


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


def _zip_entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The last entry for each file's path."""
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in archive.infolist():
        # PowerShell's Compress-Archive writes backslashes.
        stored = entry.filename.replace("\\", "/")
        if entry.file_size or not stored.endswith("/"):
            if earlier := entries.get(path := _plain_path(stored)):
                # Opening compares the name with its second copy, in case the index is damaged.
                archive.open(earlier).close()
                archive.open(entry).close()
            entries[path] = entry
    return entries


def _check_index(archive: zipfile.ZipFile) -> None:
    """zipfile silently misses members of joined zips, and those that a wrong length swallows."""
    entries = archive.infolist()
    start = min((entry.header_offset for entry in entries), default=archive.start_dir)
    if start or any(_ZIP_INDEX_ENTRY in entry.extra + entry.comment for entry in entries):
        raise zipfile.BadZipFile("the zip's index does not list all that the file holds")


def _plain_path(stored: str) -> str:
    """One spelling for `./a`, `/a` and `a`, which all unpack to the same file."""
    return posixpath.normpath(stored.lstrip("/"))


def _name_of(archive: Unpacked, path: str) -> str:
    return f"{archive.name}/{path}"


def _link(name: str, hint: str | None = None) -> Member:
    message = "cannot unpack: this is a link that cannot be followed"
    hint = hint or "tar stores the files themselves with --dereference --hard-dereference"
    return unreadable(name, Diagnostic("bad-archive", message, file=name, hint=hint))
