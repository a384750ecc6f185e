"""The figures of a comparison of sample profiles, against plain arithmetic."""

import random

import pytest

from profdata._sample.model.overlap import Shares
from profdata._sample.ops.overlap import overlap_samples
from support.sample import MAX, no_warning, read, refusal, source, trees, write
from support.sample_reports import random_profile


def line_counts(tree, path=()):
    counts = {(*path, place): line.samples for place, line in tree.lines.items()}
    for place, inlinee in tree.inlinees:
        counts |= line_counts(inlinee, (*path, place, inlinee.name))
    return counts


def test_a_small_case_by_the_definitions():
    base = read(b"f:0:0\n 1: 60\n 2: 20\ng:0:0\n 1: 20\n")
    test = read(b"f:0:0\n 1: 50\n 3: i:0\n  1: 50\nh:0:0\n 1: 100\n")
    overlap = overlap_samples(base, test, no_warning)
    homes = map(overlap.home_of, overlap.functions)
    assert [model.title(index) for model, index in homes] == [b"f", b"h", b"g"]
    f, h, g = overlap.functions
    assert (f.base_only, f.test_only, f.common, f.combined, f.distance) == (20, 50, 50, 130, 1.0)
    assert (g.test, g.base_only, h.base, h.test_only) == (None, 20, None, 100)
    assert overlap.weights_of(f) == (0.8, 0.5)
    assert [overlap.similarity_of(each) for each in (f, g, h)] == pytest.approx([0.5 * 0.7, 0, 0])
    assert overlap.similarity == pytest.approx(0.5 * 0.7 * 0.65)
    assert overlap.all_functions == overlap.hot_functions == Shares(2, 2, 1)
    assert overlap.hot_lines == Shares(3, 3, 1)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["plain", "contexts"])
def test_each_function_has_the_sums_of_its_lines(seed, kind):
    chance = random.Random(seed)
    base, test = (read(random_profile(chance, kind)) for _ in range(2))
    base_trees, test_trees = trees(base), trees(test)
    overlap = overlap_samples(base, test, no_warning)
    keys = {(tree.name, tree.callers) for tree in base_trees + test_trees}
    assert len(overlap.functions) == len(keys)
    for function in overlap.functions:
        left = {} if function.base is None else line_counts(base_trees[function.base])
        right = {} if function.test is None else line_counts(test_trees[function.test])
        pairs = [(left.get(line, 0), right.get(line, 0)) for line in left | right]
        assert function.base_samples == sum(left.values())
        assert function.test_peak == max(right.values(), default=0)
        assert function.base_only == sum(left[line] for line in left.keys() - right.keys())
        assert function.test_only == sum(right[line] for line in right.keys() - left.keys())
        assert function.common == sum(map(min, pairs))
        assert function.combined == sum(map(max, pairs))
        if function.base_samples and function.test_samples:
            shares = (a / function.base_samples - b / function.test_samples for a, b in pairs)
            assert function.distance == pytest.approx(sum(map(abs, shares)))


@pytest.mark.parametrize("name", ["nested", "promoted", "cs", "probe-nested"])
def test_a_profile_is_wholly_like_its_hashed_copy(name):
    named = source(name)
    hashed = read(write(named, use_md5=True))
    for base, test in ((named, hashed), (hashed, named)):
        overlap = overlap_samples(base, test, no_warning)
        assert (overlap.similarity, overlap.common) == (1.0, overlap.combined)
        assert all(overlap.home_of(function)[0] is named for function in overlap.functions)


def test_a_profile_without_samples_is_like_nothing():
    idle = read(b"f:0:0\n 1: 0\n")
    assert overlap_samples(idle, read(b"f:1:0\n 1: 1\n"), no_warning).similarity == 0


def test_the_deepest_inlinees_are_compared():
    lines = [b"%b1: f:1\n" % (b" " * depth) for depth in range(1, 1001)]
    deep = read(b"f:1:0\n" + b"".join(lines) + b" " * 1001 + b"1: 1\n")
    assert overlap_samples(deep, deep, no_warning).common == 1


@pytest.mark.parametrize(
    ("base", "test"),
    [
        (b"f:0:0\n 1: %d\n 2: 1\n", b"g:0:0\n 1: 0\n#%d"),
        (b"f:0:0\n 1: %d\ng:0:0\n 1: 1\n", b"g:0:0\n 1: 0\n#%d"),
        (b"f:0:0\n 1: %d\n", b"f:0:0\n 2: %d\n"),
    ],
    ids=["one-function", "one-profile", "both-profiles"],
)
def test_a_sum_that_wraps_gets_a_warning(base, test):
    warnings = []
    overlap_samples(read(base % MAX), read(test % MAX), warnings.append)
    assert [warning.code for warning in warnings] == ["sum-overflow"]


@pytest.mark.parametrize(("name", "kind"), [("probe", "probe-based"), ("cs", "CS")])
def test_unlike_kinds_are_refused(name, kind):
    problem = refusal(overlap_samples, source("flat"), source(name), no_warning)
    assert problem.code == "incompatible-kinds"
    assert problem.message.endswith(f"only the test profile is {kind}")
