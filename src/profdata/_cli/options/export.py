"""The options of `export`."""

from profdata._cli.options.common import DemangleArguments, FamilyArguments, NamesArguments
from profdata._cli.options.records import flag, optional
from profdata._cli.options.values import one_of


class ExportArguments(FamilyArguments, DemangleArguments, NamesArguments):
    """All the options of `export`."""

    format = optional(
        "What to write; svg is a flame graph, of one profile or of a base and a test",
        "pprof|folded|csv|svg",
        one_of("pprof", "folded", "csv", "svg"),
    )
    allow_loss = flag("Scale down counts that are too large for pprof, with a warning")
    cs = flag("Export the context-sensitive records instead of the others", family="instr")
