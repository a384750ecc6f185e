"""What a raw header says of the release that wrote it."""

from profdata._base.functions import cache
from profdata._core.origin import Origin
from profdata._core.releases import Releases
from profdata._instr.formats.raw.header import Encoding, read_header
from profdata._instr.formats.sections import read_binary_ids
from profdata._instr.model.kinds import VALUE_KINDS


@cache
def writers_of(encoding: Encoding) -> Releases:
    """The releases that write this encoding. In version 4 the value kinds narrow them down."""
    first, last = encoding.version.written_by
    for lacking in VALUE_KINDS[encoding.value_kinds :]:
        if first < lacking.since <= last:
            return Releases(first, lacking.since - 1)
    since = VALUE_KINDS[encoding.value_kinds - 1].since
    return Releases(since if first < since <= last else first, last)


@cache
def origin_of(encoding: Encoding) -> Origin:
    """What `info` reports of a file with this encoding."""
    writers = writers_of(encoding)
    return Origin(
        "raw",
        encoding.version.number,
        writers,
        writers if encoding.version.released else None,
        8 * encoding.pointer_size,
        "big" if encoding.big_endian else "little",
    )


def describe_header(content: memoryview) -> tuple[Origin, int, tuple[bytes, ...]]:
    """The origin, flags and binary IDs of a raw file whose rest may be damaged."""
    header = read_header(content, 0)
    has_ids = header.sections["binary IDs"][1] <= len(content)
    binary_ids = read_binary_ids(header.section(content, "binary IDs")) if has_ids else ()
    return origin_of(header.encoding), header.encoding.flags, binary_ids
