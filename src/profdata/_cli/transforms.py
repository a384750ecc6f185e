"""The options of `merge` that change the merged profile."""

from __future__ import annotations

from collections.abc import Sequence

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.text import to_bytes, to_text
from profdata._cli.console import Console
from profdata._cli.syntax import Arguments
from profdata._core.filtering import NameFilter, name_pattern
from profdata._compare.supplement import Thresholds
from profdata._io.inputs import Input
from profdata._io.storage import STANDARD_STREAM, read_text
from profdata._pipeline.reading import read_stored
from profdata._sample.transforms import Transforms
from profdata._sample.model.profile import SampleModel
from profdata._sample.ops.regroup import ColdContexts


def read_transforms(arguments: Arguments, inputs: Sequence[Input], console: Console) -> Transforms:
    """Whatever is wrong with these options shows here, before any input is merged."""
    _refuse_shared_stream(arguments, inputs)
    patterns = (arguments.function, arguments.no_function)
    remapping = arguments.remapping_file
    return Transforms(
        last_pass=arguments.fs_discriminator_pass,
        flow_sensitive=arguments.profile_isfs,
        new_names=_read_remapping(remapping, console.warn) if remapping else {},
        supplement=_read_supplement(arguments, inputs, console.warn),
        thresholds=Thresholds(
            arguments.zero_counter_threshold,
            arguments.suppl_min_size_threshold,
            arguments.instr_prof_cold_threshold,
        ),
        cold_contexts=_cold_contexts(arguments),
        layout=arguments.convert_sample_profile_layout
        or ("nest" if arguments.gen_cs_nested_profile else None),
        base_profiles=arguments.generate_merged_base_profiles,
        names=NameFilter(
            *(name_pattern(text, console.warn) if text else None for text in patterns)
        ),
        on_filtered=lambda dropped, functions: console.say(
            f"{dropped} of {functions} functions in the original profile are filtered."
        ),
    )


def _refuse_shared_stream(arguments: Arguments, inputs: Sequence[Input]) -> None:
    paths = [arguments.remapping_file, arguments.supplement_instr_with_sample]
    paths += [arguments.input_files, *(each.name for each in inputs)]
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
    return new_names


def _read_supplement(
    arguments: Arguments, inputs: Sequence[Input], warn: Warn
) -> SampleModel | None:
    if not arguments.supplement_instr_with_sample:
        return None
    if len(inputs) != 1:
        hint = "merge the inputs first, and supplement the result"
        raise error("bad-option", "expect one input to be an instr profile", hint=hint)
    if inputs[0].weight != 1:
        raise error("bad-option", "expect instr profile doesn't have weight")
    model = read_stored(arguments.supplement_instr_with_sample, warn, family="sample")
    assert isinstance(model, SampleModel)
    return model


def _cold_contexts(arguments: Arguments) -> ColdContexts:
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
