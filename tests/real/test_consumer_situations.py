"""Profiles that a stock merge makes useless to a compiler stay usable after ours."""

import re

import pytest

from support import DATA, llvm_profdata, profdata
from support.compilers import clang_uses, entry_counts, rustc_uses

OLDER = DATA / "situations" / "older-consumer"
HASHED = DATA / "situations" / "index-version-selects-hash"
SCORE = "_ZL5scorei"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.profdata"


def metadata(ir):
    return set(re.findall(rb'^!\d+ = !{(?:!"|i32).*', ir, re.M))


def merge_for(release, source, out, named_by):
    if named_by == "option":
        return profdata("merge", f"--llvm={release}", source, "-o", out)
    return profdata("merge", source, "-o", out, env={"PROFDATA_MERGE_OPTIONS": f"--llvm {release}"})


def test_clang_14_uses_its_own_profile_after_a_merge(out):
    assert profdata("merge", OLDER / "clang-14.profdata", "-o", out).stderr == b""
    before = clang_uses(14, OLDER / "clang-14.profdata", OLDER / "calc.cpp", "-O2")
    after = clang_uses(14, out, OLDER / "calc.cpp", "-O2")
    assert (after.stdout, after.stderr) == (before.stdout, b"")
    assert entry_counts(after.stdout)["main"] == 1


@pytest.mark.parametrize("named_by", ["option", "environment"])
def test_clang_14_uses_a_profile_converted_back(named_by, out):
    rewritten, source = OLDER / "rewritten-by-22.profdata", OLDER / "calc.cpp"
    assert b"unsupported" in clang_uses(14, rewritten, source, "-O2", status=1).stderr
    assert merge_for(14, rewritten, out, named_by).stderr == b""
    original = clang_uses(14, OLDER / "clang-14.profdata", source, "-O2")
    converted = clang_uses(14, out, source, "-O2")
    assert (converted.stdout, converted.stderr) == (original.stdout, b"")


@pytest.mark.parametrize("named_by", ["option", "environment"])
def test_rustc_1_78_uses_a_profile_converted_back(named_by, out):
    rewritten, source = OLDER / "rust-1.78-rewritten-by-22.profdata", OLDER / "tool.rs"
    assert b"unsupported" in rustc_uses("1.78.0", rewritten, source).stderr
    assert merge_for(18, rewritten, out, named_by).stderr == b""
    converted = rustc_uses("1.78.0", out, source)
    assert converted.stderr == b""
    assert entry_counts(converted.stdout)["main"] == 1


@pytest.mark.parametrize("options", [[], ["--llvm=22"]], ids=["default", "for 22"])
@pytest.mark.parametrize("maker", [9, 19, 22])
def test_clang_22_still_matches_long_functions(maker, options, out):
    profile, source = HASHED / f"clang-{maker}.profdata", HASHED / "calc.cpp"
    assert profdata("merge", *options, profile, "-o", out).stderr == b""
    before, after = clang_uses(22, profile, source), clang_uses(22, out, source)
    assert after.stderr == b""
    # Not the whole IR: the summary of version 5 repeats two cutoffs, as LLVM 6 did.
    assert metadata(after.stdout) == metadata(before.stdout)
    assert entry_counts(after.stdout)[SCORE] == 1


@pytest.mark.parametrize(
    ("maker", "option"),
    [(9, "--indexed-version=13"), (19, "--indexed-version=13"), (22, "-write-prev-version")],
)
def test_a_version_that_loses_a_function_draws_a_warning(maker, option, out):
    profile = HASHED / f"clang-{maker}.profdata"
    assert b"hashes" in profdata("merge", option, profile, "-o", out).stderr
    assert entry_counts(clang_uses(22, out, HASHED / "calc.cpp").stdout)[SCORE] is None
    texts = [llvm_profdata(22, "merge", "--text", each, "-o", "-") for each in (profile, out)]
    assert texts[0].stdout == texts[1].stdout
