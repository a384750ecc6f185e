"""What `show --memory` prints of a raw file, in the words of `RawMemProfReader::printYAML`."""

from __future__ import annotations

from itertools import pairwise

from profdata._base.hints import Iterator
from profdata._base.text import printable, to_bytes, to_text
from profdata._core.spelling import NOT_PLAIN_ASCII
from profdata._memprof.kernels.text import ListingWriter
from profdata._memprof.model.fields import FIELDS
from profdata._memprof.model.profile import MemoryModel, Process, record_ranges
from profdata._memprof.model.summary import summary_comments
from profdata._native.names import Names
from profdata._native.rows import escaped


def raw_listing(model: MemoryModel, process: Process) -> Iterator[bytes | memoryview]:
    """The summary, the segments, and the records with their functions' names."""
    records = model.records()
    starts = records.allocation_starts
    yield summary_comments(records, model.data_accesses)
    lines = [
        "MemprofProfile:",
        "  Summary:",
        f"    Version: {process.version}",
        f"    NumSegments: {len(process.segments)}",
        f"    NumMibInfo: {len(records.allocation_stack)}",
        f"    NumAllocFunctions: {sum(first < stop for first, stop in pairwise(starts))}",
        f"    NumStackOffsets: {process.stack_count}",
        "  Segments:",
    ]
    for segment in process.segments:
        lines += [
            "  -",
            f"    BuildId: {segment.build_id.hex() or '<None>'}",
            f"    Start: 0x{segment.start:X}",
            f"    End: 0x{segment.end:X}",
            f"    Offset: 0x{segment.offset:X}",
        ]
    yield "\n".join([*lines, "  Records:\n"]).encode()

    keys = Names()
    for field in FIELDS.values():
        keys.add(f"        {field.name}: ".encode())
    names = escaped(records.stacks.names, NOT_PLAIN_ASCII, _printable, b"")
    writer = ListingWriter(records, keys, names)
    for first, stop in record_ranges(records):
        yield writer.write(first, stop).view()


def _printable(name: bytes) -> bytes:
    return to_bytes(printable(to_text(name)))
