"""Keeps on disk what can be read only once, or only slowly, and is needed again."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.diagnostics import error
from profdata._base.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Self


class Spool:
    """A temporary folder, which is made when first needed and removed when the `with` ends."""

    def __init__(self) -> None:
        self._folder: optional.tempfile.TemporaryDirectory[str] | None = None
        self._count = 0

    def keep(self, name: str, content: bytes | memoryview) -> str:
        """The path of a new file with this content. `name` is for messages."""
        self._count += 1
        try:
            self._folder = self._folder or optional.tempfile.TemporaryDirectory(prefix="profdata-")
            path = os.path.join(self._folder.name, str(self._count))
            with open(path, "xb") as file:
                file.write(content)
        except OSError as cause:
            reason = f"cannot unpack it into the temporary folder: {cause.strerror}"
            hint = "set TMPDIR to another folder"
            raise error("io-error", reason, file=name, hint=hint) from None
        return path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder:
            self._folder.cleanup()
