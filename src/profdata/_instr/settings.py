"""The options that concern only instrumentation profiles."""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from profdata._instr.formats.correlation.correlator import Correlator


class InstrMerging(NamedTuple):
    """The options for reading and adding. They are pickled for the workers of a cluster."""

    correlator: Correlator | None = None
    """Finds the records that raw profiles left in their binaries."""
    most_traces: int = 100
    longest_trace: int = 10_000


class InstrReading(NamedTuple):
    """The options for reading one file for a report."""

    with_names: bool = True
    """Without them, a reader may give every function an empty name, which saves time.

    The profile is then good only for figures about all its counts, and must not be merged.
    """


class InstrWriting(NamedTuple):
    """The options for writing."""

    indexed_version: int | None = None
    """None chooses the version that the compiler can use."""
