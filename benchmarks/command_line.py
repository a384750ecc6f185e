"""What the benchmark commands share: their options, and how a failed row is reported."""

from __future__ import annotations

import argparse
import os
import platform
import sys
from collections.abc import Callable, Collection, Sequence

from benchmarks.measure import BenchmarkError
from benchmarks.tables import print_row


def parse_arguments(
    description: str | None, names: Collection[str], runs: int
) -> tuple[list[str], int]:
    """The names that were chosen, and how many timed runs each gets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", metavar="NAME", nargs="*", help=f"any of: {', '.join(names)}")
    parser.add_argument("--runs", type=int, default=runs, help="timed runs (default: %(default)s)")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in names:
            parser.error(f"no benchmark '{name}': choose from {', '.join(names)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments.names or list(names), arguments.runs


def print_method(runs: int) -> None:
    print(
        f"Wall time of the whole process with default threads: the median of at least {runs} "
        f"alternating runs after a warm-up.\n{os.cpu_count()} cores, {platform.machine()}, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start."
    )


def print_result(label: str, cells: Callable[[], Sequence[str]]) -> bool:
    """Print one row, and tell whether it could be measured. A failure does not stop the others."""
    try:
        print_row([label, *cells()])
    except BenchmarkError as error:
        print_row([label, "**failed**"])
        print(f"{label}: {error}", file=sys.stderr)
        return False
    return True
