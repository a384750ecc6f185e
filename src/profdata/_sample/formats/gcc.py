"""GCC's AutoFDO encoding."""

import struct

from profdata._base.diagnostics import error
from profdata._core.origin import Origin
from profdata._native.buffer import Buffer
from profdata._native.cursor import Cursor
from profdata._sample.formats.detect import MAGICS
from profdata._sample.formats.faults import MALFORMED, Reading
from profdata._sample.formats.layouts import GCC_VERSIONS, GccVersion
from profdata._sample.formats.reading import ReaderCache, finished
from profdata._sample.kernels.builder import SampleBuilder
from profdata._sample.kernels.gcc import GccReader, write_functions, write_names
from profdata._sample.kernels.queries import used_names
from profdata._sample.kernels.write_binary import name_table
from profdata._sample.model.profile import SampleModel

_NAMES_TAG = 0xAA000000
_FUNCTIONS_TAG = 0xAC000000
_WORKING_SETS = 128
# No module groups, and working sets that are all zero. No compiler uses either any more.
_NO_MODULES = struct.pack("<3I", 0xAE000000, 0, 0)
_WORKING_SET_TAG = struct.pack("<I", 0xAF000000)
_WORKING_SET_BYTES = 12 * _WORKING_SETS


def read_gcc(content: memoryview, reader_cache: ReaderCache) -> SampleModel:
    """The profile in a file of any of `GCC_VERSIONS`."""
    builder, version, _ = _read_records(content, reader_cache)
    return SampleModel(
        finished(builder), origin=Origin("gcc", version.number, None, version.read_by)
    )


def gcc_end(content: memoryview) -> int:
    """The offset at which the profile ends.

    Module groups and working sets may follow the functions. Their stated lengths cannot be trusted,
    so their usual sizes are taken.
    """
    _, _, end = _read_records(content, ReaderCache())
    if content[end : end + 4] == _NO_MODULES[:4]:
        end += len(_NO_MODULES)
    if content[end : end + 4] == _WORKING_SET_TAG:
        end += 8 + _WORKING_SET_BYTES
    return min(end, len(content))


def _read_records(
    content: memoryview, reader_cache: ReaderCache
) -> tuple[SampleBuilder, GccVersion, int]:
    cursor = Cursor(content)
    cache = reader_cache.names(hashed=False)
    builder = SampleBuilder(cache.names)
    reader = GccReader(builder, cache)
    with Reading("the header"):
        version = _read_version(cursor)
    with Reading("the name table"):
        _expect_tag(cursor, _NAMES_TAG)
        reader.read_names(cursor, version.length_unit)
    with Reading("a function"):
        _expect_tag(cursor, _FUNCTIONS_TAG)
        reader.read_functions(cursor)
    return builder, version, cursor.offset


def _read_version(cursor: Cursor) -> GccVersion:
    cursor.skip(len(MAGICS["gcc"]))
    word = cursor.uint(4)
    if word not in GCC_VERSIONS:
        raise error(
            "unknown-version",
            f"Unsupported sample profile format version {word:#x} of GCC's encoding",
            hint="AutoFDO versions 407*, 1 and 2 can be read; a .gcda file is not a sample profile",
        )
    cursor.skip(4)
    return GCC_VERSIONS[word]


def _expect_tag(cursor: Cursor, tag: int) -> None:
    found = cursor.uint(4)
    if found != tag:
        message = f"{MALFORMED}: expected the tag {tag:#x}, found {found:#x}"
        raise error("malformed", message, offset=cursor.offset - 4)
    cursor.skip(4)


def write_gcc(model: SampleModel, version: GccVersion) -> Buffer:
    """The bytes of the file. It stores no totals, since a reader adds up the lines."""
    used, index_of = name_table(model.table, used_names(model.table))
    out = Buffer(MAGICS["gcc"] + struct.pack("<2I", version.word, 0))
    start = _begin(out, _NAMES_TAG)
    write_names(model.table, used, version.length_unit, out)
    _finish(out, start)
    start = _begin(out, _FUNCTIONS_TAG)
    write_functions(model.table, index_of, out)
    _finish(out, start)
    out.write(_NO_MODULES + _WORKING_SET_TAG + struct.pack("<I", _WORKING_SET_BYTES // 4))
    out.write(bytes(_WORKING_SET_BYTES))
    return out


def _begin(out: Buffer, tag: int) -> int:
    out.write(struct.pack("<2I", tag, 0))
    return len(out)


def _finish(out: Buffer, start: int) -> None:
    out.patch(start - 4, struct.pack("<I", (len(out) - start) // 4))
