"""Lists, reads and writes URLs through fsspec, which finds its own credentials."""

from __future__ import annotations

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from profdata._base.diagnostics import ProfileError, error
from profdata._base.optional import import_extra
from profdata._io.storage import is_url


@contextmanager
def _located(url: str) -> Iterator[tuple[Any, str]]:
    """The file system and the path in it. Each has exceptions of its own; all become ours."""
    fsspec = import_extra("fsspec", extra="remote", purpose=f"the URL {url}")
    try:
        yield fsspec.core.url_to_fs(url)
    except ImportError as cause:
        message = f"a package is missing for this kind of URL: {cause}"
        raise error("missing-extra", message, file=url) from cause
    except (MemoryError, ProfileError):
        raise
    except Exception as cause:
        raise _failure(cause, url) from cause


def _failure(cause: Exception, url: str) -> ProfileError:
    reason = str(cause) or type(cause).__name__
    if isinstance(cause, FileNotFoundError):
        # Over HTTP every failure is "not found", and the true one is behind it.
        detail = f" ({cause.__cause__})" if cause.__cause__ else ""
        reason = os.strerror(errno.ENOENT) + detail
    return error("io-error", reason, file=url)


def size_of(url: str) -> int | None:
    """0 if the server does not tell, and None for a directory."""
    with _located(url) as (system, path):
        # A file system lives as long as the process, and would answer from an earlier listing.
        system.invalidate_cache()
        facts = system.info(path)
        return None if facts["type"] == "directory" else facts["size"] or 0


def files_below(url: str) -> list[tuple[str, int]]:
    """The URL and size of each file, in the order that a local directory would have."""
    with _located(url) as (system, path):
        root = path.rstrip("/") + "/"
        sizes = {
            found.removeprefix(root): facts["size"] or 0
            for found, facts in system.find(path, detail=True).items()
            # Consoles make an empty object for each folder.
            if found.startswith(root) and not found.endswith("/")
        }
    ordered = sorted(sizes, key=lambda below: below.split("/"))
    return [(f"{url.removesuffix('/')}/{below}", sizes[below]) for below in ordered]


def is_same(url: str, other: str) -> bool:
    """One place has several spellings, such as `s3://` and `s3a://`."""
    if url.rpartition("/")[2] != other.rpartition("/")[2] or not is_url(other):
        return False
    with _located(url) as place, _located(other) as other_place:
        return place == other_place


def check_output(url: str) -> None:
    """Fail before the merge where writing would fail after it."""
    with _located(url):
        if url.endswith("/"):
            raise OSError(os.strerror(errno.EISDIR))


def read(url: str) -> bytes:
    with _located(url) as (system, path):
        return bytes(system.cat_file(path))


def open_stream(url: str) -> io.BufferedReader:
    with _located(url) as (system, path):
        return io.BufferedReader(_Stream(system.open(path, "rb"), url))


class _Stream(io.RawIOBase):
    """Keeps a broken connection from passing for a damaged archive."""

    def __init__(self, file: Any, url: str) -> None:
        self._file = file
        self._url = url

    def readinto(self, buffer: Any) -> int:
        try:
            content = self._file.read(len(buffer))
        except Exception as cause:
            raise _failure(cause, self._url) from cause
        buffer[: len(content)] = content
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._file.seek(offset, whence))

    def tell(self) -> int:
        return int(self._file.tell())

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self._file.seekable())

    def close(self) -> None:
        self._file.close()
        super().close()


def replace(url: str, content: bytes, temporary_name: str) -> None:
    """Readers see the old content or the new, never a part."""
    check_output(url)
    with _located(url) as (system, path):
        # These are the object stores, where an upload shows only once it is whole.
        if system.async_impl:
            system.pipe_file(path, content)
            return
        temporary = path[: path.rfind("/") + 1] + temporary_name
        try:
            system.pipe_file(temporary, content)
            system.mv(temporary, path)
        except BaseException:
            with suppress(Exception):
                system.rm_file(temporary)
            raise
