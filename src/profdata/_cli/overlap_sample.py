"""`profdata overlap` for sample profiles."""

from __future__ import annotations

from collections.abc import Iterator

from profdata._base.text import to_bytes
from profdata._cli.console import Console
from profdata._cli.show_sample import respelling
from profdata._cli.syntax import Arguments
from profdata._kernels.md5 import name_hash
from profdata._kernels.sample.listing import Speller
from profdata._model.sample import SampleModel
from profdata._model.summary import CUTOFF_SCALE
from profdata._ops.sample.overlap import FunctionOverlap, SampleOverlap, overlap_samples
from profdata._reports.sample.overlap import empty_profiles, function_level, program_level

_LARGEST_COUNT = 2**64 - 1


def report(
    arguments: Arguments, base: SampleModel, test: SampleModel, console: Console
) -> list[bytes | memoryview]:
    overlap = overlap_samples(base, test, console.warn)
    if empty := empty_profiles(overlap, *arguments.files):
        return [empty]
    base_names = Speller(base.table, respelling(arguments))
    test_names = Speller(test.table, respelling(arguments))
    only_base_has_names = test.hashed and not base.hashed

    def title(function: FunctionOverlap) -> bytes:
        if only_base_has_names and function.base is not None:
            return bytes(base_names.title(function.base))
        return bytes(test_names.title(function.test))

    listed = _listed(arguments, overlap, base, test)
    return [program_level(overlap, *arguments.files), function_level(overlap, listed, title)]


def _listed(
    arguments: Arguments, overlap: SampleOverlap, base: SampleModel, test: SampleModel
) -> Iterator[FunctionOverlap]:
    """Only `--value-cutoff` lists a function that is not in both profiles."""
    least_peak = _LARGEST_COUNT if arguments.value_cutoff is None else arguments.value_cutoff
    least_similarity = arguments.similarity_cutoff / CUTOFF_SCALE
    text = to_bytes(arguments.function or "")
    hashed_text = name_hash(text)

    def is_named(model: SampleModel, index: int) -> bool:
        return text in model.table.title(index) or model.table.name_hash(index) == hashed_text

    for function in overlap.functions:
        if function.test is None:
            continue
        if function.test_peak >= least_peak or (
            function.base is not None
            and (
                (least_similarity and overlap.similarity_of(function) < least_similarity)
                or (text and (is_named(base, function.base) or is_named(test, function.test)))
            )
        ):
            yield function
