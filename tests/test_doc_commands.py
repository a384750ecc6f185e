"""Runs the shell commands of the manual, among files with the names that each page uses."""

import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec

import pytest
import yaml

import profdata
from support import DATA, PROFDATA, ROOT, posix_only, require, run, tool
from support.compilers import COVERAGE, PROGRAMS, clang, line_counts
from support.parcels import PARCELS
from support.servers import LOOPBACK_ONLY, free_ports

pytestmark = posix_only("the manual's commands are for a POSIX shell")

RUST = "1.95.0"
RAW = DATA / "instr" / "raw"
SAMPLES = DATA / "sample"
SITUATIONS = DATA / "situations"
MONDAY, TUESDAY = DATA / "api" / "monday.proftext", DATA / "api" / "tuesday.proftext"
COMPACT = SAMPLES / "llvm-16" / "pipeline.compbinary"
# These take minutes. tests/test_install.py installs, .ci/run has the targets of make and
# scripts/test-wheel, and tests/coverage/test_report_outputs.py runs the demo.
BUILDING = re.compile(r"^(pipx? install|make (demo|test|wheels)|scripts/test-wheel)\b.*\n", re.M)


def blocks_of(page, *languages):
    """The language and the text of each fenced block that is in one of these."""
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S)
    return [block for block in blocks if block[0] in languages]


class Shell:
    """A folder to work in, and programs for its `PATH`."""

    def __init__(self, root):
        self.folder, self._programs = root / "work", root / "bin"
        self.folder.mkdir()
        self._programs.mkdir()
        folders = (self._programs, PROFDATA.parent, os.environ["PATH"])
        self.environment = {"PATH": os.pathsep.join(map(str, folders))}

    def copy(self, files):
        """`files` has the source of each name."""
        for name, source in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, self.folder / name)

    def add_program(self, name, *words):
        script = self._programs / name
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        script.chmod(0o755)

    def add_compilers(self):
        self.add_program("clang", tool("clang", 22, "clang"))
        self.add_program("clang++", tool("clang", 22, "clang"), "--driver-mode=g++")
        self.add_program("rustc", tool("rust", RUST, "rustc"), "-Clinker=cc")

    def run(self, script, status=0):
        """What the script prints on both streams."""
        script = "exec 2>&1\n" + BUILDING.sub("", script)
        command = ("bash", "-eo", "pipefail", "-c", script)
        done = run(*command, cwd=self.folder, env=self.environment, status=None)
        assert done.returncode == status, script + done.stdout.decode()
        return done.stdout.decode()

    def follow(self, page, console_status=0):
        """Run a page's blocks. A `console` block must print just what it shows."""
        printed = ""
        for language, block in blocks_of(page, "sh", "console"):
            if language == "sh":
                printed += self.run(block)
            else:
                for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
                    assert self.run(command, console_status) == shown
        return printed

    def read(self, name):
        return profdata.read(self.folder / name)

    def text(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


def test_readme(shell):
    shell.copy({name: PARCELS / name for name in ("rates", "tracking", "tests")})
    shell.copy({"build": PARCELS / "builds/clang-19", "artifacts": PARCELS / "builds/clang-22"})
    (shell.folder / "profdata.toml").write_text('[coverage]\nmap-path = ["/ci/*/parcels=."]\n')
    shell.copy({"runs/1": MONDAY, "runs/2": TUESDAY, "checked-in.profdata": MONDAY})
    shell.copy({"compact.afdo": COMPACT})
    shell.run(
        "git init -q; git add .; git -c user.name=test -c user.email= commit -qm Start\n"
        "git update-ref refs/remotes/origin/main HEAD"
    )
    shell.follow("README.md")
    assert 'filename="rates/price.cpp"' in shell.text("c.xml")
    assert shell.read("old.profdata").labels == {"commit": ("4f2a9c1",)}
    ((_, program),) = blocks_of("README.md", "python")
    assert shell.run(shlex.join([sys.executable, "-c", program])) == "main 2\nparse 100\nusage 0\n"


def test_migrating(shell):
    shell.add_compilers()
    shell.copy({"old.afdo": COMPACT, "hot.c": SAMPLES / "programs" / "pipeline.c"})
    shell.copy({"converted.afdo": SAMPLES / "llvm-16" / "pipeline.decimal-names.extbinary"})
    shell.copy({"old.memprofdata": DATA / "memprof" / "clang-17" / "long.memprofdata"})
    shell.copy({"app.profdata": RAW / "v10-clang22-ir.profraw"})
    printed = shell.follow("docs/migrating.md")
    assert re.search(r'"function_entry_count", i64 [1-9]', printed)
    assert shell.read("mended.afdo") == shell.read("new.afdo")
    versions = [shell.read(f"for-{name}.profdata").version for name in ("clang-14", "this-clang")]
    assert versions == [7, 13]


def test_instrumentation(shell):
    shell.copy({"runs/1": MONDAY, "last-week.profdata": TUESDAY})
    assert shell.follow("docs/instrumentation.md") == ""
    assert list(shell.read("app.proftext").find("parse")[0].counts) == [100, 20, 1]


def test_releases(shell):
    shell.add_compilers()
    shell.copy({"runs/1": RAW / "v08-clang14-ir.profraw"})
    shell.follow("docs/releases.md")
    assert [shell.read(f"for-{name}.profdata").version for name in ("clang-14", "rustc")] == [7, 13]


def test_mixed_executables(shell):
    shell.copy({"run.profraw": SITUATIONS / "one-binary-two-compilers/clang-14-rust-1.57.profraw"})
    shell.follow("docs/mixed-executables.md")
    assert len(shell.read("run.profdata")) == 5


def test_troubleshooting(shell):
    killed = SITUATIONS / "killed-test"
    shell.copy({"runs/1.profraw": killed / "whole-1.profraw"})
    shell.copy({"runs/2.profraw": killed / "cut-in-counters.profraw"})
    shell.follow("docs/troubleshooting.md", console_status=1)


def test_labels(shell):
    shell.copy({"runs/1": MONDAY})
    shell.run(
        "mkdir nightly; for workload in search index; do\n"
        "profdata merge runs --label commit=1 --label workload=$workload -o nightly/$workload; done"
    )
    shell.follow("docs/labels.md")
    assert shell.read("release.profdata").labels == {"commit": ("1",), "workload": ("search",)}


def test_sample_profiles(shell):
    source = SAMPLES / "programs" / "pipeline.proftext"
    shell.copy({"monday.afdo": source, "tuesday.afdo": source})
    assert shell.follow("docs/sample-profiles.md") == ""
    assert shell.read("for-clang-12.afdo") == profdata.read(source).scale(2)
    assert shell.read("for-gcc.afdo").encoding == "gcc"


def test_show_and_overlap(shell):
    require(shutil.which("jq"), "jq")
    shell.copy({"app.profdata": MONDAY, "monday.proftext": MONDAY, "tuesday.proftext": TUESDAY})
    for name, count in {"app.afdo": 5, "old.afdo": 6, "new.afdo": 7}.items():
        (shell.folder / name).write_text(f"_Z5parsev:{count}:1\n 1: {count}\n")
    (shell.folder / "app.csprof").write_text("[main:3 @ decode]:9:1\n 1: 9\n")
    printed = shell.follow("docs/show-and-overlap.md")
    assert "\nmain\nparse\nusage\n" in printed
    assert (printed.count("main:3 @ decode"), printed.count("warning")) == (2, 0)


def test_transforms(shell):
    shell.add_compilers()
    shell.copy({"old.profdata": MONDAY, "train.profdata": MONDAY, "app.c": PROGRAMS / "values.c"})
    shell.copy({"production.afdo": SAMPLES / "sources" / "flat.proftext"})
    contexts = {"main": 10**9, "main:1 @ hot": 10**9, "main:2 @ cold": 1}
    records = (f"[{context}]:{count}:1\n 1: {count}\n" for context, count in contexts.items())
    (shell.folder / "app.csprof").write_text("".join(records))
    (shell.folder / "names.txt").write_text("parse parse_v2\n")
    (shell.folder / "runs").mkdir()
    names = ("_ZN7storage3getEv", "_ZN7storage4TestEv", "main")
    (shell.folder / "runs/1").write_text("".join(f"{name}\n1\n1\n1\n\n" for name in names))
    assert "warning" not in shell.follow("docs/transforms.md")
    assert "parse_v2" in shell.read("new.profdata")
    assert [each.name for each in shell.read("out.profdata").functions] == [names[0]]
    assert {each.name for each in shell.read("small.csprof").functions} == {"main", "hot"}
    assert any(each.inlinees for each in shell.read("nested.afdo").functions)
    assert "main" in shell.text("app.order").split("\n")


def test_cluster(shell):
    require(find_spec("distributed"), "the 'cluster' extra")
    shell.copy({"runs/1": MONDAY, "runs/2": TUESDAY})
    shell.add_program("dask", sys.executable, "-m", "dask")
    shell.environment |= LOOPBACK_ONLY
    ((_, block),) = blocks_of("docs/cluster.md", "sh", "console")
    stop_servers = "trap 'kill $(jobs -p); wait' EXIT\n"
    shell.run(stop_servers + block.replace("8786", str(free_ports(1)[0])))
    assert shell.read("merged.profdata") == profdata.merge([MONDAY, TUESDAY])


def test_switching(shell):
    require(shutil.which("grcov"), "grcov")
    shell.add_compilers()
    shell.add_program("cargo", tool("rust", RUST, "cargo"))
    shell.add_program("cargo-llvm-cov", tool("cargo-llvm-cov", "0.8.5", "cargo-llvm-cov"))
    shell.copy({path.name: path for path in (PROGRAMS / "crate").iterdir()})
    shell.copy({name: SITUATIONS / "mixed-toolchains" / name for name in ("calc.cpp", "tool.rs")})
    clang(19, *COVERAGE, "-fPIC", "-c", "halve.c", cwd=shell.folder)
    shell.environment |= {
        "C_OBJECT": shell.folder / "halve.o",
        "CARGO_HOME": shell.folder.with_name("cargo-home"),
        "CARGO_NET_OFFLINE": "true",
        "GITHUB_ENV": shell.folder / "github.env",
        "RUNNER_TEMP": shell.folder.with_name("runner"),
    }
    # The page's grcov command reports on the tests of an ordinary instrumented build.
    shell.run("RUSTFLAGS=-Cinstrument-coverage cargo test")
    ((_, workflow),) = blocks_of("docs/switching.md", "yaml")
    # GitHub gives each step the variables that earlier steps wrote into that file.
    steps = 'set -a; . "$GITHUB_ENV"\n'.join(step["run"] for step in yaml.safe_load(workflow))
    reports, printed = [], ""
    for block in [*(text for _, text in blocks_of("docs/switching.md", "sh", "console")), steps]:
        printed += shell.run(block)
        if "lcov.info" in block:
            reports.append(line_counts(shell.text("lcov.info"))["lib.rs"][1])
            shell.run("rm -r lcov.info; rm -rf target/llvm-cov-target")
    assert reports == [7, 7, 7]
    assert re.search(r"^calc\.cpp .*\ntool\.rs ", printed, re.M)


def test_switching_with_make_and_cmake(shell):
    require(shutil.which("cmake"), "CMake")
    shell.add_compilers()
    shell.copy({"app.c": PROGRAMS / "values.c"})
    blocks = dict(blocks_of("docs/switching.md", "make", "cmake"))
    (shell.folder / "Makefile").write_text(blocks["make"])
    shell.run("make app && ./app")
    by_make = shell.read("app.profdata")
    start = "cmake_minimum_required(VERSION 3.18)\nproject(app NONE)\n"
    (shell.folder / "CMakeLists.txt").write_text(start + blocks["cmake"])
    shell.run("rm app.profdata Makefile; cmake .; cmake --build . --target merge-profiles")
    assert shell.read("app.profdata") == by_make
    assert any(by_make.find("main")[0].counts)
