"""`profdata overlap` for instrumentation profiles."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic
from profdata._base.hints import TYPE_CHECKING
from profdata._base.text import to_bytes
from profdata._base.workers import Workers
from profdata._cli.console import Console
from profdata._cli.operands import speller
from profdata._cli.options.overlap import OverlapArguments
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, VALUE_KINDS
from profdata._instr.model.overlap import InstrOverlap
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.overlap import overlap, overlap_as_llvm
from profdata._instr.reports.choice import rows_containing
from profdata._instr.reports.overlap import chosen_rows, overlap_text
from profdata._native.column import counting

if TYPE_CHECKING:
    from profdata._compare import overlap_json
else:
    overlap_json = optional.later("profdata._compare.overlap_json")


def report(
    arguments: OverlapArguments, base: InstrModel, test: InstrModel, console: Console
) -> list[bytes | memoryview]:
    """The report, with llvm-profdata's figures. A warning corrects any that are wrong."""
    if arguments.json:
        return [_json(arguments, base, test, console)]
    result, faults = overlap_as_llvm(
        base, test, console.warn, context_sensitive=arguments.cs, workers=Workers()
    )
    sums = (result.edges.base_sum, result.edges.test_sum)
    if 0 in sums:
        # llvm-profdata means to print this, but exits with its output still unwritten.
        message = f"Sum of edge counts for profile {arguments.files[sums.index(0)]} is 0."
        hint = "--cs compares context-sensitive records, and without it only the others count"
        is_staged = arguments.cs or base.has(CONTEXT_SENSITIVE) or test.has(CONTEXT_SENSITIVE)
        console.warn(Diagnostic("no-counts", message, hint=hint if is_staged else None))
        return []
    _warn_of_no_match(arguments, result, console)
    if faults:
        sound = overlap(base, test, lambda repeated: None, context_sensitive=arguments.cs)
        if _percentages(sound) != _percentages(result):
            message = (
                f"the figures are llvm-profdata's, which {' and '.join(faults)}; "
                f"the true overlap is {_percentages(sound)}"
            )
            console.warn(Diagnostic("distorted-overlap", message))
    text = overlap_text(
        result,
        *arguments.files,
        function=to_bytes(arguments.function or ""),
        cutoff=arguments.value_cutoff,
        spell=speller(arguments),
    )
    return [text]


def _json(
    arguments: OverlapArguments, base: InstrModel, test: InstrModel, console: Console
) -> bytes:
    """No script of llvm-profdata's reads this, so it has the true figures."""
    found = overlap(base, test, console.warn, context_sensitive=arguments.cs)
    _warn_of_no_match(arguments, found, console)
    functions = found.functions()
    if arguments.function or arguments.value_cutoff is not None:
        text = to_bytes(arguments.function or "")
        rows = chosen_rows(found, text, arguments.value_cutoff, speller(arguments))
        functions = map(found.function, rows)
    return overlap_json.instr_overlap_json(found, functions, arguments.files, speller(arguments))


def _warn_of_no_match(arguments: OverlapArguments, found: InstrOverlap, console: Console) -> None:
    text, rows = to_bytes(arguments.function or ""), counting(len(found.test))
    if text and not len(rows_containing(found.test, rows, text, speller(arguments))):
        message = f"no function's name contains '{arguments.function}'"
        console.warn(Diagnostic("no-match", message, file=arguments.files[1]))


def _percentages(result: InstrOverlap) -> str:
    channels = {"edges": result.edges}
    channels |= {VALUE_KINDS[kind].meaning: figures for kind, figures in result.values.items()}
    return ", ".join(f"{figures.overlap:.3%} for {name}" for name, figures in channels.items())
