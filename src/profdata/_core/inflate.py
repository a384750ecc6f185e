"""zlib streams whose plain size the file states."""

from profdata._base import optional
from profdata._base.diagnostics import KernelFault

HIGHEST_RATIO = 1032
"""No zlib stream holds more than this many times its own bytes."""


def inflate(packed: bytes | memoryview, size: int, offset: int) -> bytearray:
    """The stream's bytes, which must be `size` many. `offset` is its place, for the error.

    libdeflate must be told the size, and is then more than three times as fast as zlib.
    """
    if size > HIGHEST_RATIO * len(packed):
        raise KernelFault("bad-compression", offset, size)
    try:
        # Without room for one byte, it would not look at the stream.
        plain = optional.deflate.zlib_decompress(packed, max(size, 1))
    except optional.deflate.DeflateError:
        raise KernelFault("bad-compression", offset, size) from None
    if len(plain) != size:
        raise KernelFault("bad-compression", offset, size)
    return plain
