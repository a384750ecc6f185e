"""zlib streams whose plain size the file states."""

from profdata._base import optional
from profdata._base.diagnostics import KernelFault


def inflate(packed: bytes | memoryview, size: int, offset: int) -> bytes:
    """The stream's bytes, which must be `size` many. `offset` is its place, for the error.

    Memory grows with what the stream really holds, never with the stated `size`.
    """
    stream = optional.zlib.decompressobj()
    try:
        plain = stream.decompress(packed, min(size + 1, 2**62))
    except optional.zlib.error:
        raise KernelFault("bad-compression", offset, size) from None
    if len(plain) != size or not stream.eof:
        raise KernelFault("bad-compression", offset, size)
    return plain
