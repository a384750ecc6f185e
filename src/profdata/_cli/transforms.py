"""The options of `merge` that change the merged profile."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.functions import partial
from profdata._base.hints import Sequence
from profdata._base.text import to_bytes, to_text
from profdata._cli.console import Console
from profdata._cli.names_from import merge_step
from profdata._cli.operands import read_operand
from profdata._cli.options.merge import MergeArguments
from profdata._compare.memory import names_in
from profdata._compare.supplement import Supplement, Thresholds
from profdata._core.family import Step
from profdata._core.filtering import NameFilter, name_pattern
from profdata._instr.transforms import InstrTransforms
from profdata._io.contents import read_text
from profdata._io.inputs import Input
from profdata._io.names import STANDARD_STREAM
from profdata._memprof.transforms import MemoryTransforms
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.regroup import ColdContexts
from profdata._sample.transforms import SampleTransforms


def read_transforms(
    arguments: MergeArguments, inputs: Sequence[Input], console: Console
) -> list[Step]:
    """The steps for every family, since the inputs' family is not known yet."""
    _refuse_shared_stream(arguments, inputs)
    remapping = arguments.remapping_file
    new_names = _read_remapping(remapping, console.warn) if remapping else {}
    supplement = _read_supplement(arguments, inputs, console)
    cold_contexts = _cold_contexts(arguments)
    names = NameFilter(
        name_pattern(arguments.function, console.warn) if arguments.function else None,
        name_pattern(arguments.no_function, console.warn) if arguments.no_function else None,
        lambda dropped, functions: console.say(
            f"{dropped} of {functions} functions in the original profile are filtered."
        ),
    )
    nest = "nest" if arguments.gen_cs_nested_profile else None
    sources = arguments.names_from
    restoring = [merge_step(sources, arguments.allow_loss)] if sources else []
    return [
        *restoring,
        InstrTransforms(new_names=new_names),
        *supplement,
        InstrTransforms(names=names),
        SampleTransforms(
            summary_by_context=arguments.summary_by_context,
            last_pass=arguments.fs_discriminator_pass,
            flow_sensitive=arguments.profile_isfs,
            new_names=new_names,
            cold_contexts=cold_contexts,
            layout=arguments.convert_sample_profile_layout or nest,
            base_profiles=arguments.generate_merged_base_profiles,
            names=names,
        ),
        MemoryTransforms(new_names, names, partial(names_in, arguments.profiled_binary)),
    ]


def _refuse_shared_stream(arguments: MergeArguments, inputs: Sequence[Input]) -> None:
    paths = [arguments.remapping_file, arguments.supplement_instr_with_sample]
    paths += [arguments.input_files, *arguments.names_from, *(each.name for each in inputs)]
    if paths.count(STANDARD_STREAM) > 1:
        raise error("bad-option", "standard input is named twice, and can be read only once")


def _read_remapping(path: str, warn: Warn) -> dict[bytes, bytes]:
    """Lines of `OLD NEW`. The first line for a name wins."""
    new_names: dict[bytes, bytes] = {}
    for number, line in enumerate(to_bytes(read_text(path)).splitlines(), 1):
        words = line.split()
        if not words or words[0].startswith(b"#"):
            continue
        if len(words) != 2:
            message = "unexpected line in remapping file: expected 'old_symbol new_symbol'"
            hint = None
            if len(words) == 3 and words[0] in (b"name", b"type", b"encoding"):
                hint = "this is for clang's -fprofile-remapping-file; llvm-cxxmap converts it"
            raise error("bad-remapping", message, file=path, line=number, hint=hint)
        old, new = words
        if new_names.setdefault(old, new) != new:
            message = f"ignored: an earlier line renames it to {to_text(new_names[old])}"
            function = to_text(old)
            warn(Diagnostic("remapped-twice", message, file=path, line=number, function=function))
    if not new_names:
        warn(Diagnostic("no-match", "the remapping file renames nothing: it is empty", file=path))
    return new_names


def _read_supplement(
    arguments: MergeArguments, inputs: Sequence[Input], console: Console
) -> list[Step]:
    if not arguments.supplement_instr_with_sample:
        return []
    if len(inputs) != 1:
        hint = "merge the inputs first, and supplement the result"
        raise error("bad-option", "expect one input to be an instr profile", hint=hint)
    if inputs[0].weight != 1 or inputs[0].fraction:
        raise error("bad-option", "expect instr profile doesn't have weight")
    operand = read_operand(arguments.supplement_instr_with_sample, "sample", console)
    thresholds = Thresholds(
        arguments.zero_counter_threshold,
        arguments.suppl_min_size_threshold,
        arguments.instr_prof_cold_threshold,
    )
    return [Supplement(operand.model(SampleModel), thresholds)]


def _cold_contexts(arguments: MergeArguments) -> ColdContexts:
    cold = ColdContexts(
        merge=arguments.sample_merge_cold_context,
        trim=arguments.sample_trim_cold_context,
        depth=arguments.sample_frame_depth_for_cold_context,
        cutoff=arguments.profile_summary_cutoff_cold,
        threshold=arguments.profile_summary_cold_count,
    )
    if cold.merge and not cold.depth:
        raise error("bad-option", "--sample-frame-depth-for-cold-context must be at least 1")
    if (cold.merge or cold.trim) and cold.cutoff > (largest := ColdContexts().cutoff):
        message = f"Desired percentile exceeds the maximum cutoff: {cold.cutoff} > {largest}"
        raise error("bad-option", message, hint="--profile-summary-cutoff-cold is in millionths")
    return cold
