"""What one run of a module recorded: counters, bitmaps, timestamps and values."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.text import to_text
from profdata._instr.formats.raw.header import Header, raw_magic
from profdata._instr.formats.raw.plan import Module
from profdata._instr.kernels.raw import gather_bytes, gather_words, read_words_at
from profdata._instr.kernels.records import Records
from profdata._native.column import Column

_PLAUSIBLE_COUNT = 1 << 56
_NEVER = (0, 2**64 - 1)


def read_counts(content: memoryview, header: Header, module: Module, warn: Warn) -> Records:
    section = header.section(content, "counters")
    if header.encoding.counter_size == 1:
        counters, bound = gather_bytes(section, module.counter_runs, zero_is_covered=True), 1
    else:
        counters, bound = gather_words(section, module.counter_runs)
    records = module.shape.with_counts(counters, bound)
    if len(module.bitmap_runs):
        section = header.section(content, "bitmaps")
        bitmaps = gather_bytes(section, module.bitmap_runs, zero_is_covered=False)
        records = records.replace(bitmaps=bitmaps)
    if bound >= _PLAUSIBLE_COUNT:
        _warn_of_wild_count(records, warn)
    if module.uniform_runs is not None:
        uniform, _ = gather_words(header.section(content, "uniform counters"), module.uniform_runs)
        return _with_uniformity(records, uniform)
    return records


def _warn_of_wild_count(records: Records, warn: Warn) -> None:
    from bisect import bisect_right

    for index, count in enumerate(records.counters):
        if count > _PLAUSIBLE_COUNT:
            row = bisect_right(records.counter_starts.view(), index) - 1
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


def read_first_calls(content: memoryview, header: Header, module: Module) -> list[tuple[int, int]]:
    """(timestamp, name hash) of each function that ran."""
    timestamps = read_words_at(header.section(content, "counters"), module.counter_offset)
    calls = zip(timestamps, module.shape.name_hashes(), strict=True)
    return [call for call in calls if call[0] not in _NEVER]


def read_values(
    content: memoryview, header: Header, module: Module, records: Records, warn: Warn
) -> tuple[Records, int]:
    """The records with their values, and the offset at which the profile ends."""
    if module.values is None:
        return records, header.end
    if header.end == len(content) or raw_magic(content, header.end):
        message = "the counters are whole, but the value profiles were never written"
        hint = "continuous mode (%c) writes none, and nor does a program that is killed"
        warn(Diagnostic("values-missing", message, hint=hint))
        return records, header.end
    return module.values.read(content, header, records)
