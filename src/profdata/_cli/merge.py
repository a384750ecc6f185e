"""`profdata merge`: turns the options into the steps of a merge, and takes them."""

from __future__ import annotations

import sys

from profdata._base.diagnostics import Warn, error
from profdata._base.hints import Sequence
from profdata._base.text import to_bytes
from profdata._base.workers import Workers
from profdata._cli import parts
from profdata._cli.console import Console, write_report, write_report_pieces
from profdata._cli.inputs import find_inputs
from profdata._cli.label_options import given_labels
from profdata._cli.options.merge import CorrelationArguments, MergeArguments, TransformArguments
from profdata._core.family import Model, WriteRequest
from profdata._core.releases import Target
from profdata._core.settings import Settings
from profdata._instr.ops.trimming import Trimming
from profdata._instr.settings import InstrMerging, InstrWriting
from profdata._io.contents import read_text
from profdata._io.inputs import Input
from profdata._io.names import STANDARD_STREAM
from profdata._io.output import is_console, is_terminal, write_pieces
from profdata._io.streams import unbuffered
from profdata._labels.model import normalised
from profdata._labels.rules import LabelRules
from profdata._memprof.settings import MemoryWriting
from profdata._pipeline.fold import FoldOptions
from profdata._pipeline.merging import MergeOptions, merge_inputs
from profdata._pipeline.writing import encode
from profdata._sample.settings import SampleReading, SampleWriting

_PREVIOUS_VERSION = 11


def run(arguments: MergeArguments, console: Console) -> None:
    """Merge the inputs and write the result."""
    inputs = find_inputs(arguments, "merge", console.warn, output=arguments.output)
    if arguments.dump_input_file_list:
        listing = "".join(f"{each.fraction or each.weight},{each.location}\n" for each in inputs)
        write_report(STANDARD_STREAM, to_bytes(listing))
        return
    is_text = arguments.encoding == "text"
    if is_terminal(arguments.output) and not is_text:
        raise error(
            "bad-option", "a binary profile is not written to a terminal", hint="use -o or --text"
        )
    _ask_compiler(arguments)
    options = _merge_options(arguments, inputs, console)
    models = _merge(inputs, options, arguments.scheduler, console.warn)
    families = [model.family for model in models]
    console.warn_of_idle_options(arguments, *families)
    if "memory" in families and is_text and arguments.memprof_version is not None:
        console.warn_of_idle("memprof-version", "with --text")
    if "sample" not in families:
        _warn_of_idle_versions(arguments, console)
    if "instr" in families and not is_text:
        for remark in parts.missing_first_stage(models):
            console.note(remark)
    content = encode(models, _write_request(arguments, options.workers, console.warn))
    (write_report_pieces if is_text else write_pieces)(arguments.output, content)


def _ask_compiler(arguments: MergeArguments) -> None:
    """`--for-compiler` is another way to give `--llvm`, so the later of the two counts."""
    given = [option.name for option in arguments.given if option.name in ("llvm", "for-compiler")]
    if arguments.for_compiler is not None and given[-1] == "for-compiler":
        arguments.llvm = parts.release_of(arguments.for_compiler)


def _merge(
    inputs: Sequence[Input], options: MergeOptions, scheduler: str | None, warn: Warn
) -> list[Model]:
    """Here or on a cluster, with a progress bar on a terminal."""
    if scheduler is not None:
        with parts.cluster(scheduler) as on_cluster:
            return _merge(inputs, options._replace(add_up=on_cluster), None, warn)
    if sys.stderr is None or not is_console(unbuffered(sys.stderr)):
        return merge_inputs(inputs, options, warn)
    progress = parts.progress(inputs, warn)
    try:
        return merge_inputs(inputs, options, progress.warn, progress.advance)
    finally:
        progress.close()


def _merge_options(
    arguments: MergeArguments, inputs: Sequence[Input], console: Console
) -> MergeOptions:
    """Whatever is wrong with the options shows here, before any input is merged."""
    labels = _label_rules(arguments)
    correlates = arguments.has_any_of(CorrelationArguments)
    merging = InstrMerging(
        parts.correlator(arguments, console.warn) if correlates else None,
        arguments.temporal_profile_trace_reservoir_size,
        arguments.temporal_profile_max_trace_length,
    )
    samples = SampleReading(arguments.profile_symbol_list_cutoff)
    settings = Settings(merging, samples, parts.memory_reading(arguments))
    is_changed = arguments.has_any_of(TransformArguments)
    steps = parts.transforms(arguments, inputs, console) if is_changed else []
    if arguments.memprof_random_hotness:
        steps.append(parts.random_hotness(arguments.memprof_random_hotness_seed, console))
    return MergeOptions(
        FoldOptions(
            arguments.family,
            arguments.failure_mode,
            labels,
            settings,
            max_skipped=arguments.max_skipped,
        ),
        Workers(arguments.num_threads),
        [*steps, Trimming(arguments.sparse, arguments.keep_vtable_symbols)],
        normalize=arguments.normalize,
    )


def _label_rules(arguments: MergeArguments) -> LabelRules:
    embedded = [arguments.embed_label] if arguments.embed_label else []
    return LabelRules(
        select=normalised(arguments.select),
        require_same=tuple(arguments.require_same),
        drop=arguments.drop_labels,
        given=given_labels(arguments.labels_from, [*arguments.label, *embedded]),
    )


def _warn_of_idle_versions(arguments: MergeArguments, console: Console) -> None:
    is_text, is_forced = arguments.encoding == "text", arguments.indexed_version is not None
    if is_forced and is_text:
        console.warn_of_idle("indexed-version", "with --text")
    if arguments.write_prev_version and (is_text or is_forced):
        other = "--text" if is_text else "--indexed-version"
        console.warn_of_idle("write-prev-version", f"with {other}")


def _write_request(arguments: MergeArguments, workers: Workers, warn: Warn) -> WriteRequest:
    is_open = arguments.indexed_version is None and arguments.encoding != "text"
    previous = arguments.write_prev_version and is_open
    counters = InstrWriting(_PREVIOUS_VERSION if previous else arguments.indexed_version)
    # llvm-profdata drops what the previous version cannot hold, and scripts expect its success.
    target = Target(arguments.llvm, arguments.allow_loss or previous, warn)
    memory = MemoryWriting(arguments.memprof_version, arguments.memprof_full_schema)
    settings = Settings(counters, _sample_writing(arguments), memory)
    return WriteRequest(target, arguments.encoding, settings, workers)


def _sample_writing(arguments: MergeArguments) -> SampleWriting:
    listing = read_text(arguments.prof_sym_list) if arguments.prof_sym_list else ""
    lines = (line.strip() for line in to_bytes(listing).split(b"\n"))
    return SampleWriting(
        use_md5=arguments.use_md5,
        compress=arguments.compress_all_sections,
        symbols=tuple(line for line in lines if line and not line.startswith(b"#")),
        drop_symbols=arguments.drop_profile_symbol_list,
        partial=arguments.gen_partial_profile,
        split_layout=arguments.split_layout,
        flow_sensitive=arguments.profile_isfs,
        vtable_flag=arguments.extbinary_write_vtable_type_prof,
        size_limit=arguments.output_size_limit,
    )
