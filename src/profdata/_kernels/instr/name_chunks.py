"""A section of names, cut into the chunks that its objects contributed."""

from __future__ import annotations

import cython
from cython.cimports.profdata._kernels.checks import fail, saturating_add, u64
from cython.cimports.profdata._kernels.cursor import Cursor


@cython.final
@cython.cclass
class NameChunk:
    """Equal to any other with the same content, wherever that lay."""

    stored = cython.declare(bytes, visibility="readonly")
    plain_size = cython.declare(u64, visibility="readonly")
    compressed = cython.declare(cython.bint, visibility="readonly")
    offset = cython.declare(u64, visibility="readonly")

    def __hash__(self) -> int:
        # A zlib stream ends with a checksum of its content, which spares reading the rest.
        return hash(self.stored[-16:] if self.compressed else self.stored)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, NameChunk):
            return NotImplemented
        twin: NameChunk = other
        return bool(
            self.plain_size == twin.plain_size
            and self.compressed == twin.compressed
            and self.stored == twin.stored
        )


def name_chunks(section: Cursor, most_plain_bytes: u64) -> list[NameChunk]:
    chunks = []
    total: u64 = 0
    while section.offset < section.end:
        chunk: NameChunk = NameChunk.__new__(NameChunk)
        chunk.offset = section.offset
        chunk.plain_size = section.read_uleb()
        packed_size: u64 = section.read_uleb()
        chunk.compressed = packed_size != 0
        size: u64 = packed_size or chunk.plain_size
        if size > section.end - section.offset:
            fail(b"long-name-chunk", chunk.offset, size)
        total = saturating_add(total, chunk.plain_size)
        if total > most_plain_bytes:
            fail(b"too-many-names", chunk.offset, total)
        chunk.stored = section.take(size)
        section.skip_zeros()
        chunks.append(chunk)
    return chunks
