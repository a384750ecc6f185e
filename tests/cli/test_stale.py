"""What `diff` calls stale, and how it ranks."""

import pytest

from support.exports import Commands
from support.generated import context_samples, counted_functions, nested_samples
from support.instr import INSTR, record

NAMES = [f"f{number}" for number in range(30)]
NEVER_RAN = ("idle", 1, [0])


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


def ir(*records):
    return ":ir\n" + "".join(record(*each) for each in records)


def reasons(found):
    return {each["name"]: each["stale"] for each in found["functions"] if each["stale"]}


BASE = ir(
    *(("hash", 1, [1]), ("counters", 1, [2]), ("sites", 1, [4]), ("gone", 1, [8])),
    *(("twice", 1, [16]), ("twice", 2, [32]), ("same", 1, [37])),
)
TEST = [
    *(("hash", 2, [1]), ("counters", 1, [1, 1]), ("sites", 1, [4], (), {1: [[]]})),
    *(("twice", 2, [9]), ("same", 1, [500])),
]


def test_each_reason_and_its_counts(do):
    found = do.diff_json(BASE, ir(*TEST, NEVER_RAN))
    assert reasons(found) == {
        "hash": "hash",
        "counters": "counters",
        "sites": "value-sites",
        "twice": "hash",
        "gone": "gone",
    }
    assert found["stale"] == {
        "share": 0.31,
        "mismatched": {"functions": 4, "count": 23},
        "gone": {"functions": 1, "count": 8},
    }
    assert "value sites changed  sites\n" in do.diff(BASE, ir(*TEST))


def test_a_profile_that_may_be_sparse_cannot_show_that_a_function_is_gone(do):
    sparse = do.merged(ir(*TEST, NEVER_RAN), "--sparse")
    stale = do.diff_json(BASE, sparse)["stale"]
    assert (stale["share"], stale["gone"]) == (0.23, None)
    raw = INSTR / "raw/v10-clang22-ir.profraw"
    assert do.diff_json(BASE, raw)["stale"]["share"] == 1


def test_the_gate(do, capsys):
    do.diff(BASE, ir(*TEST), "--max-stale=23")
    do.diff(BASE, ir(*TEST), "--max-stale=22.9%", status=2)
    assert "the stale share, 23.000%, is over 22.9%" in capsys.readouterr().err
    tiny = ir(("f", 1, [1]), ("g", 1, [10**15]))
    assert "Stale: <0.001%" in do.diff(tiny, ir(("f", 2, [1])), "--max-stale=0", status=2)


def test_the_text_has_the_share_if_it_is_above_0_or_asked_for(do):
    assert "Stale" not in do.diff(BASE, BASE)
    assert "Stale: 0.000%" in do.diff(BASE, BASE, "--max-stale=5")


def probed(outer, inner):
    inlinee = f" 2: g:30\n  1: 30\n  !CFGChecksum: {inner}\n"
    return f"f:40:1\n 1: 10\n{inlinee} !CFGChecksum: {outer}\nh:60:1\n 1: 60\n !CFGChecksum: 9\n"


@pytest.mark.parametrize(
    ("test", "share", "reason"),
    [
        (probed(1, 2), 0, None),
        (probed(5, 2), 0.4, "hash"),
        (probed(1, 5), 0.3, "inlinee"),
        ("g:1:1\n 1: 1\n !CFGChecksum: 5\n", 0.3, "inlinee"),
        ("g:1:1\n 1: 1\n !CFGChecksum: 2\n", 0, None),
    ],
)
def test_samples_are_stale_by_the_checksums_of_functions_and_inlinees(test, share, reason, do):
    found = do.diff_json(probed(1, 2), test)
    assert (found["stale"]["share"], reasons(found).get("f")) == (share, reason)
    assert found["stale"]["gone"] is None


def test_a_gate_that_cannot_fail_says_so(do, capsys):
    do.diff("f:1:1\n 1: 1\n", "g:1:1\n 1: 1\n", "--max-stale=0")
    assert "--max-stale has no effect on samples without probes" in capsys.readouterr().err


def test_a_function_whose_count_is_unchanged_is_not_hotter(do):
    base, test = (
        ir(("cause", 1, [900]), ("idle", 1, [100])),
        ir(("cause", 1, [9]), ("idle", 1, [100])),
    )
    screen = do.diff(base, test)
    assert "Functions: 1 colder, 1 same count" in screen
    assert "hotter" not in screen
    assert dict(do.changes(base, test))["idle"] == "hotter"


@pytest.mark.parametrize(
    "make",
    [
        lambda first, second: ir(("f", 1, [first, second]), ("g", 1, [10])),
        lambda first, second: f"f:10:0\n 1: {first}\n 2: {second}\ng:10:0\n 1: 10\n",
    ],
)
def test_counts_that_move_within_a_function_are_listed(make, do):
    assert do.diff(make(9, 1), make(1, 9)).endswith("  40.00  shifted  f\n")


@pytest.mark.parametrize("make", [counted_functions, nested_samples, context_samples])
def test_the_losses_are_what_the_similarity_lacks(make, do):
    found = do.diff_json(make(1, NAMES), make(2, NAMES))
    losses = [each["loss"] for each in found["functions"]]
    assert sum(losses) == pytest.approx(1 - found["similarity"], abs=1e-7)
    assert not any(each["loss"] for each in found["functions"] if each["cause"] == "unchanged")
