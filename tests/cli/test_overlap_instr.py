"""`overlap` for instrumentation profiles."""

import random

import pytest

from support import DATA
from support.instr_reports import (
    INSTR,
    MAX,
    READ_BY_22,
    assert_like_llvm,
    profile,
    random_profile,
    record,
)
from support.sample_reports import ours


@pytest.mark.parametrize("name", READ_BY_22)
def test_every_fixture_overlaps_as_in_llvm(capfdbinary, name):
    previous = READ_BY_22[READ_BY_22.index(name) - 1]
    assert_like_llvm(capfdbinary, "overlap", INSTR / name, INSTR / name, "-value-cutoff=0")
    # Only we pair a static function's two spellings.
    if name != "indexed/v10-llvm17-temporal.profdata":
        assert_like_llvm(capfdbinary, "overlap", INSTR / previous, INSTR / name, "-function=a")
    if "cs." in name:
        assert_like_llvm(capfdbinary, "overlap", INSTR / name, INSTR / name, "-cs")


@pytest.mark.parametrize("seed", range(20))
def test_clashing_profiles_overlap_as_in_llvm(capfdbinary, tmp_path, seed):
    chance = random.Random(seed)
    paths = [random_profile(chance, tmp_path, name) for name in ("base", "test")]
    for flags in ([], ["-cs", "-value-cutoff=0"], ["-function=f1", "-value-cutoff=5000"]):
        assert_like_llvm(capfdbinary, "overlap", *paths, *flags)


@pytest.mark.parametrize(
    "name",
    ["raw/v04-clang9-ir.profraw", "raw/v11-clang23-ir.profraw", "synthesized/v01-fe.profdata"],
)
def test_versions_that_llvm_22_refuses_equal_their_text(capfdbinary, name):
    out, err = ours(capfdbinary, "overlap", INSTR / name, f"{INSTR / name}.expected.proftext")
    percentages = {line.split()[-1] for line in out.splitlines() if line.endswith(b"%")}
    assert (percentages, err) == ({b"100.000%"}, "")


@pytest.mark.parametrize(
    ("records", "fault"),
    [
        ([record("f", 1, [4]), record("f", 2**60, [4])], "mixes context-sensitive"),
        ([record("f", 1, [4]), record("g", 1, [MAX, 5])], "warm and hot"),
        ([record("f", 1, [2**63, 2**63, 4])], "wrap around"),
    ],
)
def test_a_distorted_figure_comes_with_the_true_one(capfdbinary, tmp_path, records, fault):
    path = profile(tmp_path, *records)
    out, err = ours(capfdbinary, "overlap", path, path)
    assert b"Edge profile overlap: 100.000%" not in out
    assert fault in err
    assert "the true overlap is 100.000% for edges" in err


def test_repeats_in_the_test_count_once_in_the_true_figure(capfdbinary, tmp_path):
    base = profile(tmp_path, record("f", 1, [1]), record("g", 1, [3]), name="base")
    test = profile(tmp_path, record("f", 1, [1]), record("f", 1, [1]), name="test")
    out, err = ours(capfdbinary, "overlap", base, test)
    assert b"Edge profile overlap: 50.000%" in out
    assert "the true overlap is 25.000% for edges" in err


def test_a_profile_without_counts_is_named_on_standard_error(capfdbinary, tmp_path):
    base = profile(tmp_path, record("f", 1, [1]), name="base")
    test = profile(tmp_path, record("f", 1, [0]), name="test")
    out, err = ours(capfdbinary, "overlap", base, test)
    assert out == b""
    assert f"Sum of edge counts for profile {test} is 0." in err


def test_names_can_be_demangled(capfdbinary, tmp_path):
    path = profile(tmp_path, record("_ZN2ns3fooEi", 7, [4]))
    out, _ = ours(capfdbinary, "overlap", path, path, "--demangle", "-function=ns::")
    assert out.startswith(b"Function level:\n  Function: ns::foo(int) (Hash=7)\n")


def test_families_are_not_compared(capfdbinary):
    sample = next((DATA / "sample").glob("llvm-22/*.extbinary"))
    _, err = ours(capfdbinary, "overlap", INSTR / "text/ir.proftext", sample, status=1)
    assert f"{sample}: " in err
    assert "this is a sample profile" in err


def test_a_damaged_profile_gives_no_figures(capfdbinary, tmp_path):
    whole = profile(tmp_path, record("f", 1, [1]), record("g", 1, [1, 2]))
    (tmp_path / "cut").write_bytes(whole.read_bytes()[:-3])
    out, err = ours(capfdbinary, "overlap", whole, tmp_path / "cut", status=1)
    assert out == b""
    assert "truncated" in err
