"""The sum of sample profiles, against recorded answers and against plain arithmetic."""

import csv
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from profdata._base.workers import Workers
from profdata._sample.model.trees import SampleLine, model_from_trees
from profdata._sample.ops.merge import SampleSum
from support.generated import context_samples, nested_samples
from support.sample import (
    MAX,
    SAMPLES,
    binary_file,
    ignore,
    merged,
    random_functions,
    read,
    records,
    refusal,
    source,
    text,
    trees,
    uleb,
    write,
)

RECORDED = list(csv.DictReader((SAMPLES / "merges.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("row", RECORDED, ids=lambda row: row["expected"])
def test_recorded_merges(row):
    inputs = []
    for argument in row["arguments"].split():
        weight, _, name = argument.removeprefix("--weighted-input=").rpartition(",")
        inputs.append((read(name), int(weight or 1)))
    expected = (SAMPLES / row["expected"]).read_bytes()
    assert records(text(merged(*inputs, warn=ignore))) == records(expected)


def plus(total, tree, weight):
    """One step of a merge that takes its inputs one by one."""
    total = total or tree._replace(total=0, head=0, lines={}, inlinees=(), vtables={})
    if total.checksum not in (0, tree.checksum):
        return total

    def add(old, count):
        return min(old + count * weight, MAX)

    def add_each(old, counts):
        return {**old, **{name: add(old.get(name, 0), count) for name, count in counts.items()}}

    lines, vtables = dict(total.lines), dict(total.vtables)
    for place, line in tree.lines.items():
        old = lines.get(place, SampleLine(0))
        lines[place] = SampleLine(
            add(old.samples, line.samples), add_each(old.targets, line.targets)
        )
    for place, counts in tree.vtables.items():
        vtables[place] = add_each(vtables.get(place, {}), counts)
    inlinees = {(place, inlinee.name): inlinee for place, inlinee in total.inlinees}
    for place, inlinee in tree.inlinees:
        inlinees[place, inlinee.name] = plus(inlinees.get((place, inlinee.name)), inlinee, weight)
    return total._replace(
        total=add(total.total, tree.total),
        head=add(total.head, tree.head),
        lines=lines,
        vtables=vtables,
        inlinees=[(place, inlinee) for (place, _), inlinee in inlinees.items()],
        checksum=tree.checksum,
    )


def grouped(inputs, rng):
    """The bytes and the warnings of a merge in random groups, which travel as pickles."""
    sums = [SampleSum() for _ in range(3)]
    for position, (model, weight) in enumerate(inputs):
        rng.choice(sums).add(model, weight, position)
    rng.shuffle(sums)
    while len(sums) > 1:
        other = pickle.loads(pickle.dumps(sums.pop()))
        rng.choice(sums).absorb(other)
    warnings = []
    return write(sums[0].finish("input-{}".format, warnings.append)), warnings


@pytest.mark.parametrize(("probes", "contexts"), [(False, False), (True, False), (True, True)])
def test_any_grouping_equals_adding_one_by_one(probes, contexts):
    weighted = st.tuples(
        random_functions(probes=probes, contexts=contexts), st.sampled_from([1, 3])
    )

    @settings(max_examples=25)
    @given(st.lists(weighted, min_size=1, max_size=4), st.randoms(use_true_random=False))
    def check(profiles, rng):
        profiles += [(without_inlinee_checksums(functions), 1) for functions, _ in profiles[:1]]
        rng.shuffle(profiles)
        expected = {}
        for functions, weight in profiles:
            for tree in functions:
                key = tree.name, tree.callers
                expected[key] = plus(expected.get(key), tree, weight)
        inputs = [(model_from_trees(each, contexts=contexts), weight) for each, weight in profiles]
        warnings = []
        result = merged(*inputs, warn=warnings.append)
        assert trees(result) == trees(model_from_trees(expected.values()))
        assert grouped(inputs, rng) == (write(result), warnings)
        inputs[0] = read(write(inputs[0][0], use_md5=True)), inputs[0][1]
        assert grouped(inputs, rng)[0] == write(read(write(result, use_md5=True)))

    check()


@pytest.mark.usefixtures("zero_thresholds")
@pytest.mark.parametrize("generate", [nested_samples, context_samples])
@pytest.mark.parametrize("probes", [False, True])
@pytest.mark.parametrize("count", [1, 3, 40])
def test_threads_that_share_the_last_pass_equal_adding_one_by_one(generate, probes, count):
    names = [f"f{number}" for number in range(200)]
    weights = [3, 1, 2**50]
    inputs = [
        (read(generate(seed, names, probes=probes).encode()), weights[seed % 3])
        for seed in range(count)
    ]
    expected = {}
    total = SampleSum()
    for position, (model, weight) in enumerate(inputs):
        total.add(model, weight, position)
        for tree in trees(model):
            key = tree.name, tree.callers
            expected[key] = plus(expected.get(key), tree, weight)
    warnings, warnings_of_one_thread = [], []
    result = total.finish("input-{}".format, warnings.append, Workers(4))
    assert trees(result) == trees(model_from_trees(expected.values()))
    assert write(result) == write(merged(*inputs, warn=warnings_of_one_thread.append))
    assert warnings == warnings_of_one_thread
    assert bool(warnings) == (count > 1)


def test_inputs_of_very_different_sizes_add_up():
    sizes = [500, 3, 40, 1, 1, 9, 300, 2, 100, 1]
    inputs = [read(b"".join(b"f%d:2:1\n 1: 2 g:1\n" % i for i in range(size))) for size in sizes]
    having = [sum(size > i for size in sizes) for i in range(500)]
    expected = (b"f%d:%d:%d\n 1: %d g:%d\n" % (i, 2 * n, n, 2 * n, n) for i, n in enumerate(having))
    assert records(text(merged(*inputs))) == records(b"".join(expected))


@pytest.mark.parametrize("names", [[b"a", b"b", b"c"], [b"c", b"a", b"b"]])
def test_ties_go_by_name_whatever_the_order_of_the_file_s_table(names):
    a, b, c = map(names.index, (b"a", b"b", b"c"))
    # Each has a head, a name, a total, one line with two targets, and no inlinees.
    functions = b"".join(uleb(0, name, 5, 1, 1, 0, 5, 2, c, 2, b, 2, 0) for name in (c, a))
    found = text(merged(read(binary_file(names, functions))))
    assert found == b"a:5:0\n 1: 5 b:2 c:2\nc:5:0\n 1: 5 b:2 c:2\n"


def without_inlinee_checksums(functions):
    return [
        tree._replace(
            inlinees=[(at, inlinee._replace(checksum=0)) for at, inlinee in tree.inlinees]
        )
        for tree in functions
    ]


def test_a_mismatch_names_the_loser():
    warnings = []
    merged(source("probe"), source("stale"), warn=warnings.append)
    assert list(map(str, warnings)) == ["input-1: step: Function hash mismatch"]


def test_overflow_names_the_input_that_gave_most():
    small, large = (read(b"f:%d:0\n 1: g:%d\n" % (count, count)) for count in (5, MAX - 7))
    warnings = []
    result = merged(small, large, small, warn=warnings.append)
    assert list(map(str, warnings)) == ["input-1: f: Counter overflow"]
    assert text(result) == b"f:%d:0\n 1: g:%d\n" % (MAX, MAX)


def test_reaching_the_largest_count_is_no_overflow():
    assert trees(merged(read(b"f:%d:0" % (MAX - 1)), read(b"f:1:0")))[0].total == MAX


@pytest.mark.parametrize(("name", "words"), [("probe", "probe-based"), ("cs", "context-sensitive")])
def test_kinds_that_cannot_mix(name, words):
    problem = refusal(merged, source("flat"), source("calls"), source(name))
    assert f"input-2 is {words}, and input-0 is not" in problem.message


def test_an_empty_profile_mixes_with_any():
    assert merged(model_from_trees([]), source("cs-probe")).same_content(source("cs-probe"))


def test_flow_sensitive_with_plain_warns_and_stays_flow_sensitive():
    warnings = []
    result = merged(read("llvm-14/fs.isfs.extbinary"), source("flat"), warn=warnings.append)
    assert read(write(result)).flow_sensitive
    assert [warning.code for warning in warnings] == ["mixed-discriminators"]


def test_names_are_hashed_once_to_meet_hashes():
    result = merged(source("nested"), read("llvm-16/nested.compbinary"))
    assert write(result) == write(merged((read("llvm-16/nested.compbinary"), 2)))


def test_a_suffix_is_remembered_when_its_name_is_hashed():
    hashed = read("llvm-22/nested.md5.extbinary")
    assert not read(write(merged(hashed, source("flat")))).unique_suffixes
    assert read(write(merged(hashed, source("unique")))).unique_suffixes


def test_symbol_lists_unite():
    other = source("flat")._replace(symbols=(b"main", b"new"))
    result = read(write(merged(read("llvm-10/nested.symbols.extbinary"), other), llvm=22))
    assert result.symbols == (b"_Z9cold_pathv", b"alpha_cold", b"main", b"new", b"zeta_cold")
