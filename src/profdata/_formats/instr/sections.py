"""What raw and indexed files store alike: chunks of names, and binary IDs."""

import zlib
from collections.abc import Iterable, Iterator

from profdata._base.hints import NamedTuple
from profdata._formats.inflate import inflate
from profdata._formats.instr.errors import malformed, too_many_names
from profdata._formats.uleb import encode_numbers
from profdata._kernels.cursor import Cursor

NAME_SEPARATOR = b"\x01"
_MOST_NAME_BYTES = 4 << 30


class NameChunk(NamedTuple):
    stored: bytes
    plain_size: int
    compressed: bool

    def unpack(self, offset: int) -> bytes:
        return inflate(self.stored, self.plain_size, offset) if self.compressed else self.stored


def name_chunks(section: Cursor) -> Iterator[tuple[int, NameChunk]]:
    """Each chunk with its offset."""
    total = 0
    while section.remaining:
        offset = section.offset
        plain_size, packed_size = section.uleb(), section.uleb()
        stored_size = packed_size or plain_size
        if stored_size > section.remaining:
            raise malformed(
                f"a chunk of names states {stored_size:,} bytes where {section.remaining:,} remain",
                offset=offset,
            )
        total += plain_size
        if total > _MOST_NAME_BYTES:
            raise too_many_names(total, _MOST_NAME_BYTES, offset)
        yield offset, NameChunk(section.take(stored_size), plain_size, packed_size > 0)
        section.skip_zeros()


def read_names(section: Cursor) -> frozenset[bytes]:
    return frozenset(
        name
        for offset, chunk in name_chunks(section)
        for name in chunk.unpack(offset).split(NAME_SEPARATOR)
        if name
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
