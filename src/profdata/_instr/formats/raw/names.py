"""The names of raw profiles, most of which each file of a merge repeats."""

from __future__ import annotations

from profdata._base import thresholds
from profdata._base.functions import partial
from profdata._base.hints import Hashable, Sequence
from profdata._base.workers import Workers, batches_of
from profdata._instr.formats.sections import NAME_SEPARATOR, enter_chunks, unpack
from profdata._instr.kernels.name_chunks import ChunkIndex, NameChunk
from profdata._instr.kernels.raw_names import JoinedNames, NameResolver
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._native.names import Names

# A damaged chunk can state any size, so room is made for no more than this many times its bytes.
_USUAL_COMPRESSION = 16


class NameReader:
    """Inflates and hashes a chunk of names only the first time that its bytes are seen."""

    def __init__(self, names: Names, workers: Workers) -> None:
        self.resolver = NameResolver(names)
        self._workers = workers
        self._forget()

    def begin_profile(self, section: Cursor) -> list[Column]:
        """Make the section's names the only ones that `resolver.resolve` finds.

        Returns the numbers of the names in each chunk. Each object file contributes one chunk.
        """
        if len(self._index) + 8 * self._listed_names > thresholds.CACHED_NAME_BYTES:
            self._forget()
        try:
            numbers, new = enter_chunks(section, self._index)
            if sum([chunk.plain_size for chunk in new]) >= thresholds.NAME_BATCH_BYTES:
                self._add_in_batches(new)
            elif new:
                self._add(_split(new))
        except BaseException:
            self._forget()  # The index now has chunks whose names were never added.
            raise
        chunks = list(map(self._names_of_chunk.__getitem__, numbers))
        self.resolver.begin_profile(chunks)
        return chunks

    def _forget(self) -> None:
        self._index = ChunkIndex()
        self._names_of_chunk: list[Column] = []
        self._listed_names = 0

    def _add_in_batches(self, chunks: list[NameChunk]) -> None:
        bytes_to_come = sum(map(_likely_size, chunks))
        is_large = bytes_to_come > thresholds.NAME_BYTES_SPLIT_ON_THREADS
        batches = batches_of(chunks, lambda chunk: chunk.plain_size, thresholds.NAME_BATCH_BYTES)
        if is_large and self._workers.has_free_thread:
            split = self._workers.map(_split, batches)
        else:
            works = [(_key(batch), partial(_split, batch)) for batch in batches]
            split = self._workers.shared.results(works)
        for batch, names in zip(batches, split, strict=True):
            bytes_to_come -= sum(map(_likely_size, batch))
            self._add(names, bytes_to_come)

    def _add(self, names: JoinedNames, bytes_to_come: int = 0) -> None:
        numbers = self.resolver.add_joined(names, bytes_to_come)
        self._names_of_chunk += numbers
        self._listed_names += sum(map(len, numbers))


def _likely_size(chunk: NameChunk) -> int:
    return int(min(chunk.plain_size, _USUAL_COMPRESSION * len(chunk.stored)))


def _key(batch: Sequence[NameChunk]) -> Hashable:
    return tuple([(chunk.stored, chunk.plain_size, chunk.compressed) for chunk in batch])


def _split(batch: Sequence[NameChunk]) -> JoinedNames:
    return JoinedNames(list(map(unpack, batch)), ord(NAME_SEPARATOR))
