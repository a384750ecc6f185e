"""What raw and indexed files store alike: chunks of names, and binary IDs."""

import zlib
from collections.abc import Iterable

from profdata._base.diagnostics import KernelFault
from profdata._core.inflate import inflate
from profdata._core.uleb import encode_numbers
from profdata._instr.formats.errors import malformed, too_many_names
from profdata._instr.kernels.name_chunks import ChunkIndex, NameChunk
from profdata._native.column import Column
from profdata._native.cursor import Cursor

NAME_SEPARATOR = b"\x01"
_MOST_NAME_BYTES = 4 << 30


def enter_chunks(section: Cursor, index: ChunkIndex) -> tuple[Column, list[NameChunk]]:
    try:
        return index.enter(section, _MOST_NAME_BYTES)
    except KernelFault as fault:
        if fault.reason == "too-many-names":
            raise too_many_names(fault.value, _MOST_NAME_BYTES, fault.place) from None
        if fault.reason == "long-name-chunk":
            sizes = f"{fault.value:,} bytes where {section.remaining:,} remain"
            raise malformed(f"a chunk of names states {sizes}", offset=fault.place) from None
        raise


def unpack(chunk: NameChunk) -> bytes:
    return (
        inflate(chunk.stored, chunk.plain_size, chunk.offset) if chunk.compressed else chunk.stored
    )


def read_names(section: Cursor) -> frozenset[bytes]:
    _, chunks = enter_chunks(section, ChunkIndex())
    return frozenset(
        name for chunk in chunks for name in unpack(chunk).split(NAME_SEPARATOR) if name
    )


def encode_names(names: Iterable[bytes]) -> bytes:
    plain = NAME_SEPARATOR.join(sorted(names))
    if not plain:
        return b""
    packed = zlib.compress(plain, 9)
    return encode_numbers(len(plain), len(packed)) + packed


def read_binary_ids(section: Cursor) -> tuple[bytes, ...]:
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
    return content + bytes(-len(content) % 8)


def with_length(content: bytes) -> bytes:
    return len(content).to_bytes(8, "little") + padded(content)
