"""`profdata cov` on programs that real compilers build now, beside llvm-cov."""

import os
import re
import shutil
from collections import Counter

import pytest

from support import PROFDATA, ROOT, llvm_profdata, profdata, run, tool
from support.compilers import COVERAGE, clang, line_counts, llvm_cov, raw_profiles
from support.cov import FIXTURES

LCOV = "export", "-format=lcov"
# Both files are compiled by each build, but only the first has an #ifdef.
VARYING = """
int pick(int x);
int main(int argc, char **argv) {
#ifdef TWICE
  pick(argc);
#endif
  return pick(argc) < 0;
}
"""
SHARED = """
int pick(int x) {
  if (x > 1) {
    x = 2;
  } else {
    x = 3;
  }
  return x;
}
"""


def alone(release, program, runs):
    merged = program.with_suffix(".profdata")
    llvm_profdata(release, "merge", *runs, "-o", merged)
    command = tool("llvm", release, "llvm-cov"), *LCOV, program, f"-instr-profile={merged}"
    return line_counts(run(*command).stdout.decode())


def together(*programs):
    words = [f"-object={program}" for program in programs]
    words += [f"-instr-profile={raw}" for raw in programs[0].parent.glob("*.profraw")]
    done = profdata("cov", *LCOV, *words)
    assert done.stderr == b""
    return line_counts(done.stdout.decode())


@pytest.mark.parametrize("releases", [(22, 22), (14, 19)])
def test_files_that_two_builds_map_alike_are_still_added_line_by_line(releases, tmp_path):
    sources = [tmp_path / "varying.c", tmp_path / "shared.c"]
    for source, text in zip(sources, (VARYING, SHARED), strict=True):
        source.write_text(text)
    programs = [tmp_path / "once", tmp_path / "twice"]
    expected = {source.name: Counter() for source in sources}
    for release, program, words in zip(releases, programs, ([], ["x"]), strict=True):
        flags = *COVERAGE, f"-D{program.name.upper()}", "-Wl,--build-id"
        clang(release, *flags, *sources, "-o", program)
        for name, counts in alone(release, program, raw_profiles(program, words)).items():
            expected[name].update(counts)
    assert together(*programs) == {name: dict(counts) for name, counts in expected.items()}
    assert expected["shared.c"][5] == 3  # The `else` line: one view of both builds would give 2.


def correlated(mode, folder):
    source = shutil.copy(FIXTURES / "programs/ports/ports.c", folder)
    clang(
        22, *COVERAGE, "-g", "-mllvm", f"-profile-correlate={mode}", source, "-o", folder / "small"
    )
    return folder / "small"


def test_raw_profiles_that_need_their_binary_need_no_merge(tmp_path):
    small, plain = correlated("binary", tmp_path), tmp_path / "plain"
    raw_profiles(small, ["x"])
    found = together(small)
    clang(22, *COVERAGE, tmp_path / "ports.c", "-o", plain)
    assert found == alone(22, plain, raw_profiles(plain, ["x"]))


def test_a_binary_without_names_says_why(tmp_path):
    refusal = profdata("cov", *LCOV, correlated("debug-info", tmp_path), "-empty-profile", status=1)
    assert b"not the names of their functions" in refusal.stderr


def test_coloured_views_are_those_of_llvm_cov(tmp_path):
    source = shutil.copy(FIXTURES / "programs/decisions/decisions.c", tmp_path)
    program, merged = tmp_path / "program", tmp_path / "merged"
    clang(22, *COVERAGE, "-fcoverage-mcdc", source, "-o", program)
    llvm_profdata(22, "merge", *raw_profiles(program, [], ["x"]), "-o", merged)
    details = "-show-line-counts-or-regions", "-show-expansions", "-show-branches=count"
    for words in (
        ["show", program, *details, "-show-mcdc"],
        ["show", program, "-show-regions", "-binary-counters", "-region-coverage-gt=90"],
        ["report", program, "-show-mcdc-summary", "-show-instantiation-summary"],
        ["report", program, "-show-mcdc-summary", "-show-functions", source],
    ):
        words += ["-use-color", f"-instr-profile={merged}"]
        assert profdata("cov", *words).stdout == llvm_cov(*words).stdout


def test_the_commands_of_the_manual(tmp_path):
    shutil.copy(FIXTURES / "programs/twins/first.c", tmp_path / "app.c")
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/cov.md").read_text(), re.S))
    folders = PROFDATA.parent, tool("clang", 22, "clang").parent, os.environ["PATH"]
    done = run("sh", "-ec", script, cwd=tmp_path, env={"PATH": os.pathsep.join(map(str, folders))})
    assert b"Branch (6:7): [True: 0, False: 1]" in done.stdout
    assert b'"lines":{"count":7,"covered":5,' in done.stdout
    assert line_counts((tmp_path / "lcov.info").read_text())["app.c"][4] == 1
    assert (tmp_path / "html/index.html").exists()
