"""MC/DC bitmaps stay on their own side of indexed version 12."""

import io
import pickle

import pytest

import profdata
from support.instr import INSTR, record

OLDER, NEWER = INSTR / "raw/v09-clang18-mcdc.profraw", INSTR / "raw/v10-clang22-mcdc.profraw"
UNMARKED = record("f", 1, [2], [0x5])


@pytest.mark.parametrize(("layout", "source", "version"), [(18, OLDER, 11), (19, NEWER, 12)])
def test_the_marks_are_a_stored_format(layout, source, version, merge):
    stored = INSTR / f"marks/mcdc-layout-{layout}.proftext"
    assert merge("--text", source) == stored.read_bytes()
    assert (merge("--llvm=21", stored)[8], merge.messages) == (version, "")


@pytest.mark.parametrize("options", [(), ("--llvm=18",), ("--llvm=19",), ("--llvm=23",)])
def test_clang_18_s_bitmaps_keep_the_output_at_version_11(options, merge):
    rust = INSTR / "raw/v10-rust1.95-coverage.profraw"
    assert (merge(*options, OLDER, rust)[8], merge.messages) == (11, "")


def test_the_version_stays_when_no_record_with_a_bitmap_does(merge):
    options = ("--function=nothing", OLDER)
    assert merge("--llvm=22", *options)[8] == 11
    text = merge.file("text", merge("--text", *options).decode(), record("g", 1, [1]))
    assert merge("--llvm=22", text)[8] == 11


@pytest.mark.parametrize(
    "arguments",
    [
        ("--indexed-version=12", OLDER),
        ("--indexed-version=11", NEWER),
        ("--llvm=18", NEWER),
        ("--llvm=18", "--text", NEWER),
        ("--llvm=18", INSTR / "marks/mcdc-layout-19.proftext"),
        (OLDER, INSTR / "raw/v10-clang22-vtable.profraw"),
        (OLDER, NEWER),
        ("--text", "-j=2", OLDER, NEWER),
    ],
)
def test_crossing_the_line_is_a_loss(arguments, merge):
    assert "cannot write MC/DC bitmaps" in merge.error(*arguments)
    merge("--allow-loss", *arguments)
    assert "dropped MC/DC bitmaps" in merge.messages
    assert not any(function.bitmap for function in profdata.read(merge.output).functions)


def test_the_error_names_a_file_of_each_layout(merge):
    message = merge.error(NEWER, OLDER)
    assert f"clang 18 ({OLDER})" in message
    assert f"clang 19 and later ({NEWER})" in message


@pytest.mark.parametrize(
    ("options", "version", "assumed", "remedy"),
    [
        ((), 12, "clang 19 and later", "use --llvm 18"),
        (("--llvm=22",), 13, "clang 19 and later", "use --llvm 18"),
        (("--llvm=18",), 11, "clang 18", "leave out --llvm 18"),
    ],
)
def test_unmarked_text_draws_a_warning(options, version, assumed, remedy, merge):
    source = merge.file("a", UNMARKED)
    assert merge(*options, source)[8] == version
    (line,) = merge.messages.splitlines()
    assert all(part in line for part in (str(source), f"those of {assumed};", remedy))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# profdata: MC/DC layout 18\r\n" + UNMARKED.replace("\n", "\r\n"),
        "# a note\n\n  # profdata: MC/DC layout 18 \n" + UNMARKED,
        UNMARKED + "# profdata: MC/DC layout 18",
    ],
)
def test_the_mark_is_found_however_the_file_was_saved(text, merge):
    assert (merge("--llvm=22", merge.file("a", text))[8], merge.messages) == (11, "")


def test_the_mark_survives_labels(merge):
    labelled = merge.file("a", merge("--text", "--label=a=b", OLDER).decode())
    assert merge("--llvm=22", labelled)[8] == 11


def test_two_marks_or_an_unknown_one_are_errors(merge):
    texts = [(INSTR / f"marks/mcdc-layout-{layout}.proftext").read_text() for layout in (18, 19)]
    assert "different layouts" in merge.error(merge.file("joined", *texts))
    later = merge.file("later", "\n# profdata: MC/DC layout 30\n", UNMARKED)
    assert "the MC/DC layout '30' is unknown (line 2)" in merge.error(later)


def test_text_of_clang_18_for_a_later_llvm_profdata_draws_a_warning(merge):
    merge("--text", "--llvm=22", OLDER)
    assert "[consumer-mismatch]" in merge.messages


def test_the_library_keeps_the_layout():
    profile = profdata.read(OLDER)
    for changed in (profile, profile.with_functions(profile.functions), profdata.merge([profile])):
        file = io.BytesIO()
        profdata.write(changed, file, llvm=22)
        assert file.getvalue()[8] == 11


def written(profile, **options):
    file = io.BytesIO()
    profdata.write(profile, file, **options)
    return file.getvalue()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("source", "other", "version"), [(OLDER, NEWER, 11), (NEWER, OLDER, 12)], ids=["18", "22"]
)
def test_functions_take_their_layout_into_another_profile(source, other, version):
    functions = [
        pickle.loads(pickle.dumps(each.replace(hash=each.hash)))
        for each in profdata.read(source).functions
    ]
    for moved in profdata.InstrProfile(functions), profdata.read(other).with_functions(functions):
        assert written(moved, llvm=21)[8] == version


def test_functions_of_two_layouts_are_not_written_together():
    older, newer = profdata.read(OLDER), profdata.read(NEWER)
    both = [*older.functions, *(each.replace(name=f"new_{each.name}") for each in newer.functions)]
    for mixed in profdata.InstrProfile(both), newer.with_functions(both):
        with pytest.raises(profdata.ProfileError, match="different layouts"):
            written(mixed)


def test_a_bitmap_built_in_memory_has_the_layout_of_the_profile_that_gets_it():
    built = [profdata.InstrFunction("f", 1, [1], bitmap=b"\5")]
    assert written(profdata.read(OLDER).with_functions(built), llvm=21)[8] == 11
    with pytest.warns(profdata.ProfileWarning, match="nothing says which layout"):
        assert written(profdata.InstrProfile(built))[8] == 12
