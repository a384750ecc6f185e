"""Tells memory profiles by their first bytes."""

from __future__ import annotations

from profdata._memprof.formats.errors import cut_short

RAW_START = (0xFF6D70726F667281).to_bytes(8, "little")
"""`MEMPROF_RAW_MAGIC_64` of LLVM's MemProfData.inc."""

_YAML_KEYS = (b"HeapProfileRecords:", b"DataAccessProfiles:")
# A text with any of these is meant as a profile, even if it has a faulty line.
_YAML_WORDS = (b"HeapProfile", b"DataAccess", b"AllocSites", b"CallSites")
_EMPTY_YAML = {b"---", b"{}", b"..."}
_YAML_HEAD_BYTES = 64 << 10


def recognise(content: memoryview) -> str | None:
    """The encoding, "raw" or "text". An indexed file is its container's to recognise."""
    if content[:8] == RAW_START:
        return "raw"
    if 0 < len(content) < 8 and RAW_START.startswith(bytes(content)):
        raise cut_short(len(content), 8, "the header")
    head = bytes(content[:_YAML_HEAD_BYTES])
    lines = (line.strip() for line in head.splitlines())
    significant = (line for line in lines if line and not line.startswith(b"#"))
    first, second = next(significant, b""), next(significant, b"")
    if first.startswith(_YAML_KEYS):
        return "text"
    # In a text of counts, the name of a function is followed by its hash.
    if first.split()[:1] != [b"---"] or second[:1].isdigit():
        return None
    # Other YAML, diffs and the logs of Go's tests start with dashes too.
    words = {word for line in (first, second, *significant) for word in line.split()}
    return "text" if words <= _EMPTY_YAML or any(map(head.__contains__, _YAML_WORDS)) else None
