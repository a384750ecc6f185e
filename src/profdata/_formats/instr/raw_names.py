"""The names of raw profiles, most of which each file of a merge repeats."""

from __future__ import annotations

from profdata._base.teamwork import Teamwork
from profdata._formats.instr.sections import NAME_SEPARATOR, enter_chunks, unpack
from profdata._kernels.column import Column
from profdata._kernels.cursor import Cursor
from profdata._kernels.instr.name_chunks import ChunkIndex, NameChunk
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
        self._forget()

    def _forget(self) -> None:
        self._index = ChunkIndex()
        self._names_of_chunk: list[Column] = []
        self._listed_names = 0

    def begin_profile(self, section: Cursor) -> list[Column]:
        """Make the section's names the only ones that `pool.resolve` finds. Gives each chunk's."""
        if len(self._index) + 8 * self._listed_names > _REMEMBERED_NAME_BYTES:
            self._forget()
        try:
            numbers, new = enter_chunks(section, self._index)
            if new:
                self._learn(new)
        except BaseException:
            self._forget()  # The index has chunks whose names are not known.
            raise
        chunks = list(map(self._names_of_chunk.__getitem__, numbers))
        self.pool.begin_profile(chunks)
        return chunks

    def _learn(self, chunks: list[NameChunk]) -> None:
        size = sum(min(chunk.plain_size, _USUAL_RATIO * len(chunk.stored)) for chunk in chunks)
        self.pool.reserve(size // _USUAL_NAME, size)
        for names in self._team.map(_split, chunks, helper=size > _WORTH_A_THREAD):
            self._names_of_chunk.append(self.pool.add_joined(names))
            self._listed_names += len(self._names_of_chunk[-1])


def _split(chunk: NameChunk) -> JoinedNames:
    return JoinedNames(Cursor(unpack(chunk)), ord(NAME_SEPARATOR))
