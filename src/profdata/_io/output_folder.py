"""Writes the pages of a report into a folder, and never outside it."""

from __future__ import annotations

import errno
import os

from profdata._base import optional
from profdata._base.diagnostics import error
from profdata._base.hints import TYPE_CHECKING
from profdata._io import names
from profdata._io.names import file_error, is_url, without_file_scheme
from profdata._io.output import write_file
from profdata._io.streams import first_bytes

if TYPE_CHECKING:
    from profdata._io import remote
else:
    remote = optional.later("profdata._io.remote")


class OutputFolder:
    """A folder of pages, local or remote. Each is replaced as `write_file` does; others stay."""

    def __init__(self, name: str) -> None:
        self._name = without_file_scheme(name)
        self._made: set[str] = set()
        self._make(self._name)
        self._real = os.path.join(os.path.realpath(self._name), "")
        self._folders_inside = {self._name.removesuffix("/")}

    def write(self, relative: str, *parts: bytes | memoryview) -> None:
        """`relative` has forward slashes, and cannot lead out of the folder. Threads may share."""
        path = self._inside(relative)
        if path is None:
            raise error("io-error", f"the page '{relative}' would lie outside it", file=self._name)
        self._make(path.rpartition("/")[0])
        write_file(path, *parts)

    def read(self, relative: str, count: int = -1) -> bytes:
        """The start of a local page, or all of it. Empty if there is no such page."""
        path = self._inside(relative)
        return first_bytes(path, count) if path and os.path.isfile(path) else b""

    def remove(self, relative: str) -> None:
        """Remove a page that `read` found, and the folders that it leaves empty."""
        path = self._inside(relative) or ""
        try:
            os.unlink(path)
            for _ in range(relative.count("/")):
                if os.path.islink(path := os.path.dirname(path)) or os.listdir(path):
                    break
                os.rmdir(path)
        except OSError as cause:
            raise file_error(cause, path) from None

    def _inside(self, relative: str) -> str | None:
        """The page's path, or None if its name or a symbolic link leads out of the folder."""
        steps = (relative.replace("\\", "/") if names.WINDOWS else relative).split("/")
        if {"", ".."} & set(steps) or "\0" in relative or (names.WINDOWS and ":" in relative):
            return None
        path = f"{self._name.removesuffix('/')}/{'/'.join(steps)}"
        return path if is_url(path) or self._stays_inside(path) else None

    def _stays_inside(self, path: str) -> bool:
        """Whether no symbolic link on the way to a file or folder leads out.

        Only names that exist are resolved. On Windows, `realpath` spells a missing name in
        another way if a second thread makes its folder during the call.
        """
        folder = path.rpartition("/")[0]
        if folder not in self._folders_inside:
            if not self._stays_inside(folder):
                return False
            self._folders_inside.add(folder)
        if not os.path.lexists(path):
            return True
        return os.path.join(os.path.realpath(path), "").startswith(self._real)

    def _make(self, folder: str) -> None:
        if folder in self._made:
            return
        try:
            if is_url(folder):
                remote.make_folder(folder)
            else:
                os.makedirs(folder, exist_ok=True)
        except FileExistsError:
            raise error("io-error", os.strerror(errno.ENOTDIR), file=folder) from None
        except OSError as cause:
            raise file_error(cause, folder) from None
        self._made.add(folder)
