"""`info` and `export` of memory profiles, and the commands that are not for them."""

import json
import re
import shutil

import pytest

from support import PROFDATA, ROOT, run, tool
from support.memprof import CLANG_22, MEMPROF, guid, layout_of

LONG = CLANG_22 / "long.memprofraw"
COMBINED = CLANG_22 / "with-counts.memprofdata"
# Allocations and bytes of `pantry 20`.
STACKS = {
    "main;_Z12winter_storev;_Z5shelfi": (1, 8 * 8192),
    "main;_Z11daily_breadi;_Z5shelfi": (20, sum(8 * (8 + n % 4) for n in range(20))),
    "main;_Z8preservev;_Z12labelled_jari;_Z3jari": (1, 30008),
    "main;_ZL5snacki;_Z12labelled_jari;_Z3jari": (20, sum(24 + 16 * (n % 3) for n in range(20))),
    "main;_ZL5snacki": (20, 20 * 24),
}


def folded(command, *words):
    lines = command("export", "--format=folded", *words).read_text().splitlines()
    return {stack: int(count) for stack, _, count in (line.rpartition(" ") for line in lines)}


@pytest.mark.parametrize("source", [LONG, CLANG_22 / "long.memprofdata", COMBINED])
def test_stacks_by_bytes_and_by_allocations(command, source):
    words = ("--memory", command.binary("clang-22"), source)
    assert folded(command, *words) == {stack: size for stack, (_, size) in STACKS.items()}
    assert folded(command, "--by=allocations", *words) == {s: n for s, (n, _) in STACKS.items()}


def test_without_a_binary_functions_are_their_guids(command):
    found = folded(command, CLANG_22 / "long.memprofdata")
    assert found[f"0x{guid('main'):016x};0x{guid('_ZL5snacki'):016x}"] == 480
    assert "--profiled-binary" in command.messages


@pytest.mark.parametrize(("by", "column"), [("allocations", 0), ("bytes", 1)])
def test_pprof_reads_both_measures(command, by, column):
    path = command("export", "--format=pprof", f"--by={by}", command.binary("clang-22"), LONG)
    pprof = (tool("go", "1.24", "go"), "tool", "pprof", "-symbolize=none")
    raw = run(*pprof, "-raw", path).stdout.decode()
    types = ["alloc_objects/count", "alloc_space/bytes"]
    types[column] += "[dflt]"
    assert " ".join(types) in raw
    samples = re.findall(r"^ +(\d+) +(\d+): ", raw, re.MULTILINE)
    assert sorted((int(n), int(size)) for n, size in samples) == sorted(STACKS.values())


@pytest.mark.parametrize(
    ("by", "total"), [("bytes", "98,328 bytes"), ("allocations", "62 allocations")]
)
def test_a_flame_graph_counts_what_was_asked_for(command, by, total):
    picture = command("export", "--format=svg", f"--by={by}", command.binary("clang-22"), LONG)
    assert total in picture.read_text() and "_Z12winter_storev" in picture.read_text()


def test_a_flame_graph_compares_two_raw_files(command):
    runs = (CLANG_22 / "short.memprofraw", LONG)
    picture = command(
        "export", "--format=svg", "--by=allocations", command.binary("clang-22"), *runs
    )
    assert "23 allocations (100.00%) \u2192 62 allocations" in picture.read_text(encoding="utf-8")


def test_info_describes_each_profile_of_a_file(command):
    lines = command("info", "--json", COMBINED).read_text().splitlines()
    counts, memory = (row for row in map(json.loads, lines) if row["type"] == "profile")
    assert (counts["family"], counts["functions"], "memory" in counts) == ("instr", 6, False)
    assert (memory["family"], memory["functions"], memory["version"]) == ("memory", 8, 13)
    allocations, size = map(sum, zip(*STACKS.values(), strict=True))
    assert memory["memory"] == {
        "section_version": 3,
        "contexts": 5,
        "cold_contexts": 2,
        "allocations": allocations,
        "bytes": size,
    }


def test_info_says_who_reads_an_old_section(command):
    text = command("info", MEMPROF / "clang-17/long.memprofdata").read_text()
    assert re.search(r"read by: +LLVM 17 to 19\n", text)
    assert re.search(r"contexts: +5\n", text)


def test_info_checks_a_raw_file_without_its_binary(command):
    text = command("info", LONG).read_text()
    assert "raw memory profile, version 5" in text and re.search(r"state: +whole", text)
    assert re.search(r"binary ID: +591f09c85c8332c64dfd6288aa9ff7d0f628a60c", text)
    assert "cold contexts" not in text
    assert re.search(r"cold: +2\n", command("info", command.binary("clang-22"), LONG).read_text())
    assert (
        "truncated" in command("info", command.file(LONG.read_bytes()[:999]), status=1).read_text()
    )


@pytest.mark.parametrize("words", [["show"], ["export", "--format=csv"], ["diff", COMBINED]])
def test_a_report_on_the_counts_says_that_there_is_more(command, words):
    assert command(*words, COMBINED).stat().st_size
    assert "also holds a memory profile" in command.messages


@pytest.mark.parametrize(
    "words",
    [
        ["show", "--instr"],
        ["show", "--json"],
        ["order"],
        ["export", "--format=csv"],
        ["diff", COMBINED],
        ["overlap", CLANG_22 / "long.yaml"],
    ],
)
def test_what_has_no_meaning_for_memory_is_an_error(command, words):
    assert not command(*words, CLANG_22 / "long.memprofdata", status=1).exists()
    assert re.search("memory profile|MemProf", command.messages)


def test_the_commands_in_the_manual_work(tmp_path):
    shutil.copy(MEMPROF / "pantry.cpp", tmp_path)
    shutil.copy(MEMPROF / "clang-17/long.memprofdata", tmp_path / "old.memprofdata")
    page = (ROOT / "docs" / "memory-profiles.md").read_text(encoding="utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    script = script.replace("clang++", f"{tool('clang', 22, 'clang')} --driver-mode=g++")
    done = run("bash", "-ec", re.sub("(?m)^profdata", str(PROFDATA), script), cwd=tmp_path)
    assert (b"main;_ZL5snacki 648\n" in done.stdout, done.stderr) == (True, b"")
    assert layout_of(tmp_path / "new.memprofdata") == (13, 3, 4)


def test_label_needs_no_binary_to_say_that_a_raw_file_has_none():
    assert run(PROFDATA, "label", "--json", LONG).stdout == b"{}\n"
