"""The workload from a real program: RapidFuzz, a C++ extension that pip builds from source."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from benchmarks.tools import parallel, run, toolchain
from benchmarks.workloads.programs import FRONT_END

REQUIREMENT = "rapidfuzz==3.14.1"
RUNS = 100
ONE_RUN = Path(__file__).with_name("real_run.py")


def install(site: Path) -> None:
    clang = toolchain("clang", 22)
    # The toolchain has no C++ library of its own, so it uses the system's.
    system = (f"--target={os.uname().machine}-linux-gnu", "--sysroot=/", "--no-default-config")
    flags = " ".join((*system, "-w", *FRONT_END))
    run(
        *(sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
        *("--no-cache-dir", "--no-binary=rapidfuzz", f"--target={site}", REQUIREMENT),
        CC=str(clang / "clang"),
        CXX=str(clang / "clang++-22"),
        CFLAGS=flags,
        CXXFLAGS=flags,
        # Overrides the package's own flags: coverage builds are unoptimised, and without LTO.
        CCC_OVERRIDE_OPTIONS="#O0 x-flto=thin",
        CMAKE_BUILD_PARALLEL_LEVEL=str(os.cpu_count()),
        # Fail, instead of falling back to pure Python.
        RAPIDFUZZ_BUILD_EXTENSION="1",
        LLVM_PROFILE_FILE=os.devnull,
    )


def profile_runs(site: Path, out: Path) -> None:
    def profile(seed: int) -> None:
        output = out / f"run-{seed:03}.profraw"
        run(
            sys.executable,
            "-P",
            ONE_RUN,
            str(seed),
            PYTHONPATH=str(site),
            LLVM_PROFILE_FILE=str(output),
        )

    parallel(profile, range(RUNS))


def make_real(out: Path, build: Path) -> None:
    """100 runs of RapidFuzz, built with clang 22's coverage flags"""
    install(build / "site")
    profile_runs(build / "site", out)
