"""Filters and renaming, which go by names although an indexed file has only their hashes."""

import pytest

import profdata
from support.memprof import CLANG_22, MEMPROF, document, guid, one_context, sites, totals

RAW, INDEXED = CLANG_22 / "long.memprofraw", CLANG_22 / "long.memprofdata"
SHELF, JARS = "_Z5shelfi", ("_Z3jari", "_Z12labelled_jari")


def records(found):
    return {record["GUID"]: record for record in found["HeapProfileRecords"]}


@pytest.mark.parametrize("source", [RAW, INDEXED])
@pytest.mark.parametrize(("pattern", "names"), [("jar", JARS), (r"^shelf\(int", [SHELF])])
def test_a_filter_keeps_or_drops_whole_records(command, source, pattern, names):
    binary = command.binary("clang-22")
    whole = records(command.document(binary, source))
    kept = records(command.document(binary, source, f"--function={pattern}"))
    assert kept == {guid(name): whole[guid(name)] for name in names}
    others = records(command.document(binary, source, f"--no-function={pattern}"))
    assert (others | kept, len(others)) == (whole, len(whole) - len(names))
    assert command.messages.startswith(f"{len(names)} of 8 functions")


@pytest.mark.parametrize("pattern", [SHELF, f"^{SHELF}$", f"0x{guid(SHELF):016x}"])
def test_without_names_a_whole_name_or_a_guid_matches(command, pattern):
    assert list(records(command.document(INDEXED, f"--function={pattern}"))) == [guid(SHELF)]


def test_without_names_any_other_pattern_is_an_error(command):
    command("merge", INDEXED, "--no-function=jar", status=1)
    assert "knows 8 functions only by the hash" in command.messages
    command("merge", INDEXED, command.binary("clang-22"), "--no-function=cellar")
    assert "'cellar' matches no function of the memory profile" in command.messages


def test_renaming_is_the_same_as_editing_the_text(command):
    text = (MEMPROF / "pantry.yaml").read_text().replace(hex(guid(SHELF)), SHELF)
    swapped = text.replace(SHELF, "\0").replace("main", SHELF).replace("\0", "main")
    remapping = command.file(f"{SHELF} main\nmain {SHELF}\n")
    indexed = command("merge", "--memprof-full-schema", MEMPROF / "pantry.yaml")
    renamed = profdata.read(command("merge", "--text", indexed, f"--remapping-file={remapping}"))
    assert not command.messages
    expected = profdata.read(command("merge", "--memprof-full-schema", command.file(swapped)))
    assert renamed == expected != profdata.read(indexed)
    assert profdata.read(indexed).rename({SHELF: "main", "main": SHELF}) == expected


def test_contexts_that_become_equal_add_up(command):
    inputs = [command.file(one_context(name, AllocCount=n)) for name, n in (("f", 2), ("g", 3))]
    [(function, _, block)] = sites(command.document(*inputs, "-r", command.file("f g\n")))
    assert (function, block["AllocCount"]) == (guid("g"), 5)


def test_a_context_of_two_functions_that_become_one_counts_once(command):
    remapping = command.file(" ".join(JARS))
    merged = command("merge", command.binary("clang-22"), RAW, "-r", remapping)
    [jar] = profdata.read(merged).find(JARS[1])
    assert sorted(jar.counts) == [1, 20]


def test_a_remapping_file_that_renames_nothing_is_a_warning(command):
    found = command.document(INDEXED, "-r", command.file("cellar attic\n"))
    assert "renames nothing in the memory profile" in command.messages
    assert totals(found) == totals(command.document(INDEXED))


def test_counts_and_memory_of_one_file_are_renamed_together(command):
    combined = CLANG_22 / "with-counts.memprofdata"
    renamed = profdata.read(command("merge", combined, "-r", command.file("main start\n")))
    assert ("start" in renamed, "start" in renamed.memory) == (True, True)
    assert profdata.read(combined).rename(lambda name: name.replace("main", "start")) == renamed


def test_show_lists_only_the_functions_that_are_asked_for(command):
    binary = command.binary("clang-22")
    for words in ([binary, RAW], [binary, INDEXED]):
        shown = document(command("show", "--function=shelf(int)", *words).read_text())
        assert [function for function, _, _ in sites(shown)] == [guid(SHELF)] * 2
    shown = document(command("show", f"--function={SHELF}", INDEXED).read_text())
    assert (list(records(shown)), command.messages) == ([guid(SHELF)], "")
    command("show", "--function=shelf", INDEXED)
    assert "[no-match]" in command.messages and "--profiled-binary" in command.messages
