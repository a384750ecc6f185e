import re

import pytest

import profdata
from support import LLVM_RELEASES, llvm_profdata
from support.instr import INSTR, MANIFEST, counters_of, parse, record

# LLVM orders tied values, and the hashes of one name, as its tables happen to hold them.
SAME_BYTES = re.compile(r"-(fe|many|mcdc|sparse|entry-coverage|block-coverage|pseudo|empty)\.")
WRITTEN = [
    (row["file"], found[1], found[2].split())
    for row in MANIFEST
    if row["format"] == "indexed"
    and (found := re.fullmatch(r"\S+ (1[7-9]|2\d) merge (.*)", row["producer"]))
    and (SAME_BYTES.search(row["file"]) or "uniform" in row["file"])
]


@pytest.mark.parametrize(("name", "release", "arguments"), WRITTEN)
def test_bytes_equal_the_release_s_own(name, release, arguments, merge, monkeypatch):
    monkeypatch.chdir(INSTR)
    assert merge("--llvm", release, *arguments) == (INSTR / name).read_bytes()


def test_the_previous_version_is_llvm_s_but_for_bitmaps_that_it_would_garble(merge):
    source, theirs = INSTR / "raw/v10-clang22-fe.profraw", merge.folder / "theirs"
    llvm_profdata("22", "merge", "--write-prev-version", source, "-o", theirs)
    assert merge("--llvm=22", "--write-prev-version", source) == theirs.read_bytes()
    merge("--write-prev-version", INSTR / "raw/v10-clang22-mcdc.profraw")
    assert "dropped MC/DC bitmaps" in merge.messages


def test_bytes_equal_llvm_s_while_the_table_grows(merge):
    for count in (1, 2, 3, 6, 12, 23, 24, 47, 48, 49, 95, 96, 97, 192, 1000, 12_287, 12_288):
        text = merge.file("a", *(record(f"f{i * 7919}", i, [i, 1]) for i in range(count)))
        llvm_profdata("22", "merge", text, "-o", merge.folder / "theirs")
        assert merge("--llvm=22", text) == (merge.folder / "theirs").read_bytes()


@pytest.mark.parametrize("release", LLVM_RELEASES)
def test_each_release_reads_what_was_written_for_it(release, merge):
    sources = ["text/calls.proftext", "raw/v11-clang23-mcdc.profraw"]
    if release != "3.8":
        sources += ["raw/v10-clang22-vtable.profraw", "raw/v10-clang22-temporal.profraw"]
    for source in sources:
        options = (INSTR / source, "--llvm", release, "--allow-loss")
        expected = merge.records(*options)
        assert sorted(counters_of(expected).values()) == sorted(
            counters_of(merge.records(INSTR / source)).values()
        )
        for encoding in ("--binary", "--text"):
            if (release, encoding) == ("3.8", "--text"):
                continue  # It cannot read a target whose name has a colon.
            merge(encoding, *options)
            llvm_profdata(release, "merge", "-text", merge.output, "-o", merge.folder / "back")
            found = parse((merge.folder / "back").read_text())
            # 3.8 prints a wrong name for an unknown target.
            assert counters_of(found) == counters_of(expected)
            assert found == expected or release == "3.8"


def test_text_that_starts_with_a_foreign_name_suits_llvm(merge):
    merge("--text", merge.file("a", record("ü", 1, [5])))
    assert b"Maximum function count: 5" in llvm_profdata("22", "show", merge.output).stdout


def test_a_name_that_text_cannot_hold_is_an_error(merge):
    source = merge.file("a", record("12", 1, [5]), record("!first", 1, [1]))
    assert "12: text cannot hold this name" in merge.error("--text", source)


@pytest.mark.parametrize("newline", [b"\n", b" \r\n"])
def test_text_keeps_the_flag_of_entry_coverage(merge, newline):
    raw = INSTR / "raw/v10-clang22-entry-coverage.profraw"
    text = merge("--text", raw)
    assert merge.messages == ""
    assert b":single_byte_coverage\n# profdata: function entries only\n" in text
    (saved := merge.folder / "saved").write_bytes(text.replace(b"\n", newline))
    assert profdata.read(saved).flags == {"ir", "single-byte", "entries-only"}
    assert merge("--text", saved) == text
