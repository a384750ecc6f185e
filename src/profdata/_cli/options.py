"""Every command and option. Parsing, `--help` and the reference in the docs all come from here."""

from __future__ import annotations

from profdata._base.hints import NamedTuple
from profdata._cli.label_options import key_and_value, label_key, opaque_label
from profdata._cli.syntax import Option, natural, one_of
from profdata._core.releases import parse_release


class Command(NamedTuple):
    """Its module in this package has the same name, and a `run(arguments, console)`."""

    operands: str
    summary: str
    options: tuple[Option, ...]


def _only(family: str, *options: Option) -> tuple[Option, ...]:
    return tuple(option._replace(family=family) for option in options)


def _refused(reason: str, *options: Option) -> tuple[Option, ...]:
    return tuple(option._replace(help="Not supported", refusal=reason) for option in options)


def _natural32(text: str) -> int:
    if natural(text) >= 2**32:
        raise ValueError(f"'{text}' value invalid for uint argument!")
    return natural(text)


def _naturals(text: str) -> list[int]:
    return [_natural32(part) for part in text.split(",")]


def _ratio(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"'{text}' value invalid for floating point argument!") from None


def _percentage(text: str) -> float:
    percentage = _ratio(text.removesuffix("%"))
    if not 0 <= percentage <= 100:
        raise ValueError(f"'{text}' is not a percentage from 0 to 100")
    return percentage


_NO_MEMPROF = "memory profiles (MemProf) are not supported"

HELP = Option("help h help-hidden help-list", "Print this help")
VERSION = Option("version", "Print the version")
_OUTPUT = Option("output o", "Write to FILE; - is standard output", "FILE", default="-")
_FAMILY = (
    Option("instr", "Accept only instrumentation profiles", switch="family"),
    Option("sample", "Accept only sample profiles", switch="family"),
)
_DEMANGLE = Option("demangle", "Print C++ and Rust names as in the source")
_INPUTS = (
    Option("input-files f", "Read inputs from FILE, one NAME or WEIGHT,NAME a line", "FILE"),
    Option(
        "weighted-input", "Add an input, with its counts multiplied", "WEIGHT,FILE", repeats=True
    ),
)
_LABELS_FROM = Option(
    "labels-from", "Set the labels in FILE, a flat YAML or JSON mapping", "FILE", repeats=True
)
_LABELS = (
    Option("label", "Set a label", "KEY=VALUE", key_and_value, repeats=True),
    _LABELS_FROM,
    Option("embed-label embed_label", "The same as --label label=TEXT", "TEXT", opaque_label),
    Option("drop-labels", "Discard the inputs' labels"),
    Option("select", "Merge only inputs with this label", "KEY=VALUE", key_and_value, repeats=True),
    Option("require-same", "Fail unless inputs agree on a label", "KEY", label_key, repeats=True),
)
_IS_FLOW_SENSITIVE = Option("profile-isfs", "Mark the discriminators as flow-sensitive")
_LAST_PASS = Option(
    "fs-discriminator-pass",
    "Keep flow-sensitive discriminators up to Base, Pass1, Pass2, Pass3 or PassLast",
    "PASS",
    one_of("Base", "Pass1", "Pass2", "Pass3", "PassLast"),
)
TRANSFORMS = (
    Option("function", "Keep only functions whose names match", "REGEX"),
    Option("no-function", "Drop functions whose names match", "REGEX"),
    Option("remapping-file r", "Rename functions; each line of FILE is OLD NEW", "FILE"),
    *_only(
        "instr",
        Option(
            "supplement-instr-with-sample",
            "Correct cold functions that the sample profile FILE shows to be warm",
            "FILE",
        ),
        Option(
            "zero-counter-threshold",
            "Supplement: mark, not scale, above this share of zero counters",
            "RATIO",
            _ratio,
            0.7,
            needs="supplement-instr-with-sample",
        ),
        Option(
            "suppl-min-size-threshold",
            "Supplement: the fewest counters to correct",
            "N",
            natural,
            10,
            needs="supplement-instr-with-sample",
        ),
        Option(
            "instr-prof-cold-threshold",
            "Supplement: the largest cold count; 0 takes the summary's",
            "N",
            natural,
            0,
            needs="supplement-instr-with-sample",
        ),
    ),
    *_only(
        "sample",
        _LAST_PASS,
        Option("sample-merge-cold-context", "Merge cold contexts by their last frames"),
        Option("sample-trim-cold-context", "Drop cold contexts"),
        Option(
            "sample-frame-depth-for-cold-context",
            "Frames a merged context keeps",
            "N",
            natural,
            1,
            needs="sample-merge-cold-context",
        ),
        Option(
            "profile-summary-cutoff-cold",
            "Contexts are cold beyond this percentile, in millionths",
            "N",
            natural,
            999999,
        ),
        Option("profile-summary-cold-count", "Contexts are cold below this total", "N", natural),
        Option("profile-summary-cutoff-hot", "No step of a merge depends on it", "N", natural),
        Option("profile-summary-hot-count", "No step of a merge depends on it", "N", natural),
        Option(
            "convert-sample-profile-layout",
            "Turn contexts into inlinees, or remove callers and inlinees",
            "nest|flat",
            one_of("nest", "flat"),
        ),
        Option("gen-cs-nested-profile", "The same as --convert-sample-profile-layout=nest"),
        Option(
            "generate-merged-base-profiles",
            "In nesting, add inlinees to their functions too",
            needs="convert-sample-profile-layout gen-cs-nested-profile",
        ),
    ),
)
_MOST_PROBE_WARNINGS = Option(
    "max-debug-info-correlation-warnings",
    "Warnings to print about one binary's debug information; 0 is no limit",
    "N",
    natural,
    5,
    needs="debug-info debug-file-directory",
)
CORRELATION = _only(
    "instr",
    Option("debug-info", "Take records from the debug information in FILE", "FILE", repeats=True),
    Option("binary-file", "Take records from the unstripped binary FILE", "FILE", repeats=True),
    Option("debug-file-directory", "Find binaries by build ID in DIR", "DIR", repeats=True),
    Option(
        "correlate",
        "Where the binaries in --debug-file-directory keep their records",
        "debug-info|binary",
        one_of("debug-info", "binary"),
    ),
    _MOST_PROBE_WARNINGS,
)

_MERGE = (
    _OUTPUT,
    *_FAMILY,
    *_INPUTS,
    Option("dump-input-file-list", "Print WEIGHT,NAME for each input, and stop"),
    Option("num-threads j", "Threads to use; 0 chooses", "N", natural, 0),
    Option("scheduler", "Merge on the Dask cluster whose scheduler is at ADDRESS", "ADDRESS"),
    Option(
        "failure-mode",
        "Fail if any input is bad, only if all are, or never",
        "any|all|warn",
        one_of("any", "all", "warn"),
        "any",
    ),
    Option("binary", "Write the indexed format, or Binary for samples", switch="encoding"),
    Option("text", "Write text", switch="encoding"),
    Option("extbinary", "Write Extensible Binary, the default for samples", switch="encoding"),
    Option("compbinary", "Write Compact Binary, for --llvm 8 to 16", switch="encoding"),
    Option("gcc", "Write GCC's AutoFDO format", switch="encoding"),
    Option("llvm", "Write for this release: 3.8, 3.9, or 4 to 23", "RELEASE", parse_release),
    Option("allow-loss", "Drop what the output cannot hold, with a warning"),
    *_LABELS,
    *TRANSFORMS,
    *_only(
        "instr",
        Option("sparse", "Leave out functions that never ran"),
        Option("indexed-version", "Force the version of the indexed format", "N", natural),
        Option("write-prev-version", "Write indexed version 11, as llvm-profdata does"),
        Option("keep-vtable-symbols", "Keep the names of vtables"),
        Option("temporal-profile-trace-reservoir-size", "Traces to keep", "N", natural, 100),
        Option("temporal-profile-max-trace-length", "Functions in a trace", "N", natural, 10000),
    ),
    *CORRELATION,
    *_only(
        "sample",
        Option("output-size-limit", "Drop cold functions until the file fits", "BYTES", natural, 0),
        Option("use-md5", "Write hashes in place of names"),
        Option("compress-all-sections", "Compress Extensible Binary"),
        Option("prof-sym-list", "Add the names in FILE, one a line, to the symbol list", "FILE"),
        Option("drop-profile-symbol-list", "Drop the inputs' symbol lists"),
        Option("gen-partial-profile", "Mark the profile as partial"),
        Option("split-layout", "Keep functions with and without inlinees apart"),
        _IS_FLOW_SENSITIVE,
        Option("extbinary-write-vtable-type-prof", "Mark vtable counts even if there are none"),
    ),
    *_refused(
        "fetching binaries is not supported; use --debug-file-directory", Option("debuginfod", "")
    ),
    *_refused(
        _NO_MEMPROF,
        Option("profiled-binary", "", "FILE"),
        Option("memprof-version", "", "N"),
        Option("memprof-full-schema", ""),
        Option("memprof-random-hotness", ""),
        Option("memprof-random-hotness-seed", "", "N"),
    ),
)

_SHOW = (
    _OUTPUT,
    *_FAMILY,
    Option("all-functions", "List every function"),
    Option("function", "List functions whose names contain TEXT (samples: equal it)", "TEXT"),
    Option("counts", "Add block counts to the listed functions"),
    Option("topn", "List the N hottest functions", "N", _natural32, 0),
    Option("hot-func-list", "List the hot functions"),
    Option("detailed-summary", "Add the table of percentiles"),
    Option(
        "show-format",
        "Format of the report",
        "text|json|yaml",
        one_of("text", "json", "yaml"),
        "text",
    ),
    Option("json", "The same as --show-format=json"),
    Option("labels", "Print the labels first"),
    _DEMANGLE,
    *_only(
        "instr",
        Option("ic-targets", "Add the targets of indirect calls"),
        Option("memop-sizes", "Add the sizes of memory operations"),
        Option("show-vtables", "Add the vtables of virtual calls"),
        Option(
            "detailed-summary-cutoffs",
            "Percentiles for the table, in millionths",
            "N,N...",
            _naturals,
            repeats=True,
        ),
        Option("value-cutoff", "Hide functions whose largest count is below N", "N", natural, 0),
        Option("list-below-cutoff", "List only the functions that --value-cutoff hides"),
        Option("showcs", "Show the context-sensitive records instead of the others"),
        Option("covered", "Print only the names of the functions that ran"),
        Option("binary-ids", "Add the build IDs"),
        Option("profile-version", "Add the version of the format"),
        Option("temporal-profile-traces", "Add the temporal traces"),
        Option("text", "Print the records in the text format"),
        Option("debug-info", "Show the records in the debug information of FILE instead", "FILE"),
        _MOST_PROBE_WARNINGS._replace(needs="debug-info"),
    ),
    *_only(
        "sample",
        Option("show-prof-sym-list", "Add the symbol list"),
        Option("show-sec-info-only", "Print only the sections of an Extensible Binary file"),
        _IS_FLOW_SENSITIVE,
        _LAST_PASS,
    ),
    *_refused(_NO_MEMPROF, Option("memory", ""), Option("profiled-binary", "", "FILE")),
)

_OVERLAP = (
    _OUTPUT,
    *_FAMILY,
    Option("function", "Add figures for functions whose names contain TEXT", "TEXT"),
    Option("value-cutoff", "Add figures for functions with a test count this large", "N", natural),
    _DEMANGLE,
    *_only("instr", Option("cs", "Compare the context-sensitive records instead of the others")),
    *_only(
        "sample",
        Option("similarity-cutoff", "List functions less alike than N millionths", "N", natural, 0),
        Option(
            "profile-summary-cutoff-hot",
            "Counts are hot up to this percentile, in millionths",
            "N",
            natural,
            990000,
        ),
        Option("profile-summary-hot-count", "Counts are hot from this one up", "N", natural),
        _IS_FLOW_SENSITIVE,
        _LAST_PASS,
    ),
)

_DIFF = (
    _OUTPUT,
    *_FAMILY,
    Option("top", "List the N functions that moved most, and N call sites", "N", _natural32),
    Option("json", "Print every function and changed call site as JSON"),
    Option("fail-under", "Exit with status 2 if less alike than this", "PERCENT", _percentage, 0),
    _DEMANGLE,
    *_only("instr", Option("cs", "Compare the context-sensitive records instead of the others")),
)

_EXPORT = (
    _OUTPUT,
    *_FAMILY,
    Option("format", "What to write", "pprof|folded|csv", one_of("pprof", "folded", "csv")),
    _DEMANGLE,
    Option("allow-loss", "Scale down counts that are too large for pprof, with a warning"),
    *_only("instr", Option("cs", "Export the context-sensitive records instead of the others")),
)

_INFO = (_OUTPUT, *_FAMILY, *_INPUTS, Option("json", "Print one JSON object a line"))

_LABEL = (
    Option("remove", "Remove a label", "KEY", label_key, repeats=True),
    _LABELS_FROM,
    Option("drop-labels", "Discard all the labels that the file has"),
)

_ORDER = (
    _OUTPUT,
    Option("num-test-traces", "Hold back the last N traces to score the order", "N", natural, 0),
)

COMMANDS = {
    "merge": Command("INPUT...", "Merge profiles of any versions into one", _MERGE),
    "show": Command("FILE", "Print a profile's summary and functions", _SHOW),
    "overlap": Command("BASE TEST", "Measure how alike two profiles are", _OVERLAP),
    "diff": Command("BASE TEST", "Say what changed between two profiles", _DIFF),
    "export": Command("FILE", "Write a profile for pprof, flame graphs or spreadsheets", _EXPORT),
    "order": Command("FILE", "Order functions for the linker, from temporal traces", _ORDER),
    "info": Command("INPUT...", "Say what each profile is, and whether it is whole", _INFO),
    "label": Command("FILE [KEY=VALUE...]", "List or edit the labels of a profile", _LABEL),
}
