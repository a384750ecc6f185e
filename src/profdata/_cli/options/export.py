"""The options of `export`."""

from profdata._cli.options.common import (
    DemangleArguments,
    MemoryArguments,
    NamesArguments,
    ReportArguments,
)
from profdata._cli.options.records import flag, optional, value
from profdata._cli.options.values import one_of


class ExportArguments(ReportArguments, DemangleArguments, NamesArguments, MemoryArguments):
    """All the options of `export`."""

    format = optional(
        "What to write; svg is a flame graph, of one profile or of a base and a test",
        "pprof|folded|csv|svg",
        one_of("pprof", "folded", "csv", "svg"),
    )
    allow_loss = flag("Scale down counts that are too large for pprof, with a warning")
    cs = flag("Export the context-sensitive records instead of the others", family="instr")
    by = value(
        "What weighs the stacks of a memory profile",
        "bytes|allocations",
        one_of("bytes", "allocations"),
        "bytes",
        family="memory",
    )
