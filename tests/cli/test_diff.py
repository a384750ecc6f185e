"""`profdata diff`."""

import os
import re
import subprocess
import sys
from collections import Counter

import pytest

import profdata as library
from support import PROFDATA, posix_only
from support.exports import Commands
from support.generated import context_samples, counted_functions, nested_samples
from support.instr import record

if sys.platform != "win32":
    import pty
    import termios

NAMES = [f"f{number}" for number in range(60)]
HOT, WARM = 2**64 - 1, 2**64 - 2
CS = 1 << 60


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


def ir(*records):
    return ":ir\n" + "".join(record(*each) for each in records)


def calling(*targets, hashed=1):
    return ir(("call", hashed, [9], (), {0: [targets]}), ("a", 1, [1]), ("b", 1, [1]))


BASE = ir(
    *(("gone", 1, [50]), ("edited", 1, [100]), ("woke", 1, [0]), ("slept", 1, [30])),
    *(("up", 1, [60, 40]), ("down", 1, [620]), ("same", 1, [100])),
)
TEST = ir(
    *(("new", 1, [140]), ("edited", 2, [220]), ("woke", 1, [40]), ("slept", 1, [0])),
    *(("up", 1, [500, 500]), ("down", 1, [400]), ("same", 1, [200])),
)


def test_the_screenful(do):
    base = do.merged(BASE, "--label=commit=abc", "--label=os=linux")
    test = do.merged(TEST, "--label=commit=def", "--label=os=linux", "--label=host=b")
    assert do.diff(base, test).splitlines() == [
        "Similarity: 40.000%",
        "Stale: 15.000%  (1 function mismatched, 1 gone)",
        f"  base  7 functions, 1,000 counts  {base}",
        f"  test  7 functions, 2,000 counts  {test}",
        "",
        "Labels that differ",
        "  commit  abc -> def",
        "  host    (none) -> b",
        "",
        "Functions: 1 added, 1 removed, 1 hash changed, 1 newly run, 1 no longer run, 1 hotter, "
        "1 colder, 1 unchanged",
        "  Where the hash changed, the compiler will ignore the base.",
        "",
        "   base    test  change   loss                 function",
        " 62.00%  20.00%  -42.00  21.00  colder         down",
        " 10.00%  50.00%  +40.00  20.00  hotter         up",
        " 10.00%  11.00%   +1.00  10.50  hash changed   edited",
        "  5.00%       -   -5.00   5.00  removed        gone",
        "      -   7.00%   +7.00   3.50  added          new",
        "  3.00%       0   -3.00   1.50  no longer run  slept",
        "      0   2.00%   +2.00   1.00  newly run      woke",
    ]
    assert do.diff(base, test, "--top=1").endswith("down\n  and 6 more: see --top or --json\n")
    assert do.diff_json(base, test)["labels"] == {
        "commit": {"base": ["abc"], "test": ["def"]},
        "host": {"base": [], "test": ["b"]},
    }


def test_json_has_every_function_with_hashes_as_strings(do):
    big = 2**64 - 1 - CS
    found = do.diff_json(ir(("f", big, [1, 2]), ("g", 1, [1])), ir(("f", 2, [2**60 + 1])))
    assert found["functions"] == [
        {
            "name": "f",
            "change": "hash-changed",
            "base": {"hash": "0xefffffffffffffff", "count": 3, "share": 0.75},
            "test": {"hash": "0x0000000000000002", "count": 2**60 + 1, "share": 1.0},
            "cause": "hash-changed",
            "loss": 0.875,
            "stale": "hash",
            "stale_count": 3,
        },
        {
            "name": "g",
            "change": "removed",
            "base": {"hash": "0x0000000000000001", "count": 1, "share": 0.25},
            "test": None,
            "cause": "removed",
            "loss": 0.125,
            "stale": None,
            "stale_count": 0,
        },
    ]
    assert len(do.changes(BASE, TEST)) == 8
    assert do.changes(BASE, TEST, "--top=2") == [("down", "colder"), ("up", "hotter")]


def test_a_cold_edit_is_not_buried(do):
    base = ir(*((name, 1, [1000 + at]) for at, name in enumerate(NAMES)), ("edited", 1, [0]))
    test = ir(*((name, 1, [9000 - 99 * at]) for at, name in enumerate(NAMES)), ("edited", 2, [0]))
    screen = do.diff(base, test)
    assert "hash changed  edited" in screen
    assert len(screen.splitlines()) <= 24


@pytest.mark.parametrize("make", [counted_functions, nested_samples, context_samples])
def test_similarity_and_shares_are_those_of_overlap(do, make):
    base, test = do.file(make(1, NAMES)), do.file(make(2, NAMES))
    found, overlap = do.diff_json(base, test), library.overlap(base, test)
    assert found["similarity"] == pytest.approx(overlap.similarity, abs=1e-8)
    for side in ("base", "test"):
        ours, theirs = Counter(), Counter()
        for function in found["functions"]:
            ours[function["name"]] += function[side]["share"] if function[side] else 0
        for function in overlap.functions:
            theirs[function.name.strip("[]")] += getattr(function, f"{side}_share")
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-11)
    shares = [
        [(f[s] or {"share": 0})["share"] for s in ("base", "test")] for f in found["functions"]
    ]
    moves = [abs(after - before) for before, after in shares]
    assert moves == pytest.approx(sorted(moves, reverse=True), abs=1e-11)


@pytest.mark.parametrize("make", [counted_functions, nested_samples, context_samples])
def test_a_longer_run_of_the_same_work_changes_nothing(do, make):
    base = do.file(make(1, NAMES))
    test = do.run("merge", f"--weighted-input=7,{base}")
    screen = do.diff(base, test, "--fail-under=100")
    assert screen.endswith("\nNo function changed its share.\n")


@pytest.mark.parametrize("make", [nested_samples, context_samples])
def test_hashed_names_match_and_take_the_other_profiles_spelling(do, make):
    base, test = make(1, NAMES[:8]), make(2, NAMES[:8])
    named = do.changes(base, test)
    for pair in (do.merged(base, "--use-md5"), test), (base, do.merged(test, "--use-md5")):
        assert sorted(do.changes(*pair)) == sorted(named)


def test_several_hashes_of_one_name_pair_up_by_hash_first(do):
    base = ir(("f", 1, [50]), ("f", 2, [10]), ("f", 3, [40]), ("g", 1, [0]))
    test = ir(("f", 1, [25]), ("f", 4, [50]), ("f", 1, [25]), ("g", 1, [0, 0]))
    found = [
        (
            f["name"],
            f["change"],
            *(f[side] and int(f[side]["hash"], 16) for side in ("base", "test")),
        )
        for f in do.diff_json(base, test)["functions"]
    ]
    assert sorted(found) == [
        ("f", "hash-changed", 3, 4),
        ("f", "removed", 2, None),
        ("f", "unchanged", 1, 1),
        ("g", "hash-changed", 1, 1),
    ]


def test_the_stages_are_compared_apart(do):
    base = ir(("f", 1, [5]), ("f", CS + 1, [5])).replace(":ir", ":csir")
    test = ir(("f", 1, [5]), ("f", CS + 2, [5])).replace(":ir", ":csir")
    assert do.changes(base, test) == [("f", "unchanged")]
    assert do.changes(base, test, "--cs") == [("f", "hash-changed")]


def test_marks_are_not_counts(do):
    base = ir(("f", 1, [5, 5]), ("g", 1, [WARM, 0]), ("h", 1, [10]))
    test = ir(("f", 1, [HOT, 0]), ("g", 1, [WARM, 0]), ("h", 1, [10]))
    assert do.changes(base, test) == [("h", "hotter"), ("f", "mark-changed"), ("g", "unchanged")]
    assert " 50.00%     hot          25.00  mark changed  f\n" in do.diff(base, test)
    found = do.diff_json(base, test)
    assert (found["test"]["count"], found["functions"][1]["test"]["mark"]) == (10, "hot")


def test_a_sum_past_64_bits_is_reported(do, capsys):
    found = do.diff_json(ir(("f", 1, [2**63] * 3)), BASE)
    assert found["base"]["count"] == 2**64 - 1
    assert "[sum-overflow]" in capsys.readouterr().err


def test_a_profile_without_counts(do, capsys):
    found = do.diff_json(":ir\n", BASE)
    assert (found["similarity"], found["changes"]["added"]) == (0, 7)
    assert "Similarity: 0.000%" in do.diff(":ir\n", ":ir\n", "--fail-under=1", status=2)
    assert do.changes("f:0:0\n 1: 0\n", "f:5:0\n 1: 5\n") == [("f", "newly-run")]
    assert capsys.readouterr().err.count("[no-counts]") == 4


def test_counters_of_another_kind_are_reported(do, capsys):
    do.diff(BASE, BASE.removeprefix(":ir\n"))
    assert "in the base (ir) and the test (front-end)" in capsys.readouterr().err


def test_a_function_that_the_other_sample_profile_knows_of_is_not_added(do):
    symbols = do.file("listed\nmain\n")
    base = do.merged("main:9:1\n 1: 5\n 2: inner:4\n  1: 4\n", f"--prof-sym-list={symbols}")
    test = "main:1:1\n 1: 1\ninner:2:0\n 1: 2\nlisted:3:0\n 1: 3\nnew:4:0\n 1: 4\n"
    kinds = {"main": "colder", "new": "added", "listed": "newly-run", "inner": "newly-run"}
    assert dict(do.changes(base, test)) == kinds
    assert dict(do.changes(test, base))["listed"] == "no-longer-run"


def test_a_probe_checksum_is_a_hash(do):
    base, test = (f"f:5:1\n 1: 5\n !CFGChecksum: {checksum}\n" for checksum in (1, 2))
    assert do.changes(base, test) == [("f", "hash-changed")]


def test_a_changed_top_target(do):
    base = calling(("a", 8), ("b", 1))
    assert do.diff_json(base, calling(("a", 1), ("b", 3)))["call_sites"] == [
        {
            "function": "call",
            "site": "0",
            "base": {"target": "a", "count": 8, "calls": 9},
            "test": {"target": "b", "count": 3, "calls": 4},
        }
    ]
    for test in calling(("b", 3), ("a", 3)), calling(("b", 3), hashed=2), calling():
        assert do.diff_json(base, test)["call_sites"] == []
        assert do.diff_json(test, base)["call_sites"] == []


def test_a_changed_top_target_in_an_inlinee(do):
    base, test = (f"f:9:1\n 3: g:9\n  2.1: 9 _Z1av:{n} _Z1bv:5\n" for n in (15, 0))
    assert do.diff(base, test, "--demangle").splitlines()[-4:] == [
        "Call sites whose top target changed: 1",
        "  f:3 @ g, site 2.1 (5 calls)",
        "    was  75%  a()",
        "    now 100%  b()",
    ]


def test_odd_names_survive_json_and_cannot_drive_a_terminal(do):
    name = 'a"\\\x1b[2Jé\udcff'
    test = ir((name, 1, [1]), ("_Z1fi", 1, [2]))
    functions = do.diff_json(":ir\n", test, "--demangle")["functions"]
    assert [(f["name"], f["demangled"]) for f in functions] == [("_Z1fi", "f(int)"), (name, name)]
    assert "\\x1b[2Jé\\xff" in do.diff(":ir\n", test)


def test_stale_is_status_2_and_an_error_is_status_1(do, capsys):
    do.diff(BASE, TEST, "--fail-under=40")
    assert "Similarity" in do.diff(BASE, TEST, "--fail-under", "40.01%", status=2)
    assert "40.000%, is under 40.01%" in capsys.readouterr().err
    base = do.file(BASE)
    for rest in [do.folder / "absent"], [do.file("f:1:1\n 1: 1\n")], [], [base, "--fail-under=nan"]:
        assert not do.run("diff", "--fail-under=99", base, *rest, status=1).exists()


@posix_only("pseudo-terminals")
@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_bars_and_lines_that_fit(do, no_colour):
    files = do.file(BASE.replace("down", "down" * 40)), do.file(TEST)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    environment = os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    subprocess.run([PROFDATA, "diff", *files], stdout=theirs, env=environment, check=True)
    os.write(theirs, b"END\n")
    with open(ours, encoding="utf-8") as terminal:
        screen = "".join(iter(terminal.readline, "END\n"))
    os.close(theirs)
    assert "█" in screen
    assert ("\x1b[" in screen) == (not no_colour)
    assert max(map(len, re.sub("\x1b.*?m", "", screen).splitlines())) == 80


@pytest.mark.parametrize(
    ("base", "test", "noun"),
    [
        ("f:5:1\n 1: 5\n", record("f", 1, [5]), "a sample profile"),
        (BASE, "f:5:1\n 1: 5\n", "an instrumentation profile"),
    ],
)
def test_a_test_of_the_other_family_is_blamed_on_the_base(do, capfd, base, test, noun):
    base, test = do.file(base), do.file(test)
    do.run("diff", base, test, status=1)
    assert f"{base} is {noun}, so {test} must be one too" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("header", "warning"),
    [("", "--cs has no effect on"), (":ir\n", "--cs selects nothing"), (":csir\n", None)],
)
def test_cs_warns_of_a_profile_without_that_stage(do, capfd, header, warning):
    profile = header + record("f", 1 if warning else CS + 1, [5])
    do.diff(profile, profile, "--cs")
    of_diff = capfd.readouterr().err
    do.rows(profile, "--cs")
    for said in (of_diff, capfd.readouterr().err):
        assert warning in said if warning else not said


def test_a_narrow_miss_is_not_rounded_up_to_the_limit(do, capfd):
    base, test = ir(("f", 1, [999_999, 1])), ir(("f", 1, [1, 0]))
    do.diff(base, test, "--fail-under=100", status=2)
    assert "the similarity, 99.999900%, is under 100%" in capfd.readouterr().err
