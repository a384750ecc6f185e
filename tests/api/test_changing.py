"""Profiles and functions that are made from others."""

import io
import sys
from decimal import Decimal
from fractions import Fraction

import numpy
import pytest

import profdata
from profdata import InstrFunction, InstrProfile, SampleFunction, SampleProfile
from profdata._native.md5 import name_hash
from support import DATA, posix_only
from support.generated import context_samples, nested_samples
from support.instr import record

NAMES = [f"f{number}" for number in range(20)]
CALLER = InstrFunction(
    "f",
    1,
    [100, 1],
    bitmap=[3],
    value_sites={"indirect_call": [[("g", 9), ("outside", 2), (0, 1)]]},
)
COUNTERS = InstrProfile([CALLER, InstrFunction("g", 2, [9])], flags=["ir"], labels={"a": "b"})
SAMPLES = b"main:90:2\n 1: 60 g:60\n 2: g:30\n  1: 30\ng:5:5\n 1: 5\n"


def written(profile, **options):
    file = io.BytesIO()
    profdata.write(profile, file, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "factor", [0.29, Fraction(29, 100), Decimal("0.29"), numpy.float32(0.29), numpy.float64(0.29)]
)
def test_a_factor_is_the_number_that_it_prints_as(factor):
    assert list(COUNTERS.scale(factor).functions[0].counts) == [29, 1]
    assert profdata.merge([(COUNTERS, factor)]) == COUNTERS.scale(factor)


@pytest.mark.parametrize("profile", [COUNTERS, profdata.read(SAMPLES)])
def test_what_is_no_factor(profile):
    for factor in (0, -0.5, float("nan"), float("inf"), 2**64, 1j):
        with pytest.raises(ValueError, match="above 0"):
            profile.scale(factor)
    for factor in ("0.5", True, None):
        with pytest.raises(TypeError, match="a number"):
            profile.scale(factor)


def test_merge_normalises():
    small = InstrProfile([InstrFunction("h", 1, [1])], flags=["ir"], labels=COUNTERS.labels)
    merged = profdata.merge([COUNTERS, (small, 0.5)], normalize=True)
    assert list(merged.find("h")[0].counts) == [55]


@pytest.mark.parametrize("renaming", [str.upper, {"f": "F", "g": "G", "outside": "OUTSIDE"}])
def test_call_targets_follow_a_renaming(renaming):
    renamed = COUNTERS.rename(renaming)
    assert [each.name for each in renamed.functions] == ["F", "G"]
    assert renamed.functions[0].value_sites == {
        "indirect_call": [[("G", 9), ("OUTSIDE", 2), (0, 1)]]
    }
    assert renamed.rename(str.lower) == COUNTERS


def test_traces_follow_and_equal_records_add_up():
    profile = profdata.read(b":ir\n:temporal_prof_traces\n1\n1\n1\nf,g\nf\n1\n1\n4\n\ng\n1\n1\n5\n")
    assert profile.rename({"f": "g", "g": "f"}).traces == [(1, ["g", "f"])]
    assert profile.rename({"f": "g"}).functions == [InstrFunction("g", 1, [9])]


def test_samples_are_renamed_everywhere():
    profile = profdata.read(SAMPLES)
    expected = profdata.read(SAMPLES.replace(b"g", b"new"))
    assert profile.rename({"g": "new", "absent": "x"}) == expected
    assert profile.rename(lambda name: name.replace("g", "new")) == expected
    hashed, old = profdata.read(written(profile, use_md5=True)), str(name_hash(b"g"))
    for renaming in ({"g": "new"}, {old: "new"}, lambda name: "new" if name == old else name):
        assert hashed.rename(renaming) == profdata.read(written(expected, use_md5=True))


@pytest.mark.parametrize("profile", [COUNTERS, profdata.read(SAMPLES)])
def test_what_is_no_renaming(profile):
    for renaming in ("g", [("g", "h")], {"g": 1}, lambda name: None):
        with pytest.raises(TypeError):
            profile.rename(renaming)
    with pytest.raises(ValueError, match="empty"):
        profile.rename({"g": ""})


def test_replace_keeps_everything_else():
    changed = CALLER.replace(counts=[7, 7])
    assert (list(changed.counts), changed.bitmap) == ([7, 7], b"\3")
    assert changed.value_sites == CALLER.value_sites
    assert changed.replace(counts=CALLER.counts) == CALLER
    with pytest.raises(TypeError, match="not 'count'"):
        CALLER.replace(count=[1])
    for text in nested_samples(1, NAMES, probes=True), context_samples(1, NAMES, probes=True):
        for function in profdata.read(text.encode()).functions:
            assert function.replace(total=function.total + 1) != function
            assert function.replace(total=1).replace(total=function.total) == function


@pytest.mark.parametrize("profile", [COUNTERS, profdata.read(SAMPLES)])
def test_length_and_membership(profile):
    assert (len(profile), "g" in profile, "x" in profile, 5 in profile) == (2, True, False, False)
    empty = profile.filter(lambda _: False)
    assert (len(empty), bool(empty), "g" in empty) == (0, True, False)


def test_reading_lines_does_not_decode_the_inlinees():
    leaves = {(line, 0): [SampleFunction("leaf", 1, lines={(1, 0): 1})] for line in range(500)}
    middle = SampleFunction("middle", 500, inlinees=leaves)
    built = SampleFunction("top", 9, lines={(1, 2): 9}, inlinees={(2, 0): [middle]})
    (top,) = SampleProfile([built]).functions
    calls = []
    sys.setprofile(lambda *_: calls.append(1))
    try:
        found = top.lines, list(top.counts), top.calls, top.vtables, top.hash, len(top.inlinees)
    finally:
        sys.setprofile(None)
    assert found == ({(1, 2): 9}, [9], {}, {}, 0, 1)
    assert len(calls) < 200


CONTEXTS, NESTED = context_samples(2, NAMES), nested_samples(2, NAMES)
LAYOUT = "--convert-sample-profile-layout"


@pytest.mark.parametrize(
    ("text", "change", "options"),
    [
        (CONTEXTS, lambda p: p.flatten(), f"{LAYOUT}=flat"),
        (NESTED, lambda p: p.flatten(), f"{LAYOUT}=flat"),
        (CONTEXTS, lambda p: p.nest(), f"{LAYOUT}=nest"),
        (
            CONTEXTS,
            lambda p: p.nest(base_profiles=True),
            f"{LAYOUT}=nest --generate-merged-base-profiles",
        ),
        (
            CONTEXTS,
            lambda p: p.trim(cutoff=500_000),
            "--sample-trim-cold-context --profile-summary-cutoff-cold=500000",
        ),
        (
            CONTEXTS,
            lambda p: p.trim(drop=False, merge_depth=2, cold_count=10**9),
            "--sample-merge-cold-context --sample-frame-depth-for-cold-context=2 "
            "--profile-summary-cold-count=1000000000",
        ),
    ],
    ids=lambda each: each[:40] if str(each).startswith("--") else "",
)
def test_transforms_are_those_of_the_command(merge, text, change, options):
    profile = profdata.read(text.encode())
    assert change(profile) != profile
    assert written(change(profile)) == merge(merge.file("in", text), *options.split())


def test_options_of_writing_are_those_of_the_command(merge):
    path, symbols = merge.file("in", NESTED), merge.file("symbols", "b\na\n")
    options = ["--split-layout", "--gen-partial-profile", "--output-size-limit=1500"]
    expected = merge(path, *options, "--prof-sym-list", symbols)
    chosen = {"split_layout": True, "partial": True, "size_limit": 1500, "symbols": ["b", "a"]}
    assert written(profdata.read(path), **chosen, on_warning=id) == expected
    assert profdata.read(written(profdata.read(expected), symbols=[])).symbols == []
    with pytest.raises(ValueError, match="for a SampleProfile"):
        written(COUNTERS, split_layout=True)


def test_discriminators_of_a_pass():
    function = SampleFunction("f", 3, lines={(1, 1): 1, (1, 257): 2})
    profile = SampleProfile([function], flags=["flow-sensitive"])
    assert profile.as_of_pass("Base").functions[0].lines == {(1, 1): 3}


def test_supplementing_is_that_of_the_command(merge):
    counters = merge.file("in", ":ir\n", record("hot", 1, [10**6, 900]), record("cold", 1, [0, 0]))
    samples = merge.file("samples", "cold:9000:9000\n 1: 9000\n")
    profile = profdata.read(counters)
    corrected = profile.supplement(profdata.read(samples), min_size=0)
    options = ["--supplement-instr-with-sample", samples, "--suppl-min-size-threshold=0"]
    assert profile != corrected == profdata.read(merge(counters, *options))


def test_names_come_back_from_a_list(tmp_path):
    profile = profdata.read(SAMPLES)
    hashed = profdata.read(written(profile, use_md5=True))
    (tmp_path / "all").write_text("main\ng\n")
    (tmp_path / "some").write_text("main\n")
    assert hashed.with_names([tmp_path / "all"]) == profile
    with pytest.raises(profdata.ProfileError, match="no name was found"):
        hashed.with_names([tmp_path / "some"])


@posix_only("a script that stands in for a compiler")
def test_writing_for_a_compiler(tmp_path):
    (compiler := tmp_path / "cc").write_text("#!/bin/sh\necho clang version 9.0.1\n")
    compiler.chmod(0o755)
    profile = profdata.read(DATA / "api" / "monday.proftext")
    assert written(profile, for_compiler=compiler) == written(profile, llvm=9)
    assert written(profile, llvm=9) != written(profile, llvm=22)
    with pytest.raises(ValueError, match="one of them"):
        written(profile, for_compiler=compiler, llvm=9)
