"""The public `read`, `merge` and `write`: argument checks, then the command line's own steps."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict, Unpack, overload

from profdata._api.arguments import (
    LabelValues,
    Path,
    choice,
    instance,
    label_values,
    number,
    path_of,
    several,
    stored_name,
    wrong_type,
)
from profdata._api.instr_profile import InstrProfile
from profdata._api.loading import load
from profdata._api.memory_profile import MemoryProfile
from profdata._api.sample_profile import SampleProfile
from profdata._api.sources import (
    AnyProfile,
    Source,
    Weighted,
    Writable,
    check_destination,
    file_input,
    profile_of,
    weighted_input,
    write_to,
)
from profdata._api.warning import OnWarning, noted_on_failure, python_caller
from profdata._base.diagnostics import Diagnostic, InFile, Warn, error
from profdata._base.workers import Workers
from profdata._core.family import WriteRequest
from profdata._core.releases import Release, Target, parse_release
from profdata._core.settings import Settings
from profdata._instr.formats.correlation import binaries
from profdata._instr.formats.correlation.correlator import Correlator
from profdata._instr.model.versions import INDEXED_WRITERS
from profdata._instr.ops.trimming import Trimming
from profdata._instr.settings import InstrMerging, InstrWriting
from profdata._io.choice import NameChoice
from profdata._io.inputs import expand
from profdata._io.names import without_secrets
from profdata._labels.model import check_label
from profdata._labels.rules import LabelRules
from profdata._memprof.formats.binaries import ProfiledBinaries
from profdata._memprof.model.versions import SECTION_VERSIONS
from profdata._memprof.settings import MemoryReading, MemoryWriting
from profdata._pipeline.cluster import fold_on_cluster
from profdata._pipeline.compilers import release_of
from profdata._pipeline.families import FAMILIES, noun_of
from profdata._pipeline.fold import FAILURE_MODES, FoldOptions
from profdata._pipeline.left_out import SkipLimit, skip_limit
from profdata._pipeline.merging import MergeOptions, merge_inputs
from profdata._pipeline.threads import fold_on_threads
from profdata._pipeline.writing import encode
from profdata._sample.settings import SampleWriting

Family: TypeAlias = Literal["instr", "sample", "memory"]
FailureMode: TypeAlias = Literal["any", "all", "warn"]
Encoding: TypeAlias = Literal["text", "indexed", "binary", "extbinary", "compbinary", "gcc"]

_FAMILIES = (None, *FAMILIES)
_ENCODINGS = {
    "instr": (None, "indexed", "binary", "text"),
    "sample": (None, "extbinary", "binary", "compbinary", "gcc", "text"),
    "memory": (None, "indexed", "binary", "text"),
}


@overload
def read(
    source: Source,
    *,
    family: Literal["instr"],
    functions: Iterable[str] | None = None,
    profiled_binaries: Iterable[Path] = (),
    on_warning: OnWarning = None,
) -> InstrProfile: ...
@overload
def read(
    source: Source,
    *,
    family: Literal["sample"],
    functions: Iterable[str] | None = None,
    profiled_binaries: Iterable[Path] = (),
    on_warning: OnWarning = None,
) -> SampleProfile: ...
@overload
def read(
    source: Source,
    *,
    family: Literal["memory"],
    functions: Iterable[str] | None = None,
    profiled_binaries: Iterable[Path] = (),
    on_warning: OnWarning = None,
) -> MemoryProfile: ...
@overload
def read(
    source: Source,
    *,
    family: Family | None = None,
    functions: Iterable[str] | None = None,
    profiled_binaries: Iterable[Path] = (),
    on_warning: OnWarning = None,
) -> AnyProfile: ...
def read(
    source: Source,
    *,
    family: Family | None = None,
    functions: Iterable[str] | None = None,
    profiled_binaries: Iterable[Path] = (),
    on_warning: OnWarning = None,
) -> AnyProfile:
    """Read a profile of any encoding and version from a path, bytes or a binary file.

    A folder, or an archive of several files, is merged first.
    With `functions`, only those names are kept, and a file with an index decodes no others.
    A raw memory profile needs `profiled_binaries`: its program, and any shared libraries.
    Raises ProfileError if it cannot be read, or is not of the given `family`.
    """
    choice(family, _FAMILIES, "family")
    wanted = None if functions is None else [*map(stored_name, several(functions, "functions"))]
    with python_caller(on_warning) as warn:
        given, settings = file_input(source, "<bytes>"), Settings(_binaries(profiled_binaries))
        models = load(given, warn, family, wanted, settings)
        with InFile(without_secrets(given.name), warn) as warn_of_file:
            return profile_of(models, family, warn_of_file)


class _MergeKeywords(TypedDict, total=False):
    sparse: bool
    normalize: bool
    failure_mode: FailureMode
    max_skipped: int | str | None
    include: Iterable[str]
    exclude: Iterable[str]
    select: LabelValues | None
    require_same: Iterable[str]
    max_traces: int
    max_trace_length: int
    debug_info: Iterable[Path]
    binary_files: Iterable[Path]
    profiled_binaries: Iterable[Path]
    threads: int
    client: object
    on_warning: OnWarning


@overload
def merge(
    inputs: Iterable[Weighted], *, family: Literal["instr"], **options: Unpack[_MergeKeywords]
) -> InstrProfile: ...
@overload
def merge(
    inputs: Iterable[Weighted], *, family: Literal["sample"], **options: Unpack[_MergeKeywords]
) -> SampleProfile: ...
@overload
def merge(
    inputs: Iterable[Weighted], *, family: Literal["memory"], **options: Unpack[_MergeKeywords]
) -> MemoryProfile: ...
@overload
def merge(
    inputs: Iterable[Weighted], *, family: Family | None = None, **options: Unpack[_MergeKeywords]
) -> AnyProfile: ...
def merge(
    inputs: Iterable[Weighted],
    *,
    family: Family | None = None,
    sparse: bool = False,
    normalize: bool = False,
    failure_mode: FailureMode = "any",
    max_skipped: int | str | None = None,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    select: LabelValues | None = None,
    require_same: Iterable[str] = (),
    max_traces: int = 100,
    max_trace_length: int = 10_000,
    debug_info: Iterable[Path] = (),
    binary_files: Iterable[Path] = (),
    profiled_binaries: Iterable[Path] = (),
    threads: int = 0,
    client: object = None,
    on_warning: OnWarning = None,
) -> AnyProfile:
    """Add up profiles: paths, directories, bytes, files or profiles, each alone or with a weight.

    The options are those of `profdata merge`. The cause of each bad input is a warning.
    `client` is a `distributed.Client`, whose workers then read and add up the files.
    """
    if client is not None and not hasattr(client, "nthreads"):
        raise wrong_type("client", "a distributed.Client", client)
    with python_caller(on_warning) as warn:
        merging = InstrMerging(
            most_traces=number(max_traces, "max_traces"),
            longest_trace=number(max_trace_length, "max_trace_length"),
            correlator=_correlator(debug_info, binary_files, warn),
        )
        fold = FoldOptions(
            family=choice(family, _FAMILIES, "family"),
            failure_mode=choice(failure_mode, FAILURE_MODES, "failure_mode"),
            labels=_label_rules(select, require_same),
            settings=Settings(merging, _binaries(profiled_binaries)),
            max_skipped=_skip_limit(max_skipped),
        )
        options = MergeOptions(
            fold=fold,
            workers=Workers(number(threads, "threads")),
            steps=[Trimming(sparse=instance(sparse, bool, "sparse"))],
            add_up=fold_on_threads
            if client is None
            else functools.partial(fold_on_cluster, client),
            normalize=instance(normalize, bool, "normalize"),
        )
        given = enumerate(several(inputs, "inputs"))
        named = [weighted_input(item, position, family) for position, item in given]
        found = expand(named, warn, choice=_name_choice(include, exclude))
        if not found:
            raise error("no-inputs", "no input files specified")
        with noted_on_failure(warn) as noting:
            merged = profile_of(merge_inputs(found, options, noting), family, noting)
        if sparse and not isinstance(merged, InstrProfile):
            noun = noun_of(merged._model.family)
            warn(Diagnostic("idle-option", f"sparse has no effect on {noun}"))
        return merged


def _correlator(
    debug_info: Iterable[Path], binary_files: Iterable[Path], warn: Warn
) -> Correlator | None:
    files: list[tuple[str, binaries.Source]] = []
    files += [(path_of(path), "debug-info") for path in several(debug_info, "debug_info")]
    files += [(path_of(path), "binary") for path in several(binary_files, "binary_files")]
    if not files:
        return None
    return Correlator(files, warn)


def _skip_limit(max_skipped: int | str | None) -> SkipLimit | None:
    if max_skipped is None:
        return None
    if isinstance(max_skipped, str):
        return skip_limit(max_skipped)
    return skip_limit(str(number(max_skipped, "max_skipped")))


def _name_choice(include: Iterable[str], exclude: Iterable[str]) -> NameChoice | None:
    taken = [instance(each, str, "a pattern") for each in several(include, "include")]
    passed_over = [instance(each, str, "a pattern") for each in several(exclude, "exclude")]
    return NameChoice(taken, passed_over) if taken or passed_over else None


def _binaries(paths: Iterable[Path]) -> MemoryReading:
    return MemoryReading(ProfiledBinaries(map(path_of, several(paths, "profiled_binaries"))))


def _label_rules(select: LabelValues | None, require_same: Iterable[str]) -> LabelRules:
    wanted = label_values(select, "select")
    if not all(wanted.values()):
        raise ValueError("select needs at least one value for each key")
    keys = tuple(several(require_same, "require_same"))
    for key in keys:
        check_label(instance(key, str, "the key of a label"))
    return LabelRules(select=wanted, require_same=keys)


def write(
    profile: AnyProfile,
    destination: Path | Writable,
    *,
    encoding: Encoding | None = None,
    llvm: str | int | None = None,
    allow_loss: bool = False,
    indexed_version: int | None = None,
    use_md5: bool = False,
    compress: bool = False,
    memprof_version: int | None = None,
    memprof_full_schema: bool | None = None,
    for_compiler: Path | None = None,
    size_limit: int = 0,
    split_layout: bool = False,
    partial: bool | None = None,
    symbols: Iterable[str] | None = None,
    on_warning: OnWarning = None,
) -> None:
    """Write to a binary file, or to a path, which is replaced in one step or not at all.

    `llvm` is the release that must read it. What that release or the encoding cannot hold
    raises ProfileError, unless `allow_loss` lets it be dropped with a warning.
    By default and without `llvm`, a memory profile read from YAML or an indexed file keeps
    all its fields; otherwise the schema is that of `profdata merge`.
    """
    if not isinstance(profile, AnyProfile):
        raise wrong_type("the first argument", "a profile", profile)
    check_destination(destination)
    if llvm is not None and for_compiler is not None:
        raise ValueError("llvm and for_compiler both name the release; give one of them")
    if indexed_version is not None:
        indexed_version = number(
            indexed_version, "indexed_version", least=1, most=max(INDEXED_WRITERS)
        )
    release = _release(llvm)
    instance(allow_loss, bool, "allow_loss")
    counters = InstrWriting(indexed_version)
    samples = SampleWriting(
        use_md5=instance(use_md5, bool, "use_md5"),
        compress=instance(compress, bool, "compress"),
        symbols=() if symbols is None else tuple(map(stored_name, several(symbols, "symbols"))),
        drop_symbols=symbols is not None,
        partial=None if partial is None else instance(partial, bool, "partial"),
        split_layout=instance(split_layout, bool, "split_layout"),
        size_limit=number(size_limit, "size_limit"),
    )
    memory = _memory_writing(profile, encoding, release, memprof_version, memprof_full_schema)
    _refuse_idle_options(profile, encoding, counters, samples)
    with python_caller(on_warning) as warn:
        if for_compiler is not None:
            release = release_of(path_of(for_compiler))
        request = WriteRequest(
            Target(release, allow_loss, warn),
            "binary" if encoding == "indexed" else encoding,
            Settings(counters, samples, memory),
            Workers(),
        )
        write_to(destination, encode(profile._models(), request))


def _memory_writing(
    profile: AnyProfile,
    encoding: str | None,
    release: Release | None,
    version: int | None,
    full_schema: bool | None,
) -> MemoryWriting:
    """Reading a file and writing it back must lose no field, so the content chooses the schema."""
    memory = profile.memory if isinstance(profile, InstrProfile) else profile
    if not isinstance(memory, MemoryProfile) or encoding == "text":
        if (version, full_schema) != (None, None):
            raise ValueError("the memprof options are for the indexed encoding of a memory profile")
        return MemoryWriting()
    if version is not None:
        version = number(version, "memprof_version", most=max(SECTION_VERSIONS))
    if full_schema is None:
        is_rewritten = release is None and memory.encoding in ("indexed", "text")
        full_schema = is_rewritten and memory._model.has_optional_fields
    return MemoryWriting(version, instance(full_schema, bool, "memprof_full_schema"))


def _release(llvm: str | int | None) -> Release | None:
    if llvm is not None and (isinstance(llvm, bool) or not isinstance(llvm, str | int)):
        raise wrong_type("llvm", 'a release such as "3.9", "18.1.8" or 14', llvm)
    return None if llvm is None else parse_release(str(llvm))


def _refuse_idle_options(
    profile: AnyProfile, encoding: str | None, counters: InstrWriting, samples: SampleWriting
) -> None:
    """Those that mean nothing for this profile."""
    family = profile._model.family
    choice(encoding, _ENCODINGS[family], f"the encoding of {type(profile).__name__}")
    if counters.indexed_version is not None and (family == "sample" or encoding == "text"):
        raise ValueError("indexed_version is for the indexed encoding of an InstrProfile")
    if samples != SampleWriting() and family != "sample":
        names = "use_md5, compress, size_limit, split_layout, partial and symbols"
        raise ValueError(f"{names} are for a SampleProfile")
