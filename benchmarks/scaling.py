"""Time `merge` and `cov` on ten times the input, check the results, and print Markdown tables."""

from __future__ import annotations

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import reports
from benchmarks.agreement import check_same_records
from benchmarks.command_line import parse_arguments, print_method, print_result
from benchmarks.measure import Command, Measurement, execute, measure
from benchmarks.tables import print_heading, ratio, seconds, size
from benchmarks.tools import PROFDATA, llvm_profdata
from benchmarks.workloads import CACHE, files_of, generate


class Inputs(NamedTuple):
    """Every file of a workload, `copies` times over."""

    workload: str
    copies: int = 1

    def link_into(self, folder: Path) -> None:
        folder.mkdir()
        for file in files_of(self.workload):
            for copy in range(self.copies):
                (folder / f"{copy}-{file.name}").hardlink_to(file)

    def describe(self) -> str:
        sizes = [file.stat().st_size for file in files_of(self.workload)]
        return f"{len(sizes) * self.copies:,} files, {size(sum(sizes) * self.copies)}"

    def check(self, merged: Path) -> None:
        expected = merged.with_suffix(".expected")
        weighted = f"--weighted-input={self.copies},{CACHE / self.workload}"
        execute(Command([llvm_profdata(), "merge", weighted, "-o", expected], expected))
        check_same_records(merged, expected)


# The base case, and the one with ten times as much.
PAIRS = {
    "files": (Inputs("coverage"), Inputs("coverage", 10)),
    "functions": (Inputs("functions-20k"), Inputs("functions-200k")),
    "small-files": (Inputs("small-runs", 100), Inputs("small-runs", 1000)),
}
COVERAGE_PAIRS = {
    "source": ("one-big", "ten-big"),
    "tests": ("many-tests", "ten-times-the-tests"),
}
COLUMNS = (
    "Ten times the",
    *("Input: base", "Input: tenfold"),
    *("Time: base", "Time: tenfold", "Growth"),
    *("Memory: base", "Memory: tenfold"),
)


def _merge_command(inputs: Inputs, folder: Path) -> Command:
    inputs.link_into(folder)
    output = folder.with_suffix(".profdata")
    return Command([PROFDATA, "merge", folder, "-o", output], output)


def scaling_row(base: Inputs, tenfold: Inputs, runs: int) -> list[str]:
    # Beside the workloads, since a hard link cannot leave its file system.
    with tempfile.TemporaryDirectory(prefix=".links-", dir=CACHE) as scratch:
        base_merge = _merge_command(base, Path(scratch, "base"))
        tenfold_merge = _merge_command(tenfold, Path(scratch, "tenfold"))
        small, large = measure([base_merge, tenfold_merge], runs)
        base.check(base_merge.output)
        tenfold.check(tenfold_merge.output)
    return [base.describe(), tenfold.describe(), *_growth(small, large)]


def coverage_row(workloads: tuple[str, str], runs: int) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        commands = [reports.ours(name, "lcov", Path(scratch, name)) for name in workloads]
        small, large = measure(commands, runs)
        for name, command in zip(workloads, commands, strict=True):
            reports.check_same_output(name, "lcov", command.output)
    return [*(size(reports.input_bytes(name)) for name in workloads), *_growth(small, large)]


def _growth(small: Measurement, large: Measurement) -> list[str]:
    return [
        *(seconds(small.seconds), seconds(large.seconds), ratio(large.seconds / small.seconds)),
        *(size(small.peak_bytes), size(large.peak_bytes)),
    ]


def main() -> int:
    names, runs = parse_arguments(__doc__, [*PAIRS, *COVERAGE_PAIRS], runs=3)
    merges = [name for name in names if name in PAIRS]
    exports = [name for name in names if name in COVERAGE_PAIRS]
    generate(inputs.workload for name in merges for inputs in PAIRS[name])
    generate(workload for name in exports for workload in COVERAGE_PAIRS[name])
    print_method(runs)
    if merges:
        print_heading("`merge` on ten times the input", COLUMNS)
    passed = [print_result(name, partial(scaling_row, *PAIRS[name], runs)) for name in merges]
    if exports:
        print_heading("`cov export -format=lcov` on ten times the input", COLUMNS)
    for name in exports:
        passed.append(print_result(name, partial(coverage_row, COVERAGE_PAIRS[name], runs)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
