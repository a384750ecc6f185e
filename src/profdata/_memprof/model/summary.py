"""The figures that LLVM keeps of a whole memory profile."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._memprof.kernels.records import Records
from profdata._memprof.model.data_accesses import DataAccesses

_SUMMARY_TITLES = (
    "Total contexts",
    "Total cold contexts",
    "Total hot contexts",
    "Maximum cold context total size",
    "Maximum warm context total size",
    "Maximum hot context total size",
)


class Summary(NamedTuple):
    """LLVM's MemProfSummary. It calls no context hot, as LLVM by default does not."""

    contexts: int
    cold_contexts: int
    hot_contexts: int
    largest_cold_size: int
    largest_warm_size: int
    largest_hot_size: int


def summarise(records: Records) -> Summary:
    """Each context counts once, however many records list it."""
    contexts, cold, largest_cold, largest_warm = records.summary()
    return Summary(contexts, cold, 0, largest_cold, largest_warm, 0)


def summary_comments(records: Records, accesses: DataAccesses) -> bytes:
    """A document of nothing but comments, as `printSummaryYaml` of LLVM's MemProfSummary.cpp."""
    figures = dict(zip(_SUMMARY_TITLES, summarise(records), strict=True))
    if not accesses.is_empty:
        figures["Num hot symbols and string literals"] = len(accesses.sampled)
        figures["Num known cold symbols"] = len(accesses.cold_names)
        figures["Num known cold string literals"] = len(accesses.cold_hashes)
    lines = (f"#   {title}: {figure}\n" for title, figure in figures.items())
    return ("---\n# MemProfSummary:\n" + "".join(lines)).encode()
