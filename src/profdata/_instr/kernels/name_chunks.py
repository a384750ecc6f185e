"""A section of names, cut into the chunks that its objects contributed."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.profdata._native.buffer import Buffer
from cython.cimports.profdata._native.checks import Bytes, fail, saturating_add, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.cursor import Cursor, load_u64
from cython.cimports.profdata._native.pairs import PairIndex, mix

# How many bytes at the end of a compressed chunk stand for it in the index.
TAIL = cython.declare(u64, 16)


@cython.final
@cython.cclass
class NameChunk:
    """The names of one object file as they are stored, and the offset where they were found."""

    stored = cython.declare(bytes, visibility="readonly")
    plain_size = cython.declare(u64, visibility="readonly")
    compressed = cython.declare(cython.bint, visibility="readonly")
    offset = cython.declare(u64, visibility="readonly")


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def digest_of(stored: Bytes, start: u64, size: u64) -> u64:
    digest: u64 = 0
    while start + 8 <= size:
        digest = mix(load_u64(stored + start, False), digest)
        start += 8
    while start < size:
        digest = digest << 8 ^ digest >> 56 ^ stored[start]
        start += 1
    return digest


@cython.final
@cython.cclass
class ChunkIndex:
    """Numbers the distinct chunks in the order in which they are first seen."""

    index: PairIndex
    # Chunk i, with the sizes in front of it, is text[starts[i]:starts[i + 1]].
    text: Buffer
    starts: Column

    def __init__(self) -> None:
        self.index = PairIndex()
        self.text = Buffer()
        self.starts = Column([0])

    def __len__(self) -> int:
        return len(self.text)

    def enter(self, section: Cursor, most_plain_bytes: u64) -> tuple[Column, list[NameChunk]]:
        """The number of each of the section's chunks, and the chunks that are new."""
        numbers: Column = Column()
        new = []
        total: u64 = 0
        while section.offset < section.end:
            offset: u64 = section.offset
            plain_size: u64 = section.read_uleb()
            packed_size: u64 = section.read_uleb()
            size: u64 = packed_size if packed_size else plain_size
            if size > section.end - section.offset:
                fail(b"long-name-chunk", offset, size)
            total = saturating_add(total, plain_size)
            if total > most_plain_bytes:
                fail(b"too-many-names", offset, total)
            stored: Bytes = section.read_bytes(size)
            known: u64 = self.index.size
            length: u64 = section.offset - offset
            numbers.push(self.intern(section.span(offset, length), length, packed_size > TAIL))
            if self.index.size > known:
                chunk: NameChunk = NameChunk.__new__(NameChunk)
                chunk.stored = stored[:size]
                chunk.plain_size = plain_size
                chunk.compressed = packed_size != 0
                chunk.offset = offset
                new.append(chunk)
            section.skip_zeros()
        return numbers, new

    @cython.cfunc
    @cython.exceptval(-1)
    def intern(self, chunk: Bytes, length: u64, by_tail: cython.bint) -> u64:
        """The chunk's number. A zlib stream ends with a checksum, so its tail makes a good key."""
        digest: u64 = digest_of(chunk, length - TAIL if by_tail else 0, length)
        while True:
            number: u64 = self.index.intern(digest, length)
            if number + 1 == self.starts.size:
                self.text.put_bytes(chunk, length)
                self.starts.push(self.text.size)
                return number
            if not memcmp(self.text.span(self.starts.at(number), length), chunk, length):
                return number
            digest = mix(digest, digest_of(chunk, 0, length))
