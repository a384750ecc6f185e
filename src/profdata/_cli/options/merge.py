"""The options of `merge`."""

from profdata._cli.label_options import key_and_value, label_key, opaque_label
from profdata._cli.options.common import (
    DiscriminatorArguments,
    FamilyArguments,
    InputArguments,
    LabelFileArguments,
    MemoryArguments,
    NamesArguments,
    PassArguments,
    most_probe_warnings,
)
from profdata._cli.options.library import SampleLibraryArguments, UnusedLibraryArguments
from profdata._cli.options.records import (
    Arguments,
    flag,
    optional,
    repeated,
    switch,
    value,
)
from profdata._cli.options.values import natural, one_of, ratio
from profdata._core.releases import parse_release

_SUPPLEMENT = "supplement-instr-with-sample"


class _General(FamilyArguments, InputArguments, UnusedLibraryArguments):
    dump_input_file_list = flag("Print WEIGHT,NAME for each input, and stop")
    normalize = flag("Scale each operand to the largest one's total, before its weight")
    num_threads = value("Threads to use; 0 chooses", "N", natural, 0, aliases="j")
    scheduler = optional("Merge on the Dask cluster whose scheduler is at ADDRESS", "ADDRESS", str)
    failure_mode = value(
        "Fail if any input is bad, only if all are, or never",
        "any|all|warn",
        one_of("any", "all", "warn"),
        "any",
    )
    encoding = switch(
        binary="Write the indexed format, or Binary for samples",
        text="Write text",
        extbinary="Write Extensible Binary, the default for samples",
        compbinary="Write Compact Binary, for --llvm 8 to 16",
        gcc="Write GCC's AutoFDO format",
    )
    llvm = optional("Write for this release: 3.8, 3.9, or 4 to 23", "RELEASE", parse_release)
    for_compiler = optional("Write for the LLVM release of this clang or rustc", "PATH", str)
    allow_loss = flag("Drop what the output cannot hold, with a warning")


class _Labels(LabelFileArguments):
    label = repeated("Set a label", "KEY=VALUE", key_and_value)
    embed_label = optional(
        "The same as --label label=TEXT", "TEXT", opaque_label, aliases="embed_label"
    )
    drop_labels = flag("Discard the inputs' labels")
    select = repeated("Merge only inputs with this label", "KEY=VALUE", key_and_value)
    require_same = repeated("Fail unless inputs agree on a label", "KEY", label_key)


class _InstrTransforms(Arguments, family="instr"):
    supplement_instr_with_sample = optional(
        "Correct cold functions that the sample profile FILE shows to be warm", "FILE", str
    )
    zero_counter_threshold = value(
        "Supplement: mark, not scale, above this share of zero counters",
        "RATIO",
        ratio,
        0.7,
        needs=_SUPPLEMENT,
    )
    suppl_min_size_threshold = value(
        "Supplement: the fewest counters to correct", "N", natural, 10, needs=_SUPPLEMENT
    )
    instr_prof_cold_threshold = value(
        "Supplement: the largest cold count; 0 takes the summary's",
        "N",
        natural,
        0,
        needs=_SUPPLEMENT,
    )


class _SampleTransforms(SampleLibraryArguments, NamesArguments, PassArguments, family="sample"):
    sample_merge_cold_context = flag("Merge cold contexts by their last frames")
    sample_trim_cold_context = flag("Drop cold contexts")
    sample_frame_depth_for_cold_context = value(
        "Frames a merged context keeps", "N", natural, 1, needs="sample-merge-cold-context"
    )
    profile_summary_cutoff_cold = value(
        "Contexts are cold beyond this percentile, in millionths", "N", natural, 999999
    )
    profile_summary_cold_count = optional("Contexts are cold below this total", "N", natural)
    profile_summary_cutoff_hot = optional("No step of a merge depends on it", "N", natural)
    profile_summary_hot_count = optional("No step of a merge depends on it", "N", natural)
    convert_sample_profile_layout = optional(
        "Turn contexts into inlinees, or remove callers and inlinees",
        "nest|flat",
        one_of("nest", "flat"),
    )
    gen_cs_nested_profile = flag("The same as --convert-sample-profile-layout=nest")
    generate_merged_base_profiles = flag(
        "In nesting, add inlinees to their functions too",
        needs="convert-sample-profile-layout gen-cs-nested-profile",
    )


class TransformArguments(_InstrTransforms, _SampleTransforms):
    """The options that change the merged profile."""

    function = optional("Keep only functions whose names match", "REGEX", str)
    no_function = optional("Drop functions whose names match", "REGEX", str)
    remapping_file = optional(
        "Rename functions; each line of FILE is OLD NEW", "FILE", str, aliases="r"
    )


class CorrelationArguments(Arguments, family="instr"):
    """The options that name the binaries of correlated profiles."""

    debug_info = repeated("Take records from the debug information in FILE", "FILE", str)
    binary_file = repeated("Take records from the unstripped binary FILE", "FILE", str)
    debug_file_directory = repeated(
        "Find binaries by build ID in DIR", "DIR", str, family="instr memory"
    )
    debuginfod = flag("Fetch binaries by build ID from DEBUGINFOD_URLS", family="instr memory")
    correlate = optional(
        "Where the binaries in --debug-file-directory keep their records",
        "debug-info|binary",
        # llvm-profdata takes an empty value for no correlation.
        lambda text: text and one_of("debug-info", "binary")(text),
    )
    max_debug_info_correlation_warnings = most_probe_warnings(
        needs="debug-info debug-file-directory"
    )


class _Instr(Arguments, family="instr"):
    sparse = flag("Leave out functions that never ran")
    indexed_version = optional(
        "Force the version of the indexed format", "N", natural, family="instr memory"
    )
    write_prev_version = flag(
        "Write indexed version 11, as llvm-profdata does", family="instr memory"
    )
    keep_vtable_symbols = flag("Keep the names of vtables")
    temporal_profile_trace_reservoir_size = value("Traces to keep", "N", natural, 100)
    temporal_profile_max_trace_length = value("Functions in a trace", "N", natural, 10000)


class _Sample(DiscriminatorArguments, family="sample"):
    output_size_limit = value("Drop cold functions until the file fits", "BYTES", natural, 0)
    use_md5 = flag("Write hashes in place of names")
    compress_all_sections = flag("Compress Extensible Binary")
    prof_sym_list = optional("Add the names in FILE, one a line, to the symbol list", "FILE", str)
    drop_profile_symbol_list = flag("Drop the inputs' symbol lists")
    gen_partial_profile = flag("Mark the profile as partial")
    split_layout = flag("Keep functions with and without inlinees apart")
    extbinary_write_vtable_type_prof = flag("Mark vtable counts even if there are none")


class _Memory(MemoryArguments, family="memory"):
    memprof_version = optional("Write this version of the MemProf section: 0 to 4", "N", natural)
    memprof_full_schema = flag("Write all fields, not only those that clang reads")
    memprof_random_hotness = flag("Make contexts cold at random, to test the compiler")
    memprof_random_hotness_seed = value(
        "The seed for that; 0 takes the time", "N", natural, 0, needs="memprof-random-hotness"
    )


class MergeArguments(
    _General, _Labels, TransformArguments, _Instr, _Memory, CorrelationArguments, _Sample
):
    """All the options of `merge`."""
