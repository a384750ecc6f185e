"""Reads one profile as it is stored."""

from __future__ import annotations

from collections.abc import Sequence

from profdata._base.diagnostics import Warn, error
from profdata._io.storage import read_file, unpacked
from profdata._pipeline.decode import Decoder
from profdata._pipeline.families import Family, Model


def read_stored(
    name: str,
    warn: Warn,
    *,
    content: bytes | None = None,
    family: Family | None = None,
    wanted: Sequence[bytes] | None = None,
) -> Model:
    """Records keep the file's order and repeats. Without `content`, `name` is a path."""
    content = read_file(name) if content is None else unpacked(content, name)
    model = Decoder(family).decode(memoryview(content), name, warn, wanted)
    if model is None:
        raise error("empty", "empty raw profile file", file=name)
    return model
