"""Reads Binary and Compact Binary."""

from profdata._base.diagnostics import ProfileError, error
from profdata._core.origin import Origin
from profdata._core.releases import Releases
from profdata._core.summary import Summary
from profdata._native.column import Column
from profdata._native.cursor import Cursor
from profdata._sample.formats.extent import compact_offsets
from profdata._sample.formats.faults import MALFORMED, TRUNCATED, Reading
from profdata._sample.formats.layouts import COMPACT_WITH_OFFSETS, COMPACT_WITHOUT_OFFSETS, VERSIONS
from profdata._sample.formats.prefix import read_summary, read_version
from profdata._sample.formats.reading import ReaderCache, table_of, with_named_contexts
from profdata._sample.kernels.read_binary import BinaryReader, check_offsets
from profdata._sample.model.profile import SampleModel, summarise

# Compact Binary has two layouts with one version number. After the name table comes either the
# first function, or the 8-byte position of the offset table. The bytes of a function nearly always
# read as a number above this. So if a damaged file has a lower number there, it had the later
# layout, and its offset table was cut off.
_PLAUSIBLE_OFFSET = 2**36


def read_binary(content: memoryview, reader_cache: ReaderCache) -> SampleModel:
    """The profile in a Binary file of any version."""
    cursor = Cursor(content)
    reader = BinaryReader(reader_cache.names(hashed=False), False)
    with Reading("the header"):
        number = read_version(cursor, "binary")
        version = VERSIONS[number]
        summary = read_summary(cursor) if version.summary else None
    reader.spelled_names = not version.name_table
    if version.name_table:
        with Reading("the name table"):
            reader.read_names(cursor)
    with Reading("a function"):
        reader.read_functions(cursor)
    _check_whole(reader, summary, len(content))
    reader.end_functions()
    origin = Origin("binary", number, version.releases, version.releases)
    model = SampleModel(table_of(reader), origin=origin, stored_summary=summary)
    return with_named_contexts(model, reader_cache)


def read_compact(
    content: memoryview, reader_cache: ReaderCache, wanted: Column | None = None
) -> SampleModel:
    """The profile in a Compact Binary file. With `wanted` hashes, it may lack other functions."""
    cursor = Cursor(content)
    reader = BinaryReader(reader_cache.names(hashed=True), True)
    with Reading("the header"):
        version = read_version(cursor, "compbinary")
        summary = read_summary(cursor)
    with Reading("the name table"):
        reader.read_names(cursor)
    offsets = compact_offsets(content, cursor.offset)
    if offsets is None:
        model = _read_without_offsets(content, cursor, reader, summary)
        return _as_compact(model, version, COMPACT_WITHOUT_OFFSETS, summary)
    functions = Cursor(content, cursor.offset + 8, offsets.start)
    with Reading("a function"):
        check_offsets(offsets.entries, offsets.start, offsets.start)
        if wanted is None:
            reader.read_functions(functions)
            _check_whole(reader, summary, offsets.start)
        else:
            reader.read_functions_at(functions, 0, offsets.entries, wanted)
    reader.end_functions()
    return _as_compact(SampleModel(table_of(reader)), version, COMPACT_WITH_OFFSETS, summary)


def _read_without_offsets(
    content: memoryview, cursor: Cursor, reader: BinaryReader, summary: Summary
) -> SampleModel:
    """Read the layout of LLVM 7, which has no offset table.

    A file of the later layout that has lost its table comes here too. To refuse such a file, the
    functions that were read are checked against the summary.
    """
    start = cursor.offset
    try:
        with Reading("a function"):
            reader.read_functions(cursor)
        _check_whole(reader, summary, len(content))
        reader.end_functions()
        model = SampleModel(table_of(reader))
        if summarise(model, COMPACT_WITHOUT_OFFSETS.first)[:3] != summary[:3]:
            raise error("malformed", f"{MALFORMED}: the functions do not match the summary")
    except ProfileError:
        table_offset = int.from_bytes(content[start : start + 8], "little")
        if start + 8 <= min(table_offset, len(content)) and table_offset < _PLAUSIBLE_OFFSET:
            raise error(
                "truncated",
                f"{TRUNCATED}: the file has {len(content):,} bytes, and no whole "
                f"function offset table begins at byte {table_offset:,}",
            ) from None
        raise
    return model


def _as_compact(
    model: SampleModel, version: int, releases: Releases, summary: Summary
) -> SampleModel:
    # Compilers keep `.__uniq.` suffixes when they look a function up in a compact profile. The flag
    # makes them go on doing so once the profile is converted to Extensible Binary.
    origin = Origin("compbinary", version, releases, releases)
    return model._replace(unique_suffixes=True, origin=origin, stored_summary=summary)


def _check_whole(reader: BinaryReader, summary: Summary | None, end: int) -> None:
    """Only the summary shows that a file was cut between two functions."""
    if summary and len(reader.table) < summary.functions:
        raise error(
            "truncated",
            f"{TRUNCATED}: {len(reader.table):,} of {summary.functions:,} functions are there",
            offset=end,
        )
