import pickle
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profdata._base.workers import Workers
from profdata._core.family import WriteRequest
from profdata._core.releases import Target
from profdata._instr.model.functions import Function, build_records, functions_of
from profdata._instr.model.profile import InstrModel, Trace
from profdata._instr.ops.merge import InstrSum
from profdata._instr.ops.traces import TraceLimits
from profdata._pipeline.writing import encode
from support.instr import INSTR, UNKNOWN, counters_of, record

MAX = 2**64 - 1
LIMIT = MAX - 2
counts = st.one_of(st.integers(0, 9), st.sampled_from([2**32, 2**62, 2**63, LIMIT]))
sites = st.lists(st.tuples(st.integers(0, 3), counts), max_size=4)


def functions(counters, bitmaps, site_lists):
    return st.builds(
        Function,
        name=st.sampled_from([b"a", b"b", b"c"]),
        hash=st.sampled_from([1, MAX]),
        counters=counters,
        bitmap=bitmaps,
        uniformity=bitmaps,
        sites=st.fixed_dictionaries({0: site_lists, 1: site_lists}),
    )


def inputs(function):
    weights = st.sampled_from([1, 1, 2, 2**40])
    return st.lists(st.tuples(st.lists(function, max_size=5), weights), min_size=1, max_size=6)


def exactly(size, items):
    return st.lists(items, min_size=size, max_size=size)


ALIKE = functions(exactly(2, counts), exactly(1, st.integers(0, 255)), exactly(1, sites))
CLASHING = functions(
    st.lists(st.one_of(counts, st.sampled_from([MAX, MAX - 1])), min_size=1, max_size=2),
    st.lists(st.integers(0, 255), max_size=1),
    st.lists(sites, max_size=2),
)


def summed(profiles, positions):
    total = InstrSum(limits=TraceLimits(reservoir_size=2))
    for position in positions:
        listed, weight = profiles[position]
        traces = (Trace(1, (position + 1,)),)
        model = InstrModel((build_records(listed),), 1 << 63, traces=traces, trace_stream_size=1)
        total.add(model, weight, position)
    return total


@given(inputs(ALIKE))
def test_sums_agree_with_plain_arithmetic(profiles):
    expected = {}
    for listed, weight in profiles:
        for function in listed:
            counters, bitmap, sizes = expected.setdefault(function[:2], ([0, 0], [0], Counter()))
            counters[:] = (
                min(total + weight * count, LIMIT)
                for total, count in zip(counters, function.counters, strict=True)
            )
            bitmap[0] |= function.bitmap[0]
            for value, count in function.sites[1][0]:
                sizes[value] = min(sizes[value] + weight * count, MAX)
    merged = summed(profiles, range(len(profiles))).finish(str, lambda _: None)
    found = {
        function[:2]: (list(function.counters), list(function.bitmap), dict(function.sites[1][0]))
        for function in functions_of(merged.records)
    }
    assert found == expected
    assert list(found) == sorted(found)


@given(inputs(CLASHING), st.data())
def test_no_grouping_changes_the_bytes_or_the_warnings(profiles, data):
    def outcome(total):
        warnings = []
        workers = Workers(2)
        model = total.finish(str, warnings.append, workers)
        return b"".join(
            encode([model], WriteRequest(Target(None, False, lambda _: None), workers=workers))
        ), warnings

    owners = data.draw(exactly(len(profiles), st.integers(0, 2)))
    groups = [[at for at, owner in enumerate(owners) if owner == group] for group in range(3)]
    first, second, third = (pickle.loads(pickle.dumps(summed(profiles, group))) for group in groups)
    second.absorb(third)
    first.absorb(second)
    assert outcome(first) == outcome(summed(profiles, range(len(profiles))))


@pytest.mark.parametrize("absorbing", [0, 1])
def test_of_two_clashing_modules_of_one_input_the_first_wins(absorbing):
    short, long = (build_records([Function(b"f", 1, [1] * size)]) for size in (1, 2))
    sums = [InstrSum(), InstrSum()]
    sums[0].add(InstrModel((short, long)), 1, 0)
    sums[1].add(InstrModel((long,)), 1, 1)
    sums[absorbing].absorb(sums[1 - absorbing])
    assert sums[absorbing].finish(str, lambda _: None).records.counters.tolist() == [1]


def test_threads_and_input_order_leave_the_bytes_alone(merge):
    files = sorted(INSTR.glob("raw/*-ir.profraw")) * 3
    assert merge("-j=1", *files) == merge("-j=5", *reversed(files))


def test_weights_apply_to_a_value_that_only_the_later_input_has(merge):
    first = merge.file("a", record("f", 1, [1], sites={1: [[(8, 1)]]}))
    second = merge.file("b", record("f", 1, [1], sites={1: [[(16, 2)]]}))
    found = merge.records(first, f"--weighted-input=10,{second}")
    assert found["f", 1] == ([11], [], {1: [{"8": 1, "16": 20}]})


def test_the_value_cap_is_applied_once_at_the_end(merge):
    common = [(value, 3) for value in range(255)]
    rare = [merge.file(name, record("f", 1, [1], sites={1: [[(999, 2)]]})) for name in "bc"]
    found = merge.records(merge.file("a", record("f", 1, [1], sites={1: [common]})), *rare)
    (site,) = found["f", 1][2][1]
    assert (len(site), site["999"], "254" in site) == (255, 4, False)


def test_unknown_targets_stay_apart(merge):
    site = [(UNKNOWN, 3), ("f", 4), (UNKNOWN, 2)]
    source = merge.file("a", record("f", 1, [1], sites={0: [site]}))
    assert f"f:8\n{UNKNOWN}:6\n{UNKNOWN}:4\n".encode() in merge("--text", source, source)


def test_counters_are_added_when_only_sites_or_bitmaps_differ(merge):
    first = merge.file("a", record("f", 1, [1], [1], {0: [[("f", 1)]], 1: [[(8, 1)]]}))
    other_sites = merge.file("b", record("f", 1, [10], [2], {0: [[], []], 1: [[(8, 5)]]}))
    other_bitmap = merge.file("c", record("f", 1, [100], [4, 4], {0: [[("f", 7)]], 1: [[]]}))
    found = merge.records(first, other_sites, other_bitmap)
    assert found["f", 1] == ([111], [3], {0: [{"f": 1}], 1: [{"8": 6}]})
    assert "value site count change" in merge.messages
    assert "bitmap size change" in merge.messages


def test_overflow_across_clashing_records_is_reported(merge):
    first = merge.file("a", record("f", 1, [2**63], [1]))
    second = merge.file("b", record("f", 1, [2**63], [1, 1]))
    assert counters_of(merge.records(first, second)) == {"f": [LIMIT]}
    assert f"{second}: f: counter overflow" in merge.messages


def test_hot_and_warm_marks_are_not_amounts(merge):
    warm = merge.file("warm", record("f", 1, [MAX - 1, 7]))
    hot = merge.file("hot", record("f", 1, [MAX, 9]))
    real = merge.file("real", record("f", 1, [5, 5]))
    assert counters_of(merge.records(f"--weighted-input=2,{warm}")) == {"f": [MAX - 1, 7]}
    assert counters_of(merge.records(warm, hot, real)) == {"f": [MAX, 7]}
    assert counters_of(merge.records(real, hot, real)) == {"f": [10, 10]}


def test_sparse_keeps_a_name_if_any_of_its_records_ran(merge):
    records = (record("a", 1, [0]), record("b", 1, [0]), record("b", 2, [1]))
    found = merge.records("--sparse", merge.file("a", *records, record("c", 1, [0], [1])))
    assert list(found) == [("b", 1), ("b", 2), ("c", 1)]


def test_traces_are_weighted_cut_and_sampled(merge):
    source = INSTR / "raw/v10-clang22-temporal.profraw"
    found = merge.records(
        "--temporal-profile-trace-reservoir-size=3",
        "--temporal-profile-max-trace-length=2",
        *[f"--weighted-input=4,{source}"] * 5,
    )
    assert found[":temporal_prof_traces"] == (5, [(4, "main,apply,")] * 3)


@pytest.mark.parametrize(
    ("special", "meaning"),
    [
        ("entry-first", "entry-first counters"),
        ("loop-entries", "loop entry counters"),
        ("block-coverage", "single-byte coverage"),
    ],
)
@pytest.mark.parametrize("mode", ["any", "all", "warn"])
def test_counters_of_another_meaning_are_never_added(special, meaning, mode, merge):
    files = [INSTR / f"raw/v10-clang22-{kind}.profraw" for kind in ("ir", special)]
    first_alone = merge(files[0])
    merged = merge(f"--failure-mode={mode}", *files, status=1 if mode == "any" else 0)
    assert merged == (None if mode == "any" else first_alone)
    assert all(str(words) in merge.messages for words in (meaning, *files))


def test_a_profile_without_records_clashes_with_nothing(merge):
    source = INSTR / "raw/v10-clang22-entry-first.profraw"
    assert merge.records(merge.file("none", ":ir\n"), source) == merge.records(source)


def test_front_end_and_ir_modules_of_one_program_draw_a_warning(merge):
    modules = [INSTR / f"raw/v10-clang22-{kind}.profraw" for kind in ("fe", "ir")]
    program = merge.folder / "program"
    program.write_bytes(b"".join(module.read_bytes() for module in modules))
    apart = merge.records(*modules)
    assert merge.records(program) == apart
    assert f"warning: {program}: some of the program's modules have front-end" in merge.messages
