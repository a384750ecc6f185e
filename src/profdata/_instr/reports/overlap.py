"""The overlap of two instrumentation profiles, in llvm-profdata's words."""

from __future__ import annotations

from profdata._base.hints import Iterator
from profdata._base.text import to_bytes
from profdata._instr.kernels.listing import largest_counts, rows_reaching
from profdata._instr.kernels.statistics import count_bound
from profdata._instr.model.overlap import Figures, FunctionOverlap, InstrOverlap
from profdata._instr.reports.choice import Speller, rows_containing
from profdata._instr.reports.wording import KIND_WORDS
from profdata._native.column import counting

_EDGE = b"Edge"


def chosen_rows(
    result: InstrOverlap, function: bytes, cutoff: int | None, spell: Speller | None
) -> list[int]:
    """The test's rows whose name contains `function`, or that have a count of `cutoff` or more."""
    rows = counting(len(result.test))
    chosen = set(rows_containing(result.test, rows, function, spell))
    least = 2**64 - 1 if cutoff is None else cutoff
    if count_bound(result.test) >= least:
        chosen.update(rows_reaching(rows, largest_counts(result.test), least))
    return sorted(chosen)


def overlap_text(
    result: InstrOverlap,
    base_name: str,
    test_name: str,
    *,
    function: bytes = b"",
    cutoff: int | None = None,
    spell: Speller | None = None,
) -> bytes:
    """The figures of the matched functions among `chosen_rows`, then those of the program."""
    chosen = chosen_rows(result, function, cutoff, spell)
    matched = (row for row in chosen if result.outcome(row) == "matched")
    parts = [_function_text(result.function(row), spell) for row in matched]
    parts.append(
        b"Profile overlap information for base_profile: %b and test_profile: %b\n"
        % (to_bytes(base_name), to_bytes(test_name))
    )
    return b"".join((*parts, *_program_lines(result)))


def _function_text(function: FunctionOverlap, spell: Speller | None) -> bytes:
    name = spell(function.name) if spell else function.name
    text = b"Function level:\n  Function: %b (Hash=%d)\n" % (name, function.hash)
    text += b"  # of edge counters overlap: %d\n" % function.counters
    text += _figures_text(_EDGE, function.edges)
    for kind, figures in function.values.items():
        text += _figures_text(KIND_WORDS[kind].overlap_title, figures)
    return text


def _program_lines(result: InstrOverlap) -> Iterator[bytes]:
    mismatched, unique = result.tally["mismatched"], result.tally["only-in-test"]
    yield b"Program level:\n"
    yield b"  # of functions overlap: %d\n" % (result.tally["matched"] + result.tally["idle"])
    if mismatched:
        yield b"  # of functions mismatch: %d\n" % mismatched
    if unique:
        yield b"  # of functions only in test_profile: %d\n" % unique
    yield _figures_text(_EDGE, result.edges, mismatched, unique)
    for kind, figures in result.values.items():
        yield _figures_text(KIND_WORDS[kind].overlap_title, figures, mismatched, unique)


def _figures_text(title: bytes, figures: Figures, mismatched: int = 0, unique: int = 0) -> bytes:
    text = b"  %b profile overlap: %.3f%%\n" % (title, figures.overlap * 100)
    if mismatched:
        text += b"  Mismatched count percentage (%b): %.3f%%\n" % (title, figures.mismatched * 100)
    if unique:
        share = figures.only_in_test * 100
        text += b"  Percentage of %b profile only in test_profile: %.3f%%\n" % (title, share)
    text += b"  %b profile base count sum: %.0f\n" % (title, figures.base_sum)
    return text + b"  %b profile test count sum: %.0f\n" % (title, figures.test_sum)
