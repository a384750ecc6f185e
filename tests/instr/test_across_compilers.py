"""One program's profiles from several compilers: merged, compared and described."""

import json

import pytest

import profdata
from support import DATA
from support.exports import Commands
from support.instr import INSTR, counters_of, record

WIDE = 0x929F053B55CC7C5C
NARROW = WIDE & 2**60 - 1
RAW = INSTR / "raw"


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


def spelled(mark, hashed=1):
    traces = f":temporal_prof_traces\n1\n1\n1\nmain,a.c{mark}f,\n"
    calls = record("main", 1, [1], sites={0: [[(f"a.c{mark}f", 3)]]})
    return f":ir\n{traces}{calls}{record(f'a.c{mark}f', hashed, [3])}"


@pytest.mark.parametrize(
    ("options", "mark"), [(["--llvm=19"], ";"), (["--llvm=17"], ":"), (["-j=2"], ":")]
)
def test_both_spellings_are_one_function(options, mark, merge):
    found = merge.records(*options, merge.file("a", spelled(":")), merge.file("b", spelled(";")))
    assert counters_of(found) == {"main": [2], f"a.c{mark}f": [6]}
    assert found["main", 1][2] == {0: [{f"a.c{mark}f": 6}]}
    assert found[":temporal_prof_traces"][1] == [(1, f"main,a.c{mark}f,")] * 2


def test_real_runs_of_clang_14_and_19_have_each_function_once(merge):
    older, newer = RAW / "v08-clang14-ir.profraw", RAW / "v10-clang19-ir.profraw"
    assert (
        counters_of(merge.records(older, newer)).keys() == counters_of(merge.records(newer)).keys()
    )
    once, twice = (counters_of(merge.records(*each)) for each in ([newer], [older, newer]))
    assert twice["values.c;negate"] == [2 * count for count in once["values.c;negate"]]


def test_an_old_indexed_version_may_hold_the_newer_spelling(merge, do):
    older, newer = RAW / "v08-clang14-ir.profraw", RAW / "v10-clang19-ir.profraw"
    indexed = do.merged(newer, "--indexed-version=7")
    assert merge.records("--llvm=19", older, indexed) == merge.records("--llvm=19", older, newer)


def test_twins_with_other_hashes_share_the_name(merge):
    files = merge.file("a", spelled(":", 1)), merge.file("b", spelled(";", 2))
    assert {("a.c;f", 1), ("a.c;f", 2)} < merge.records("--llvm=19", *files).keys()


def test_front_end_names_keep_their_colon(merge):
    front_end = merge.file("fe", record("a.c:f", 7, [1]))
    assert ("a.c:f", 7) in merge.records(front_end, merge.file("semi", record("a.c;f", 7, [1])))
    files = front_end, merge.file("a", spelled(":")), merge.file("b", spelled(";"))
    found = merge.records("--llvm=19", *files)
    assert (found["a.c:f", 7][0], found["a.c;f", 1][0]) == ([1], [6])
    again = merge.file("again", merge.output.read_text())
    assert merge.records("--llvm=19", again) == found


def test_a_profile_is_like_its_form_for_an_older_release(do):
    newer = RAW / "v10-clang22-ir.profraw"
    older = do.merged(newer, "--llvm=14")
    for pair in (newer, older), (older, newer):
        found = do.diff_json(*pair)
        assert (found["similarity"], found["call_sites"]) == (1, [])
        assert {function["change"] for function in found["functions"]} == {"unchanged"}
        assert profdata.overlap(*pair).value_similarity["indirect_call"] == pytest.approx(1)
        assert "Edge profile overlap: 100.000%" in do.run("overlap", *pair).read_text()


def test_hashes_that_clang_22_cuts_short_match(do):
    files = [RAW / f"v10-clang{release}-fe-hashes.profraw" for release in (19, 22)]
    for pair in files, files[::-1]:
        found = do.diff_json(*pair)
        assert (found["similarity"], found["stale"]["share"]) == (1, 0)
        assert any(each["base"]["hash"] != each["test"]["hash"] for each in found["functions"])
        assert "Edge profile overlap: 100.000%" in do.run("overlap", *pair).read_text()


@pytest.mark.parametrize(
    ("header", "other"), [("", WIDE ^ 1 << 63 | 1 << 62), ("", NARROW + 1), (":ir\n", NARROW)]
)
def test_other_differences_of_a_hash_do_not(header, other, do):
    base, test = (header + record("f", hashed & ~(1 << 60), [1]) for hashed in (WIDE, other))
    assert do.changes(base, test) == [("f", "hash-changed")]


def test_several_hashes_from_different_compilers_are_counted_and_listed(merge, do):
    files = [RAW / f"v10-clang{release}-fe-hashes.profraw" for release in (19, 22)]
    merge(*files)
    assert "more than one hash for 1 function," in merge.messages
    assert "not affected" not in merge.messages
    (found,) = map(json.loads, do.run("info", "--json", merge.output).read_text().splitlines())
    (function,) = found["several_hashes"]
    assert (
        len({int(hashed) % 2**60 for hashed in function["hashes"]}) == 1 < len(function["hashes"])
    )
    assert function["function"] in do.run("info", merge.output).read_text()
    merge("--text", DATA / "situations/mixed-toolchains/raw")
    assert "[several-hashes]" in merge.messages


def test_two_programs_of_one_compiler_may_both_have_a_main(merge):
    found = merge.records(RAW / "v09-clang18-fe-hashes.profraw", RAW / "v09-clang18-mcdc.profraw")
    assert [name for name, _ in found].count("main") == 2
    assert merge.messages == ""


@pytest.mark.parametrize("encoding", ["--binary", "--text"])
@pytest.mark.parametrize(
    ("source", "release", "warns"),
    [("v08-clang14", 17, False), ("v08-clang14", 19, True), ("v10-clang22", 18, True)],
)
def test_an_ir_profile_for_another_release_draws_one_line(source, release, warns, encoding, merge):
    merge(encoding, f"--llvm={release}", RAW / f"{source}-ir.profraw")
    assert ["[consumer-mismatch]" in line for line in merge.messages.splitlines()] == [True] * warns


@pytest.mark.parametrize(("older", "warns"), [("v08-clang14", True), ("v10-clang19", False)])
def test_ir_profiles_of_two_releases_are_indexed_for_the_newer(older, warns, merge):
    merge(RAW / f"{older}-ir.profraw", RAW / "v10-clang22-ir.profraw")
    assert ("from LLVM 14 to 17 is written for 19" in merge.messages) == warns
    assert bool(merge.messages) == warns


def test_our_own_indexed_file_is_not_taken_for_another_compiler_s(merge, do):
    merge("--llvm=22", do.merged(RAW / "v10-clang22-ir.profraw"))
    assert merge.messages == ""
