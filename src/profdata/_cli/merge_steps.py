"""Turns the options of `merge` into its steps, and takes them."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from profdata._base.diagnostics import Warn, error
from profdata._base.text import to_bytes
from profdata._cli.console import Console, is_terminal, write_report
from profdata._cli.label_options import given_labels
from profdata._cli.options import CORRELATION, TRANSFORMS
from profdata._cli.syntax import Arguments
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.traces import TraceLimits
from profdata._io.inputs import Input
from profdata._io.storage import read_text, write_file
from profdata._labels.model import normalised
from profdata._labels.rules import LabelRules
from profdata._native.heap import give_back, give_back_holes
from profdata._pipeline.families import Model
from profdata._pipeline.fold import FoldOptions
from profdata._pipeline.merging import MergeOptions, merge_inputs
from profdata._pipeline.writing import SampleOptions, WriteOptions, encode, import_writer

_PREVIOUS_VERSION = 11
_LEAVES_LARGE_HOLES = 8 << 20


def merge_and_write(
    inputs: Sequence[Input],
    arguments: Arguments,
    console: Console,
    readying: Callable[[], None] | None,
) -> None:
    """In a merge that is large enough to work ahead on a second core, `readying` waits for that."""
    is_text = arguments.encoding == "text"
    if is_terminal(arguments.output) and not is_text:
        raise error(
            "bad-option", "a binary profile is not written to a terminal", hint="use -o or --text"
        )
    options = _merge_options(arguments)
    if readying and not is_text:
        options = options._replace(meanwhile=import_writer)
    if any(option in CORRELATION for option in arguments.given):
        from profdata._cli.correlation import given_correlator

        correlator = given_correlator(arguments, console.warn)
        options = options._replace(fold=options.fold._replace(correlator=correlator))
    if any(option in TRANSFORMS for option in arguments.given):
        from profdata._cli.transforms import read_transforms

        options = options._replace(transform=read_transforms(arguments, inputs, console).apply)
    model = _merge(inputs, options, arguments.scheduler, console.warn)
    console.warn_of_idle_options(arguments, "instr" if isinstance(model, InstrModel) else "sample")
    if isinstance(model, InstrModel):
        _warn_of_idle_versions(arguments, console)
        if len(inputs) > 1 and inputs[0].size > _LEAVES_LARGE_HOLES:
            give_back_holes()
    parts = encode(model, _write_options(arguments), console.warn)
    if readying:
        readying()
    give_back()
    (write_report if is_text else write_file)(arguments.output, *parts)


def _merge(
    inputs: Sequence[Input], options: MergeOptions, scheduler: str | None, warn: Warn
) -> Model:
    if scheduler is None and not os.isatty(2):
        return merge_inputs(inputs, options, warn)
    from profdata._cli.running import run_merge

    return run_merge(inputs, options, scheduler, warn)


def _merge_options(arguments: Arguments) -> MergeOptions:
    trace_limits = TraceLimits(
        arguments.temporal_profile_trace_reservoir_size, arguments.temporal_profile_max_trace_length
    )
    return MergeOptions(
        fold=FoldOptions(
            family=arguments.family,
            failure_mode=arguments.failure_mode,
            trace_limits=trace_limits,
            labels=_label_rules(arguments),
        ),
        threads=arguments.num_threads,
        sparse=arguments.sparse,
        keep_vtable_names=arguments.keep_vtable_symbols,
    )


def _label_rules(arguments: Arguments) -> LabelRules:
    embedded = [arguments.embed_label] if arguments.embed_label else []
    return LabelRules(
        select=normalised(arguments.select),
        require_same=tuple(arguments.require_same),
        drop=arguments.drop_labels,
        given=given_labels(arguments.labels_from, [*arguments.label, *embedded]),
    )


def _warn_of_idle_versions(arguments: Arguments, console: Console) -> None:
    is_text, is_forced = arguments.encoding == "text", arguments.indexed_version is not None
    if is_forced and is_text:
        console.warn_of_idle("indexed-version", "with --text")
    if arguments.write_prev_version and (is_text or is_forced):
        other = "--text" if is_text else "--indexed-version"
        console.warn_of_idle("write-prev-version", f"with {other}")


def _write_options(arguments: Arguments) -> WriteOptions:
    is_open = arguments.indexed_version is None and arguments.encoding != "text"
    previous = arguments.write_prev_version and is_open
    return WriteOptions(
        encoding=arguments.encoding,
        release=arguments.llvm,
        # llvm-profdata drops what that version cannot hold, and scripts expect its success.
        allow_loss=arguments.allow_loss or previous,
        indexed_version=_PREVIOUS_VERSION if previous else arguments.indexed_version,
        sample=_sample_options(arguments),
        size_limit=arguments.output_size_limit,
    )


def _sample_options(arguments: Arguments) -> SampleOptions:
    listing = read_text(arguments.prof_sym_list) if arguments.prof_sym_list else ""
    lines = (line.strip() for line in to_bytes(listing).split(b"\n"))
    return SampleOptions(
        use_md5=arguments.use_md5,
        compress=arguments.compress_all_sections,
        symbols=tuple(line for line in lines if line and not line.startswith(b"#")),
        drop_symbols=arguments.drop_profile_symbol_list,
        partial=arguments.gen_partial_profile,
        split_layout=arguments.split_layout,
        flow_sensitive=arguments.profile_isfs,
        vtable_flag=arguments.extbinary_write_vtable_type_prof,
    )
