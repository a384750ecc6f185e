"""`profdata merge` on sample profiles."""

import pytest

from support import DATA, llvm_profdata, profdata
from support.sample import SAMPLES, read, text

NESTED = SAMPLES / "sources/nested.proftext"
WITH_SYMBOLS = SAMPLES / "llvm-10/nested.symbols.extbinary"


def test_samples_are_recognised_without_a_flag(tmp_path):
    folder = DATA / "situations/sample-without-flag"
    done = profdata(
        "merge", "-o", tmp_path / "out", folder / "monday.afdo", folder / "tuesday.afdo"
    )
    result = read(tmp_path / "out")
    assert (done.stderr, result.origin.encoding) == (b"", "extbinary")
    assert text(result) == (folder / "expected.proftext").read_bytes()


def test_the_two_families_do_not_mix(tmp_path):
    other = DATA / "instr/text/fe.proftext"
    done = profdata("merge", NESTED, other, "-o", tmp_path / "out", status=1)
    assert bytes(NESTED) in done.stderr
    assert bytes(other) in done.stderr


@pytest.mark.parametrize(
    "options",
    [
        ["-use-md5", "-compress-all-sections", "-gen-partial-profile"],
        ["-split-layout", "-profile-isfs", "-extbinary-write-vtable-type-prof"],
        ["-drop-profile-symbol-list"],
        ["-binary"],
        ["-text", "-split-layout"],
    ],
    ids=" ".join,
)
def test_options_give_the_bytes_of_llvm(options, tmp_path):
    common = ["merge", "-sample", *options, f"-weighted-input=3,{NESTED}", WITH_SYMBOLS]
    llvm_profdata(22, *common, "-o", tmp_path / "theirs")
    profdata(*common, "-o", tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_a_symbol_list_as_people_save_it(tmp_path):
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfb \r\n\r\n# comment\r\n  a\r\nb")
    profdata("merge", NESTED, "-prof-sym-list", tmp_path / "list", "-o", tmp_path / "out")
    assert read(tmp_path / "out").symbols == (b"a", b"b")


def test_what_is_not_inherited_or_does_not_apply_is_said(tmp_path):
    partial = SAMPLES / "llvm-11/flat.partial.extbinary"
    assert b"-gen-partial-profile" in profdata("merge", partial, "-o", tmp_path / "out").stderr
    assert not read(tmp_path / "out").partial
    done = profdata("merge", NESTED, "-text", "-use-md5")
    assert b"warning: -use-md5 is ignored" in done.stderr
    assert done.stdout.startswith(b"_Z6renderR5Scene:")


@pytest.mark.parametrize("program", ["pipeline", "unique"])
def test_migration_keeps_the_hashes_and_sets_the_suffix_flag(program, tmp_path):
    profdata("merge", SAMPLES / f"llvm-16/{program}.compbinary", "-o", tmp_path / "out")
    assert read(tmp_path / "out").same_content(read(f"synthesized/{program}.migrated.extbinary"))


@pytest.mark.parametrize("family", [[], ["-sample"]])
def test_text_with_labels_and_no_function_merges_again(family, tmp_path):
    empty = tmp_path / "empty"
    profdata("merge", NESTED, "-no-function=.", "-text", "--label=a=b", "-o", empty)
    merged = profdata("merge", *family, "-text", empty, NESTED).stdout
    assert merged == empty.read_bytes() + text(read(NESTED))
