"""The options of `show`."""

from profdata._cli.options.common import (
    DemangleArguments,
    DiscriminatorArguments,
    MemoryArguments,
    NamesArguments,
    ReportArguments,
    most_probe_warnings,
)
from profdata._cli.options.library import SampleLibraryArguments, UnusedLibraryArguments
from profdata._cli.options.records import Arguments, flag, optional, repeated, value
from profdata._cli.options.values import natural, natural32, naturals, one_of


class _Instr(Arguments, family="instr"):
    profile_summary_cutoff_hot = value(
        "Counts are hot up to this percentile, in millionths", "N", natural, 990000
    )
    profile_summary_hot_count = optional("Counts are hot from this one up", "N", natural)
    ic_targets = flag("Add the targets of indirect calls")
    memop_sizes = flag("Add the sizes of memory operations")
    show_vtables = flag("Add the vtables of virtual calls")
    detailed_summary_cutoffs = repeated(
        "Percentiles for the table, in millionths", "N,N...", naturals
    )
    value_cutoff = value("Hide functions whose largest count is below N", "N", natural, 0)
    list_below_cutoff = flag("List only the functions that --value-cutoff hides")
    showcs = flag("Show the context-sensitive records instead of the others")
    covered = flag("Print only the names of the functions that ran")
    binary_ids = flag("Add the build IDs")
    profile_version = flag("Add the version of the format")
    temporal_profile_traces = flag("Add the temporal traces")
    text = flag("Print the records in the text format")
    debug_info = optional("Show the records in the debug information of FILE instead", "FILE", str)
    max_debug_info_correlation_warnings = most_probe_warnings(needs="debug-info")


class _Sample(SampleLibraryArguments, DiscriminatorArguments, NamesArguments, family="sample"):
    show_prof_sym_list = flag("Add the symbol list")
    show_sec_info_only = flag("Print only the sections of an Extensible Binary file")


class ShowArguments(
    ReportArguments, DemangleArguments, _Instr, _Sample, MemoryArguments, UnusedLibraryArguments
):
    """All the options of `show`."""

    profile_summary_cutoff_cold = optional("No part of the report depends on it", "N", natural)
    profile_summary_cold_count = optional("No part of the report depends on it", "N", natural)
    all_functions = flag("List every function")
    function = optional("List functions whose names contain TEXT (samples: equal it)", "TEXT", str)
    counts = flag("Add block counts to the listed functions")
    topn = value("List the N hottest functions", "N", natural32, 0)
    hot_func_list = flag("List the hot functions")
    detailed_summary = flag("Add the table of percentiles")
    show_format = value(
        "Format of the report", "text|json|yaml", one_of("text", "json", "yaml"), "text"
    )
    json = flag("The same as --show-format=json")
    labels = flag("Print the labels first")

    @property
    def prints_names(self) -> bool:
        """Whether the report on an instrumentation profile may name a function."""
        lists = self.all_functions, self.function, self.covered, self.list_below_cutoff, self.text
        rankings = self.topn, self.hot_func_list, self.temporal_profile_traces
        return any((*lists, *rankings, self.json, self.show_format == "json"))
