"""Finds a binary or its debug file by build ID, in the same way for every command."""

from __future__ import annotations

import os

from profdata._base.diagnostics import error
from profdata._base.hints import Iterable
from profdata._io.debuginfod import Debuginfod
from profdata._objects.opening import files_of, linked_objects


class BinaryFinder:
    """Looks among `files`, then in `directories`, and then, only if asked, on debuginfod servers.

    Threads may share it. A pickled copy finds the same files from any working directory.
    """

    def __init__(
        self,
        files: Iterable[str] = (),
        directories: Iterable[str] = (),
        *,
        debuginfod: bool = False,
    ) -> None:
        self._files: dict[bytes, str] = {}
        for path in (each for name in files for each in files_of(name)):
            for build_id in build_ids_of(path):
                self._files.setdefault(build_id, path)
        self._directories = tuple(directories)
        self._debuginfod = Debuginfod() if debuginfod else None
        # What relative paths start from, if not from this process's working directory.
        self._folder = ""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_folder": self._folder or os.getcwd()}

    @property
    def searches(self) -> bool:
        """Whether it has anywhere to look besides its `files`."""
        return bool(self._directories or self._debuginfod)

    def find(self, build_id: bytes) -> str | None:
        """The path of a file that has this build ID.

        Raises `ProfileError` if a server fails, or if the file under that ID is another build.
        """
        if build_id in self._files:
            return os.path.join(self._folder, self._files[build_id])
        for directory in self._directories:
            path = os.path.join(self._folder, directory, _filed_name(build_id))
            if os.path.isfile(path):
                _require_build_id(path, build_id)
                return path
        if self._debuginfod:
            return self._debuginfod.fetch(build_id, lambda path: _require_build_id(path, build_id))
        return None

    def explain_miss(self, build_id: bytes) -> str:
        """Where `find` looked, for a message that follows a colon."""
        places = [f"no directory has {_filed_name(build_id)}"] if self._directories else []
        places += ["no debuginfod server has it"] if self._debuginfod else []
        return ", and ".join(places) or "none of the binaries has it"


def build_ids_of(path: str) -> list[bytes]:
    """None or one, but a universal file has one for each architecture."""
    return [found for file in linked_objects(path) if (found := file.build_id())]


def _filed_name(build_id: bytes) -> str:
    """GDB's layout, which `llvm/lib/Object/BuildID.cpp` follows."""
    digits = build_id.hex()
    return os.path.join(".build-id", digits[:2], f"{digits[2:]}.debug")


def _require_build_id(path: str, build_id: bytes) -> None:
    found = build_ids_of(path)
    if build_id not in found:
        has = found[0].hex() if found else "none"
        message = f"the build ID {build_id.hex()} is needed, but {path} has {has}"
        raise error("binary-mismatch", message, hint="replace that file with the build that ran")
