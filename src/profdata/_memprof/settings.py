"""The options that concern only memory profiles."""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from profdata._memprof.formats.binaries import ProfiledBinaries


class MemoryReading(NamedTuple):
    """For reading. It is pickled for the workers of a cluster."""

    binaries: ProfiledBinaries | None = None
    """Turn the addresses of raw files into frames."""


class MemoryWriting(NamedTuple):
    """For writing."""

    section_version: int | None = None
    """None is the default of the release that is written for."""
    full_schema: bool = False
