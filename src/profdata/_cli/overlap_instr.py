"""`profdata overlap` for instrumentation profiles."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic
from profdata._base.text import to_bytes
from profdata._cli.console import Console
from profdata._cli.show import speller
from profdata._cli.syntax import Arguments
from profdata._model.instr.profile import InstrModel
from profdata._ops.instr.overlap import InstrOverlap, overlap, overlap_as_llvm
from profdata._reports.instr.overlap import overlap_text


def report(
    arguments: Arguments, base: InstrModel, test: InstrModel, console: Console
) -> list[bytes | memoryview]:
    """Scripts get llvm-profdata's figures. Where those are wrong, a warning has the right one."""
    result, faults = overlap_as_llvm(base, test, console.warn, context_sensitive=arguments.cs)
    if faults:
        sound = overlap(base, test, lambda repeated: None, context_sensitive=arguments.cs)
        if _percentage(sound) != _percentage(result):
            message = (
                f"the figures are llvm-profdata's, which {' and '.join(faults)}; "
                f"the edge profile overlap is really {_percentage(sound)}"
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


def _percentage(result: InstrOverlap) -> str:
    return f"{result.edges.overlap:.3%}"
