"""The benchmarks' inputs, generated on first use and kept in `$PROFDATA_WORKLOADS`.

Real programs write the raw profiles. Names and counts are the same every time; addresses are not,
because address randomisation stays on.
"""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.workloads import covered, instrumented, memory, real, sampled

CACHE = Path(
    os.environ.get("PROFDATA_WORKLOADS", Path.home() / ".cache" / "profdata-workloads")
).resolve()

WORKLOADS: dict[str, Callable[[Path, Path], None]] = {
    "coverage": instrumented.make_coverage,
    "pgo": instrumented.make_pgo,
    "sample": sampled.make_sample,
    "mixed": instrumented.make_mixed,
    "many-binaries": instrumented.make_many_binaries,
    "shards": instrumented.make_shards,
    "single": instrumented.make_single,
    "tiny": instrumented.make_tiny,
    "tiny-copies": instrumented.make_tiny_copies,
    "real": real.make_real,
    "memprof": memory.make_memprof,
    "one-big": covered.make_one_big,
    "many-tests": covered.make_many_tests,
    "ten-big": covered.make_ten_big,
    "ten-times-the-tests": covered.make_ten_times_the_tests,
    "small-runs": instrumented.make_small_runs,
    "functions-20k": instrumented.make_functions_20k,
    "functions-200k": instrumented.make_functions_200k,
}


def generate(names: Iterable[str]) -> None:
    """Make those that are missing. They share one build folder, as they share object files."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".build-", dir=CACHE) as build:
        for name in names:
            if (CACHE / name).exists():
                continue
            print(f"Generating {name}: {WORKLOADS[name].__doc__}", file=sys.stderr)
            # Renamed into place when complete, so that an interrupted build is never used.
            out = Path(build, name)
            out.mkdir()
            WORKLOADS[name](out, Path(build))
            out.rename(CACHE / name)


def files_of(name: str) -> list[Path]:
    return sorted((CACHE / name).iterdir())
