"""The real pprof opens what we export, and `diff` finds an edit to a real program.

PROFDATA_SAMPLE_PROFILES may name a folder of further sample profiles (*.afdo, *.prof) for pprof.
"""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from support import run, tool
from support.compilers import GENERATE, PROGRAMS, clang, raw_profiles
from support.exports import Commands, stacks_in_text
from support.generated import context_samples, nested_samples
from support.instr import record

FOLDER = os.environ.get("PROFDATA_SAMPLE_PROFILES")
FURTHER = [path for end in ("afdo", "prof") if FOLDER for path in Path(FOLDER).glob(f"*.{end}")]
NAMES = [f"f{number}" for number in range(6000)]
# Without these, pprof shortens names, hides small functions and rounds to thousands.
EVERYTHING = ("-symbolize=none", "-nodefraction=0", "-nodecount=0", "-unit=count")


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


def pprof(path, *options):
    """Offline, with telemetry off, and with its settings and caches beside the profile."""
    go = tool("go", "1.24", "go")
    home = path.parent / "home"
    env = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "PPROF_TMPDIR"), home)
    env |= {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "", "GOROOT": ""}
    run(go, "telemetry", "off", env=env)
    return run(go, "tool", "pprof", *options, path, env=env, cwd=path.parent).stdout.decode()


def top(path):
    """The total, and each function's own and cumulative counts."""
    report = pprof(path, "-top", *EVERYTHING)
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*)$", report, re.M)
    total = int(re.search(r"% of (\d+) total", report)[1])
    return total, {name: (int(own), int(cumulative)) for own, cumulative, name in rows}


def check_top(do, profile):
    stacks = stacks_in_text(do.merged(profile, "--text").read_text())
    own, cumulative = Counter(), Counter()
    for stack, count in stacks.items():
        own[stack[-1]] += count
        cumulative.update(dict.fromkeys(stack, count))
    total, functions = top(do.export("pprof", profile))
    assert total == own.total() == sum(do.folded(profile).values())
    assert total == sum(int(row["count"]) for row in do.rows(profile))
    assert functions == {name: (own[name], count) for name, count in cumulative.items()}


def test_pprof_agrees_on_a_large_profile(do):
    check_top(do, nested_samples(1, NAMES))


def test_pprof_agrees_on_contexts_and_further_profiles(do):
    assert FURTHER or not FOLDER, f"{FOLDER} holds no profiles"
    for profile in context_samples(1, NAMES[:200], contexts=2000), *FURTHER:
        check_top(do, profile)


def test_pprof_shows_labels_lines_and_demangled_names(do):
    text = "_Z1fi:9:1\n 1: 2\n 1.1: 3\n 33: 6\n 65: 1\n 4: _Z1gv:4\n  7: 4\n"
    path = do.export("pprof", do.merged(text, "--label=a=1", "--label=b=é"), "--demangle")
    assert pprof(path, "-comments").split() == ["a=1", "b=é"]
    traces = pprof(path, "-traces", "-lines", *EVERYTHING)
    stacks = [" ".join(part.split()) for part in re.split(r"-+\+-+", traces)[1:-1]]
    assert stacks == ["5 f(int) :1", "6 f(int) :33", "1 f(int) :65", "4 g() :7 f(int) :4"]


def test_pprof_has_the_files_of_static_functions(do):
    files = {"lib/a.c;f": "lib/a.c", "b.cpp:g": "b.cpp", "C:\\src\\c.m:-[A b:]": "C:\\src\\c.m"}
    files |= dict.fromkeys(("main", "-[A b:]", "v1.2::f"), "")
    text = "".join(record(name, 1, [1]) for name in (*files, "<unknown>;h"))
    raw = pprof(do.export("pprof", text), "-raw")
    assert "<unknown>:0" not in raw
    assert all(f" {name} {file}:0:0 s=0" in raw for name, file in files.items()), raw


def test_pprof_reads_counters_and_scaled_counts(do, capsys):
    profile = record("f", 1, [3, 4]) + record("a.c;g", 1, [5])
    assert top(do.export("pprof", profile)) == (12, {"f": (7, 7), "a.c;g": (5, 5)})
    path = do.export("pprof", record("f", 1, [2**63] * 3), "--allow-loss")
    assert top(path)[0] == 3 * 2**61
    assert "each is divided by 4" in capsys.readouterr().err


@pytest.mark.parametrize("kind", GENERATE)
def test_diff_names_the_edited_function(do, kind):
    before = (PROGRAMS / "values.c").read_text()
    after = before.replace("{ return n * n; }", "{ if (n > 9) return 0; return n * n; }")
    profiles = []
    for version, text in ("before", before), ("after", after):
        (do.folder / "values.c").write_text(text)
        clang(22, GENERATE[kind], "values.c", "-o", version, cwd=do.folder)
        profiles += raw_profiles(do.folder / version, [])
    assert re.findall(r"hash changed  +(.*)", do.diff(*profiles)) == ["square"]
    assert dict(do.changes(*profiles))["square"] == "hash-changed"
