"""Recognises compressed files and archives by their first bytes, without loading their readers."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, ProfileError
from profdata._base.hints import Callable, NamedTuple

_MAGICS = {
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\0": "xz",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\x28\xb5\x2f\xfd": "zstd",
    # pzstd starts with a skippable frame of four bytes.
    b"\x50\x2a\x4d\x18\x04\0\0\0": "zstd",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
    # A bzip2 stream of no bytes has only its end mark.
    **{b"BZh%d\x17rE8P\x90" % level: "bzip2" for level in range(1, 10)},
}
_STARTS = tuple(_MAGICS)
_TAR_MAGICS = (b"ustar\x0000", b"ustar  \0")
_TAR_MAGIC_START = 257
# A tar of no files is only its end mark, which GNU tar pads to a record of twenty blocks.
_EMPTY_TAR_SIZES = (1024, 10240)

COMPRESSED_SUFFIX = r"\.(?:gz|xz|zst|bz2)"
"""A regular expression for how the names of compressed files end."""

HEAD_SIZE = 1 << 20
"""A file that is longer is shown to a `HeadCheck` before the rest of it is loaded."""

HeadCheck = Callable[[bytes], None]
"""Takes the first `HEAD_SIZE` unpacked bytes of a file, and raises ProfileError to refuse it."""


class Member(NamedTuple):
    """One file of an archive."""

    name: str
    """The archive's name, a slash, and the path inside it."""
    size: int
    """As the archive lists it."""
    read: Callable[[], bytes]
    """Call it once, on any thread. Its ProfileError concerns this member alone."""


def unreadable(name: str, problem: Diagnostic) -> Member:
    """A member whose `read` raises the problem."""

    def read() -> bytes:
        raise ProfileError(problem)

    return Member(name, 0, read)


def packing_of(content: bytes | memoryview) -> str | None:
    """gzip, xz, zstd, bzip2, zip or tar; None for a plain file."""
    head = bytes(content[: _TAR_MAGIC_START + 8])
    if head.startswith(_STARTS):
        return next(packing for magic, packing in _MAGICS.items() if head.startswith(magic))
    return "tar" if head[_TAR_MAGIC_START:] in _TAR_MAGICS else None


def is_empty_tar(content: bytes | memoryview, name: str) -> bool:
    """A crash can leave a profile of only zeros too, and then nothing but the name tells."""
    if len(content) not in _EMPTY_TAR_SIZES or any(content):
        return False
    return ".prof" not in name.replace("\\", "/").rpartition("/")[2] or ".tar" in name[-9:]
