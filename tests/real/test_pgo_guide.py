"""The commands of docs/pgo.md, and what clang makes of a profile that has faded."""

import os
import re
import shlex
import shutil

import pytest

import profdata
from support import PROFDATA, ROOT, posix_only, run, tool
from support import profdata as command
from support.compilers import GENERATE, PROGRAMS, clang, clang_uses, entry_counts, raw_profiles

SAMPLES = "main:{0}:1\n 5: {0} apply:{0}\napply:{0}:{0}\n 3: {0} twice:{0}\n"


@posix_only("the page's commands are for a POSIX shell")
def test_the_commands_of_the_guide(tmp_path):
    programs = {
        "clang": [tool("clang", 17, "clang")],
        "clang-22": [tool("clang", 22, "clang")],
        "rustc": [tool("rust", "1.95.0", "rustc"), "-Clinker=cc"],
        "profdata": [PROFDATA],
    }
    (launchers := tmp_path / "bin").mkdir()
    for name, words in programs.items():
        (launchers / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        (launchers / name).chmod(0o755)
    shutil.copy(PROGRAMS / "values.c", tmp_path / "app.c")
    shutil.copy(PROGRAMS / "animals.rs", tmp_path / "main.rs")
    for name, count in {"samples/europe/1": 900, "samples/asia/1": 30, "app.afdo": 500}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(SAMPLES.format(count))
    page = (ROOT / "docs" / "pgo.md").read_text(encoding="utf-8")
    path = {"PATH": f"{launchers}{os.pathsep}{os.environ['PATH']}"}
    for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL):
        said = run("sh", "-ec", block, cwd=tmp_path, env=path).stderr.decode().splitlines()
        # Only a profile that goes from one compiler to another is worth a warning, and only ours.
        expected = ("warning: ", "hint: ", "note: ") if "clang-22" in block else ()
        assert [line for line in said if not line.lstrip().startswith(expected)] == [], block
        assert not any("hash mismatch" in line for line in said)

    def calls(name, function="copy"):
        return sum(profdata.read(tmp_path / name).find(function)[0].counts)

    assert calls("app.profdata") == 20000 + calls("last-week.profdata") * 9 // 10
    assert calls("app.afdo", "apply") == 900 + 900 + 450
    assert profdata.read(tmp_path / "app.profdata").labels == {"commit": ("b71e03d",)}
    assert "context-sensitive" in profdata.read(tmp_path / "app-cs.profdata").flags
    against_binary = profdata.diff(tmp_path / "app.profdata", tmp_path / "app-instrumented")
    assert against_binary[:3] == (None, 0, True)


def value_profiles(ir):
    """The kind and the total of each value site that the compiler took."""
    sites = re.findall(r'!{!"VP", i32 (\d+), i64 (\d+)', ir.decode())
    return sorted((int(kind), int(total)) for kind, total in sites)


@pytest.mark.parametrize(("release", "kind"), [(14, "ir"), (22, "ir"), (22, "front-end")])
def test_clang_takes_a_faded_profile_with_its_values(release, kind, tmp_path):
    source = tmp_path / "values.c"
    shutil.copy(PROGRAMS / "values.c", source)
    values = ("-mllvm", "-enable-value-profiling") if kind == "front-end" else ()
    clang(release, GENERATE[kind], *values, "values.c", "-o", "app", cwd=tmp_path)
    (raw,) = raw_profiles(tmp_path / "app", [2100])
    taken = {}
    for weight in ("1", "0.9", "0.0001"):
        command("merge", f"--weighted-input={weight},{raw}", "-o", tmp_path / weight)
        used = clang_uses(release, tmp_path / weight, source, *values)
        assert used.stderr == b""
        taken[weight] = entry_counts(used.stdout), value_profiles(used.stdout)
    (whole, whole_sites), (faded, faded_sites), (least, least_sites) = taken.values()
    assert (whole["apply"], faded["apply"], least["apply"]) == (2100, 1890, 1)
    assert (faded["main"], faded["unused"]) == (1, 0)
    assert (0, 2100) in whole_sites and (0, 1890) in faded_sites
    kinds = [{kind for kind, _ in sites} for sites in (whole_sites, faded_sites, least_sites)]
    assert kinds == [{0, 1} if kind == "ir" else {0}] * 3
