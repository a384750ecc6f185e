"""Time profdata beside llvm-profdata 22, check that they agree, and print Markdown tables."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import reports
from benchmarks.agreement import check_same_records, check_same_report, check_same_samples
from benchmarks.command_line import parse_arguments, print_method, print_result
from benchmarks.measure import BenchmarkError, Command, Measurement, execute, measure, reading_time
from benchmarks.memory import check_same_contexts
from benchmarks.tables import print_heading, ratio, seconds, size
from benchmarks.tools import PROFDATA, llvm_profdata
from benchmarks.workloads import CACHE, files_of, generate, memory


class Case(NamedTuple):
    """The goal is the least ratio of the baseline's time to ours."""

    workload: str
    goal: float | None
    words: tuple[str, ...] = ("merge",)

    @property
    def family(self) -> str:
        return "sample" if self.workload == "sample" else "instr"


MERGES = {
    case.workload: case
    for case in (
        Case("coverage", 30),
        Case("pgo", 13),
        Case("sample", 17),
        Case("mixed", 16),
        Case("many-binaries", 7),
        Case("shards", 3),
        Case("single", 3.8),
        Case("tiny", 0.55),
        Case("tiny-copies", 1.5),
        Case("real", None),
    )
}
MEMORY_MERGES = {"memprof": Case("memprof", 3)}
COVERAGE = {
    f"{view}-{workload}": Case(workload, goal, (view,))
    for workload, goals in {"one-big": (3, 3, 5, 2), "many-tests": (8, 8, 8, 6)}.items()
    for view, goal in zip(reports.VIEWS, goals, strict=True)
}
BESIDE_COV = {f"coverage-{name}": case._replace(goal=1) for name, case in COVERAGE.items()}
ONE_INDEXED_FILE = {
    "indexed-merge": Case("single", 3),
    "indexed-text": Case("single", 3.5, ("merge", "--text")),
    "indexed-overlap": Case("single", 2.5, ("overlap",)),
    "indexed-listing": Case("single", 1.2, ("show", "-all-functions", "-counts")),
    "indexed-summary": Case("single", 0.8, ("show",)),
}
# Android publishes these profiles in platform/toolchain/pgo-profiles. They are read where they lie.
ANDROID_FOLDER = os.environ.get("PROFDATA_ANDROID_PROFILES")
ANDROID = {"android": Case("*.afdo", 8), "android-libgui": Case("libgui*.afdo", 3)}
LEAST_SECONDS = 5
AT_MOST_THREE_TIMES = 0.33
REPORTS = {
    f"{words[0]}-{workload}": Case(workload, AT_MOST_THREE_TIMES, words)
    for words in (("show", "-all-functions", "-counts"), ("overlap",))
    for workload in ("coverage", "pgo", "sample")
}
OWN_COMMANDS = {
    f"{name}-{workload}": Case(workload, AT_MOST_THREE_TIMES, words)
    for name, words in {
        "diff": ("diff",),
        "pprof": ("export", "--format=pprof"),
        "folded": ("export", "--format=folded"),
        "csv": ("export", "--format=csv"),
    }.items()
    for workload in ("coverage", "sample")
}


def _comparison(ours: Measurement, baseline: Measurement, goal: float | None) -> list[str]:
    speed = baseline.seconds / ours.seconds
    verdict = "none" if goal is None else f"{goal}x" + (" **missed**" if speed < goal else "")
    times = seconds(baseline.seconds), seconds(ours.seconds)
    return [*times, ratio(speed), verdict, size(baseline.peak_bytes), size(ours.peak_bytes)]


def _comparison_columns(baseline: str) -> list[str]:
    return [baseline, "profdata", "Speed", "Goal", f"Memory: {baseline}", "Memory: profdata"]


def _writing(output: Path, *words: str | Path) -> Command:
    return Command([*words, "-o", output], output)


@cache
def _merged_by_llvm(scratch: Path, name: str, family: str, files: tuple[Path, ...]) -> Path:
    output = scratch / f"{name}.profdata"
    execute(_writing(output, llvm_profdata(), "merge", f"--{family}", *files))
    return output


def _operands(case: Case, scratch: Path) -> Sequence[Path]:
    """The workload merged whole; for a command that compares, each half of it merged."""
    files, name = tuple(files_of(case.workload)), case.workload
    base = _merged_by_llvm(scratch, f"{name}-base", case.family, files[0::2])
    test = _merged_by_llvm(scratch, f"{name}-test", case.family, files[1::2])
    if case.words[0] in ("overlap", "diff"):
        return base, test
    return (_merged_by_llvm(scratch, name, case.family, (base, test)),)


def merge_row(case: Case, scratch: Path, runs: int) -> list[str]:
    words = ("merge", f"--{case.family}", CACHE / case.workload)
    ours = _writing(scratch / "ours", PROFDATA, *words)
    if case.workload == "mixed":
        theirs = _writing(scratch / "theirs", CACHE / "mixed-baseline")
    else:
        theirs = _writing(scratch / "theirs", llvm_profdata(), *words)
    our_figures, their_figures = measure([ours, theirs], runs, LEAST_SECONDS)
    files = files_of(case.workload)
    if case.family == "sample":
        check_same_samples(ours.output, theirs.output)
    else:
        check_same_records(ours.output, theirs.output, files)
    return [
        f"{len(files):,}",
        size(sum(file.stat().st_size for file in files)),
        seconds(reading_time(files, runs)),
        *_comparison(our_figures, their_figures, case.goal),
    ]


def indexed_row(case: Case, scratch: Path, runs: int) -> list[str]:
    indexed = _merged_by_llvm(scratch, case.workload, "instr", tuple(files_of(case.workload)))
    words = (*case.words, *[indexed] * (2 if case.words[0] == "overlap" else 1))
    ours = _writing(scratch / "ours", PROFDATA, *words)
    theirs = _writing(scratch / "theirs", llvm_profdata(), *words)
    our_figures, their_figures = measure([ours, theirs], runs, LEAST_SECONDS)
    check = check_same_records if case.words[0] == "merge" else check_same_report
    check(ours.output, theirs.output)
    return _comparison(our_figures, their_figures, case.goal)


def android_row(case: Case, scratch: Path, runs: int) -> list[str]:
    files = sorted(Path(ANDROID_FOLDER).glob(case.workload)) if ANDROID_FOLDER else []
    if not files:
        return ["skipped: PROFDATA_ANDROID_PROFILES names no folder with these files"]
    ours = _writing(scratch / "ours", PROFDATA, "merge", "--sample", *files)
    theirs = _writing(scratch / "theirs", llvm_profdata(), "merge", "--sample", *files)
    our_figures, their_figures = measure([ours, theirs], runs, LEAST_SECONDS)
    check_same_samples(ours.output, theirs.output)
    return [
        f"{len(files):,}",
        size(sum(file.stat().st_size for file in files)),
        *_comparison(our_figures, their_figures, case.goal),
    ]


def memory_row(case: Case, scratch: Path, runs: int) -> list[str]:
    program = CACHE / case.workload / memory.PROGRAM
    files = sorted((CACHE / case.workload / memory.RAW_FOLDER).iterdir())
    words = ("merge", f"--profiled-binary={program}", *files)
    ours = _writing(scratch / "ours", PROFDATA, *words)
    theirs = _writing(scratch / "theirs", llvm_profdata(), *words)
    our_figures, their_figures = measure([ours, theirs], runs)
    check_same_contexts(ours.output, program, files, scratch)
    return [
        f"{len(files):,}",
        size(sum(file.stat().st_size for file in files)),
        size(program.stat().st_size),
        *_comparison(our_figures, their_figures, case.goal),
    ]


def coverage_row(case: Case, scratch: Path, runs: int) -> list[str]:
    [view] = case.words
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        ours = reports.ours(case.workload, view, Path(folder, "ours"))
        theirs = reports.theirs(case.workload, view, Path(folder, "theirs"))
        our_figures, their_figures = measure([ours, theirs], runs, 3 * LEAST_SECONDS)
        reports.check_same_output(case.workload, view, ours.output)
    return _comparison(our_figures, their_figures, case.goal)


def beside_cov_row(case: Case, scratch: Path, runs: int) -> list[str]:
    [view] = case.words
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        command = reports.by_coverage(case.workload, view, Path(folder, "coverage"))
        baseline = reports.ours(case.workload, view, Path(folder, "cov"))
        figures, baseline_figures = measure([command, baseline], runs, 3 * LEAST_SECONDS)
        reports.check_same_lines(case.workload, Path(folder))
    return _comparison(figures, baseline_figures, case.goal)


def report_row(case: Case, scratch: Path, runs: int) -> list[str]:
    words: tuple[str | Path, ...] = (*case.words, f"--{case.family}", *_operands(case, scratch))
    ours = _writing(scratch / "ours", PROFDATA, *words)
    theirs = _writing(scratch / "theirs", llvm_profdata(), *words)
    our_figures, their_figures = measure([ours, theirs], runs)
    check_same_report(ours.output, theirs.output)
    return _comparison(our_figures, their_figures, case.goal)


def own_command_row(case: Case, scratch: Path, runs: int) -> list[str]:
    operands = _operands(case, scratch)
    command = _writing(scratch / "ours", PROFDATA, *case.words, *operands)
    baseline = _writing(scratch / "text", PROFDATA, "merge", "--text", *operands)
    figures, baseline_figures = measure([command, baseline], runs)
    if not command.output.stat().st_size:
        raise BenchmarkError("the output is empty")
    return _comparison(figures, baseline_figures, case.goal)


TABLES = (
    (
        "`merge`",
        ["Workload", "Files", "Size", "Reading alone", *_comparison_columns("LLVM")],
        MERGES,
        merge_row,
    ),
    (
        "`merge` of Android's sample profiles",
        ["Case", "Files", "Size", *_comparison_columns("LLVM")],
        ANDROID,
        android_row,
    ),
    (
        "One indexed file: `single`, merged",
        ["Case", *_comparison_columns("LLVM")],
        ONE_INDEXED_FILE,
        indexed_row,
    ),
    (
        "`merge` of raw memory profiles",
        ["Workload", "Files", "Size", "Binary", *_comparison_columns("LLVM")],
        MEMORY_MERGES,
        memory_row,
    ),
    (
        "`cov`, from raw profiles to the output, beside llvm-profdata and llvm-cov",
        ["Case", *_comparison_columns("LLVM")],
        COVERAGE,
        coverage_row,
    ),
    (
        "`coverage`, beside `profdata cov` with the same kind of output",
        ["Case", *_comparison_columns("`cov`")],
        BESIDE_COV,
        beside_cov_row,
    ),
    (
        "`show -all-functions -counts` and `overlap`, on merged profiles",
        ["Case", *_comparison_columns("LLVM")],
        REPORTS,
        report_row,
    ),
    (
        "`diff` and `export`, beside `profdata merge --text` of the same inputs",
        ["Case", *_comparison_columns("`merge --text`")],
        OWN_COMMANDS,
        own_command_row,
    ),
)


def main() -> int:
    cases = {name: case for _, _, table, _ in TABLES for name, case in table.items()}
    names, runs = parse_arguments(__doc__, cases, runs=5)
    generate(cases[name].workload for name in names if name not in ANDROID)
    print_method(runs)
    passed = []
    with tempfile.TemporaryDirectory() as scratch:
        for title, columns, table, row in TABLES:
            chosen = [name for name in names if name in table]
            if chosen:
                print_heading(title, columns)
            for name in chosen:
                passed.append(print_result(name, partial(row, table[name], Path(scratch), runs)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
