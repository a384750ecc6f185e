"""What kind of instrumentation a profile has, and the kinds of value that it can record."""

from profdata._base.hints import NamedTuple
from profdata._core.releases import Release
from profdata._native.column import Column


class Flag(NamedTuple):
    """A bit of the version word, which raw and indexed files share.

    Each is a `VARIANT_MASK_` of llvm/include/llvm/ProfileData/InstrProfData.inc.
    """

    name: str
    mask: int
    meaning: str
    since: Release
    directive: str | None = None
    directive_since: Release = 3.9
    changes_counters: bool = False
    """The same hash then stands for other counters, so the flag can be neither lost nor mixed."""


IR = Flag("ir", 1 << 56, "IR instrumentation", 3.9, "ir")
CONTEXT_SENSITIVE = Flag("context-sensitive", 1 << 57, "context-sensitive records", 9, "csir", 9)
ENTRY_FIRST = Flag("entry-first", 1 << 58, "entry-first counters", 12, "entry_first", 12, True)
LOOP_ENTRIES = Flag(
    "loop-entries", 1 << 55, "loop entry counters", 20, "instrument_loop_entries", 20, True
)
SINGLE_BYTE = Flag(
    "single-byte", 1 << 60, "single-byte coverage", 14, "single_byte_coverage", 18, True
)
ENTRIES_ONLY = Flag("entries-only", 1 << 61, "function entry coverage", 14, changes_counters=True)
TEMPORAL = Flag("temporal", 1 << 63, "temporal traces", 17, "temporal_prof_traces", 17)
FLAGS = (IR, CONTEXT_SENSITIVE, ENTRY_FIRST, LOOP_ENTRIES, SINGLE_BYTE, ENTRIES_ONLY, TEMPORAL)


def flag_names(flags: int) -> tuple[str, ...]:
    """The names of the flags that are set in a version word."""
    return tuple(flag.name for flag in FLAGS if flags & flag.mask)


def kind_names(flags: int) -> tuple[str, ...]:
    """For people: front-end instrumentation has no flag, but is named too."""
    return flag_names(flags) if flags & IR.mask else ("front-end", *flag_names(flags))


class ValueKind(NamedTuple):
    """What a value site observes. Its number in files is its place in `VALUE_KINDS`.

    Each is a `VALUE_PROF_KIND` of InstrProfData.inc, and `title` is its name there.
    """

    name: str
    title: str
    meaning: str
    since: Release
    names: str | None
    """The sort of symbol whose name hash a value is; None for a plain number."""


VALUE_KINDS = (
    ValueKind("indirect_call", "IPVK_IndirectCallTarget", "call targets", 3.8, "functions"),
    ValueKind("memop_size", "IPVK_MemOPSize", "memory operation sizes", 5, None),
    ValueKind("vtable", "IPVK_VTableTarget", "vtable profiles", 19, "vtables"),
)
MEMOP_SIZE = 1
KIND_IS_NAMED = Column(kind.names is not None for kind in VALUE_KINDS)

COUNT_LIMIT = 2**64 - 3
"""Counts saturate here. A first counter above it marks a function as warm or hot."""
