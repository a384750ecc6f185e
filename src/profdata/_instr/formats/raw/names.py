"""The names of raw profiles, most of which each file of a merge repeats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from profdata._base.teamwork import Teamwork
from profdata._instr.formats.sections import NAME_SEPARATOR, enter_chunks, unpack
from profdata._instr.kernels.name_chunks import ChunkIndex, NameChunk
from profdata._instr.kernels.raw_names import JoinedNames, NamePool
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._native.names import Names

_REMEMBERED_NAME_BYTES = 64 << 20
_WORTH_SHARING = 256 << 10
_WORTH_A_THREAD = 8 << 20
_BATCH_BYTES = 200_000
# Only for guessing how much room the names will take; a stated size is never trusted for that.
_USUAL_RATIO = 16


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
        to_come = _likely_size(chunks)
        if to_come < _WORTH_SHARING:
            self._keep(self.pool.add_joined(_split(chunks)))
            return
        batches = list(_batches(chunks))
        split = self._team.map(_split, batches, helper=to_come > _WORTH_A_THREAD)
        for batch, names in zip(batches, split, strict=True):
            to_come -= _likely_size(batch)
            self._keep(self.pool.add_joined(names, to_come))

    def _keep(self, numbers: list[Column]) -> None:
        self._names_of_chunk += numbers
        self._listed_names += sum(map(len, numbers))


def _likely_size(chunks: Sequence[NameChunk]) -> int:
    return sum(min(chunk.plain_size, _USUAL_RATIO * len(chunk.stored)) for chunk in chunks)


def _batches(chunks: list[NameChunk]) -> Iterator[tuple[NameChunk, ...]]:
    """A chunk alone is too little work to give up the GIL for.

    The content decides where a batch ends, so that files with a library in common share batches.
    """
    start = 0
    for stop, chunk in enumerate(chunks, 1):
        if stop == len(chunks) or hash(chunk) % _BATCH_BYTES < chunk.plain_size:
            yield tuple(chunks[start:stop])
            start = stop


def _split(batch: Sequence[NameChunk]) -> JoinedNames:
    return JoinedNames(list(map(unpack, batch)), ord(NAME_SEPARATOR))
