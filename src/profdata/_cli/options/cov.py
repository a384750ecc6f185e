"""The options of `cov report`, `cov show` and `cov export`, which are llvm-cov's."""

from profdata._cli.options.records import (
    Arguments,
    CommandArguments,
    flag,
    optional,
    repeated,
    value,
)
from profdata._cli.options.values import natural, one_of, ratio


def _path_pair(text: str) -> tuple[str, str]:
    old, _, new = text.partition(",")
    if not (old and new):
        raise ValueError(f"invalid argument '{text}', must be in format 'from,to'")
    return old, new


def _watermarks(text: str) -> tuple[float, float]:
    high, comma, low = text.partition(",")
    if not (comma and 0 <= ratio(low) < ratio(high) <= 100):
        raise ValueError(f"invalid argument '{text}', must be 'high,low' from 100 down to 0")
    return ratio(high), ratio(low)


class FilterArguments(Arguments):
    """Every command takes these, as llvm-cov's do, but only `show` applies them."""

    name = repeated("Show only functions with TEXT in their name", "TEXT", str)
    name_regex = repeated("Show only functions whose name matches", "REGEX", str)
    name_allowlist = repeated("Show only what FILE lists as allowlist_fun:GLOB", "FILE", str)
    line_coverage_lt = optional("Show only functions with less line coverage", "PERCENT", ratio)
    line_coverage_gt = optional("Show only functions with more line coverage", "PERCENT", ratio)
    region_coverage_lt = optional("Show only functions with less region coverage", "PERCENT", ratio)
    region_coverage_gt = optional("Show only functions with more region coverage", "PERCENT", ratio)


class CovArguments(CommandArguments):
    """What the three commands share."""

    instr_profile = repeated(
        "Add a raw, indexed or text profile, a folder, an archive or a URL", "INPUT", str
    )
    empty_profile = flag("Report without a profile, as if nothing had run")
    failure_mode = value(
        "Fail if any profile is bad, only if all are, or never",
        "any|all|warn",
        one_of("any", "all", "warn"),
        "any",
    )
    object = repeated("Add an executable, a library or an object", "FILE", str)
    arch = repeated("The architecture of all objects, or of each in turn", "NAME", str)
    debug_file_directory = repeated("Add the binaries that the profiles name, from DIR", "DIR", str)
    debuginfod = flag("Add the binaries that the profiles name, from $DEBUGINFOD_URLS")
    check_binary_ids = flag("Fail if a profile names a binary that is not found")
    sources = repeated(
        "Report only on this file or folder, and on the bare words after it",
        "SOURCE",
        str,
        takes_operands=True,
    )
    ignore_filename_regex = repeated("Leave out the files whose path matches", "REGEX", str)
    path_equivalence = repeated("Read the sources below FROM from TO", "FROM,TO", _path_pair)
    compilation_dir = optional("Join relative source names to DIR", "DIR", str)
    Xdemangler = repeated("A demangler, and then each of its arguments", "WORD", str)
    use_color = flag("Use colours; by default only on a terminal", aliases="color")
    show_region_summary = flag("Have columns for regions, unless =false", default=True)
    show_branch_summary = flag("Have columns for branches, unless =false", default=True)
    show_mcdc_summary = flag("Have columns for MC/DC")
    show_instantiation_summary = flag("Have columns for instantiations")
    summary_only = flag("Export only each file's totals")
    num_threads = value("Use N threads; 0 is all cores", "N", natural, 0, aliases="j")
    dump = flag("List every function with mismatched data")


class CovReportArguments(CovArguments, FilterArguments):
    """All the options of `cov report`."""

    format = value("The only format", "text", one_of("text"), "text")
    show_functions = flag("Have a row for each function of the given sources")


class CovExportArguments(CovArguments, FilterArguments):
    """All the options of `cov export`."""

    format = value("JSON, or an lcov trace file", "text|lcov", one_of("text", "lcov"), "text")
    skip_functions = flag("Leave out the list of functions")
    skip_expansions = flag("Leave the expansions of macros out of JSON")
    skip_branches = flag("Leave the branches out of lcov")
    unify_instantiations = flag("Add up instantiations' branches, unless =false", default=True)


class CovShowArguments(CovArguments, FilterArguments):
    """All the options of `cov show`."""

    format = value("Annotated text, or pages", "text|html", one_of("text", "html"), "text")
    output_dir = optional("Write an index and a file for each source", "DIR", str, aliases="o")
    show_line_counts = flag("Show each line's count; the default, except with -show-regions")
    show_regions = flag("Show the counts of regions that differ from their line")
    show_line_counts_or_regions = flag("Show both")
    show_expansions = flag("Show each use of a macro")
    show_instantiations = flag("Show each instantiation too, unless =false", default=True)
    show_branches = optional("Show branches", "count|percent", one_of("count", "percent"))
    show_mcdc = flag("Show each decision's test vectors and pairs")
    binary_counters = flag("Show every count above 0 as 1")
    show_directory_coverage = flag("Write an index for each folder", needs="output-dir")
    show_created_time = flag("Say when the files were written, unless =false", default=True)
    project_title = optional("Put TITLE at the top of each written file", "TITLE", str)
    tab_size = value("In HTML, the columns of a tab", "N", natural, 2)
    coverage_watermark = optional(
        "In HTML, the least percentages that are good and fair", "HIGH,LOW", _watermarks
    )
