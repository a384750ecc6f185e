"""The names of source files, as units record them and as reports show them."""

from __future__ import annotations

import ntpath
import posixpath

from profdata._base.functions import lru_cache
from profdata._base.hints import Callable, NamedTuple
from profdata._core.inflate import inflate
from profdata._coverage.versions import MappingVersion
from profdata._native.cursor import Cursor


class PathRules(NamedTuple):
    """How recorded names become paths. Two files are one if their paths are equal bytes."""

    compilation_dir: bytes = b""
    """Takes the place of the directory that each unit records."""
    remap: Callable[[bytes], bytes] | None = None
    """Changes each path, before anything is compared or added up."""


def read_paths(encoded: Cursor, version: MappingVersion, compilation_dir: bytes) -> list[bytes]:
    """A unit's file names, each joined to the compilation directory if the unit has one."""
    count = encoded.uleb()
    if version.has_function_section:
        plain_size, packed_size = encoded.uleb(), encoded.uleb()
        if packed_size:
            offset = encoded.offset
            encoded = Cursor(inflate(encoded.take(packed_size), plain_size, offset))
    names: list[bytes] = [encoded.take(encoded.uleb()) for _ in range(count)]
    if not (version.has_compilation_dir and names):
        return names
    directory = compilation_dir or names[0]
    return [names[0], *(_joined(directory, name) for name in names[1:])]


def is_windows_path(path: bytes) -> bool:
    """Whether it starts with a drive or a server. A report may be made on any system."""
    return path[1:3] in (b":\\", b":/") or path.startswith(b"\\\\")


def without_dots(path: bytes) -> bytes:
    """The path with `.` and `..` folded away."""
    return ntpath.normpath(path) if is_windows_path(path) else posixpath.normpath(path)


# Units name the same headers over and over.
@lru_cache(maxsize=1 << 16)
def _joined(directory: bytes, name: bytes) -> bytes:
    if name.startswith(b"/") or is_windows_path(name):
        return name
    return without_dots(posixpath.join(directory, name))
