"""`show` for instrumentation profiles."""

import json
import random
import sys
from pathlib import Path

import pytest

from profdata._cli.main import main
from profdata._cli.options.show import ShowArguments
from support import profdata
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

DETAILS = [
    *("-all-functions", "-counts", "-ic-targets", "-memop-sizes", "-show-vtables"),
    *("-detailed-summary", "-binary-ids", "-profile-version", "-temporal-profile-traces"),
]
RANKING = ["-topn=3", "-hot-func-list"]


@pytest.mark.parametrize("name", READ_BY_22)
def test_every_fixture_is_shown_as_llvm_shows_it(capfdbinary, name):
    # LLVM ranks the freed names of a raw file's earlier modules, and when it reads text it gives
    # a record without a bitmap that of the record before.
    ranking = [] if name.endswith("shared.profraw") else RANKING
    assert_like_llvm(capfdbinary, "show", INSTR / name, *DETAILS, *ranking)
    if name != "text/mcdc.proftext":
        assert_like_llvm(capfdbinary, "show", INSTR / name, "-text", "-all-functions")
    if "cs." in name:
        assert_like_llvm(capfdbinary, "show", INSTR / name, "-showcs", *DETAILS, *RANKING)


@pytest.mark.parametrize("seed", range(12))
def test_flags_combine_as_in_llvm(capfdbinary, tmp_path, seed):
    chance = random.Random(seed)
    path = random_profile(chance, tmp_path, "profile")
    for _ in range(8):
        cutoffs = f"-detailed-summary-cutoffs=999000,{chance.randrange(10**6)}"
        common = [*DETAILS, *RANKING, "-function=f1", "-value-cutoff=7", cutoffs]
        flags = [flag for flag in common if chance.random() < 0.5]
        rare = ["-text", "-covered", "-list-below-cutoff", "-showcs"]
        flags += [flag for flag in rare if chance.random() < 0.25]
        assert_like_llvm(capfdbinary, "show", path, *flags)


@pytest.mark.parametrize(
    "flags",
    [
        ["-show-format=yaml"],
        ["-topn=4294967296"],
        ["-detailed-summary-cutoffs=1,,2"],
        ["-sample"],
        ["second-file"],
    ],
)
def test_refusals_are_llvms(capfdbinary, flags):
    path = INSTR / "indexed/v13-llvm22-ir.profdata"
    assert ours(capfdbinary, "show", path, *flags, status=1)[0] == b""
    assert_like_llvm(capfdbinary, "show", path, *flags)


def test_counts_are_no_memory_profile(capfdbinary):
    assert (
        "bad magic" in ours(capfdbinary, "show", "-memory", INSTR / "text/ir.proftext", status=1)[1]
    )


def test_a_version_that_llvm_22_refuses_is_shown_like_its_text(capfdbinary):
    path = INSTR / "raw/v04-clang9-fe.profraw"
    shown, expected = (
        ours(capfdbinary, "show", "-all-functions", "-counts", each)[0]
        for each in (path, f"{path}.expected.proftext")
    )
    assert b"Block counts" in shown
    assert sorted(shown.splitlines()) == sorted(expected.splitlines())


def test_nothing_follows_the_binary_ids():
    done = profdata("show", "--binary-ids", INSTR / "raw/v10-clang22-build-id.profraw")
    assert done.stdout.endswith(b"Binary IDs: \n0123456789abcdef0a1b2c\n")
    assert done.stderr == b""


def test_ranking_names_the_functions_of_every_module(capfdbinary):
    out, _ = ours(capfdbinary, "show", "-topn=9", INSTR / "raw/v10-clang22-shared.profraw")
    assert b"  library_user.c;helper, max count = 16\n  main, max count = 12\n" in out


def test_a_record_does_not_inherit_a_bitmap(capfdbinary):
    out, _ = ours(capfdbinary, "show", "-text", "-function=plain", INSTR / "text/mcdc.proftext")
    assert out == b"plain\n# Func Hash:\n24\n# Num Counters:\n1\n# Counter Values:\n5\n\n"


def test_a_total_that_wraps_draws_a_warning_and_is_whole_in_json(capfdbinary, tmp_path):
    path = profile(tmp_path, record("f", 1, [2**63, 2**63, 5]))
    out, err = ours(capfdbinary, "show", path)
    assert b"Total count: 5\n" in out
    assert f"add up to {2**64 + 5}" in err
    assert as_json(capfdbinary, path)["summary"]["total"] == 2**64 + 5


def test_the_hot_threshold_needs_no_cutoff_of_its_own(capfdbinary, tmp_path):
    path = profile(tmp_path, record("hot", 1, [1000]), record("cold", 1, [1]))
    out, _ = ours(capfdbinary, "show", "-hot-func-list", "-detailed-summary-cutoffs=5", path)
    assert out.endswith(b"# Hot count threshold: 1000\nhot\n")


@pytest.mark.parametrize("command", ["show", "overlap"])
def test_a_report_never_replaces_its_profile(capfdbinary, tmp_path, command):
    path = profile(tmp_path, record("f", 1, [1]))
    before = path.read_bytes()
    link = Path.hardlink_to if sys.platform == "win32" else Path.symlink_to
    link(tmp_path / "link", path)
    inputs = [path] * (2 if command == "overlap" else 1)
    _, err = ours(capfdbinary, command, *inputs, "-o", tmp_path / "link", status=1)
    assert "cannot be the same as the output" in err
    assert path.read_bytes() == before


def test_demangling_covers_targets_and_the_filter(capfdbinary, tmp_path):
    calls = [[("a.cc;_ZL3barv", 4)]]
    path = profile(tmp_path, record("_ZN2ns3fooEi", 1, [4], calls), record("main", 1, [1]))
    for text in ("ns::foo", "3fooE"):
        out, _ = ours(capfdbinary, "show", "--demangle", "-ic-targets", "-function", text, path)
        assert out.startswith(b"Counters:\n  ns::foo(int):\n")
        assert b"[  0, a.cc;bar(),          4 ]" in out
        assert b"Functions shown: 1\n" in out


@pytest.mark.parametrize("flag", ["--demangle", "--json"])
def test_the_text_format_stays_a_profile(capfdbinary, flag):
    _, err = ours(capfdbinary, "show", "-text", flag, INSTR / "text/ir.proftext", status=1)
    assert "cannot be combined" in err


def test_uniform_and_divergent_blocks_are_marked(capfdbinary):
    path = INSTR / "synthesized/v14-uniform.profdata"
    out, _ = ours(capfdbinary, "show", "-all-functions", "-counts", path)
    document = as_json(capfdbinary, path)
    marked = [function for function in document["functions"] if "uniformity" in function]
    assert marked
    first_block = 0 if document["instrumentation"] == "ir" else 1
    for function in marked:
        blocks = range(first_block, len(function["counts"]))
        marks = ("DU"[function["uniformity"][block // 8] >> block % 8 & 1] for block in blocks)
        assert f"    Block uniformity: [{', '.join(marks)}]\n".encode() in out


def as_json(capfdbinary, *arguments):
    return json.loads(ours(capfdbinary, "show", "--show-format=json", *arguments)[0].decode())


def test_the_json_schema(capfdbinary, tmp_path):
    path = profile(
        tmp_path,
        record("_Z1fv", MAX - 2**60, [3, 9], [[("** External Symbol **", 2)], []], [[(8, 1)]]),
        record('é"\udcff', 1, [MAX, 0]),
        header=":ir\n:entry_first\n:temporal_prof_traces\n1\n4\n2\n_Z1fv,\n",
    )
    assert as_json(capfdbinary, path, "-detailed-summary-cutoffs=500000") == {
        "schema_version": 1,
        "encoding": "text",
        "version": None,
        "instrumentation": "ir",
        "flags": ["entry-first", "temporal"],
        "labels": {},
        "binary_ids": [],
        "summary": {
            "functions": 1,
            "counters": 2,
            "total": 12,
            "max_function_count": 3,
            "max_internal_count": 9,
            "percentiles": [{"cutoff": 500000, "min_count": 9, "counters": 1}],
        },
        "traces": [
            {"weight": 2, "functions": [{"name": "_Z1fv", "name_hash": "0x29253193c28d4fe2"}]}
        ],
        "traces_seen": 4,
        "functions": [
            {
                "name": "_Z1fv",
                "hash": "0xefffffffffffffff",
                "counts": [3, 9],
                "value_sites": {
                    "indirect_call": [
                        [{"name": None, "name_hash": "0x0000000000000000", "count": 2}],
                        [],
                    ],
                    "memop_size": [[{"value": 8, "count": 1}]],
                },
            },
            {"name": 'é"\udcff', "hash": "0x0000000000000001", "counts": [MAX, 0], "pseudo": "hot"},
        ],
    }
    function = as_json(capfdbinary, path, "--demangle")["functions"][0]
    assert (function["name"], function["demangled"]) == ("_Z1fv", "f()")


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ([], "idle cool hot warm"),
        (["-function=o"], "cool hot"),
        (["-covered"], "cool hot warm"),
        (["-value-cutoff=500"], "hot warm"),
        (["-value-cutoff=500", "-list-below-cutoff"], "idle cool"),
        (["-topn=3"], "hot warm cool"),
        (["-hot-func-list"], "hot warm"),
        (["-showcs"], "inlined"),
    ],
)
def test_json_honours_the_selection(capfdbinary, tmp_path, flags, names):
    counts = {"idle": 0, "cool": 1, "hot": 900, "warm": 500}
    records = [record(name, 1, [0, count]) for name, count in counts.items()]
    path = profile(tmp_path, *records, record("inlined", 2**60, [1]), header=":csir\n")
    functions = as_json(capfdbinary, path, *flags)["functions"]
    assert [function["name"] for function in functions] == names.split()


def _flags_of_instr_reports():
    values = {"function": "=a", "topn": "=2", "value-cutoff": "=2", "show-format": "=json"}
    return [
        f"--{option.name}{values.get(option.name, '')}"
        for option in ShowArguments.options
        if option.name in values or (option.value is None and not option.is_switch)
        if option.family in (None, "instr") and not option.refusal
    ]


@pytest.mark.parametrize("flag", _flags_of_instr_reports())
def test_no_report_changes_when_the_reader_leaves_names_out(capfdbinary, monkeypatch, flag):
    paths = sorted(INSTR.glob("indexed/*llvm22*"))
    assert len(paths) > 3
    usual = [ours(capfdbinary, "show", path, "--value-cutoff=9", flag) for path in paths]
    monkeypatch.setattr(ShowArguments, "prints_names", True)
    assert usual == [ours(capfdbinary, "show", path, "--value-cutoff=9", flag) for path in paths]


@pytest.mark.parametrize("input_sizes", ["usual", "large"], indirect=True)
def test_a_summary_still_checks_the_hash_of_every_name(tmp_path, capsys, merge):
    text = "".join(f"function{number}\n1\n1\n1\n" for number in range(300))
    whole = merge(merge.file("text", text))
    for name in (b"function17\1", b"function299"):
        (tmp_path / "bad").write_bytes(whole.replace(name, b"F" + name[1:]))
        assert main(["show", str(tmp_path / "bad")]) == 1
        assert "does not have the hash stored with it" in capsys.readouterr().err
