"""Opens files, and replaces them so that a failure loses nothing."""

from __future__ import annotations

import errno
import io
import os
import stat
import sys

from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import TYPE_CHECKING
from profdata._io.packing import packing_of

if TYPE_CHECKING:
    from typing import TextIO

STANDARD_STREAM = "-"
TEMPORARY_SUFFIX = ".profdata-tmp"
# These name an open descriptor; renaming over the file behind it would cut the caller off.
DESCRIPTOR_PATHS = ("/dev/fd/", "/dev/std", "/proc/")


def file_error(cause: OSError, path: str) -> ProfileError:
    return error("io-error", cause.strerror or str(cause), file=path)


def _standard(stream: TextIO | None) -> TextIO:
    """Python has None for a stream that was closed when it started."""
    if stream is None:
        raise OSError(errno.EBADF, os.strerror(errno.EBADF))
    return stream


def is_url(path: str) -> bool:
    return "://" in path and path.partition("://")[0].isalnum()


def without_file_scheme(path: str) -> str:
    return path.removeprefix("file://")


def open_stream(path: str) -> io.BufferedReader:
    if is_url(path):
        from profdata._io import remote

        return remote.open_stream(path)
    try:
        return open(0, "rb", closefd=False) if path == STANDARD_STREAM else open(path, "rb")
    except OSError as cause:
        raise file_error(cause, path) from None


def read_file(path: str) -> bytes:
    """The content of a file or a URL, unpacked."""
    return unpacked(read_as_stored(without_file_scheme(path)), path)


def unpacked(content: bytes, name: str) -> bytes:
    if not packing_of(content):
        return content
    from profdata._io.archives import only_file

    return only_file(content, name)


def read_as_stored(path: str) -> bytes:
    if is_url(path):
        from profdata._io import remote

        return remote.read(path)
    try:
        if path == STANDARD_STREAM:
            return _standard(sys.stdin).buffer.read()
        with open(path, "rb") as file:
            return file.read()
    except OSError as cause:
        raise file_error(cause, path) from None


def read_text(path: str) -> str:
    """Bytes that are not UTF-8 survive, as they do in file names."""
    text = read_file(path).decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise error("not-utf8", "the file is not UTF-8 text (it holds NUL bytes)", file=path)
    return text


def write_file(path: str, *parts: bytes | memoryview) -> None:
    """Replace a regular file in one step; write straight to a stream, device or pipe."""
    path = without_file_scheme(path)
    if is_url(path):
        from profdata._io import remote

        remote.replace(path, b"".join(parts), _temporary_name())
        return
    try:
        if path == STANDARD_STREAM:
            _standard(sys.stdout).flush()
            sys.stdout.buffer.writelines(parts)
            sys.stdout.buffer.flush()
            return
        old = os.stat(path) if os.path.exists(path) else None
        # `realpath` would turn "" and "out/" into other names; the system refuses them.
        is_file = os.path.basename(path) and (not old or stat.S_ISREG(old.st_mode))
        if path.startswith(DESCRIPTOR_PATHS) or not is_file:
            with open(path, "ab") as file:
                file.writelines(parts)
        else:
            _replace(os.path.realpath(path), old, parts)
    except BrokenPipeError:
        raise
    except OSError as cause:
        raise file_error(cause, path) from None


def _temporary_name() -> str:
    return f".{os.urandom(8).hex()}{TEMPORARY_SUFFIX}"


def _replace(path: str, old: os.stat_result | None, parts: tuple[bytes | memoryview, ...]) -> None:
    if old and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    temporary = os.path.join(os.path.dirname(path), _temporary_name())
    try:
        with open(temporary, "xb") as file:
            if old:
                _copy_access(old, temporary)
            file.writelines(parts)
        os.replace(temporary, path)
    except BaseException:
        if os.path.lexists(temporary):
            os.unlink(temporary)
        raise


def _copy_access(old: os.stat_result, path: str) -> None:
    try:
        if hasattr(os, "chown"):
            # Only root may give a file away, and others may choose only their own groups.
            os.chown(path, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    except PermissionError:
        pass
    os.chmod(path, stat.S_IMODE(old.st_mode))
