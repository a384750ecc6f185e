"""Weights that are fractions, and `--normalize`."""

import io
import re
import tarfile
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import profdata
from profdata import InstrFunction, InstrProfile
from profdata._base.ratio import parse_weight
from profdata._native.column import Column
from profdata._native.scaling import Scaling, exact_sum
from support import DATA
from support import profdata as command
from support.generated import context_samples, counted_functions, nested_samples
from support.instr import counters_of, record
from support.sample import records

MAX = 2**64 - 1
NAMES = [f"f{number}" for number in range(30)]
ATTRIBUTES = rb" !Attributes: \d+\n"
COUNTS = st.integers(0, MAX) | st.integers(0, 1000)


def weighted(weight, path):
    return f"--weighted-input={weight},{path}"


def counts(merge, *arguments):
    return counters_of(merge.records(*arguments))


@pytest.mark.parametrize(
    "text", ["3", "0.9", ".5", "2.", "2.50", "5e-3", "1.5E+2", "1/3", "6/2", str(MAX)]
)
def test_a_weight_is_read_exactly_and_printed_to_read_back(text):
    weight = parse_weight(text)
    assert tuple(weight) == Fraction(text).as_integer_ratio()
    assert parse_weight(str(weight)) == weight


@pytest.mark.parametrize(
    "text", ["", ".", "0", "0.0", "-1", "1/0", "1/2/3", "1e", "e1", "1e9999", "nan", "inf", "1.2.3"]
)
def test_what_is_no_weight(merge, text):
    assert "must be a positive integer or fraction" in merge.error(weighted(text, "a"))


@given(st.lists(COUNTS), st.integers(1, 2**70), st.integers(1, MAX))
@example([100, MAX, 1], 29, 100)
@example([3, MAX], 1, 3)
def test_the_kernel_is_exact(numbers, numerator, denominator):
    scaling = Scaling(numerator, denominator, MAX - 2)
    exact = [count and max(count * numerator // denominator, 1) for count in numbers]
    assert scaling.scaled(Column(numbers)).tolist() == [min(each, MAX - 2) for each in exact]
    assert scaling.saturated == any(each > MAX - 2 for each in exact)
    assert exact_sum(Column(numbers)) == sum(numbers)


def test_inputs_of_one_weight_are_added_before_they_are_rounded(merge):
    old = merge.file("old", record("f", 1, [3, 1, 0, 100]))
    assert counts(merge, weighted(0.29, old)) == {"f": [1, 1, 0, 29]}
    halves = weighted(0.5, old), weighted("1/2", old)
    assert counts(merge, *halves) == {"f": [3, 1, 0, 100]}
    assert counts(merge, *halves, old, weighted(2, old), weighted(1.5, old)) == {
        "f": [3 + 3 + 6 + 4, 1 + 1 + 2 + 1, 0, 550]
    }


def test_a_fraction_in_a_list_and_in_its_dump(merge):
    old = merge.file("old", record("f", 1, [10]))
    listing = merge.file("list", f" 0.90 , {old}\r\n2.0,{old}\n")
    assert counts(merge, "-f", listing) == {"f": [29]}
    dumped = command("merge", "-f", listing, "--dump-input-file-list").stdout.decode()
    assert dumped == f"0.9,{old}\n2,{old}\n"


def test_scaling_keeps_all_but_counts():
    sites = {
        "indirect_call": [[("g", 3), ("h", 2), (0, 1)], []],
        "memop_size": [[(9, 41), (8, 40)]],
    }
    profile = InstrProfile(
        [
            InstrFunction("f", 1, [10, 1, 0], bitmap=[5, 255], value_sites=sites),
            InstrFunction("hot", 2, [MAX, 0]),
            InstrFunction("warm", 3, [MAX - 1, 7]),
        ],
        flags=["ir"],
        labels={"a": "b"},
    )
    sites = {
        "indirect_call": [[("g", 1), ("h", 1), (0, 1)], []],
        "memop_size": [[(9, 20), (8, 20)]],
    }
    f, *marked = profile.functions
    expected = profile.with_functions([f.replace(counts=[5, 1, 0], value_sites=sites), *marked])
    assert profile.scale(0.5) == expected == profdata.merge([(profile, 0.5)])
    assert profile.scale(0.5).functions[0].value_sites == expected.functions[0].value_sites


def test_traces_are_kept_with_scaled_weights():
    text = b":ir\n:temporal_prof_traces\n2\n2\n10\nf,g\n1\ng\nf\n1\n1\n4\n\ng\n1\n1\n4\n"
    expected = [(5, ["f", "g"]), (1, ["g"])]
    assert profdata.merge([(text, 0.5)]).traces == profdata.read(text).scale(0.5).traces == expected


def test_samples_keep_their_inlinees_and_come_in_order(merge):
    old = merge.file(
        "old", "b:21:3\n 1: 9 z:3 y:2\n 2: in:11\n  1: 1\n  2: 0\n !CFGChecksum: 7\n",
        "a:20:0\n 1: 20\n !CFGChecksum: 8\n",
    )  # fmt: skip
    assert merge("--text", weighted(0.5, old)).decode() == (
        "a:10:0\n 1: 10\n !CFGChecksum: 8\n"
        "b:10:1\n 1: 4 y:1 z:1\n 2: in:5\n  1: 1\n  2: 0\n  !CFGChecksum: 0\n !CFGChecksum: 7\n"
    )


@pytest.mark.parametrize("source", sorted((DATA / "sample" / "sources").glob("*.proftext")))
@pytest.mark.parametrize("hashed", [False, True])
def test_half_of_twice_is_the_profile(source, hashed):
    file = io.BytesIO()
    profdata.write(profdata.read(source), file, use_md5=hashed)
    profile = profdata.read(file.getvalue())
    if profile.summary.max_count < 2**62 and profile.functions[0].total < 2**62:
        assert profdata.merge([(profile, 0.5), (profile, 0.5)]) == profile
        assert profile.scale(2).scale(0.5) == profile
    else:
        assert profile.scale(1) == profile


@pytest.mark.parametrize("make", [counted_functions, nested_samples, context_samples])
@pytest.mark.parametrize("normalize", [[], ["--normalize"]])
def test_neither_threads_nor_order_nor_reading_twice_matter(merge, request, make, normalize):
    files = [merge.file(str(seed), make(seed % 7, NAMES)) for seed in range(24)]
    inputs = [weighted(f"{n % 11 + 1}/4", file) for n, file in enumerate(files)] + normalize
    expected = merge("-j=1", *inputs)
    assert merge("-j=4", *inputs) == expected
    request.getfixturevalue("zero_thresholds")
    assert merge("-j=3", *inputs) == expected
    # Of records that clash, and of a context's attributes, any merge keeps the first.
    if make is nested_samples:
        assert merge("-j=2", *reversed(inputs)) == expected
    if make is context_samples:
        forward, backward = (merge("--text", "-j=2", *each) for each in (inputs, inputs[::-1]))
        assert re.sub(ATTRIBUTES, b"", forward) == re.sub(ATTRIBUTES, b"", backward)


def test_each_operand_is_normalised_as_a_whole(merge, tmp_path):
    large = merge.file("large", record("large", 1, [600, 400]), record("hot", 1, [MAX, 0]))
    (tmp_path / "runs").mkdir()
    small = merge.file("runs/1", record("one", 1, [1])), merge.file("runs/2", record("two", 1, [2]))
    with tarfile.open(tmp_path / "runs.tar", "w") as archive:
        archive.add(tmp_path / "runs", "runs")
    same = {"large": [600, 400], "hot": [MAX, 0]}
    for runs in (tmp_path / "runs", tmp_path / "runs.tar"):
        assert counts(merge, "--normalize", large, runs) == same | {"one": [333], "two": [666]}
    assert counts(merge, "--normalize", large, *small) == same | {"one": [1000], "two": [1000]}
    weights = weighted(0.5, large), weighted(3, tmp_path / "runs")
    assert counts(merge, "--normalize", *weights) == same | {
        "large": [300, 200], "one": [1000], "two": [2000]
    }  # fmt: skip


def test_normalising_samples_and_operands_without_counts(merge):
    files = ["a:100:1\n 1: 60\n 2: in:40\n  1: 40\n", "b:10:2\n 1: 10\n", "idle:0:0\n 1: 0\n", ""]
    paths = [merge.file(str(number), text) for number, text in enumerate(files)]
    merged = merge("--normalize", "--text", *paths)
    assert records(merged) == records(f"{files[0]}b:100:20\n 1: 100\n{files[2]}".encode())


def test_an_input_that_is_left_out_is_not_the_largest(merge):
    small, large = (
        merge.file("small", record("f", 1, [2])),
        merge.file("large", record("g", 1, [8])),
    )
    other = merge.file("other", "main:900:0\n 1: 900\n")
    assert counts(merge, "--normalize", "--failure-mode=all", small, large, other) == {
        "f": [8], "g": [8]
    }  # fmt: skip
    assert "two families" in merge.error("--normalize", small, other)


def test_clashes_are_decided_by_the_order_of_the_inputs(merge):
    first, second = merge.file("1", record("f", 1, [8])), merge.file("2", record("f", 1, [4, 4]))
    other = merge.file("0", record("g", 1, [2]))
    inputs = weighted(0.5, other), weighted(1, first), weighted(0.5, second)
    assert counts(merge, *inputs) == {"f": [8], "g": [1]}
    assert f"{second}: f: " in merge.messages
    samples = (
        merge.file("lines", "f:2:0\n 1: 2\n"),
        merge.file("contexts", "[g:1 @ f]:2:0\n 1: 2\n"),
    )
    assert "non-CS" in merge.error(*(weighted(0.5, each) for each in samples))


@pytest.mark.parametrize("text", [record("f", 1, [MAX - 9]), f"f:{MAX}:0\n 1: 1\n"])
def test_a_scaled_count_stops_at_the_limit_with_a_warning(merge, text):
    path = merge.file("large", text)
    merged = profdata.read(merge(weighted(1.5, path)))
    assert f"{path}: " in merge.messages and "overflow" in merge.messages
    with pytest.warns(profdata.ProfileWarning, match="overflow"):
        assert profdata.read(path).scale(1.5) == merged
    function = merged.functions[0]
    assert function.counts[0] == MAX - 2 or function.total == MAX


def test_a_memory_profile_is_not_scaled(merge):
    path = DATA / "memprof" / "pantry.yaml"
    for arguments in ([weighted(0.5, path)], ["--normalize", path, path]):
        assert f"{path}: a memory profile cannot be normalised" in merge.error(*arguments)
    assert merge(weighted("2.0", path)) == merge(weighted(2, path))
