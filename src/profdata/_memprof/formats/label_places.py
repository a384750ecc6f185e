"""Where the YAML of a memory profile keeps labels, as docs/labels.md specifies."""

from __future__ import annotations

from profdata._core.family import LabelPlace, Parts
from profdata._labels.places import Comments


class _LastComments(Comments):
    """A new block goes at the end, because LLVM knows YAML only by the `---` at its very start."""

    def rewritten(self, document: bytes | None) -> Parts:
        parts = [part for part in super().rewritten(None) if len(part)]
        if document is None:
            return parts
        line_end = [b"\n"] if parts and parts[-1][-1:] != b"\n" else []
        return [*parts, *line_end, *Comments(memoryview(b"")).rewritten(document)]


def label_place(content: memoryview, encoding: str) -> LabelPlace | None:
    """None for a raw file, whose dumps must fill it."""
    return _LastComments(content) if encoding == "text" else None
