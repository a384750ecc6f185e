"""The commands that turn a coverage workload's raw profiles into a report, and their agreement."""

from __future__ import annotations

import filecmp
import shlex
from pathlib import Path

from benchmarks.measure import BenchmarkError, Command, execute
from benchmarks.tools import PROFDATA, llvm_profdata
from benchmarks.workloads import CACHE

VIEWS = {
    "report": "report",
    "lcov": "export -format=lcov",
    "json": "export",
    "html": "show -format=html",
}
"""The words of each kind of output."""


def ours(workload: str, view: str, output: Path) -> Command:
    return _in_workload(workload, view, output, f"exec {_quoted(PROFDATA)} cov", "raw")


def by_coverage(workload: str, view: str, output: Path) -> Command:
    """The same kind of output from `profdata coverage`."""
    script = f"cd {_quoted(CACHE / workload)} && exec {_quoted(PROFDATA)} coverage bin raw --root=."
    target = ">" if view == "report" else f"--quiet --{view}"
    return Command(["sh", "-c", f"{script} {target} {_quoted(output)}"], output)


def theirs(workload: str, view: str, output: Path, *, sparse: bool = True) -> Command:
    """Sparse merging is the faster way, and the one that LLVM's manual gives."""
    merged = _quoted(output.with_name("merged.profdata"))
    merge = f"{_quoted(llvm_profdata())} merge -sparse={int(sparse)} raw -o {merged}"
    tools = f"{merge} && exec {_quoted(llvm_profdata().with_name('llvm-cov'))}"
    return _in_workload(workload, view, output, tools, merged)


def _in_workload(workload: str, view: str, output: Path, tool: str, profile: str) -> Command:
    script = f"cd {_quoted(CACHE / workload)} && {tool} {VIEWS[view]} -instr-profile={profile}"
    if view == "html":
        return Command(["sh", "-c", f"{script} @arguments -o {_quoted(output)}"], output)
    return Command(["sh", "-c", f"{script} @arguments > {_quoted(output)}"], output)


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))


def input_bytes(workload: str) -> int:
    folders = CACHE / workload / "bin", CACHE / workload / "raw"
    return sum(file.stat().st_size for folder in folders for file in folder.iterdir())


def check_same_output(workload: str, view: str, output: Path) -> None:
    """The same bytes as llvm-cov's; for HTML, the same pages.

    With a sparse profile, llvm-cov counts an inline function that never ran once more for each
    binary that saw it and did not use it. So the answer comes from a full one.
    """
    answer = theirs(workload, view, output.with_name("answer"), sparse=False)
    execute(answer)
    if view == "html":
        is_same = _pages(output) == _pages(answer.output)
    else:
        is_same = filecmp.cmp(output, answer.output, shallow=False)
    if not is_same:
        raise BenchmarkError("the output differs from llvm-cov's")


def check_same_lines(workload: str, scratch: Path) -> None:
    """`coverage` and `cov` give each line the same count. Their other figures differ by design."""
    counts = []
    for command in (make(workload, "lcov", scratch / "lines") for make in (by_coverage, ours)):
        execute(command)
        lines = command.output.read_bytes().splitlines()
        counts.append([line for line in lines if line.startswith(b"DA:")])
    if not counts[0] or counts[0] != counts[1]:
        raise BenchmarkError("the counts of lines differ from those of cov")


def _pages(folder: Path) -> set[Path]:
    return {page.relative_to(folder) for page in folder.rglob("*.html")}
