"""The memory profile in an indexed file: alone, or beside counts."""

from __future__ import annotations

from profdata._base.hints import Sequence
from profdata._core.family import Model, Pieces, WriteRequest, model_of
from profdata._core.releases import Release
from profdata._indexed.writer import MemorySection
from profdata._indexed.writing import indexed_file
from profdata._instr.kernels.records import Records
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.versions import INDEXED_WRITERS
from profdata._instr.settings import InstrWriting
from profdata._memprof import writing
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.model.versions import INDEXED_SINCE
from profdata._memprof.settings import MemoryWriting
from profdata._native.buffer import Buffer
from profdata._native.names import Names


def file_with_memory(models: Sequence[Model], request: WriteRequest) -> Pieces:
    """The whole file. The counts and the memory profile are written for one release."""
    memory = model_of(MemoryModel, models)
    no_counts = InstrModel((Records(Names()),), labels=memory.labels)
    counts = [model_of(InstrModel, [*models, no_counts])]
    options, target = request.settings.get(MemoryWriting), request.target

    version = request.settings.get(InstrWriting).indexed_version
    if version in INDEXED_WRITERS and INDEXED_WRITERS[version].last < INDEXED_SINCE:
        target.lose("the memory profile", f"indexed version {version} has no place for it")
        return indexed_file(counts, request)
    if not target.keeps("the memory profile", INDEXED_SINCE):
        return indexed_file(counts, request)

    def encode(offset: int, release: Release) -> memoryview:
        # The section refers to its own parts by their offsets in the file.
        out = Buffer(bytes(offset))
        writing.append_section(out, memory, release, options, target)
        return out.view()[offset:]

    oldest = INDEXED_SINCE if target.release else writing.oldest_release(memory, options)
    return indexed_file(counts, request, MemorySection(oldest, encode))
