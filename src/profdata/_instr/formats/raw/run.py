"""Reads what one run of a module measured: counters, bitmaps, values and timestamps."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.text import to_text
from profdata._instr.formats.raw.header import Header, raw_magic
from profdata._instr.formats.raw.plan import Plan
from profdata._instr.kernels.raw import gather_bytes, gather_words, read_words_at
from profdata._instr.kernels.records import Records
from profdata._native.column import Column
from profdata._native.cursor import Cursor

# Both are from `readRawCounts` in LLVM's InstrProfReader.cpp.
LARGEST_PLAUSIBLE_COUNT = 1 << 56
"""A raw counter above this is taken for overwritten memory."""
_NEVER_CALLED = (0, 2**64 - 1)


def read_run(content: memoryview, header: Header, plan: Plan, warn: Warn) -> tuple[Records, int]:
    """The module's records with this run's data, and the offset of the file's next profile."""
    # Whatever is read or checked here besides the counters must make `has_only_counters` false.
    records = _read_counts(content, header, plan, warn)
    if plan.check_run:
        plan.check_run(content, header, warn)
    if plan.values_are_garbage:
        return records, _find_next_profile(content, header)
    end = header.end
    if plan.values and _has_value_data(content, end):
        records, end = plan.values.read(content, header, records)
    elif plan.values:
        message = "the counters are whole, but the value profiles were never written"
        hint = "continuous mode (%c), __llvm_profile_write_buffer and a killed program write none"
        warn(Diagnostic("values-missing", message, hint=hint))
    return records, _past_zeros(content, end) if end < len(content) else end


def has_only_counters(header: Header, plan: Plan) -> bool:
    """Whether a run measures only little-endian counts of eight bytes, and needs no check."""
    has_more = plan.values or len(plan.bitmap_spans) or len(plan.timestamp_offsets)
    is_odd = plan.check_run or plan.values_are_garbage or plan.uniform_spans is not None
    encoding = header.encoding
    return encoding.counter_size == 8 and not (has_more or is_odd or encoding.big_endian)


def read_first_calls(content: memoryview, header: Header, plan: Plan) -> list[tuple[int, int]]:
    """The timestamp and the name hash of each function that ran, in a temporal profile."""
    timestamps = read_words_at(header.section(content, "counters"), plan.timestamp_offsets)
    calls = zip(timestamps, plan.template.name_hashes(), strict=True)
    return [call for call in calls if call[0] not in _NEVER_CALLED]


def _read_counts(content: memoryview, header: Header, plan: Plan, warn: Warn) -> Records:
    section = header.section(content, "counters")
    if header.encoding.counter_size == 1:
        counters, bound = gather_bytes(section, plan.counter_spans, zero_is_covered=True), 1
    else:
        counters, bound = gather_words(section, plan.counter_spans)
    records = plan.template.with_counts(counters, bound)
    if len(plan.bitmap_spans):
        section = header.section(content, "bitmaps")
        bitmaps = gather_bytes(section, plan.bitmap_spans, zero_is_covered=False)
        records = records.replace(bitmaps=bitmaps)
    if bound >= LARGEST_PLAUSIBLE_COUNT:
        _warn_of_excessive_count(records, warn)
    if plan.uniform_spans is not None:
        uniform, _ = gather_words(header.section(content, "uniform counters"), plan.uniform_spans)
        return _with_uniformity(records, uniform)
    return records


def _warn_of_excessive_count(records: Records, warn: Warn) -> None:
    for index, count in enumerate(records.counters):
        if count > LARGEST_PLAUSIBLE_COUNT:
            row = sum(start <= index for start in records.counter_starts) - 1
            function = to_text(records.names[records.name[row]])
            message = (
                "excessively large counter value suggests corrupted profile data: "
                f"{count} in {function}"
            )
            warn(Diagnostic("excessive-count", message))
            return


def _with_uniformity(records: Records, uniform: Column) -> Records:
    """A block is uniform if a whole GPU wave entered it in nine tenths of its executions."""
    starts, bytes_ = Column([0]), Column()
    for row in range(len(records)):
        first, end = records.counter_starts[row], records.counter_starts[row + 1]
        bits = bytearray(b"\xff" * ((end - first + 7) // 8))
        for block in range(end - first):
            count = records.counters[first + block]
            if uniform[first + block] < count - count // 10:
                bits[block // 8] &= ~(1 << block % 8)
        bytes_.extend(bits)
        starts.append(len(bytes_))
    return records.replace(uniform_starts=starts, uniforms=bytes_)


def _has_value_data(content: memoryview, offset: int) -> bool:
    """compiler-rt's InstrProfilingWriter.c writes none in continuous mode, or into a buffer.

    Zeros may then fill the page or the buffer, before the file ends or another profile starts.
    """
    if offset < len(content) and not content[offset]:
        offset = _past_zeros(content, offset)
    return offset < len(content) and not raw_magic(content, offset)


def _past_zeros(content: memoryview, offset: int) -> int:
    padding = Cursor(content, offset)
    padding.skip_zeros()
    return int(padding.offset)


def _find_next_profile(content: memoryview, header: Header) -> int:
    """Search for the next header, where the value data cannot be followed to its end."""
    magic = bytes(content[header.start : header.start + 8])
    found = bytes(content[header.end :]).find(magic)
    return len(content) if found < 0 else header.end + found
