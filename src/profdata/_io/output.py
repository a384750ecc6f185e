"""Writes files so that a failure leaves the old content, and a success all of the new."""

from __future__ import annotations

import errno
import io
import os
import stat
import sys
import time

from profdata._base import optional
from profdata._base.hints import TYPE_CHECKING, Iterable
from profdata._io import names
from profdata._io.names import (
    STANDARD_STREAM,
    TEMPORARY_SUFFIX,
    behind_links,
    file_error,
    is_descriptor,
    is_url,
    own_descriptor,
    without_file_scheme,
)
from profdata._io.streams import unbuffered, write_whole

if TYPE_CHECKING:
    from typing import IO, Self

    from profdata._io import remote
else:
    remote = optional.later("profdata._io.remote")

# A folder refuses a new file or a rename with these, although the file itself may be writable.
# A file that is bind-mounted, as by `docker run -v`, gives EBUSY.
_FOLDER_REFUSALS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY, errno.EXDEV)
# Windows cannot replace a file that is open, and virus scanners open each new one for a moment.
_RETRY_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)

_unfinished: set[str] = set()


def write_file(name: str, *parts: bytes | memoryview) -> None:
    """Write the whole output at once. See `Output`."""
    write_pieces(name, parts)


def write_pieces(name: str, pieces: Iterable[bytes | memoryview]) -> None:
    """As `write_file`, for an output that is made while it is written."""
    with Output(name) as output:
        for piece in pieces:
            output.write(piece)


class Output:
    """A path, a URL or `-`, written piece by piece inside a `with` block.

    A regular file or a URL gets its new content only when the block ends without an exception.
    A stream, pipe or device is written directly. Pieces are not buffered, so make them large.
    """

    def __init__(self, name: str) -> None:
        self._name = self._path = without_file_scheme(name)
        self._file: IO[bytes] = io.BytesIO()
        self._is_own = True
        self._temporary: str | None = None

    def __enter__(self) -> Self:
        try:
            if not is_url(self._name):
                self._open()
        except BaseException as cause:
            self._discard()
            raise self._reported(cause) from None
        return self

    def write(self, *parts: bytes | memoryview) -> None:
        try:
            for part in parts:
                write_whole(self._file, part)
        except OSError as cause:
            raise self._reported(cause) from None

    def __exit__(self, kind: object, problem: BaseException | None, traceback: object) -> None:
        try:
            if problem is None and self._is_own:
                self._finish()
        except OSError as cause:
            raise self._reported(cause) from None
        finally:
            self._discard()

    def _open(self) -> None:
        descriptor = 1 if self._name == STANDARD_STREAM else own_descriptor(self._name)
        if descriptor in (1, 2):
            standard = sys.stdout if descriptor == 1 else sys.stderr
            self._file, self._is_own = unbuffered(standard), False
            standard.flush()
            return
        try:
            old = os.stat(self._name)
        except FileNotFoundError:
            old = None
        self._path = behind_links(self._name)
        # The system refuses names such as "" and "out/" in its own words.
        if not os.path.basename(self._name) or (old and not stat.S_ISREG(old.st_mode)):
            # A socket cannot be opened again by its path.
            self._file = open(self._name if descriptor is None else os.dup(descriptor), "wb", 0)  # noqa: SIM115
        elif old and not os.access(self._path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        elif not is_descriptor(self._path):
            # A rename would cut off whoever holds the descriptor, so its file is written in place.
            self._open_temporary(old)

    def _open_temporary(self, old: os.stat_result | None) -> None:
        self._temporary = os.path.join(os.path.dirname(self._path), _temporary_name())
        _unfinished.add(self._temporary)
        try:
            self._file = _create(self._temporary)
        except OSError as cause:
            _unfinished.discard(self._temporary)
            self._temporary = None
            if not old or cause.errno not in _FOLDER_REFUSALS:
                raise
        if old and self._temporary:
            _copy_access(old, self._temporary)

    def _finish(self) -> None:
        if not isinstance(self._file, io.BytesIO):
            self._file.close()
            if self._temporary:
                _replace(self._temporary, self._path)
        elif is_url(self._name):
            remote.replace(self._name, self._file.getvalue(), _temporary_name())
        else:
            _write_in_place(self._path, self._file.getvalue())

    def _discard(self) -> None:
        try:
            if self._is_own:
                self._file.close()
        except OSError:
            pass  # The failure that led here is the one to report.
        if self._temporary:
            _remove(self._temporary)

    def _reported(self, cause: BaseException) -> BaseException:
        if not isinstance(cause, OSError) or isinstance(cause, BrokenPipeError):
            return cause
        # This is how Windows says that the reader of a pipe has gone.
        if names.WINDOWS and cause.errno == errno.EINVAL and not self._is_own:
            return BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))
        return file_error(cause, self._name)


def is_terminal(name: str) -> bool:
    """Whether an output is a terminal, under any of its names, such as /dev/stdout and CON."""
    try:
        if name == STANDARD_STREAM:
            return is_console(unbuffered(sys.stdout))
        name = without_file_scheme(name)
        if is_url(name) or not (name.upper() == "CON" or stat.S_ISCHR(os.stat(name).st_mode)):
            return False
        with open(name, "wb", 0) as device:
            return is_console(device)
    except OSError:
        return False


def is_console(file: IO[bytes]) -> bool:
    """Windows calls `NUL` a terminal too, but Python has a class of its own for a real one."""
    return file.isatty() and not (names.WINDOWS and isinstance(file, io.FileIO))


def remove_unfinished() -> None:
    """Remove the temporary files of all threads, before the process dies of a signal."""
    for path in list(_unfinished):
        _remove(path)


def _temporary_name() -> str:
    return f".{os.urandom(8).hex()}{TEMPORARY_SUFFIX}"


def _create(temporary: str) -> IO[bytes]:
    return open(temporary, "xb", 0)


def _remove(temporary: str) -> None:
    try:
        if temporary in _unfinished:
            os.unlink(temporary)
    except OSError:
        pass  # A merge that finds the file later leaves it out.
    _unfinished.discard(temporary)


def _replace(temporary: str, path: str) -> None:
    for pause in (*_RETRY_SECONDS, None):
        try:
            os.replace(temporary, path)
            _unfinished.discard(temporary)
            return
        except OSError as cause:
            if cause.errno not in _FOLDER_REFUSALS or not os.path.isfile(path):
                raise
            if not names.WINDOWS:
                with open(temporary, "rb") as file:
                    _write_in_place(path, file.read())
                return
            if pause is None:
                reason = "cannot replace the file while another program has it open"
                raise OSError(cause.errno, f"{reason} ({cause.strerror})") from None
            time.sleep(pause)


def _write_in_place(path: str, content: bytes) -> None:
    """For a file that cannot be replaced. A full disk or a size limit still leaves the old bytes.

    The part beyond the old end is written first, which reserves all the space that is needed.
    """
    new = memoryview(content)
    with open(os.open(path, os.O_WRONLY | getattr(os, "O_BINARY", 0)), "wb", 0) as file:
        size = file.seek(0, io.SEEK_END)
        try:
            split = file.seek(min(size, max(len(new) - 1, 0)))
            write_whole(file, new[split:])
            os.fsync(file.fileno())
            file.seek(0)
            size = len(new)
            write_whole(file, new[:split])
        finally:
            file.truncate(size)


def _copy_access(old: os.stat_result, path: str) -> None:
    """As far as the user and the file system allow."""
    try:
        if sys.platform != "win32":
            # Only root may give a file away, and others may choose only their own groups.
            os.chown(path, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    except OSError:
        pass
    if stat.S_IMODE(os.stat(path).st_mode) != stat.S_IMODE(old.st_mode):
        os.chmod(path, stat.S_IMODE(old.st_mode))
