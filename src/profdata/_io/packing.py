"""Recognises compressed files and archives by their first bytes. `archives` opens them."""

from __future__ import annotations

_MAGICS = {
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\0": "xz",
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\x28\xb5\x2f\xfd": "zstd",
    **{b"BZh%d1AY&SY" % level: "bzip2" for level in range(1, 10)},
}
_STARTS = tuple(_MAGICS)
_TAR_MAGICS = (b"ustar\x0000", b"ustar  \0")
_TAR_MAGIC_START = 257
HEAD_SIZE = _TAR_MAGIC_START + 8


def packing_of(content: bytes | memoryview) -> str | None:
    """Looks at no more than `HEAD_SIZE` bytes. None for a plain file."""
    head = bytes(content[:HEAD_SIZE])
    if head.startswith(_STARTS):
        return next(packing for magic, packing in _MAGICS.items() if head.startswith(magic))
    return "tar" if head[_TAR_MAGIC_START:] in _TAR_MAGICS else None
