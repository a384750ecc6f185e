"""Reads an indexed profile, whole or by name."""

from __future__ import annotations

from profdata._base import thresholds
from profdata._base.diagnostics import KernelFault, error
from profdata._base.functions import partial
from profdata._base.hints import Iterable, NamedTuple, Sequence
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import LabelPlace, ThreadContext
from profdata._core.origin import Origin
from profdata._core.releases import Releases
from profdata._indexed.kernels.read_indexed import TableReader
from profdata._instr.formats import errors
from profdata._instr.formats.layouts import (
    INDEXED_HEADER,
    MEMPROF_FLAG,
    content_widths,
    item_format,
    present,
)
from profdata._instr.formats.sections import read_binary_ids, read_names
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, IR, TEMPORAL
from profdata._instr.model.producers import Producer, classify_hashes
from profdata._instr.model.profile import InstrModel, Trace
from profdata._instr.model.versions import INDEXED_WRITERS
from profdata._instr.settings import InstrReading
from profdata._labels.places import trailer_after, whole_trailer
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._native.md5 import name_hash
from profdata._native.names import Names


class _File(NamedTuple):
    """All of an indexed file but its records."""

    version: int
    flags: int
    buckets: tuple[int, int]
    bucket_offsets: tuple[int, int]
    name_count: int
    binary_ids: tuple[bytes, ...]
    vtable_names: frozenset[bytes]
    traces: tuple[Trace, ...]
    trace_stream_size: int
    memory_offset: int
    """Where the section of its memory profile starts; 0 if it has none."""
    end: int

    @property
    def origin(self) -> Origin:
        writers = INDEXED_WRITERS[self.version]
        return Origin("indexed", self.version, writers, Releases(writers.first), None, "little")


class _Walker:
    """Reads the parts of the file, and says which one is missing if the file ends early."""

    def __init__(self, content: memoryview) -> None:
        self._content = content
        self._part = "header"
        self.offset = self.end = 8

    def enter(self, part: str, offset: int) -> None:
        self._part = part
        self.offset = offset

    def section(self, size: int) -> Cursor:
        start = self.offset
        self.offset += size
        if self.offset > len(self._content):
            raise errors.cut_short(len(self._content), self.offset, self._part, exact=False)
        self.end = max(self.end, self.offset)
        return Cursor(self._content, start, self.offset)

    def word(self) -> int:
        return self.section(8).uint(8)

    def sized_section(self) -> Cursor:
        size = self.word()
        section = self.section(size)
        self.section(-size % 8)
        return section


def _open(content: memoryview) -> _File:
    walker = _Walker(content)
    word = walker.word()
    version, flags = errors.split_version_word(word & ~MEMPROF_FLAG)
    if version not in INDEXED_WRITERS:
        raise errors.unknown_version("indexed", version, max(INDEXED_WRITERS))
    header = {field.name: walker.word() for field in present(INDEXED_HEADER, version)}
    if header["hash_type"]:
        raise error("unknown-feature", "unsupported instrumentation profile hash type")
    memory_offset = header.get("memprof_offset", 0)
    if bool(memory_offset) != bool(word & MEMPROF_FLAG):
        cause = "the header's flag and offset disagree on whether there is a MemProf section"
        raise errors.malformed(cause, offset=8)
    if "summary" in content_widths(version):
        walker.enter("summary", walker.offset)
        for _ in range(2 if flags & CONTEXT_SENSITIVE.mask else 1):
            walker.section(8 * walker.word() + 24 * walker.word())
    buckets = (walker.offset, header["table_offset"])

    walker.enter("records or hash table", header["table_offset"])
    bucket_count, name_count = walker.word(), walker.word()
    if bucket_count.bit_count() != 1 or buckets[0] > buckets[1]:
        raise errors.malformed("the hash table is damaged", offset=header["table_offset"])
    offsets = walker.section(8 * bucket_count)

    binary_ids: tuple[bytes, ...] = ()
    if header.get("binary_ids_offset"):
        walker.enter("binary IDs", header["binary_ids_offset"])
        binary_ids = read_binary_ids(walker.sized_section())
    vtable_names: frozenset[bytes] = frozenset()
    if header.get("vtable_names_offset"):
        walker.enter("vtable names", header["vtable_names_offset"])
        vtable_names = read_names(walker.sized_section())
    traces: tuple[Trace, ...] = ()
    stream_size = 0
    if flags & TEMPORAL.mask and "traces_offset" in header:
        walker.enter("traces", header["traces_offset"])
        trace_count, stream_size = walker.word(), walker.word()
        traces = tuple(_read_trace(walker) for _ in range(trace_count))
    return _File(
        version,
        flags,
        buckets,
        (offsets.offset, offsets.end),
        name_count,
        binary_ids,
        vtable_names,
        traces,
        stream_size,
        memory_offset,
        walker.end,
    )


def _read_trace(walker: _Walker) -> Trace:
    weight, length = walker.word(), walker.word()
    return Trace(weight, walker.section(8 * length).words(length))


class Contents(NamedTuple):
    """Which profiles an indexed file holds. An empty file is taken to hold counts."""

    has_counts: bool
    memory_offset: int
    origin: Origin


def contents_of(content: memoryview) -> Contents:
    """What the file holds, found without reading any record."""
    try:
        file = _open(content)
    except KernelFault as fault:
        raise errors.from_fault(fault) from None
    has_counts = file.name_count or file.flags or file.binary_ids or file.vtable_names
    return Contents(bool(has_counts or not file.memory_offset), file.memory_offset, file.origin)


def label_place(content: memoryview, encoding: str) -> LabelPlace:
    """Nothing records the length of an indexed file, so labels follow its last section."""
    try:
        return whole_trailer(content) or trailer_after(content, _open(content).end)
    except KernelFault as fault:
        raise errors.from_fault(fault) from None


def _read_buckets(content: memoryview, file: _File, hashes: Iterable[int], names: Names) -> Records:
    """The functions that have these name hashes, and the others in their buckets."""
    offsets = Cursor(content, *file.bucket_offsets)
    bucket_count = offsets.remaining // 8
    reader = TableReader(Cursor(content, *file.buckets), offsets, item_format(file.version), names)
    for bucket in sorted({hashed % bucket_count for hashed in hashes}):
        reader.read_bucket_of(bucket)
    records: Records = reader.finish()
    return records


def _read_all(content: memoryview, file: _File, names: Names | None, workers: Workers) -> Records:
    def reader_of(buckets: Cursor, names: Names | None) -> TableReader:
        offsets = Cursor(content, *file.bucket_offsets)
        return TableReader(buckets, offsets, item_format(file.version), names)

    buckets = Cursor(content, *file.buckets)
    reader = reader_of(buckets, names)
    is_large = file.name_count >= thresholds.NAMES_HASHED_ON_A_SECOND_THREAD
    if is_large and not names and workers.has_free_thread:
        # All the names are new, and hashing them takes as long as the rest of the reading.
        checker = reader_of(Cursor(content, *file.buckets), None)
        # A reader that keeps no names has time left to verify a third of them itself.
        until = buckets.offset + (buckets.remaining // 3 if names is None else 0)
        checked = workers.start(partial(checker.check_rest, file.name_count, until))
        try:
            try:
                reader.read_all_checking_start(file.name_count, until)
            finally:
                checked()
        except KernelFault:
            # No wrong name may stay, and the plain way names the first fault in the file.
            if names:
                names.clear()
            return _read_all(content, file, names, ONE_THREAD)
    else:
        reader.read_all(file.name_count)
    if buckets.remaining >= 8:
        raise errors.malformed("the hash table leaves records out", offset=buckets.offset)
    records: Records = reader.finish()
    return records


def decode_indexed(
    content: memoryview, context: ThreadContext, wanted: Sequence[bytes] | None
) -> InstrModel:
    """The file's instrumentation profile. With `wanted`, only those functions are read."""
    file, names = _open(content), context.names
    if wanted is None:
        with_names = context.settings.get(InstrReading).with_names
        records = _read_all(content, file, names if with_names else None, context.workers)
    else:
        records = _read_buckets(content, file, map(name_hash, wanted), names)
        chosen = set(wanted)
        rows = (row for row, name in enumerate(records.name) if names[name] in chosen)
        records = records.select(Column(rows))
        if wanted:
            # Call targets and traces hold hashes, whose names are in buckets that were passed over.
            traced = (hashed for trace in file.traces for hashed in trace.functions)
            _read_buckets(content, file, {*records.values, *traced}, names)
    writers = INDEXED_WRITERS[file.version]
    hashes = None if file.flags & IR.mask else classify_hashes(records)
    return InstrModel(
        tables=(records,),
        flags=file.flags,
        producers=frozenset([Producer(writers, writers.first, hashes, "indexed")]),
        binary_ids=file.binary_ids,
        vtable_names=file.vtable_names,
        traces=file.traces,
        trace_stream_size=file.trace_stream_size,
        origin=file.origin,
    )
