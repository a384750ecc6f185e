"""Checks a merge of raw memory profiles against llvm-profdata."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import BenchmarkError, Command, execute
from benchmarks.tools import PROFDATA, llvm_profdata, parallel


def check_same_contexts(ours: Path, program: Path, files: Sequence[Path], scratch: Path) -> None:
    """LLVM's own merge keeps only each thread's first file, so it is no answer to compare with.

    Here LLVM symbolises each file alone, and the sum of its outputs must be our very bytes.
    """

    def indexed_by_llvm(raw: Path) -> Path:
        output = scratch / f"{raw.stem}.memprofdata"
        words = (llvm_profdata(), "merge", f"--profiled-binary={program}", raw, "-o", output)
        execute(Command(words, output))
        return output

    total = scratch / "total.memprofdata"
    execute(Command([PROFDATA, "merge", *parallel(indexed_by_llvm, files), "-o", total], total))
    if total.read_bytes() != ours.read_bytes():
        raise BenchmarkError("the records are not the sum of those that LLVM finds in each file")
