"""Finds where the parts of a file end, so that labels can be added without decoding it."""

from profdata._base.diagnostics import KernelFault
from profdata._base.hints import NamedTuple
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._sample.formats.faults import Reading
from profdata._sample.formats.layouts import VERSIONS
from profdata._sample.formats.prefix import read_summary, read_version
from profdata._sample.formats.sections import read_section_table
from profdata._sample.kernels.read_binary import read_numbers, skip_strings


class CompactOffsets(NamedTuple):
    """The table of function offsets that ends a Compact Binary file."""

    start: int
    end: int
    entries: Column
    """A name's index and a file offset for each function."""


def content_end(content: memoryview, encoding: str) -> int | None:
    """Where a trailer would start. None if the file's readers would not pass over one."""
    if encoding == "extbinary":
        return read_section_table(content).end
    if encoding == "gcc":
        from profdata._sample.formats.gcc import gcc_end

        return gcc_end(content)
    if encoding == "compbinary":
        cursor = Cursor(content)
        with Reading("the header"):
            read_version(cursor, encoding)
            read_summary(cursor)
            read_numbers(cursor, 1)
        offsets = compact_offsets(content, cursor.offset)
        return offsets.end if offsets else None
    return None


def name_table_span(content: memoryview) -> tuple[int, int, int, int] | None:
    """Where the name table of a Binary file lies; None for the version that has none.

    The numbers are the offset of the count, the count, the offset of the first string, and the end.
    """
    cursor = Cursor(content)
    with Reading("the header"):
        version = VERSIONS[read_version(cursor, "binary")]
        if version.summary:
            read_summary(cursor)
    if not version.name_table:
        return None
    with Reading("the name table"):
        count_offset = cursor.offset
        count = cursor.uleb()
        first = cursor.offset
        skip_strings(cursor, count)
    return count_offset, count, first, cursor.offset


def compact_offsets(content: memoryview, names_end: int) -> CompactOffsets | None:
    """The offset table of a Compact Binary file. Only its presence tells the layouts apart."""
    first_function = names_end + 8
    start = int.from_bytes(content[names_end:first_function], "little")
    if not first_function <= start < len(content):
        return None
    cursor = Cursor(content, start)
    try:
        entries = read_numbers(cursor, 2)
    except KernelFault:
        return None
    if min(entries.view()[1::2], default=start) != first_function:
        return None
    return CompactOffsets(start, cursor.offset, entries)
