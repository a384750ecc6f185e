"""Tells memory profiles by their first bytes."""

from __future__ import annotations

from profdata._memprof.formats.errors import cut_short

RAW_START = (0xFF6D70726F667281).to_bytes(8, "little")
"""`MEMPROF_RAW_MAGIC_64` of LLVM's MemProfData.inc."""

_YAML_KEYS = (b"HeapProfileRecords:", b"DataAccessProfiles:")
_YAML_HEAD_BYTES = 64 << 10


def recognise(content: memoryview) -> str | None:
    """The encoding, "raw" or "text". An indexed file is its container's to recognise."""
    if content[:8] == RAW_START:
        return "raw"
    if 0 < len(content) < 8 and RAW_START.startswith(bytes(content)):
        raise cut_short(len(content), 8, "the header")
    lines = (line.strip() for line in bytes(content[:_YAML_HEAD_BYTES]).splitlines())
    significant = (line for line in lines if line and not line.startswith(b"#"))
    first, second = next(significant, b""), next(significant, b"")
    # In a text of counts, the name of a function is followed by its hash.
    is_marker = first.split()[:1] == [b"---"] and not second[:1].isdigit()
    return "text" if is_marker or first.startswith(_YAML_KEYS) else None
