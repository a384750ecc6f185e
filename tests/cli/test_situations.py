"""What goes wrong for people who merge profiles, and what they should get."""

import shutil

import pytest

from support import DATA, llvm_profdata, profdata
from support.instr import counters_of, parse, parse_file

SITUATIONS = DATA / "situations"


@pytest.fixture
def enter(monkeypatch):
    def change_to(name):
        monkeypatch.chdir(SITUATIONS / name)
        return sorted(path.name for path in (SITUATIONS / name).glob("*.profraw"))

    return change_to


def expected(name):
    return parse_file(SITUATIONS / name / "expected.proftext")


def test_mixed_toolchains(enter, merge):
    enter("mixed-toolchains")
    indexed = merge.folder / "indexed"
    indexed.write_bytes(merge("raw"))
    found = merge.records(indexed)
    assert found == expected("mixed-toolchains")
    assert sum("score" in name for name, _ in found) == 3


def test_killed_test(enter, merge):
    files = enter("killed-test")
    message = merge.error(*files)
    size = (SITUATIONS / "killed-test/cut-in-counters.profraw").stat().st_size
    needed = (SITUATIONS / "killed-test/whole-1.profraw").stat().st_size
    assert (
        "warning: cut-in-counters.profraw: invalid instrumentation profile data (file header is "
        f"corrupt): the file is cut short in its counters: it has {size} bytes and needs "
        f"at least {needed}"
    ) in message
    assert "error: no profile can be merged: 3 of 6 inputs could not be read; 3 are good" in message
    assert "--failure-mode=all" in message
    for mode in ("all", "warn"):
        assert merge.records(f"-failure-mode={mode}", *files) == expected("killed-test")
    merge.error("-failure-mode=all", "cut-in-names.profraw")


def test_damaged_names(enter, merge):
    assert merge.records("-failure-mode=all", *enter("damaged-names")) == expected("damaged-names")
    assert "warning: huge-length.profraw: " in merge.messages
    assert "warning: long-plain-length.profraw: " in merge.messages


def test_older_consumer(enter, merge, monkeypatch):
    enter("older-consumer")
    assert merge("clang-14.profdata")[8] == 7
    monkeypatch.setenv("PROFDATA_MERGE_OPTIONS", "--llvm=14")
    merge("rewritten-by-22.profdata")
    assert merge.messages == ""
    read_back = llvm_profdata("14", "merge", "-text", merge.output, "-o", "-").stdout
    assert parse(read_back.decode()) == merge.records("clang-14.profdata")


@pytest.mark.parametrize(("release", "version"), [(9, 5), (19, 12), (22, 13)])
def test_index_version_selects_hash(release, version, enter, merge):
    enter("index-version-selects-hash")
    for options in ((), ("--llvm=22",)):
        assert merge(*options, f"clang-{release}.profdata")[8] == version
        assert merge.messages == ""
    merge(
        "-write-prev-version" if release == 22 else "clang-22.profdata", f"clang-{release}.profdata"
    )
    assert "[hashes-unusable]" in merge.messages


def test_one_binary_two_compilers(enter, merge):
    found = merge.records(*enter("one-binary-two-compilers"))
    assert found == expected("one-binary-two-compilers")
    assert merge.messages.startswith("warning: ")


def test_counter_overflow(enter, merge):
    enter("counter-overflow")
    assert counters_of(merge.records("a.proftext", "b.proftext"))["spin"][0] == 2**64 - 3
    assert merge.messages.startswith("b.proftext: spin: counter overflow")


def test_wild_counter(enter, merge):
    enter("counter-overflow")
    found = counters_of(merge.records("-failure-mode=warn", "wild-counter.profraw"))
    (function,) = (name for name, counters in found.items() if 2**60 in counters)
    message = merge.error("wild-counter.profraw")
    assert "excessively large counter value suggests corrupted profile data" in message
    assert function in message
    others = merge.records("-failure-mode=all", "wild-counter.profraw", "a.proftext")
    assert others == merge.records("a.proftext")


@pytest.mark.parametrize("threads", [1, 2])
def test_same_hash_other_length(threads, enter, merge):
    enter("same-hash-other-length")
    first = merge.records("debug.proftext")
    found = merge.records(f"-j={threads}", "debug.proftext", "release.proftext")
    assert counters_of(found)["parse"] == counters_of(first)["parse"]
    (warning,) = (line for line in merge.messages.splitlines() if "parse" in line)
    assert warning.startswith("release.proftext: parse: function basic block count change")
    assert "debug.proftext" in warning


def test_coverage_with_pgo(enter, merge):
    assert merge.records(*enter("coverage-with-pgo"))[":ir"]
    (warning,) = (line for line in merge.messages.splitlines() if line.startswith("warning"))
    assert "coverage.profraw" in warning
    assert "pgo.profraw" in warning


@pytest.mark.parametrize(
    ("arguments", "work"), [(("-f", "weighted.list"), 113), (("@args.rsp",), 111), (("runs",), 111)]
)
def test_input_lists(arguments, work, enter, merge):
    enter("input-lists")
    assert counters_of(merge.records(*arguments))["work"][0] == work


def test_plain_list_on_standard_input():
    folder = SITUATIONS / "input-lists"
    listed = (folder / "plain.list").read_bytes()
    done = profdata("merge", "-text", "-f", "-", stdin=listed, cwd=folder)
    assert counters_of(parse(done.stdout.decode()))["work"][0] == 111


def test_sample_without_flag(enter, merge):
    enter("sample-without-flag")
    binary = merge.folder / "binary"
    binary.write_bytes(merge("monday.afdo", "tuesday.afdo"))
    assert (
        merge("-text", binary)
        == (SITUATIONS / "sample-without-flag/expected.proftext").read_bytes()
    )
    message = merge.error("monday.afdo", "../killed-test/whole-1.profraw")
    assert "monday.afdo is a sample profile" in message
    assert "whole-1.profraw is an instrumentation profile" in message


def test_many_bad_files_are_counted_not_listed(merge):
    for number in range(850):
        shutil.copy(SITUATIONS / "killed-test/cut-in-header.profraw", merge.folder / f"{number}")
    lines = merge.error(merge.folder).splitlines()
    assert len(lines) < 20
    assert any("850 in all" in line for line in lines)


def test_the_output_is_left_out_of_a_directory_but_may_be_named(tmp_path):
    shutil.copy(SITUATIONS / "input-lists/runs/a.proftext", tmp_path)
    output = tmp_path / "total"

    def work(*inputs):
        messages = profdata("merge", "-text", *inputs, "-o", output).stderr
        return counters_of(parse_file(output))["work"][0], b"is the output" in messages

    assert [work(tmp_path), work(tmp_path)] == [(1, False), (1, True)]
    assert work(tmp_path / "a.proftext", output) == (2, False)
