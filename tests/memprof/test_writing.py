"""The versions and schemas that are written, and the rule for what they cannot hold."""

import pytest

from support import llvm_profdata
from support.memprof import (
    CLANG_22,
    MEMPROF,
    call_sites,
    document,
    layout_of,
    one_context,
    sites,
    totals,
)

LONG = CLANG_22 / "long.memprofraw"
BY_HAND = MEMPROF / "pantry.yaml"
COMBINED = CLANG_22 / "with-counts.memprofdata"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("long", [LONG]),
        ("long.v4", [LONG, "--memprof-version=4"]),
        ("long.v4-full", [LONG, "--memprof-version=4", "--memprof-full-schema"]),
        ("with-counts", [LONG, CLANG_22 / "counts.profraw"]),
        ("with-counts", [COMBINED]),
        ("by-hand", [BY_HAND, "--llvm=22"]),
    ],
)
def test_one_input_gives_llvms_bytes(command, answer, words):
    found = command("merge", command.binary("clang-22"), *words)
    assert found.read_bytes() == (CLANG_22 / f"{answer}.memprofdata").read_bytes()
    assert not command.messages


@pytest.mark.parametrize(
    ("source", "layout"),
    [
        ("clang-14/short.memprofraw", (8, 0, 19)),
        ("rewritten-16/short.memprofraw", (9, 0, 25)),
        ("clang-17/long.memprofraw", (10, 0, 25)),
        # Releases 19 to 21 write this raw version, and all three read section 3.
        ("clang-19/long.memprofraw", (12, 3, 4)),
        ("clang-22/long.memprofraw", (13, 3, 4)),
        ("clang-17/long.memprofdata", (10, 0, 25)),
        ("clang-19/long.v1.memprofdata", (12, 0, 27)),
        ("clang-22/long.yaml", (12, 3, 4)),
        ("clang-22/by-hand.yaml", (12, 4, 4)),
    ],
)
def test_the_default_is_for_the_producer(command, source, layout):
    binary = command.binary(source.partition("/")[0])
    assert layout_of(command("merge", binary, MEMPROF / source)) == layout
    assert not command.messages


@pytest.mark.parametrize(
    ("options", "layout"),
    [
        ("--llvm=15", (8, 0, 19)),
        ("--llvm=16", (9, 0, 25)),
        ("--llvm=18", (11, 0, 25)),
        ("--llvm=19", (12, 0, 27)),
        ("--llvm=20", (12, 3, 4)),
        ("--llvm=23", (14, 3, 4)),
        ("--llvm=19 --memprof-version=2", (12, 2, 4)),
        ("--llvm=21 --memprof-full-schema", (12, 3, 27)),
        ("--memprof-version=1", (12, 1, 27)),
        ("--write-prev-version", (11, 0, 25)),
    ],
)
def test_each_release_gets_its_own_version_and_schema(command, options, layout):
    found = command("merge", command.binary("clang-22"), *options.split(), LONG)
    assert (layout_of(found), command.messages) == (layout, "")
    expected = document((CLANG_22 / "long.yaml").read_text())
    assert call_sites(command.document(found)) == call_sites(expected)
    if layout[2] != 19:
        assert totals(command.document(found)) == totals(expected)


@pytest.mark.parametrize("options", ["--llvm=22 --memprof-version=0", "--memprof-version=5"])
def test_a_version_that_cannot_be_is_an_error(command, options):
    command("merge", *options.split(), CLANG_22 / "long.yaml", status=1)
    assert "MemProf version" in command.messages


@pytest.mark.parametrize(
    ("words", "lost"),
    [
        ([BY_HAND, "--llvm=20"], "the data accesses"),
        ([BY_HAND, "--llvm=20", "--text"], "the data accesses"),
        ([BY_HAND, "--memprof-version=3"], "the callees of call sites"),
        ([COMBINED, "--llvm=14"], "the memory profile"),
        ([COMBINED, "--indexed-version=7"], "the memory profile"),
        ([COMBINED, "--text"], "the memory profile"),
    ],
)
def test_nothing_is_lost_without_leave(command, words, lost):
    assert not command("merge", *words, status=1).exists()
    assert "--allow-loss" in command.messages
    output = command("merge", *words, "--allow-loss")
    assert f"dropped {lost}" in command.messages
    text = command("merge", "--text", output).read_text()
    assert "Callee" not in text and "DataAccess" not in text


def test_histograms_are_missed_only_where_the_schema_has_their_field(command):
    words = ("merge", command.binary("clang-22-histogram"))
    command(*words, MEMPROF / "clang-22-histogram/short.memprofraw")
    assert not command.messages
    command(*words, MEMPROF / "clang-22-histogram/short.memprofraw", "--memprof-full-schema")
    assert "dropped the access histograms" in command.messages


def test_busy_memory_of_llvm_15_does_not_turn_cold_in_a_migration(command):
    busy = one_context(AllocCount=2, TotalAccessCount=8000, TotalSize=16, TotalLifetime=500_000)
    old = command("merge", "--llvm=15", command.file(busy))
    assert not command.messages
    new = command("merge", "--llvm=22", old)
    assert "estimated" in command.messages
    [(_, _, block)] = sites(command.document(new))
    assert block["TotalLifetimeAccessDensity"] == 2 * 100 * 500 // 250


def test_names_of_data_survive_the_text(command):
    names = ["true", "12", "a: b", "it's", "é\u2028\t\x7f", "- x", "#x", "~", 'q"\\']
    listed = ", ".join('"' + "".join(f"\\U{ord(c):08x}" for c in name) + '"' for name in names)
    source = command.file(f"---\nDataAccessProfiles:\n  KnownColdSymbols: [{listed}]\n")
    found = command.document(command("merge", source))
    assert found == {"DataAccessProfiles": {"KnownColdSymbols": sorted(names)}}


@pytest.mark.parametrize("release", ["20", "21", "22"])
def test_each_release_reads_its_text_and_its_sections(command, release):
    def shown(indexed):
        text = llvm_profdata(release, "show", "--memory", indexed).stdout.decode()
        return totals(document(text))

    inputs = (command.binary("clang-22"), f"--llvm={release}", LONG, CLANG_22 / "short.memprofraw")
    expected = totals(command.document(CLANG_22 / "both.memprofdata"))
    text = command("merge", "--text", "--label=team=red", *inputs)
    llvm_profdata(release, "merge", text, "-o", command.folder / "theirs")
    assert shown(command.folder / "theirs") == expected
    assert shown(command("merge", "--label=team=red", *inputs)) == expected
    assert shown(command("merge", "--memprof-version=2", *inputs)) == expected


@pytest.mark.parametrize("functions", [1, 47, 48, 700])
def test_large_tables_and_shared_stacks_are_llvms_bytes(command, functions):
    def frame(number):
        return f"{{Function: f{number}, LineOffset: {number % 3}, Column: 1, IsInlineFrame: no}}"

    def record(number):
        stack = ", ".join(frame(number >> shift) for shift in range(number % 7 + 1))
        site = f"{{Callstack: [{stack}], MemInfoBlock: {{AllocCount: {number}}}}}"
        calls = f"{{Frames: [{frame(number)}], CalleeGuids: [{', '.join('abcdefg')}]}}"
        return f"  - {{GUID: f{number}, AllocSites: [{site}], CallSites: [{calls}]}}\n"

    source = command.file("---\nHeapProfileRecords:\n" + "".join(map(record, range(functions))))
    theirs = command.folder / "theirs"
    llvm_profdata("22", "merge", "--memprof-version=4", source, "-o", theirs)
    assert command("merge", "--llvm=22", source).read_bytes() == theirs.read_bytes()
    shown = llvm_profdata("22", "show", "--memory", theirs).stdout
    assert command("show", theirs).read_bytes() == shown
