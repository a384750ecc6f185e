"""The workloads that generated programs write. Each function fills `out`, working in `build`."""

from __future__ import annotations

import shlex
import shutil
from pathlib import Path

from benchmarks.tools import llvm_profdata, parallel, run
from benchmarks.workloads.names import seeded
from benchmarks.workloads.programs import IR, Compiler, front_end, profile, profile_many
from benchmarks.workloads.sources import Unit, library

APPLICATION = library("app", 50_000)
COMMON = library("common", 10_000)
SERVER = library("server", 20_000)
TESTS = [Unit(f"test{i}", seeded("test", i).randint(50, 500), always_runs=True) for i in range(100)]

# What people do today with raw profiles of several versions.
MIXED_BASELINE = """\
#!/bin/sh
# Usage: mixed-baseline [MERGE-OPTION...] -o OUTPUT
set -eu
inputs=$(dirname "$0")/mixed
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT
{per_version}
{newest} merge "$@" "$parts"/*.profdata
"""


def test_programs(build: Path) -> list[Path]:
    """Each links its own tests, then about nine tenths of the common library."""
    compiler = front_end(build)
    compiler.compile(COMMON + TESTS)
    # gold links these many small sections four times as fast as the default linker.
    flags = ["-fuse-ld=gold"] if shutil.which("ld.gold") else []

    def link(test: Unit) -> Path:
        rng = seeded("link", test.name)
        units = [test, *(unit for unit in COMMON if rng.random() < 0.9)]
        return compiler.program(f"{test.name}-main", units, flags)

    return parallel(link, TESTS)


def make_coverage(out: Path, build: Path) -> None:
    """200 runs of one program of 50,000 functions, front-end instrumentation"""
    profile_many(front_end(build).program("application", APPLICATION), out, "run", 200)


def make_pgo(out: Path, build: Path) -> None:
    """100 runs of one program of 20,000 functions, IR instrumentation with value profiles"""
    profile_many(Compiler(build / "ir-22", 22, IR).program("server", SERVER), out, "run", 100)


def make_many_binaries(out: Path, build: Path) -> None:
    """one run each of 100 programs that share a library of 10,000 functions"""
    parallel(
        lambda program: profile(program, out / f"{program.name}.profraw"), test_programs(build)
    )


def make_mixed(out: Path, build: Path) -> None:
    """30 runs each of 20,000 functions from clang 14, 18 and 22"""
    per_version = []
    for version in (14, 18, 22):
        prefix = f"clang{version}"
        profile_many(front_end(build, version).program("server", SERVER), out, prefix, 30)
        tool = shlex.quote(str(llvm_profdata(version)))
        per_version.append(f'{tool} merge -o "$parts"/{prefix}.profdata "$inputs"/{prefix}-*')
    baseline = build.parent / "mixed-baseline"
    newest = shlex.quote(str(llvm_profdata(22)))
    baseline.write_text(MIXED_BASELINE.format(per_version="\n".join(per_version), newest=newest))
    baseline.chmod(0o755)


def make_shards(out: Path, build: Path) -> None:
    """30 indexed profiles of 60,000 functions, no two with quite the same set"""
    application = front_end(build).program("application", APPLICATION)
    tests = test_programs(build)

    def make_shard(i: int) -> None:
        programs = [application, application, *tests[i::30]]
        raw = [profile(p, build / f"shard-{i}-{j}.profraw") for j, p in enumerate(programs)]
        run(llvm_profdata(22), "merge", "-j", "1", "-o", out / f"shard-{i:02}.profdata", *raw)

    parallel(make_shard, range(30))


def make_single(out: Path, build: Path) -> None:
    """one run of one program of 110,000 functions"""
    program = front_end(build).program("everything", APPLICATION + COMMON + SERVER + TESTS)
    profile(program, out / "single.profraw")


def make_tiny(out: Path, build: Path) -> None:
    """one raw profile of about 1 KB"""
    program = front_end(build).program("tiny", [Unit("small", 5, always_runs=True)])
    profile(program, out / "tiny.profraw")


def make_tiny_copies(out: Path, build: Path) -> None:
    """20,000 copies of the raw profile of about 1 KB"""
    make_tiny(out, build)
    [original] = out.iterdir()
    for number in range(1, 20_000):
        (out / f"copy-{number:05}.profraw").write_bytes(original.read_bytes())


def make_small_runs(out: Path, build: Path) -> None:
    """100 raw profiles of about 1 KB"""
    program = front_end(build).program("tiny", [Unit("small", 5, always_runs=True)])
    profile_many(program, out, "run", 100)


def make_functions_20k(out: Path, build: Path) -> None:
    """50 runs of one program of 20,000 functions"""
    profile_many(front_end(build).program("server", SERVER), out, "run", 50)


def make_functions_200k(out: Path, build: Path) -> None:
    """50 runs of one program of 200,000 functions"""
    program = front_end(build).program("large-server", library("server", 200_000))
    profile_many(program, out, "run", 50)
