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
    """The flag changes what the counters of one hash mean, so it cannot be dropped or mixed."""


IR = Flag("ir", 1 << 56, "IR instrumentation", 3.9, "ir")
"""The counters come from `-fprofile-generate`, and not from the front end."""
CONTEXT_SENSITIVE = Flag("context-sensitive", 1 << 57, "context-sensitive records", 9, "csir", 9)
"""Some records come from the second stage, `-fcs-profile-generate`."""
ENTRY_FIRST = Flag("entry-first", 1 << 58, "entry-first counters", 12, "entry_first", 12, True)
"""A function's first counter is that of its entry block."""
LOOP_ENTRIES = Flag(
    "loop-entries", 1 << 55, "loop entry counters", 20, "instrument_loop_entries", 20, True
)
"""The entry of each loop has a counter."""
SINGLE_BYTE = Flag(
    "single-byte", 1 << 60, "single-byte coverage", 14, "single_byte_coverage", 18, True
)
"""A raw counter is one byte, which says only whether its block ran."""
ENTRIES_ONLY = Flag("entries-only", 1 << 61, "function entry coverage", 14, changes_counters=True)
"""With `SINGLE_BYTE`: only the entry of each function has such a byte."""
TEMPORAL = Flag("temporal", 1 << 63, "temporal traces", 17, "temporal_prof_traces", 17)
"""Raw files have the time of each function's first call, and indexed files have traces."""
FLAGS = (IR, CONTEXT_SENSITIVE, ENTRY_FIRST, LOOP_ENTRIES, SINGLE_BYTE, ENTRIES_ONLY, TEMPORAL)
"""Every flag that a model keeps."""


def flag_names(flags: int) -> tuple[str, ...]:
    """The names of the flags that are set in a version word."""
    return tuple(flag.name for flag in FLAGS if flags & flag.mask)


def kind_names(flags: int) -> tuple[str, ...]:
    """The names of the flags, and "front-end" for a profile without the IR flag."""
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
"""Every kind of value, in the order of their numbers."""
MEMOP_SIZE = 1
"""The number of the kind whose values are sizes of memory operations."""
KIND_IS_NAMED = Column(kind.names is not None for kind in VALUE_KINDS)
"""For kernels: 1 for each kind whose values are hashes of names, and otherwise 0."""

COUNT_LIMIT = 2**64 - 3
"""Counts saturate here. A first counter above it marks a function as warm or hot."""
