"""Where an instrumented binary keeps its counters, bitmaps, records and names."""

from __future__ import annotations

from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import NamedTuple
from profdata._objects.object_file import ObjectFile

COUNTERS = "__llvm_prf_cnts"
"""The section of the counters."""
BITMAPS = "__llvm_prf_bits"
"""The section of the MC/DC bitmaps."""
ORDINARY_RECORDS = ("__llvm_prf_data", "__llvm_prf_names")
"""The sections of the records that the runtime copies into a profile, and of their names."""
CORRELATED_RECORDS = ("__llvm_covdata", "__llvm_covnames")
"""The same for `-profile-correlate=binary`. These sections are not loaded."""


class Extent(NamedTuple):
    """The part of a section that the runtime writes to a profile."""

    address: int
    size: int


def cannot_correlate(cause: str, path: str, hint: str | None = None) -> ProfileError:
    """The error for a binary that lacks what correlation needs."""
    return error("bad-binary", f"unable to correlate profile: {cause}", file=path, hint=hint)


def counters_extent(file: ObjectFile) -> Extent:
    """Where the counters lie. A debug file says so too, although it lacks their content."""
    if not file.is_linked:
        raise cannot_correlate("this is an object file, not the linked binary", file.name)
    if file.section(COUNTERS) is None:
        raise cannot_correlate(f"could not find section ({COUNTERS})", file.name)
    return _extent(file, COUNTERS)


def bitmaps_extent(file: ObjectFile) -> Extent:
    """Where the bitmaps lie. The extent is empty in a program without MC/DC."""
    return _extent(file, BITMAPS)


def _extent(file: ObjectFile, name: str) -> Extent:
    section = file.section(name)
    if section is None:
        return Extent(0, 0)
    # compiler-rt's InstrProfilingPlatformWindows.c puts a marker of one byte at each end.
    marker = 1 if file.format == "PE" else 0
    return Extent(section.address + marker, max(section.size - 2 * marker, 0))
