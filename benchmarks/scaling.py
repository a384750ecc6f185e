"""Time `profdata merge` on ten times the input, check its result, and print a Markdown table."""

from __future__ import annotations

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.agreement import check_same_records
from benchmarks.command_line import parse_arguments, print_method, print_result
from benchmarks.measure import Command, execute, measure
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
    return [
        *(base.describe(), tenfold.describe()),
        *(seconds(small.seconds), seconds(large.seconds), ratio(large.seconds / small.seconds)),
        *(size(small.peak_bytes), size(large.peak_bytes)),
    ]


def main() -> int:
    names, runs = parse_arguments(__doc__, PAIRS, runs=3)
    generate(inputs.workload for name in names for inputs in PAIRS[name])
    print_method(runs)
    print_heading("`merge` on ten times the input", COLUMNS)
    passed = [print_result(name, partial(scaling_row, *PAIRS[name], runs)) for name in names]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
