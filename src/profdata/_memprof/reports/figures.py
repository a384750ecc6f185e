"""What `info` says of a memory profile."""

from __future__ import annotations

from profdata._memprof.model.fields import ALLOC_COUNT, TOTAL_SIZE
from profdata._memprof.model.profile import MemoryModel
from profdata._memprof.model.summary import summarise


def figures_of(model: MemoryModel) -> dict[str, int | None]:
    """By their names in the JSON. The section's version is None for a raw file and for YAML."""
    records = model.records()
    summary = summarise(records)
    _, blocks = records.contexts()
    return {
        "section_version": model.section_version,
        "contexts": summary.contexts,
        "cold_contexts": summary.cold_contexts,
        "allocations": sum(records.blocks.column(blocks, ALLOC_COUNT)),
        "bytes": sum(records.blocks.column(blocks, TOTAL_SIZE)),
    }
