"""Every input counts, equal contexts add up, and neither threads nor order change the bytes."""

import pickle
import random

import pytest

import profdata
from profdata._memprof.formats.read_yaml import decode_yaml
from profdata._memprof.formats.write_yaml import yaml_parts
from profdata._memprof.model.fields import FIELD_NAMED
from profdata._memprof.ops.merge import MemorySum
from support.memprof import CLANG_22, MEMPROF, call_sites, document, one_context, sites, totals

LONG, SHORT = CLANG_22 / "long.memprofraw", CLANG_22 / "short.memprofraw"


def only_block(command, *words):
    [(_, _, block)] = sites(command.document(*words))
    return block


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_two_runs_give_the_sums(command, threads):
    # LLVM's file for both runs lists each context twice.
    expected = command.document(CLANG_22 / "both.memprofdata")
    merged = command.document(command.binary("clang-22"), f"-j={threads}", LONG, SHORT)
    alone = [command.document(command.binary("clang-22"), run) for run in (LONG, SHORT)]
    assert totals(merged) == totals(*alone) == totals(expected)
    assert len(sites(merged)) == len(sites(alone[0])) == len(sites(expected))
    assert call_sites(merged) == call_sites(alone[0])


def test_raw_indexed_and_yaml_inputs_all_count_in_any_order(command):
    inputs = [LONG, SHORT, CLANG_22 / "two-dumps.memprofraw", CLANG_22 / "long.v4-full.yaml"]
    inputs += [CLANG_22 / "long.v2.memprofdata", MEMPROF / "clang-17/long.memprofraw"]
    inputs += [CLANG_22 / "by-hand.memprofdata", MEMPROF / "pantry.yaml"]
    binaries = command.binary("clang-22"), command.binary("clang-17")
    expected = totals(*(command.document(*binaries, each) for each in inputs))
    assert totals(command.document(*binaries, *inputs)) == expected
    outputs = set()
    for seed in range(6):
        random.Random(seed).shuffle(inputs)
        words = ("merge", *binaries, "--memprof-full-schema", f"-j={1 + seed % 3}", *inputs)
        outputs.add(command(*words).read_bytes())
    assert len(outputs) == 1


def test_a_weight_is_the_same_as_repeating_the_input(command):
    words = ("merge", command.binary("clang-22"), "--memprof-full-schema", SHORT)
    for each in (LONG, MEMPROF / "pantry.yaml"):
        weighted = command(*words, f"--weighted-input=3,{each}")
        assert weighted.read_bytes() == command(*words, each, each, each).read_bytes()


def test_merging_in_stages_or_again_changes_nothing(command):
    words = ("merge", command.binary("clang-22"), "--memprof-full-schema")
    for version in ("--memprof-version=2", "--memprof-version=4"):
        whole = command(*words, version, LONG, SHORT, LONG)
        staged = command(*words, version, command(*words, LONG, SHORT), LONG)
        assert whole.read_bytes() == staged.read_bytes()
        assert whole.read_bytes() == command(*words, version, whole).read_bytes()


def test_the_rule_for_each_field(command):
    early = dict.fromkeys(FIELD_NAMED, 10) | {"AllocCpuId": 9, "DeallocCpuId": 9}
    late = dict.fromkeys(FIELD_NAMED, 30) | {"AllocTimestamp": 5, "AllocCpuId": 1}
    block = only_block(command, *(command.file(one_context(**each)) for each in (late, early)))
    summed = {name for name in FIELD_NAMED if name.startswith(("Total", "Num", "AllocCount"))}
    least = {name for name in FIELD_NAMED if name.startswith("Min")}
    assert block == late | dict.fromkeys(summed, 40) | dict.fromkeys(least, 10) | {
        "AccessHistogram": 0
    }


@pytest.mark.parametrize("seed", range(40))
def test_any_grouping_of_any_blocks_gives_one_text(seed):
    rng = random.Random(seed)
    contexts = [
        (rng.choice("fg"), {name: rng.randrange(3) for name in FIELD_NAMED if rng.random() < 0.9})
        for _ in range(6)
    ]

    def text():
        sums = []
        for function, fields in rng.sample(contexts, len(contexts)):
            sums.append(MemorySum())
            sums[-1].add(decode_yaml(memoryview(one_context(function, **fields).encode())), 1, 0)
        while len(sums) > 1:
            taken = sums.pop(rng.randrange(len(sums)))
            rng.choice(sums).absorb(pickle.loads(pickle.dumps(taken)))
        return b"".join(yaml_parts(sums[0].finish(str, pytest.fail), 22))

    assert text() == text()


def test_a_field_that_one_input_lacks_is_not_half_a_sum(command):
    few = command.file(one_context(AllocCount=1, TotalSize=8))
    more = command.file(one_context(AllocCount=1, TotalSize=4, MinSize=4, MaxSize=4))
    # This file has zeros for the fields that its input lacked.
    padded = command("merge", "--memprof-full-schema", few)
    for other in (few, padded):
        block = only_block(command, more, other)
        assert (block["TotalSize"], "MinSize" in block) == (12, False)
        assert "only some inputs have 2 fields" in command.messages
    command("merge", more, few)
    assert not command.messages


def test_llvms_copies_for_a_function_inlined_into_itself_count_once(command):
    text = one_context("f", ("f", "main"), inlined=1, AllocCount=3)
    site = text.splitlines(keepends=True)[-1]
    assert only_block(command, command.file(text + site))["AllocCount"] == 3
    assert only_block(command, command.file(text + 3 * site))["AllocCount"] == 6
    plain = one_context("f", ("f", "main"), AllocCount=3)
    twice = plain + plain.splitlines(keepends=True)[-1]
    assert only_block(command, command.file(twice))["AllocCount"] == 6


def test_a_count_past_32_bits_keeps_its_averages(command):
    warm = command.file(one_context(AllocCount=2, TotalSize=16, TotalLifetime=2000))
    block = only_block(command, f"--weighted-input={2**40},{warm}")
    assert "counter overflow" in command.messages
    assert block == {
        "AllocCount": 2**32 - 1,
        "TotalSize": 2**44,
        "TotalLifetime": 1000 * (2**32 - 1),
    }


def test_a_total_past_64_bits_stops_there(command):
    huge = command.file(one_context(AllocCount=1, TotalSize=2**63))
    assert only_block(command, huge, huge, huge)["TotalSize"] == 2**64 - 1
    assert "counter overflow" in command.messages


def test_histograms_add_by_position(command):
    raw = MEMPROF / "clang-22-histogram/short.memprofraw"
    binaries = [command.binary("clang-22-histogram").partition("=")[2]]
    once = profdata.read(raw, profiled_binaries=binaries)
    thrice = profdata.merge([(raw, 2), once], profiled_binaries=binaries)
    expected = {each.stack: tuple(3 * n for n in each.histogram) for each in once.contexts}
    assert {each.stack: each.histogram for each in thrice.contexts} == expected
    assert max(map(max, expected.values())) == 3 * 1757


def test_data_accesses_add_up(command):
    found = command.document(MEMPROF / "pantry.yaml", CLANG_22 / "by-hand.memprofdata")
    expected = document((CLANG_22 / "by-hand.yaml").read_text())["DataAccessProfiles"]
    for record in expected["SampledRecords"]:
        record["AccessCount"] *= 2
    assert found["DataAccessProfiles"] == expected


def test_a_bad_input_follows_the_failure_mode(command):
    words = ("merge", command.binary("clang-22"), LONG)
    for bad in (command.file(LONG.read_bytes()[:900]), MEMPROF / "clang-19/long.memprofraw"):
        assert not command(*words, bad, status=1).exists()
        lenient = command(*words, bad, "--failure-mode=all")
        assert str(bad) in command.messages
        assert lenient.read_bytes() == (CLANG_22 / "long.memprofdata").read_bytes()


@pytest.mark.parametrize("encoding", ["--binary", "--text"])
def test_labels_are_written_selected_and_united(command, encoding):
    source = CLANG_22 / "long.memprofdata"
    red, blue = (command("merge", encoding, f"--label=team={t}", source) for t in ("red", "blue"))
    assert profdata.read(command("merge", red, blue)).labels == {"team": ("blue", "red")}
    chosen = command.document("--select=team=red", red, blue)
    assert totals(chosen) == totals(command.document(source))


def test_samples_do_not_mix_with_memory(command):
    command("merge", command.file("main:10:1\n 1: 10\n"), MEMPROF / "pantry.yaml", status=1)
    assert "cannot merge profiles of two families" in command.messages


def test_options_that_cannot_touch_a_memory_profile_say_so(command):
    command("merge", "--sparse", "--text", "--memprof-version=4", MEMPROF / "pantry.yaml")
    assert "--sparse has no effect on a memory profile" in command.messages
    assert "--memprof-version has no effect with --text" in command.messages


def test_random_hotness_is_extreme_and_follows_the_seed(command):
    def hotness(seed):
        words = ("--memprof-random-hotness", f"--memprof-random-hotness-seed={seed}")
        found = sites(command.document(*words, CLANG_22 / "long.memprofdata"))
        assert f"random hotness seed = {seed}" in command.messages
        return {
            (stack, b["TotalLifetime"], b["TotalLifetimeAccessDensity"]) for _, stack, b in found
        }

    assert hotness(1) == hotness(1) != hotness(2)
    assert len(hotness(1)) == 5
    assert {each[1:] for each in hotness(1) | hotness(2)} == {(0, 2**64 - 1), (2**64 - 1, 0)}
