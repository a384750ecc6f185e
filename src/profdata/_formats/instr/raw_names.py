"""The names of raw profiles, most of which each file of a merge repeats."""

from __future__ import annotations

from profdata._base.teamwork import Teamwork
from profdata._formats.instr.sections import NAME_SEPARATOR, chunks_of, unpack
from profdata._kernels.column import Column
from profdata._kernels.cursor import Cursor
from profdata._kernels.instr.name_chunks import NameChunk
from profdata._kernels.instr.name_pool import JoinedNames, NamePool
from profdata._kernels.names import Names

_REMEMBERED_NAME_BYTES = 64 << 20
_WORTH_A_THREAD = 8 << 20
# Only for guessing how much room the names will take; a stated size is never trusted for that.
_USUAL_RATIO = 16
_USUAL_NAME = 100


class NameReader:
    """Inflates and hashes a chunk of names only the first time that its bytes are seen."""

    def __init__(self, names: Names, team: Teamwork) -> None:
        self.pool = NamePool(names)
        self._team = team
        self._known: dict[NameChunk, Column] = {}
        self._known_bytes = 0

    def begin_profile(self, section: Cursor) -> list[Column]:
        """Make the section's names the only ones that `pool.resolve` finds. Gives each chunk's."""
        if self._known_bytes > _REMEMBERED_NAME_BYTES:
            self._known.clear()
            self._known_bytes = 0
        listed = chunks_of(section)
        new = dict.fromkeys(chunk for chunk in listed if chunk not in self._known)
        if new:
            self._learn(list(new))
        chunks = [self._known[chunk] for chunk in listed]
        self.pool.begin_profile(chunks)
        return chunks

    def _learn(self, chunks: list[NameChunk]) -> None:
        size = sum(min(chunk.plain_size, _USUAL_RATIO * len(chunk.stored)) for chunk in chunks)
        self.pool.reserve(size // _USUAL_NAME, size)
        split = self._team.map(_split, chunks, helper=size > _WORTH_A_THREAD)
        for chunk, names in zip(chunks, split, strict=True):
            self._known[chunk] = numbers = self.pool.add_joined(names)
            self._known_bytes += len(chunk.stored) + 8 * len(numbers)


def _split(chunk: NameChunk) -> JoinedNames:
    return JoinedNames(Cursor(unpack(chunk)), ord(NAME_SEPARATOR))
