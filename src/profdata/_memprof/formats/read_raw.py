"""Reads what the MemProf runtime writes: compiler-rt's memprof_rawprofile.cpp."""

from __future__ import annotations

import struct
from bisect import bisect_right
from itertools import pairwise

from profdata._base.diagnostics import Diagnostic, KernelFault, Warn, error
from profdata._base.hints import Iterator, NamedTuple
from profdata._core.origin import Origin
from profdata._memprof.formats import errors
from profdata._memprof.formats.binaries import Binary, ProfiledBinaries
from profdata._memprof.formats.detect import RAW_START
from profdata._memprof.kernels.read_raw import Dump
from profdata._memprof.kernels.sites import Sites
from profdata._memprof.model.fields import layout
from profdata._memprof.model.profile import MemoryModel, Process, Segment
from profdata._memprof.model.versions import RAW_VERSIONS, release_to_write_for
from profdata._native.cursor import Cursor

_HEADER = struct.Struct("<8s5Q")
_BUILD_ID_ROOM = 32


class _Parts(NamedTuple):
    """One dump. A program writes one when it ends, and one for each `__memprof_profile_dump`."""

    version: int
    segments: tuple[Segment, ...]
    blocks: Cursor
    stacks: Cursor


def decode_raw(content: memoryview, binaries: ProfiledBinaries | None, warn: Warn) -> MemoryModel:
    """The sum of the file's dumps, which may be of several processes."""
    try:
        dumps = list(_dumps(content))
        symbolised = _Symbolised(binaries or ProfiledBinaries(()), warn)
        sites = symbolised.sites_of(dumps[0])
        for before, dump in pairwise(dumps):
            sites.add(symbolised.sites_of(dump), 1, is_later=dump.segments == before.segments)
    except KernelFault as fault:
        raise errors.from_fault(fault) from None
    if symbolised.has_blocks and not symbolised.stack_ids:
        raise error(
            "bad-binary",
            "no entries in callstack map after symbolization: "
            "the debug information describes none of the calls that allocate",
            hint="compile with -gmlt -fdebug-info-for-profiling",
        )
    number = max(dump.version for dump in dumps)
    segments = dict.fromkeys(segment for dump in dumps for segment in dump.segments)
    return MemoryModel(
        sites,
        release_to_write_for(RAW_VERSIONS[number].written_by),
        origin=_origin(number),
        process=Process(number, tuple(segments), len(symbolised.stack_ids)),
    )


def describe_raw(content: memoryview) -> tuple[Origin, tuple[bytes, ...]]:
    """What the first dump says of itself, and its build IDs. This needs no binary."""
    dump = next(_dumps(content))
    return _origin(dump.version), Process(dump.version, dump.segments, 0).build_ids


def _origin(number: int) -> Origin:
    version = RAW_VERSIONS[number]
    return Origin("raw", number, version.written_by, version.read_by, 8, "little")


def _dumps(content: memoryview) -> Iterator[_Parts]:
    start = 0
    while start < len(content):
        if not RAW_START.startswith(bytes(content[start : start + 8])):
            raise errors.malformed("what follows a dump is not another dump", offset=start)
        if start + _HEADER.size > len(content):
            raise errors.cut_short(len(content), start + _HEADER.size, "the header")
        _, version, size, *offsets = _HEADER.unpack_from(content, start)
        if version not in RAW_VERSIONS:
            kind = "the raw memory profile"
            raise errors.unknown_version(kind, version, list(RAW_VERSIONS), start + 8)
        if start + size > len(content):
            raise errors.cut_short(len(content), start + size, "the dump")
        if sorted([_HEADER.size, *offsets, size]) != [_HEADER.size, *offsets, size]:
            raise errors.malformed("the parts of the dump are out of order", offset=start + 16)
        segments, blocks, stacks = (
            Cursor(content, start + first, start + end) for first, end in pairwise([*offsets, size])
        )
        yield _Parts(version, _read_segments(segments, version), blocks, stacks)
        start += size


def _read_segments(cursor: Cursor, version: int) -> tuple[Segment, ...]:
    table = cursor.offset
    segments = []
    for _ in range(cursor.uint(8)):
        start, end, offset = cursor.uint(8), cursor.uint(8), cursor.uint(8)
        length = cursor.uint(8) if RAW_VERSIONS[version].has_build_ids else 0
        if length > _BUILD_ID_ROOM:
            cause = f"a build ID states a length of {length:,}"
            raise errors.malformed(cause, offset=cursor.offset - 8)
        segments.append(Segment(start, end, offset, cursor.take(_BUILD_ID_ROOM)[:length]))
    bounds = [bound for segment in sorted(segments) for bound in (segment.start, segment.end)]
    if bounds != sorted(bounds):
        raise errors.malformed("the segments overlap", offset=table)
    _require_end(cursor, "segments")
    return tuple(segments)


def _require_end(cursor: Cursor, what: str) -> None:
    """Only padding may be left, or else a damaged count would silently drop entries."""
    if cursor.remaining >= 8:
        raise errors.malformed(f"there are more {what} than stated", offset=cursor.offset)


class _Symbolised:
    """Turns the dumps of one file into sites."""

    def __init__(self, binaries: ProfiledBinaries, warn: Warn) -> None:
        self._binaries = binaries
        self._warn = warn
        self.has_blocks = False
        self.stack_ids: set[int] = set()

    def sites_of(self, parts: _Parts) -> Sites:
        version = RAW_VERSIONS[parts.version]
        sites = Sites()
        dump = Dump(sites)
        dump.read_stacks(parts.stacks)
        _require_end(parts.stacks, "call stacks")
        program = self._resolve(dump, parts)
        blocks = dump.read_blocks(parts.blocks, layout(version.schema), version.histogram_width)
        _require_end(parts.blocks, "blocks")
        if blocks and not program:
            raise self._binaries.none_matches(parts.segments)
        self.has_blocks |= blocks > 0
        self.stack_ids |= dump.kept_stack_ids()
        for module in sorted(dump.missed_modules()):
            self._warn(_missed(parts.segments[module], program))
        return sites

    def _resolve(self, dump: Dump, parts: _Parts) -> Binary | None:
        """Give the dump its frames, and return the first binary that has any of its addresses."""
        has_build_ids = RAW_VERSIONS[parts.version].has_build_ids
        by_size = {} if has_build_ids else self._binaries.by_size(parts.segments)
        addresses = dump.sorted_addresses.view()
        used = []
        for module, segment in enumerate(parts.segments):
            # These are return addresses, so one can lie at the segment's end but not at its start.
            first = bisect_right(addresses, segment.start)
            stop = bisect_right(addresses, segment.end)
            if first == stop:
                continue
            binary, bias = by_size.get(segment) or (None, segment.offset)
            if segment.build_id:
                binary = self._binaries.with_build_id(segment.build_id)
            if binary:
                binary.resolve(dump, first, stop, bias, self._warn)
                used.append(binary)
            else:
                dump.leave_out(first, stop, module)
        return used[0] if used else None


def _missed(segment: Segment, program: Binary | None) -> Diagnostic:
    """It names the program and not the raw file, so that a merge of many runs says it once."""
    which = f"the build ID {segment.build_id.hex()}" if segment.build_id else "no build ID"
    return Diagnostic(
        "frames-missing",
        f"it allocates through a shared library with {which}, whose frames are left out, "
        "so those allocations are charged to their callers",
        file=program.path if program else None,
        hint="name the library with another --profiled-binary",
    )
