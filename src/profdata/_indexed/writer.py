"""Writes an indexed profile, byte for byte as the given release would."""

from itertools import chain

from profdata._base import thresholds
from profdata._base.hints import Callable, Iterator, NamedTuple
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.releases import Release
from profdata._core.summary import cutoffs_for
from profdata._indexed.kernels.write_indexed import TableWriter
from profdata._instr.formats.layouts import (
    INDEXED_HEADER,
    INDEXED_MAGIC,
    MEMPROF_FLAG,
    SUMMARY_RULES,
    content_widths,
    item_format,
    present,
)
from profdata._instr.formats.sections import encode_names, with_length
from profdata._instr.kernels.records import Records
from profdata._instr.kernels.statistics import largest_first_counter
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, TEMPORAL
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.summary import summarise
from profdata._native.buffer import word_bytes


class MemorySection(NamedTuple):
    """The memory profile that is to go into the file."""

    oldest_release: Release
    """The file must be for this release or a later one."""
    encode: Callable[[int, Release], memoryview]
    """Gives the section, for its offset in the file and the release that was chosen."""


def encode_indexed(
    model: InstrModel,
    version: int,
    release: Release,
    workers: Workers = ONE_THREAD,
    memory: MemorySection | None = None,
) -> Iterator[bytes | memoryview]:
    """The bytes of the file. The model must be merged, and hold only what the version can.

    What can fail is done at once. The records are encoded as the pieces are asked for.
    """
    records = model.records
    header = dict.fromkeys((field.name for field in present(INDEXED_HEADER, version)), 0)
    flags = model.flags | (MEMPROF_FLAG if memory else 0)
    stages = [False, True] if model.has(CONTEXT_SENSITIVE) else [False]
    if "summary" not in content_widths(version):
        stages = []
        header["largest_first_counter"] = largest_first_counter(records)

    def summaries() -> bytes:
        return b"".join(_summary(records, release, context_sensitive=each) for each in stages)

    if len(records) < thresholds.RECORDS_WRITTEN_ON_TWO_THREADS:
        workers = ONE_THREAD
    summarised = workers.start(summaries)
    # A summary's size does not depend on the records.
    summary_size = len(_summary(Records(records.names), release, context_sensitive=False))
    start = 8 * (2 + len(header)) + summary_size * len(stages)
    table = TableWriter(records, item_format(version), start, thresholds.INDEXED_PIECE_BYTES)
    sections: list[bytes | memoryview] = [bytes(-table.end_of_buckets() % 8)]

    def end() -> int:
        return table.end_of_buckets() + sum(map(len, sections))

    def add_section(field: str, content: bytes | memoryview) -> None:
        if field in header:
            header[field] = end()
            sections.append(content)

    add_section("table_offset", table.bucket_offsets.view())
    if memory:
        add_section("memprof_offset", memory.encode(end(), release))
    add_section("binary_ids_offset", with_length(b"".join(map(with_length, model.binary_ids))))
    add_section("vtable_names_offset", with_length(encode_names(model.vtable_names)))
    if model.has(TEMPORAL):
        traces = (word_bytes(weight, len(hashes), *hashes) for weight, hashes in model.traces)
        counts = word_bytes(len(model.traces), model.trace_stream_size)
        add_section("traces_offset", counts + b"".join(traces))
    front = word_bytes(INDEXED_MAGIC, version | flags, *header.values()) + summarised()
    return chain([front], workers.map(table.piece, range(table.piece_count())), sections)


def _summary(records: Records, release: Release, *, context_sensitive: bool) -> bytes:
    rule = next(rule for rule in SUMMARY_RULES if rule.since <= release)
    summary = summarise(
        records,
        cutoffs_for(release),
        plain=not context_sensitive,
        context_sensitive=context_sensitive or not rule.splits_contexts,
        skip_pseudo_records=rule.skip_pseudo_records,
        skip_saturated=rule.skip_saturated,
    )
    totals = (
        summary.functions,
        summary.counters,
        summary.max_function_count,
        summary.max_count,
        summary.max_internal_count,
        summary.total,
    )
    percentiles = b"".join(word_bytes(*percentile) for percentile in summary.percentiles)
    return word_bytes(len(totals), len(summary.percentiles), *totals) + percentiles
