"""The names of raw profiles, most of which each file of a merge repeats."""

from __future__ import annotations

from collections.abc import Iterator

from profdata._base.background import in_background
from profdata._formats.instr.sections import NAME_SEPARATOR, NameChunk, name_chunks
from profdata._kernels.column import Column
from profdata._kernels.cursor import Cursor
from profdata._kernels.instr.name_pool import JoinedNames, NamePool
from profdata._kernels.names import Names

_REMEMBERED_NAME_BYTES = 64 << 20
_WORTH_A_THREAD = 8 << 20
# Only for guessing how much room the names will take; a stated size is never trusted for that.
_USUAL_RATIO = 16
_USUAL_NAME = 100


class NameReader:
    """Inflates and hashes a chunk of names only the first time that its bytes are seen."""

    def __init__(self, names: Names) -> None:
        self.pool = NamePool(names)
        self._known: dict[NameChunk, Column] = {}
        self._known_bytes = 0

    def begin_profile(self, section: Cursor) -> list[Column]:
        """Make the section's names the only ones that `pool.resolve` finds. Gives each chunk's."""
        if self._known_bytes > _REMEMBERED_NAME_BYTES:
            self._known.clear()
            self._known_bytes = 0
        listed = list(name_chunks(section))
        new = {chunk: offset for offset, chunk in listed if chunk not in self._known}
        if new:
            self._learn(list(new.items()))
        chunks = [self._known[chunk] for _, chunk in listed]
        self.pool.begin_profile(chunks)
        return chunks

    def _learn(self, chunks: list[tuple[NameChunk, int]]) -> None:
        size = sum(min(chunk.plain_size, _USUAL_RATIO * len(chunk.stored)) for chunk, _ in chunks)
        self.pool.reserve(size // _USUAL_NAME, size)
        split = _split_on_two_cores(chunks) if size > _WORTH_A_THREAD else map(_split, chunks)
        for (chunk, _), names in zip(chunks, split, strict=True):
            self._known[chunk] = numbers = self.pool.add_joined(names)
            self._known_bytes += len(chunk.stored) + 8 * len(numbers)


def _split(placed: tuple[NameChunk, int]) -> JoinedNames:
    chunk, offset = placed
    return JoinedNames(Cursor(chunk.unpack(offset)), ord(NAME_SEPARATOR))


def _split_on_two_cores(chunks: list[tuple[NameChunk, int]]) -> Iterator[JoinedNames]:
    """This thread also pools all the names, so it takes the smaller share."""
    own = len(chunks) * 2 // 5
    others = in_background(lambda: list(map(_split, chunks[own:])))
    yield from map(_split, chunks[:own])
    yield from others()
