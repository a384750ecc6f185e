"""The figures of an overlap, against exact arithmetic."""

import random
from fractions import Fraction

import pytest

from profdata._instr.model.functions import Function, build_records
from profdata._instr.model.overlap import Figures
from profdata._instr.model.profile import InstrModel
from profdata._instr.ops.overlap import overlap


def compared(base, test):
    base, test = (InstrModel((build_records(functions),)) for functions in (base, test))
    return overlap(base, test, lambda warning: pytest.fail(str(warning)))


def test_each_function_has_an_outcome():
    result = compared(
        [
            Function(b"same", 1, [1, 3], sites={1: [[(8, 1), (16, 1)]]}),
            Function(b"rehashed", 1, [2]),
            Function(b"idle", 1, [1]),
            Function(b"gone", 1, [1]),
        ],
        [
            Function(b"same", 1, [2, 2], sites={1: [[(16, 5)]]}),
            Function(b"rehashed", 2, [1]),
            Function(b"idle", 1, [0]),
            Function(b"new", 1, [3]),
        ],
    )
    assert result.edges == Figures(8, 8, 3 / 8, mismatched=1 / 8, only_in_test=3 / 8)
    assert result.values == {1: Figures(2, 5, 0.5)}
    assert set(result.tally.values()) == {1}
    assert [(each.name, each.outcome, each.edges) for each in result.functions()] == [
        (b"idle", "idle", Figures(1, 0, 0)),
        (b"new", "only-in-test", Figures(0, 3, 0)),
        (b"rehashed", "mismatched", Figures(0, 1, 0)),
        (b"same", "matched", Figures(4, 4, 0.75)),
        (b"gone", "only-in-base", Figures(1, 0, 0)),
    ]


@pytest.mark.parametrize("bits", [2, 20, 63])
def test_overlap_is_the_sum_of_the_smaller_shares(bits):
    chance = random.Random(bits)
    base, test = (
        {
            b"f%d" % number: [chance.getrandbits(bits) for _ in range(5)]
            for number in chance.sample(range(40), 30)
        }
        for _ in range(2)
    )
    base_sum, test_sum = (sum(map(sum, side.values())) for side in (base, test))
    expected = sum(
        min(Fraction(a, base_sum), Fraction(b, test_sum))
        for name in base.keys() & test.keys()
        for a, b in zip(base[name], test[name], strict=True)
    )
    sides = [[Function(name, 1, counts) for name, counts in side.items()] for side in (base, test)]
    assert compared(*sides).edges[:3] == pytest.approx((base_sum, test_sum, float(expected)))
    assert compared(*reversed(sides)).edges.overlap == pytest.approx(float(expected))


def test_empty_profiles_have_no_overlap():
    assert compared([], []).edges == Figures(0, 0, 0)
    assert compared([], [Function(b"f", 1, [2])]).edges == Figures(0, 2, 0, only_in_test=1)
