"""`profdata overlap` for sample profiles."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic
from profdata._base.functions import partial
from profdata._base.hints import Callable, Iterator
from profdata._base.text import to_bytes
from profdata._cli.console import Console
from profdata._cli.operands import speller
from profdata._cli.options.overlap import OverlapArguments
from profdata._cli.show_sample import as_asked
from profdata._compare.overlap_json import sample_overlap_json
from profdata._core.name_matching import matching
from profdata._core.summary import CUTOFF_SCALE
from profdata._native.md5 import name_hash
from profdata._sample.model.overlap import FunctionOverlap, SampleOverlap
from profdata._sample.model.profile import SampleModel
from profdata._sample.model.sums import hot_threshold
from profdata._sample.ops.overlap import overlap_samples
from profdata._sample.reports.overlap import empty_profiles, function_level, program_level

_LARGEST_COUNT = 2**64 - 1


def report(
    arguments: OverlapArguments, base: SampleModel, test: SampleModel, console: Console
) -> list[bytes | memoryview]:
    """The text or the JSON of the report, in pieces."""
    overlap = overlap_samples(
        as_asked(base, arguments, console),
        as_asked(test, arguments, console),
        console.warn,
        _threshold(arguments),
    )
    if arguments.json:
        narrowed = arguments.function or arguments.similarity_cutoff
        is_all = not narrowed and arguments.value_cutoff is None
        functions = overlap.functions if is_all else _listed(arguments, overlap, console)
        return [sample_overlap_json(overlap, functions, arguments.files, speller(arguments))]
    if empty := empty_profiles(overlap, *arguments.files):
        return [empty]
    details = function_level(overlap, _listed(arguments, overlap, console), speller(arguments))
    return [program_level(overlap, *arguments.files), details]


def _threshold(arguments: OverlapArguments) -> Callable[[SampleModel], int]:
    if (count := arguments.profile_summary_hot_count) is not None:
        return lambda _: count
    return partial(hot_threshold, cutoff=arguments.profile_summary_cutoff_hot)


def _listed(
    arguments: OverlapArguments, overlap: SampleOverlap, console: Console
) -> Iterator[FunctionOverlap]:
    """Of the test's functions. Only `--value-cutoff` lists one that the base lacks."""
    least_peak = _LARGEST_COUNT if arguments.value_cutoff is None else arguments.value_cutoff
    least_similarity = arguments.similarity_cutoff / CUTOFF_SCALE
    text = to_bytes(arguments.function or "")
    hashed_text = name_hash(text)
    in_test = overlap.functions[: len(overlap.test.table)]
    titles = (model.table.title(index) for model, index in map(overlap.home_of, in_test) if text)
    meant = matching(titles, lambda title: text in title)

    def is_unlike(function: FunctionOverlap) -> bool:
        return bool(least_similarity) and overlap.similarity_of(function) < least_similarity

    def is_named(function: FunctionOverlap) -> bool:
        model, index = overlap.home_of(function)
        return model.table.title(index) in meant or model.table.name_hash(index) == hashed_text

    if text and not any(map(is_named, in_test)):
        message = f"no function's name contains '{arguments.function}'"
        console.warn(Diagnostic("no-match", message, file=arguments.files[1]))
    for function in in_test:
        if function.test_peak >= least_peak or (
            function.base is not None and (is_unlike(function) or (text and is_named(function)))
        ):
            yield function
