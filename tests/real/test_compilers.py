"""Compilers use our merged profiles as they use those of their own llvm-profdata."""

import pytest

from support import DATA, llvm_profdata, profdata
from support.compilers import (
    GENERATE,
    PROGRAMS,
    clang,
    clang_uses,
    entry_counts,
    functions_in,
    raw_profiles,
    rustc,
    rustc_uses,
)

CALC = DATA / "situations" / "older-consumer" / "calc.cpp"
HASHES, VALUES = PROGRAMS / "hashes.c", PROGRAMS / "values.c"
RUNS = ([], ["41"])
# What those two runs call. `score`, `negate` and `main` of hashes.c are static or long.
CALLS = {
    CALC: {"main": 2, "_ZL5scorei": 2, "_Z5clampIiET_S0_S0_S0_": 2, "_Z5neveri": 0},
    HASHES: {"main": 2, "both": 10},
    VALUES: {
        "main": 2,
        "apply": 71,
        "copy": 71,
        "both": 24,
        "twice": 43,
        "square": 32,
        "negate": 10,
        "unused": 0,
    },
}
each_source = pytest.mark.parametrize("source", CALLS, ids=lambda source: source.name)


def clang_profiles(release, kind, source, level, folder):
    clang(release, GENERATE[kind], level, source.name, "-o", folder / "program", cwd=source.parent)
    return raw_profiles(folder / "program", *RUNS)


def merged(folder, *arguments):
    profdata("merge", *arguments, "-o", folder / "ours.profdata")
    return folder / "ours.profdata"


@each_source
@pytest.mark.parametrize("kind", GENERATE)
@pytest.mark.parametrize("release", [14, 18, 19, 22])
def test_clang_optimises_as_with_its_own_tool(release, kind, source, tmp_path):
    raw = clang_profiles(release, kind, source, "-O2", tmp_path)
    llvm_profdata(release, "merge", *raw, "-o", tmp_path / "own.profdata")
    own = clang_uses(release, tmp_path / "own.profdata", source, "-O2")
    ours = clang_uses(release, merged(tmp_path, *raw), source, "-O2")
    assert ours.stderr == b""
    assert ours.stdout.decode() == own.stdout.decode()
    assert entry_counts(ours.stdout)["main"] == len(RUNS)


@each_source
@pytest.mark.parametrize("kind", GENERATE)
def test_clang_23_finds_every_function(kind, source, tmp_path):
    raw = clang_profiles(23, kind, source, "-O0", tmp_path)
    compiled = clang_uses(23, merged(tmp_path, *raw), source, "-O0")
    assert compiled.stderr == b""
    assert entry_counts(compiled.stdout) == CALLS[source]
    for name, text in functions_in(compiled.stdout).items():
        if CALLS[source][name] and "br i1" in text:
            assert any("br i1" in line and "!prof" in line for line in text.splitlines()), name


@pytest.mark.parametrize(("release", "llvm"), [("1.78.0", 18), ("1.95.0", 22)])
def test_rustc_optimises_as_with_its_own_tool(release, llvm, tmp_path):
    source = PROGRAMS / "animals.rs"
    rustc(release, "-O", "-Cprofile-generate", source.name, "--out-dir", tmp_path, cwd=PROGRAMS)
    raw = raw_profiles(tmp_path / "animals", *RUNS)
    llvm_profdata(llvm, "merge", *raw, "-o", tmp_path / "own.profdata")
    own = rustc_uses(release, tmp_path / "own.profdata", source)
    ours = rustc_uses(release, merged(tmp_path, *raw), source)
    assert ours.stderr == b""
    assert ours.stdout.decode() == own.stdout.decode()
    assert [n for name, n in entry_counts(ours.stdout).items() if "5count" in name] == [71]


@pytest.mark.parametrize(("newer", "older"), [(22, 14), (23, 14), (23, 18), (22, 19)])
def test_an_older_clang_uses_an_ir_profile_written_for_it(newer, older, tmp_path):
    raw = clang_profiles(newer, "ir", VALUES, "-O0", tmp_path)
    compiled = clang_uses(older, merged(tmp_path, f"--llvm={older}", *raw), VALUES, "-O0")
    assert compiled.stderr == b""
    assert entry_counts(compiled.stdout) == CALLS[VALUES]


def test_an_older_clang_promotes_calls_of_a_renamed_static_function(tmp_path):
    source = PROGRAMS / "static_target.c"
    raw = clang_profiles(22, "ir", source, "-O2", tmp_path)
    remarks = ("-O2", "-Rpass=pgo-icall-prom")
    compiled = clang_uses(14, merged(tmp_path, "--llvm=14", *raw), source, *remarks)
    assert b"Promote indirect call to hidden with count 2 out of 2" in compiled.stderr
