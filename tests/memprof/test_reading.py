"""Files of real toolchains give the records that their own llvm-profdata finds."""

import re
import shutil

import pytest

from profdata._memprof.model.versions import RAW_VERSIONS, SECTION_VERSIONS
from support.memprof import (
    CLANG_22,
    MEMPROF,
    call_sites,
    document,
    guid,
    layout_of,
    one_context,
    sites,
    totals,
    unpacked_binary,
)

LIBRARY = "clang-22-library"
LONG = CLANG_22 / "long.memprofraw"


def stacks_by_name(listing):
    records = document(listing.read_text())["MemprofProfile"]["Records"]
    stacks = (site["Callstack"] for record in records for site in record.get("AllocSites", ()))
    return {tuple(frame["SymbolName"] for frame in stack) for stack in stacks}


PANTRY = {
    ("_Z5shelfi", "_Z12winter_storev", "main"),
    ("_Z5shelfi", "_Z11daily_breadi", "main"),
    ("_Z3jari", "_Z12labelled_jari", "_Z8preservev", "main"),
    ("_Z3jari", "_Z12labelled_jari", "_ZL5snacki", "main"),
    ("_ZL5snacki", "main"),
}


def test_every_version_has_a_fixture():
    raw = {path.read_bytes()[8] for path in MEMPROF.glob("*/*.memprofraw")}
    sections = {layout_of(path)[1] for path in MEMPROF.glob("*/*.memprofdata")}
    assert (raw, sections) == (set(RAW_VERSIONS), set(SECTION_VERSIONS))


@pytest.mark.parametrize(
    "answer",
    sorted(MEMPROF.glob("*/*.show.txt")),
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_a_raw_file_is_listed_as_llvm_lists_it(command, answer):
    raw = answer.with_name(answer.name.replace("show.txt", "memprofraw"))
    found = command("show", "--memory", command.binary(answer.parent.name), raw).read_text()
    # LLVM prints an address of its own heap there.
    expected = re.sub(r"AccessHistogram: \d+", "AccessHistogram: 0", answer.read_text())
    if not expected.startswith("---"):  # Releases before 21 print no summary.
        found = found[found.index("MemprofProfile:") :]
    if "AccessHistogram" not in expected:
        found = re.sub(r" +AccessHistogram.*\n", "", found)
    assert found == expected
    assert not command.messages


@pytest.mark.parametrize("fixture", ["clang-14", "rewritten-16"])
def test_without_build_ids_the_runtime_is_still_left_out(command, fixture):
    raw = MEMPROF / fixture / "short.memprofraw"
    assert stacks_by_name(command("show", command.binary(fixture), raw)) == PANTRY


@pytest.mark.parametrize("name", ["long", "long.v4-full", "by-hand"])
def test_an_indexed_file_is_shown_as_llvm_shows_it(command, name):
    expected = (CLANG_22 / f"{name}.yaml").read_text()
    assert command("show", "--memory", CLANG_22 / f"{name}.memprofdata").read_text() == expected
    assert command("show", CLANG_22 / f"{name}.memprofdata").read_text() == expected


@pytest.mark.parametrize(
    "name", ["clang-17/long", *(f"clang-19/long.v{n}" for n in range(4)), "clang-22/long.v2"]
)
def test_every_section_holds_what_its_raw_file_does(command, name):
    fixture = name.partition("/")[0]
    raw = command.document(command.binary(fixture), MEMPROF / fixture / "long.memprofraw")
    indexed = command.document(MEMPROF / f"{name}.memprofdata")
    assert (totals(indexed), call_sites(indexed)) == (totals(raw), call_sites(raw))
    if layout_of(MEMPROF / f"{name}.memprofdata")[1] < 2:
        assert sorted(sites(indexed), key=repr) == sorted(sites(raw), key=repr)


def test_frames_in_a_shared_library_are_kept(command):
    both = command.binary(LIBRARY), command.binary(LIBRARY, "library")
    listing = command("show", *both, MEMPROF / LIBRARY / "short.memprofraw")
    assert stacks_by_name(listing) == {(*s[:-1], "_Z5entryiPPc", "main") for s in PANTRY}
    assert not command.messages


def test_a_library_without_its_binary_is_one_warning(command):
    raw = MEMPROF / LIBRARY / "short.memprofraw"
    command("merge", command.binary(LIBRARY), raw, raw, raw)
    [warning] = [line for line in command.messages.splitlines() if line.startswith("warning")]
    assert "1731a57c3c798cae305561eec004513f8a131823" in warning
    assert "charged to their callers" in warning


def test_binaries_are_found_by_build_id(command, tmp_path):
    raw = MEMPROF / LIBRARY / "short.memprofraw"
    filed = tmp_path / "debug/.build-id/17/31a57c3c798cae305561eec004513f8a131823.debug"
    filed.parent.mkdir(parents=True)
    shutil.copy(unpacked_binary(tmp_path, LIBRARY, "library"), filed)
    named = command("merge", command.binary(LIBRARY), command.binary(LIBRARY, "library"), raw)
    found = command(
        "merge", command.binary(LIBRARY), f"--debug-file-directory={tmp_path}/debug", raw
    )
    assert (found.read_bytes(), command.messages) == (named.read_bytes(), "")


def test_a_missing_or_wrong_binary_is_an_error_with_the_build_ids(command):
    command("merge", LONG, status=1)
    assert "Path to profiled binary is empty" in command.messages
    assert "591f09c85c8332c64dfd6288aa9ff7d0f628a60c" in command.messages
    command("show", command.binary("clang-19"), LONG, status=1)
    assert "No matching executable segments found in binary" in command.messages
    command("show", command.binary("clang-17"), MEMPROF / "clang-14/short.memprofraw", status=1)
    assert "No matching executable segments found in binary" in command.messages


def test_raw_files_of_two_runs_can_be_joined_with_cat(command):
    runs = LONG, CLANG_22 / "short.memprofraw"
    joined = command.file(b"".join(run.read_bytes() for run in runs))
    binary = command.binary("clang-22")
    assert totals(command.document(binary, joined)) == totals(command.document(binary, *runs))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n", "  \n\n"),
        lambda text: "# A comment.\n" + text.removeprefix("---\n").removesuffix("\n...\n"),
    ],
)
def test_yaml_as_people_save_it(command, change):
    saved = command.file(change((MEMPROF / "pantry.yaml").read_text()))
    assert (
        command("merge", saved).read_bytes()
        == command("merge", MEMPROF / "pantry.yaml").read_bytes()
    )


def test_a_name_in_yaml_loses_the_suffixes_that_llvm_cuts(command):
    for name, kept in {"f.llvm.1": "f", "f.part.0.llvm.1": "f", "f.__uniq.7": "f.__uniq.7"}.items():
        [(function, _, _)] = sites(command.document(command.file(one_context(name))))
        assert function == guid(kept)


def test_counts_named_like_the_start_of_yaml_are_still_counts(command):
    text = "---\n# Func Hash:\n1\n# Num Counters:\n1\n# Counter Values:\n5\n\n"
    assert command("merge", "--text", command.file(text)).read_text() == text
