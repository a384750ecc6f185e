"""The indexed format as the pipeline sees it.

This is a table of formats: the reader and the writer are imported when a file first needs them.
"""

from __future__ import annotations

from collections.abc import Sequence

from profdata._base.diagnostics import KernelFault, Warn
from profdata._core.family import LabelPlace, Model, Parts, ThreadContext, WriteRequest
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

    def decoder(self, context: ThreadContext) -> _Decoder:
        return _Decoder(context)

    def label_place(self, content: memoryview, encoding: str) -> LabelPlace:
        from profdata._indexed.reader import label_place

        return label_place(content, encoding)

    def encode(self, models: Sequence[Model], request: WriteRequest) -> Parts:
        from profdata._indexed.writing import indexed_file

        return indexed_file(models, request)


class _Decoder:
    def __init__(self, context: ThreadContext) -> None:
        self._context = context

    def decode(
        self, content: memoryview, encoding: str, warn: Warn, wanted: Sequence[bytes] | None
    ) -> Sequence[Model]:
        from profdata._indexed.reader import decode_indexed

        try:
            return [decode_indexed(content, self._context.names, wanted)]
        except KernelFault as fault:
            raise errors.from_fault(fault) from None
