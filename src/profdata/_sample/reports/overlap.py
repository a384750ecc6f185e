"""The overlap of two sample profiles, as llvm-profdata reports it."""

from __future__ import annotations

from profdata._base.hints import Iterable
from profdata._base.text import to_bytes
from profdata._core.spelling import Respell
from profdata._sample.kernels.listing import Speller
from profdata._sample.model.overlap import FunctionOverlap, SampleOverlap, Shares
from profdata._sample.reports.tables import percent, table_row

_COLUMNS = (0, 15, 30, 43, 53, 67, 81, 96, 111)
_HEADINGS = (
    *("Base weight", "Test weight", "Similarity", "Overlap"),
    *("Base unique", "Test unique", "Base samples", "Test samples"),
)


def empty_profiles(overlap: SampleOverlap, base_name: str, test_name: str) -> bytes:
    """A line for each profile without samples. With one, there is nothing more to say."""
    sums = ((base_name, overlap.base_samples), (test_name, overlap.test_samples))
    lines = (f"Sum of sample counts for profile {name} is 0.\n" for name, sum_ in sums if not sum_)
    return to_bytes("".join(lines))


def program_level(overlap: SampleOverlap, base_name: str, test_name: str) -> bytes:
    """The figures of the two profiles as wholes."""
    return to_bytes(
        f"Profile overlap information for base_profile: {base_name} and test_profile: {test_name}\n"
        "Program level:\n"
        f"  Whole program profile similarity: {overlap.similarity:.3%}\n"
        f"  Whole program sample overlap: {percent(overlap.common, overlap.combined, 3)}\n"
        "    percentage of samples unique in base profile: "
        f"{percent(overlap.base_only, overlap.base_samples, 3)}\n"
        "    percentage of samples unique in test profile: "
        f"{percent(overlap.test_only, overlap.test_samples, 3)}\n"
        f"    total samples in base profile: {overlap.base_samples}\n"
        f"    total samples in test profile: {overlap.test_samples}\n"
        + _shares("Function", "functions", overlap.all_functions)
        + _shares("Hot-function", "hot functions", overlap.hot_functions)
        + _shares("Hot-block", "hot blocks", overlap.hot_lines)
    )


def _shares(title: str, things: str, shares: Shares) -> str:
    return (
        f"  {title} overlap: {percent(shares.both, shares.either, 3, of_nothing='-nan')}\n"
        f"    overlap {things}: {shares.both}\n"
        f"    {things} unique in base profile: {shares.base - shares.both}\n"
        f"    {things} unique in test profile: {shares.test - shares.both}\n"
    )


def function_level(
    overlap: SampleOverlap, functions: Iterable[FunctionOverlap], respell: Respell = None
) -> bytes:
    """The table of these functions, heaviest in the base first; empty if there are none."""
    names = {model.table: Speller(model.table, respell) for model in (overlap.base, overlap.test)}
    rows = []
    for function in sorted(functions, key=lambda function: -function.base_samples):
        model, index = overlap.home_of(function)
        rows.append(table_row(_COLUMNS, _cells(overlap, function), names[model.table].title(index)))
    heading = b"Function-level details:\n" + table_row(_COLUMNS, _HEADINGS, b"Function name")
    return b"".join((heading, *rows)) if rows else b""


def _cells(overlap: SampleOverlap, function: FunctionOverlap) -> tuple[str, ...]:
    return (
        percent(function.base_samples, overlap.base_samples, 2),
        percent(function.test_samples, overlap.test_samples, 2),
        f"{overlap.similarity_of(function):.2%}",
        percent(function.common, function.combined, 2),
        percent(function.base_only, function.base_samples, 2),
        percent(function.test_only, function.test_samples, 2),
        str(function.base_samples),
        str(function.test_samples),
    )
