"""Every code that a diagnostic can have. `make docs` writes the troubleshooting page from this.

A code that has been released keeps its meaning. The text is Markdown, with links as in `docs/`.
"""

from profdata._base.hints import NamedTuple


class Code(NamedTuple):
    """What a message with this code means, and what the user can do about it."""

    cause: str
    remedy: str = ""


CODES: dict[str, dict[str, Code]] = {
    "Reading": {
        "truncated": Code(
            "The file ends early: its program was killed, or the disk was full",
            "`--failure-mode=all`; "
            "[continuous mode](instrumentation.md#continuous-mode) survives a kill",
        ),
        "malformed": Code(
            "The content contradicts itself at the given place",
            "Make the file again; give each process its own file (`%p` or `%m`)",
        ),
        "bad-compression": Code(
            "A compressed section does not inflate",
            "Make the file again",
        ),
        "excessive-count": Code(
            "A raw counter is above 2^56, most likely overwritten memory",
            "`--failure-mode=all` leaves the file out, `warn` merges it",
        ),
        "unrecognized": Code(
            "The file is not a profile",
            "Choose the profiles by name with `--include`, or pass `--failure-mode=all`",
        ),
        "empty": Code(
            "The file has no bytes, because its program never reached its exit. A merge skips it",
            "Let the program exit normally, or use "
            "[continuous mode](instrumentation.md#continuous-mode), whose `%c` needs a build flag",
        ),
        "not-utf8": Code(
            "A text file is UTF-16, or otherwise not UTF-8",
            "Save it as UTF-8",
        ),
        "unknown-version": Code(
            "The version is newer than profdata, or damaged",
            "Update profdata",
        ),
        "unknown-feature": Code(
            "A flag, directive, section or value kind is newer than profdata, or damaged",
            "Update profdata",
        ),
        "wrong-family": Code(
            "`-instr` or `-sample` names the other family, or `diff` or `overlap` got one of each",
            "Leave the option out; compare profiles of one family",
        ),
        "limit-exceeded": Code(
            "A profile is nested or inflates beyond any real one",
            "The file is damaged",
        ),
        "values-missing": Code(
            "The counters are whole, and the value profiles were never written",
            "None is needed for coverage; for PGO, write a file at exit, without `%c`",
        ),
        "mixed-compilers": Code(
            "The executable links objects of several compilers. The counters were recovered, "
            "though such a program often crashes as it exits",
            "See [mixed executables](mixed-executables.md)",
        ),
        "mixed-compilers-unreadable": Code(
            "The executable mixes compilers, and its records cannot be read in exactly one way",
            "Build with compilers of one raw version, or use shared libraries",
        ),
        "records-dropped": Code(
            "The raw file has counters, but the linker dropped the records",
            "See [records that the linker drops](instrumentation.md#records-that-the-linker-drops)",
        ),
        "counts-left-out": Code(
            "Some counters belong to no record",
            "See [correlation](correlation.md#counts-that-no-record-describes)",
        ),
        "hashes-as-names": Code(
            "A stock tool turned hashed names into decimal strings",
            "See [migrating](migrating.md#if-llvm-profdata-already-converted-it)",
        ),
        "hashed-contexts": Code(
            "LLVM 12 or 13 hashed whole contexts, whose frames are gone",
            "Convert the unhashed profile",
        ),
        "io-error": Code(
            "The system refused to read or write",
            "As the message says. A large indexed input that is overwritten while it is being read"
            " ends the command, whatever `--failure-mode` says",
        ),
        "bad-archive": Code(
            "An archive is damaged, or holds a link",
            "Pack it again",
        ),
        "out-of-memory": Code(
            "Memory ran out",
            "Use fewer threads (`-j`), since each holds a sum",
        ),
    },
    "Merging": {
        "bad-inputs": Code(
            "Inputs could not be read; the warnings before it say why",
            "`--failure-mode=all`",
        ),
        "inputs-left-out": Code(
            "The merge went on without [some inputs](inputs.md#what-was-left-out)",
            "`--max-skipped` makes too many an error",
        ),
        "no-inputs": Code(
            "No file was named, or the list or directory is empty",
            "Check `LLVM_PROFILE_FILE`",
        ),
        "too-many-skipped": Code(
            "More inputs were left out than `--max-skipped` allows",
            "Find out why the tests left those files, or raise the limit",
        ),
        "no-match": Code(
            "A pattern, a filter or a remapping file matches nothing",
            "Check its spelling",
        ),
        "input-skipped": Code(
            "A directory holds the output, or an unfinished one",
            "Name the output as an input to keep a running total",
        ),
        "bad-weight": Code(
            "A weight is not a number above 0, or a memory profile would have to be scaled",
            "Write `1,NAME` for a name with a comma",
        ),
        "mixed-families": Code(
            "Some inputs are sample profiles, and others are not",
            "Merge them apart",
        ),
        "incompatible-kinds": Code(
            "The inputs' counters mean different things, or only some have contexts or probes",
            "Build with the same options, or merge each kind apart",
        ),
        "mixed-instrumentation": Code(
            "Some inputs or modules have front-end instrumentation, and others IR",
            "Merge coverage and PGO profiles apart",
        ),
        "mixed-discriminators": Code(
            "Only some sample inputs have flow-sensitive discriminators",
            "Collect them from the same kind of build",
        ),
        "record-mismatch": Code(
            "One function has different sizes or checksums; the first is kept",
            "Remove the profiles of older builds",
        ),
        "counter-overflow": Code(
            "A sum reached the limit and stays there",
            "Use smaller weights",
        ),
        "bad-option": Code(
            "The options contradict each other or the input",
            "As the message says",
        ),
        "idle-option": Code(
            "The option has no effect on this input, or beside the others",
            "Leave it out",
        ),
    },
    "Writing": {
        "would-lose-data": Code(
            "The release or encoding cannot hold some content",
            "`--allow-loss`, or a later release",
        ),
        "data-dropped": Code(
            "Content that the output cannot hold was dropped",
        ),
        "would-miscount": Code(
            "The release would misread the counts",
            "Collect the profile with that compiler",
        ),
        "release-unknown": Code(
            "The input does not say which clang made it",
            "For `-fprofile-instr-use`, pass [`--llvm`](releases.md)",
        ),
        "hashes-unusable": Code(
            "Clang will not match some hashes at this version",
            "None is needed for coverage; for PGO, merge each compiler's profiles apart",
        ),
        "several-hashes": Code(
            "Compilers hashed some functions differently, and llvm-cov counts one build of each",
            "See [one program, several compilers](releases.md#one-program-several-compilers)",
        ),
        "consumer-mismatch": Code(
            "The output is sound, but the release that will probably read it cannot use all of it",
            "Name the reader with `--llvm`, or collect the profile with that compiler",
        ),
        "layout-assumed": Code(
            "Text has MC/DC bitmaps and no mark of their layout",
            "Add [the mark](releases.md#the-mark-in-text), or `--llvm 18` for clang 18's",
        ),
        "first-stage-missing": Code(
            "Every record is context-sensitive, so a compiler would find no ordinary counts",
            "Merge in the profile that `-fcs-profile-generate` was built with",
        ),
        "unknown-compiler": Code(
            "`--for-compiler` names no clang or rustc that states its LLVM release",
            "Use `--llvm`",
        ),
        "names-missing": Code(
            "`--names-from` found no name for some hashes",
            "Name the shared libraries too, and binaries that have debug information",
        ),
        "hashed-names": Code(
            "Names are needed, and the profile has only hashes",
            "Use an encoding and release that hold hashes",
        ),
        "unwritable-name": Code(
            "A name would read back as something else",
            "Use the default encoding",
        ),
        "too-large": Code(
            "Nothing fits in `--output-size-limit`",
            "Raise it",
        ),
    },
    "Labels": {
        "partial-label": Code(
            "The output has a label that only some of its inputs had",
            "Set it with `--label`, or use `--select` or `--drop-labels`",
        ),
        "damaged-labels": Code(
            "The label block is damaged; the counts are read",
            "Set the labels again",
        ),
        "newer-labels": Code(
            "A later profdata wrote the block",
            "Update profdata",
        ),
        "bad-labels": Code(
            "The `--labels-from` file is not a flat mapping",
            "See [labels](labels.md)",
        ),
        "label-mismatch": Code(
            "Inputs disagree on a `--require-same` key, or lack it",
            "`--select` one value",
        ),
        "mixed-label": Code(
            "All inputs carry several values of that key",
            "They were mixed in an earlier merge",
        ),
        "none-selected": Code(
            "No input carries the `--select` label",
            "`info` lists the labels",
        ),
        "no-place-for-labels": Code(
            "A raw or compressed file cannot be labelled",
            "`merge --label`",
        ),
        "no-such-label": Code(
            "`--remove` or `--get` names a key that the file lacks",
        ),
    },
    "Correlation": {
        "needs-binary": Code(
            "The raw file has only counters, or is a memory profile and has only addresses",
            "`--debug-info` or `--binary-file`; for a memory profile, `--profiled-binary`",
        ),
        "binary-mismatch": Code(
            "No given binary wrote this profile",
            "Give the very build that ran",
        ),
        "bad-binary": Code(
            "The binary is damaged, of another architecture, stripped, or built without what "
            "the command needs",
            "Give the unstripped one",
        ),
        "missing-debug-file": Code(
            "A `.dwo` file or another part of the debug information was not found",
            "See [split debug information](correlation.md#split-debug-information)",
        ),
        "debuginfod-failed": Code(
            "A server refused, did not answer in time, or sent another file",
            "See [finding binaries](correlation.md#finding-binaries-by-build-id)",
        ),
        "kind-assumed": Code(
            "A binary without symbols does not tell its instrumentation options for certain",
            "Give the unstripped binary, where there is one",
        ),
        "bad-probe": Code(
            "A function's debug information is incomplete",
            "Build with `-g`",
        ),
    },
    "Memory profiles": {
        "line-offsets-spoiled": Code(
            "The binary has line tables only, so clang will match none of its frames",
            "Compile with `-gmlt -fdebug-info-for-profiling`",
        ),
        "frames-missing": Code(
            "A shared library that allocates has no binary, so its callers are charged",
            "Another `--profiled-binary`, or `--debug-file-directory`",
        ),
        "fields-incomplete": Code(
            "Some inputs have fields that others lack, so their sums are unknown",
            "Write every input with `--memprof-full-schema`",
        ),
        "density-estimated": Code(
            "An input of LLVM 14 or 15 lacks the field by which clang tells cold memory",
            "Profile again with a later clang",
        ),
        "names-unknown": Code(
            "An indexed file has only the hashes of names",
            "`--profiled-binary`",
        ),
        "profile-left-out": Code(
            "The file holds counts and a memory profile, and the report is on one of them",
            "`--memory` chooses the memory profile, and `--instr` the counts",
        ),
    },
    "Transforms and reports": {
        "bad-pattern": Code(
            "A filter is not a POSIX regular expression, or its repeat counts are too large",
            "See [filters](transforms.md#filter)",
        ),
        "literal-escape": Code(
            r"A pattern has an escape such as `\d`, which POSIX takes as a letter",
            "Write `[0-9]`",
        ),
        "bad-remapping": Code(
            "A line of the remapping file is not `OLD NEW`",
        ),
        "remapped-twice": Code(
            "The file renames one name twice",
            "Keep one line",
        ),
        "ambiguous-function": Code(
            "Several static functions match one sampled name",
            "Build with `-funique-internal-linkage-names`",
        ),
        "hash-mismatch": Code(
            "Contexts of one function have different checksums",
            "Remove the profiles of older builds",
        ),
        "too-deep": Code(
            "A context is too deep to nest",
            "`--sample-merge-cold-context`",
        ),
        "no-traces": Code(
            "`order` needs temporal traces",
            "See [ordering](transforms.md#order-functions-for-the-linker)",
        ),
        "unnamed-functions": Code(
            "A trace names functions that the profile lacks",
            "Merge without filters",
        ),
        "no-such-function": Code(
            "`show --function` found nothing",
            "Sample names must match whole",
        ),
        "no-counts": Code(
            "`overlap`, `diff` or `export` was given a profile with no counts",
            "Leave out `--cs` unless the profile is context-sensitive",
        ),
        "marked-functions": Code(
            "`export` left out functions that have a warm or hot mark in place of counts",
            "`--format=csv` lists them",
        ),
        "distorted-overlap": Code(
            "LLVM's figures are wrong for this profile; the warning has the true ones",
            "See [show and overlap](show-and-overlap.md)",
        ),
        "total-overflow": Code(
            "The printed total wrapped around at 64 bits, as LLVM's does",
        ),
        "sum-overflow": Code(
            "A sum passes 64 bits. It wraps around in `overlap` of samples, "
            "and stops at the limit in `diff` and CSV",
        ),
    },
    "Coverage": {
        "bad-mapping": Code(
            "A coverage mapping is damaged at the given place, or past [a limit](cov.md#limits)",
            "Build the binary again",
        ),
        "no-mapping": Code(
            "No binary has a coverage mapping, or one lacks the names of its functions",
            "Build with `-fcoverage-mapping`, or for Rust `-C instrument-coverage`",
        ),
        "mismatched-data": Code(
            "The profiles have these functions only with other hashes, so they get no counts",
            "Run the binaries that you report on, and remove older profiles",
        ),
        "ambiguous-counts": Code(
            "Different functions share a name and a hash, and no profile says which one ran",
            "Give the raw profiles, and link with `--build-id`",
        ),
        "binary-missing": Code(
            "With `-check-binary-ids`, a profile names a build ID that no binary has",
            "Add it with `-object` or `-debug-file-directory`",
        ),
        "source-missing": Code(
            "A source file cannot be read, or no binary has coverage of it",
            "`-path-equivalence=FROM,TO` or `--map-path` finds sources that have moved",
        ),
        "no-profiles": Code(
            "`coverage` found binaries, and no profile with counts",
            "Run the tests, and give the folder that `LLVM_PROFILE_FILE` names",
        ),
        "no-sources": Code(
            "Every source with coverage is outside the root, or was left out",
            "[Choose the code](coverage.md#4-choose-the-code)",
        ),
        "sources-outside-root": Code(
            "Sources that look like the project's own were built in another folder",
            "The `--map-path` in the message",
        ),
        "source-too-short": Code(
            "A source has fewer lines than its mapping, so it changed after the build",
            "Report from the revision that was built",
        ),
        "profile-unmatched": Code(
            "No binary has a function of this profile, so it adds nothing",
            "Give the binary that wrote it",
        ),
        "binary-never-ran": Code(
            "No profile is of this binary, so its code counts as not covered",
            "Run it, or leave it out with `--exclude`",
        ),
        "negative-count": Code(
            "An lcov file has counts below 0, which are taken as 0",
            "With threads, build with GCC's `-fprofile-update=atomic`",
        ),
        "unpaired-marker": Code(
            "An `LCOV_EXCL_START` has no `LCOV_EXCL_STOP`, or the reverse",
            "Add the other marker",
        ),
        "bad-patch": Code(
            "The file of `--changed` is not a unified diff",
            "Write it with `git diff` or `diff -u`",
        ),
        "bad-revision": Code(
            "The value of `--changed` is no file, and git cannot compare with it",
            "Fetch the revision, with the history back to the merge base",
        ),
        "demangler-failed": Code(
            "The program of `-Xdemangler` is missing, or did not write one line for each name",
            "Try `-Xdemangler=c++filt`",
        ),
    },
    "Clusters and URLs": {
        "missing-extra": Code(
            "A package that the command needs, such as Dask or fsspec, is not installed",
            "Install the [extra](install.md#extras) that the message names",
        ),
        "scheduler-unreachable": Code(
            "No scheduler answers at the address",
            "See [cluster](cluster.md)",
        ),
        "no-workers": Code(
            "The cluster has no workers",
            "Start some",
        ),
        "worker-version": Code(
            "A worker has another profdata, or none",
            "Install the same version everywhere",
        ),
        "unseen-input": Code(
            "A worker cannot see a file",
            "Use a shared file system or URLs",
        ),
        "cluster-failed": Code(
            "Workers keep dying, or the scheduler went away",
            "Read the workers' logs",
        ),
    },
}
"""For each heading of the troubleshooting page, its codes."""


def reference() -> str:
    """The generated part of docs/troubleshooting.md."""
    lines = []
    for heading, codes in CODES.items():
        lines += [f"## {heading}", "", "| Code | Cause | Remedy |", "|---|---|---|"]
        lines += [f"| `{name}` | {code.cause} | {code.remedy} |" for name, code in codes.items()]
        lines.append("")
    return "\n".join(lines)
