"""What raw and indexed files store alike: chunks of names, and binary IDs."""

from profdata._base import optional
from profdata._base.diagnostics import KernelFault
from profdata._base.hints import Iterable
from profdata._core.inflate import inflate
from profdata._core.uleb import encode_numbers
from profdata._instr.formats.errors import malformed, too_many_names
from profdata._instr.kernels.name_chunks import ChunkIndex, NameChunk
from profdata._native.column import Column
from profdata._native.cursor import Cursor

NAME_SEPARATOR = b"\x01"
"""What stands between two names in a chunk."""
_MOST_NAME_BYTES = 4 << 30


def enter_chunks(section: Cursor, index: ChunkIndex) -> tuple[Column, list[NameChunk]]:
    """The number that `index` gives each chunk of the section, and the chunks that are new."""
    try:
        return index.enter(section, _MOST_NAME_BYTES)
    except KernelFault as fault:
        if fault.reason == "too-many-names":
            raise too_many_names(fault.value, _MOST_NAME_BYTES, fault.place) from None
        if fault.reason == "long-name-chunk":
            sizes = f"{fault.value:,} bytes where {section.remaining:,} remain"
            raise malformed(f"a chunk of names states {sizes}", offset=fault.place) from None
        raise


def unpack(chunk: NameChunk) -> bytes | bytearray:
    """The chunk's names, joined by `NAME_SEPARATOR`."""
    return (
        inflate(chunk.stored, chunk.plain_size, chunk.offset) if chunk.compressed else chunk.stored
    )


def read_names(section: Cursor) -> frozenset[bytes]:
    """All names in a section of chunks."""
    if not section.remaining:
        return frozenset()
    _, chunks = enter_chunks(section, ChunkIndex())
    return frozenset(
        name for chunk in chunks for name in bytes(unpack(chunk)).split(NAME_SEPARATOR) if name
    )


def encode_names(names: Iterable[bytes]) -> bytes:
    """The names as one compressed chunk, or nothing if there are none."""
    plain = NAME_SEPARATOR.join(sorted(names))
    if not plain:
        return b""
    packed = optional.zlib.compress(plain, 9)
    return encode_numbers(len(plain), len(packed)) + packed


def read_binary_ids(section: Cursor) -> tuple[bytes, ...]:
    """The IDs in a section, where each has its length before it and padding after it."""
    ids = []
    while section.remaining:
        offset = section.offset
        length = section.uint(8)
        if not 0 < length <= section.remaining:
            raise malformed(f"a binary ID states a length of {length:,}", offset=offset)
        ids.append(section.take(length))
        # LLVM 13 leaves the padding out.
        section.skip(min(-length % 8, section.remaining))
    return tuple(ids)


def padded(content: bytes) -> bytes:
    """The content, with zeros up to a multiple of 8 bytes."""
    return content + bytes(-len(content) % 8)


def with_length(content: bytes) -> bytes:
    """The padded content, after its length as a little-endian word."""
    return len(content).to_bytes(8, "little") + padded(content)
