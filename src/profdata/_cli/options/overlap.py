"""The options of `overlap`."""

from profdata._cli.options.common import DemangleArguments, DiscriminatorArguments, FamilyArguments
from profdata._cli.options.library import UnusedLibraryArguments
from profdata._cli.options.records import flag, optional, value
from profdata._cli.options.values import natural


class _Sample(DiscriminatorArguments, family="sample"):
    similarity_cutoff = value("List functions less alike than N millionths", "N", natural, 0)
    profile_summary_cutoff_hot = value(
        "Counts are hot up to this percentile, in millionths", "N", natural, 990000
    )
    profile_summary_hot_count = optional("Counts are hot from this one up", "N", natural)


class OverlapArguments(FamilyArguments, DemangleArguments, _Sample, UnusedLibraryArguments):
    """All the options of `overlap`."""

    function = optional("Add figures for functions whose names contain TEXT", "TEXT", str)
    value_cutoff = optional("Add figures for functions with a test count this large", "N", natural)
    json = flag("Print the figures, and those of every function, as JSON")
    cs = flag("Compare the context-sensitive records instead of the others", family="instr")
