"""Runs the shell commands of the manual, among files with the names that each page uses."""

import re
import shlex
import shutil
import sys
from importlib.util import find_spec

import pytest
import yaml

import profdata
from support import DATA, ROOT, posix_only, require, tool
from support.compilers import COVERAGE, PROGRAMS, clang, line_counts
from support.correlation import build
from support.instr import record
from support.manual import BUILDING, RUST, Shell, blocks_of
from support.parcels import PARCELS
from support.servers import LOOPBACK_ONLY, free_ports

pytestmark = posix_only("the manual's commands are for a POSIX shell")

RAW = DATA / "instr" / "raw"
SAMPLES = DATA / "sample"
SITUATIONS = DATA / "situations"
MONDAY, TUESDAY = DATA / "api" / "monday.proftext", DATA / "api" / "tuesday.proftext"
COMPACT = SAMPLES / "llvm-16" / "pipeline.compbinary"


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


PAGES = ["README.md", "CONTRIBUTING.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))]
RUN_ELSEWHERE = {
    "docs/cov.md": "real/test_cov_compilers.py",
    "docs/coverage.md": "coverage/test_report_outputs.py",
    "docs/inputs.md": "inputs/test_remote.py",
    "docs/memory-profiles.md": "memprof/test_reports.py",
    "docs/pgo.md": "real/test_pgo_guide.py",
}


@pytest.mark.parametrize("page", PAGES)
def test_some_test_runs_the_commands_of_each_page(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", (ROOT / page).read_text(encoding="utf-8"))
    assert not re.search(r"(?m)^    \S", prose), "put commands into a fenced block"
    if any(BUILDING.sub("", text) for _, text in blocks_of(page, "sh", "console")):
        test = ROOT / "tests" / RUN_ELSEWHERE.get(page, "test_doc_commands.py")
        calls = r"(?:follow\(|blocks_of\(|ROOT / ).*"
        assert re.search(calls + re.escape(page.removeprefix("docs/")), test.read_text())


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


def test_install(shell):
    shell.follow("docs/install.md")
    assert "llvm-cov" in shell.run("tools/bin/llvm-cov --version")


def test_correlation(shell, tmp_path):
    sources = {"server": "binary", "libcodec.so": "binary", "client": "debug-info"}
    for number, (name, source) in enumerate(sources.items(), 10):
        binary, profile = build(tmp_path, name, (source, source), build_id=f"0x{number}abcdef")
        shell.copy({name: binary, f"runs/{name}.profraw": profile})
        if source == "binary":
            shell.copy({f"symbols/.build-id/{number}/abcdef.debug": binary})
            shell.copy({f"nightly/{name}.profraw": profile})
    assert "Function Name:   main" in shell.follow("docs/correlation.md")
    runs = [shell.read(f"{name}.profdata").find("main")[0].counts for name in ("all", "nightly")]
    assert [2 * count for count in runs[0]] == [3 * count for count in runs[1]] != []


def test_diff_and_export(shell, tmp_path):
    shell.add_compilers()
    go = tool("go", "1.24", "go")
    offline = ("GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=", "GOROOT=")
    homes = (f"{name}={tmp_path}" for name in ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"))
    shell.add_program("go", "env", *offline, *homes, go)
    source = SAMPLES / "programs" / "pipeline.proftext"
    shell.copy({"app.c": PROGRAMS / "values.c", "app.afdo": source, "last-week.afdo": source})
    shell.copy({"hashed.afdo": COMPACT, "pipeline.c": source.with_suffix(".c")})
    counts = {
        "old": {"gone": 50, "edited": 100, "woke": 0, "slept": 30, "up": 100, "down": 620},
        "new": {"new": 140, "edited": 220, "woke": 40, "slept": 0, "up": 1000, "down": 400},
    }
    for number, (name, functions) in enumerate(counts.items(), 1):
        records = (
            record(function, number if function == "edited" else 1, [count])
            for function, count in (functions | {"same": 100 * number}).items()
        )
        (shell.folder / name).write_text(":ir\n" + "".join(records))
    shell.run(
        "go telemetry off\n"
        "profdata merge old --label commit=abc -o old.profdata\n"
        "profdata merge new --label commit=def -o new.profdata\n"
        "clang -O2 -fprofile-generate app.c -o app; LLVM_PROFILE_FILE=app.profdata ./app\n"
        "clang -g -shared -fPIC pipeline.c -o app; cp app libcodec.so"
    )
    assert "warning" not in shell.follow("docs/diff-and-export.md", console_status=2)
    assert shell.read("named.afdo").functions == profdata.read(source).functions
    assert "<svg" in shell.text("change.svg")
