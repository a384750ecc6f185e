"""The indexed format as the pipeline sees it.

This is a table of formats: the reader and the writer are imported when a file first needs them.
"""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault, Warn
from profdata._base.hints import Sequence
from profdata._core.family import LabelPlace, Model, Pieces, ThreadContext, WriteRequest
from profdata._instr.formats import errors
from profdata._instr.formats.layouts import INDEXED_MAGIC

_START = INDEXED_MAGIC.to_bytes(8, "little")


class IndexedContainer:
    """The format that compilers read, and that a merge writes by default."""

    def recognise(self, content: memoryview) -> str | None:
        start = bytes(content[:8])
        if 0 < len(start) < 8 and _START.startswith(start):
            raise errors.cut_short(len(content), 16, "header", exact=False)
        return "indexed" if start == _START else None

    def families_in(self, content: memoryview) -> list[str]:
        from profdata._indexed.reader import contents_of

        has_counts, memory_offset, _ = contents_of(content)
        return ["instr"] * has_counts + ["memory"] * bool(memory_offset)

    def decoder(self, context: ThreadContext) -> _Decoder:
        return _Decoder(context)

    def label_place(self, content: memoryview, encoding: str) -> LabelPlace:
        from profdata._indexed.reader import label_place

        return label_place(content, encoding)

    def encode(self, models: Sequence[Model], request: WriteRequest) -> Pieces:
        if any(model.family == "memory" for model in models):
            from profdata._indexed.memory import file_with_memory

            return file_with_memory(models, request)
        from profdata._indexed.writing import indexed_file

        return indexed_file(models, request)


class _Decoder:
    def __init__(self, context: ThreadContext) -> None:
        self._context = context

    def decode(
        self, content: memoryview, encoding: str, warn: Warn, wanted: Sequence[bytes] | None
    ) -> Sequence[Model]:
        from profdata._indexed.reader import contents_of, decode_indexed

        try:
            counts = decode_indexed(content, self._context, wanted)
        except KernelFault as fault:
            raise errors.from_fault(fault) from None
        has_counts, memory_offset, origin = contents_of(content)
        if not memory_offset:
            return [counts]
        from profdata._memprof.formats.read_section import decode_section

        memory = decode_section(content, memory_offset, origin)
        if not has_counts:
            return [memory]
        # llvm-profdata leaves an empty section behind when it merges a file that had one.
        is_empty = not memory.function_count and memory.data_accesses.is_empty
        return [counts] if is_empty else [counts, memory]
