"""`profdata order`, against llvm-profdata."""

import re

import pytest

from profdata._cli.main import main
from support import llvm_profdata, profdata
from support.generated import TRACE_KINDS, features, temporal_profile, traces_of
from support.instr import INSTR

TEMPORAL = INSTR / "text/temporal.proftext"


@pytest.fixture
def order(tmp_path, capsys):
    """The output and the messages for a path, or for the text of a profile."""

    def run(profile, *options, status=0):
        if isinstance(profile, str):
            (tmp_path / "traces").write_text(profile)
            profile = tmp_path / "traces"
        assert main(["order", str(profile), *options]) == status
        return capsys.readouterr()

    return run


def area_of(output):
    return float(re.search("page fault curve: (.*)", output)[1])


def symbols_of(output):
    return [line for line in output.splitlines() if not line.startswith("#")]


@pytest.mark.parametrize(
    "fixture",
    [
        "text/temporal.proftext",
        "raw/v10-clang22-temporal.profraw",
        "indexed/v10-llvm17-temporal.profdata",
        "indexed/v13-llvm22-temporal.profdata",
        "indexed/v13-llvm22-ir.profdata",
    ],
)
def test_the_lines_are_those_of_llvm(fixture, order):
    ours = order(INSTR / fixture).out.splitlines()
    theirs = llvm_profdata("22", "order", INSTR / fixture).stdout.decode().splitlines()
    assert ours[:2] == theirs[:2]
    assert sorted(ours) == sorted(theirs)


def test_one_trace_is_its_own_best_order(order):
    names = [f"f{number * 37 % 500}" for number in range(500)]
    assert symbols_of(order(temporal_profile([names])).out) == names


def test_a_static_function_follows_its_file(order):
    assert order(TEMPORAL).out.endswith("square\n# values.c\nnegate\n")


def test_the_score_is_that_of_llvm(order, tmp_path):
    # One page holds them all, so the order plays no part.
    profile = temporal_profile([["a", "b", "c"], ["c", "unseen", "a"], ["b"]])
    ours = order(profile, "-num-test-traces=2").out
    theirs = llvm_profdata("22", "order", tmp_path / "traces", "-num-test-traces=2")
    assert ours.splitlines()[:3] == theirs.stdout.decode().splitlines()[:3]


def test_the_score_counts_the_pages_touched_at_each_step(order):
    names = [f"f{number}" for number in range(70)]
    profile = temporal_profile([names, ["f31", "f0", "f32", "f69", "f1"]])
    assert area_of(order(profile, "-num-test-traces=1").out) == 1 + 1 + 2 + 3 + 3


@pytest.mark.parametrize("kind", TRACE_KINDS)
def test_orders_score_as_well_as_those_of_llvm(kind, order, tmp_path):
    ratios = []
    for seed, (functions, runs, held_back) in enumerate(
        [(600, 16, 6), (2000, 6, 2), (2000, 30, 8)]
    ):
        option = f"-num-test-traces={held_back}"
        ours = order(temporal_profile(traces_of(kind, seed, functions, runs)), option).out
        theirs = llvm_profdata("22", "order", tmp_path / "traces", option).stdout.decode()
        assert sorted(symbols_of(ours)) == sorted(symbols_of(theirs))
        ratios.append(area_of(ours) / area_of(theirs))
    # Where traces have no structure, both are at the optimum and chance decides.
    assert max(ratios) <= 1.01
    assert sum(ratios) / len(ratios) <= 1


def test_every_run_gives_the_same_order(tmp_path):
    profile = tmp_path / "traces"
    profile.write_text(temporal_profile(traces_of(features, 0, 800, 8)))
    profdata("order", profile, "-o", tmp_path / "out", env={"PYTHONHASHSEED": 1})
    again = profdata("order", profile, env={"PYTHONHASHSEED": 2})
    assert again.stdout == (tmp_path / "out").read_bytes()


def test_repeats_count_once_and_functions_without_records_are_left_out(order):
    profile = temporal_profile([["a", "b", "a", "c"]]).replace("a,b,", "a,gone,b,")
    output, messages = order(profile)
    assert symbols_of(output) == ["a", "b", "c"]
    assert "left out 1 traced function" in messages


def test_a_profile_without_traces_gets_a_warning(order):
    assert "no temporal traces" in order(INSTR / "text/ir.proftext").err


def test_some_traces_must_remain(order):
    theirs = llvm_profdata("22", "order", TEMPORAL, "-num-test-traces=1", status=1)
    assert theirs.stderr.decode().strip() in order(TEMPORAL, "-num-test-traces=1", status=1).err


def test_there_must_be_one_instrumentation_profile(order):
    assert "one profile" in order(TEMPORAL, str(TEMPORAL), status=1).err
    assert "sample" in order("f:1:1\n 1: 1\n", status=1).err
