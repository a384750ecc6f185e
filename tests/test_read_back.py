"""Whatever is written is read back, by us and by the release that it is for, or is refused."""

import pytest

import profdata
from profdata import InstrFunction, InstrProfile, ProfileError, SampleFunction, SampleProfile
from support import DATA, llvm_profdata
from support.instr import INSTR, record

AWKWARD = [
    *("3rd/a.c:f", "12", "12: f", "1.5: f", "$s3app4mainyyF", "$12", "$", "#f", "!f", ":f", "f:"),
    *("a.c:f", "f:3", "f:3.1", "f:-3", "f:3 g", "f g", " f", "f ", "f\tg", "f\ng", "f\rg", "f\0g"),
    *("[f]", "[f", "-[A b:]", "f @ g", "f,g", "vtables f", "\x01f", "\ufefff", "é", "\udcff"),
    "** External Symbol **",
]


def ignore(_warning):
    pass


def sample_profiles(name):
    inlined = {(2, 0): [SampleFunction(name, 3, lines={(1, 0): 3})]}
    one = {"lines": {(1, 0): 5}}
    return [
        [SampleFunction(name, 5, **one)],
        [SampleFunction("main", 8, **one, inlinees=inlined)],
        [SampleFunction("main", 5, **one, calls={(1, 0): {name: 3, "z": 2}})],
        [SampleFunction(name, 5, **one, callers=[("main", (1, 0))])],
        [SampleFunction("leaf", 5, **one, callers=[(name, (1, 0))])],
    ]


def instr_profiles(name):
    calls = InstrFunction("z", 1, [1], value_sites={"indirect_call": [[(name, 1)]]})
    named = InstrFunction(name, 1, [1])
    return [[named], [InstrFunction("!", 1, [1]), named], [named, calls]]


def written(make, tmp_path, **options):
    """Each awkward profile that is not refused, and its file."""
    kind = SampleProfile if make is sample_profiles else InstrProfile
    for name in AWKWARD:
        try:
            lists = make(name)
        except ValueError:
            continue
        for functions in lists:
            try:
                profdata.write(kind(functions), tmp_path / "file", on_warning=ignore, **options)
            except ProfileError as refusal:
                assert refusal.diagnostic.code in (
                    "unwritable-name",
                    "would-lose-data",
                    "hashed-names",
                )
            else:
                yield kind(functions), tmp_path / "file"


@pytest.mark.parametrize(
    ("make", "encoding", "llvm"),
    [
        *((sample_profiles, each, None) for each in ("text", "binary", "extbinary", "gcc")),
        *((sample_profiles, each, 13) for each in ("text", "extbinary")),
        *((instr_profiles, "text", llvm) for llvm in (None, 17, 22)),
        (instr_profiles, "binary", None),
    ],
)
def test_we_read_back_what_we_write(make, encoding, llvm, tmp_path):
    kept = 0
    for profile, file in written(make, tmp_path, encoding=encoding, llvm=llvm):
        assert profdata.read(file) == profile, file.read_bytes()
        kept += 1
    assert kept > len(AWKWARD)


@pytest.mark.parametrize(
    ("make", "llvm"), [(sample_profiles, 22), (instr_profiles, 17), (instr_profiles, 22)]
)
def test_the_release_reads_back_our_text(make, llvm, tmp_path):
    options = ("--sample", "--extbinary") if make is sample_profiles else ()
    for profile, file in written(make, tmp_path, encoding="text", llvm=llvm):
        llvm_profdata(llvm, "merge", *options, file, "-o", tmp_path / "back")
        assert profdata.read(tmp_path / "back") == profile, file.read_bytes()


@pytest.mark.parametrize(
    ("source", "shielded"), [("v08-clang14-ir.profraw", False), ("v09-clang18-ir.profraw", True)]
)
def test_without_a_release_swift_names_suit_the_producer(source, shielded, merge):
    names = merge.file(
        "names",
        "unused $s1a\nsquare $s1b\nvalues.c:negate $s1c\nvalues.c;negate $s1c\ntwice $s1d\n",
    )
    assert (b"\n$0\n" in merge("--text", "-r", names, INSTR / "raw" / source)) == shielded


def test_a_name_that_a_trace_cannot_hold_is_refused(merge):
    source = merge.file("a", ":ir\n:temporal_prof_traces\n1\n1\n1\nf,\n", record("f", 1, [1]))
    names = merge.file("names", "f a,b.c;f\n")
    assert "name in a trace" in merge.error("--text", "-r", names, source)


def test_a_target_that_llvm_3_8_cannot_read_is_refused(merge):
    calls = record("a.c:f", 1, [1], sites={0: [[("a.c:f", 1)]]})
    assert "[unwritable-name]" in merge.error("--text", "--llvm=3.8", merge.file("a", calls))


def test_a_bitmap_too_long_for_llvm_s_text(merge):
    def source(size):
        return merge.file("a", "# profdata: MC/DC layout 19\n", record("f", 1, [1], [1] * size))

    merge("--text", "--llvm=22", source(255))
    llvm_profdata(22, "show", merge.output)
    assert "more than 255 bytes" in merge.error("--text", "--llvm=22", source(256))
    assert merge.records(source(256))["f", 1][1] == [1] * 256
    assert "only profdata will read" in merge.messages


def test_gcc_s_encoding_refuses_a_sum_past_64_bits(merge):
    def source(last):
        return merge.file("a", f"f:1:0\n 1: {2**64 - 2}\n 2: g:1\n  1: {last}\n")

    merge("--gcc", source(1))
    assert profdata.read(merge.output).functions[0].total == 2**64 - 1
    assert "[sum-overflow]" in merge.error("--gcc", source(2))


def test_a_call_above_its_function_cannot_become_an_inlinee(merge):
    source = merge.file("a", "[main]:1:1\n 1: 1\n[main:-2 @ f]:5:1\n 1: 5\n")
    assert "line offset" in merge.error("--convert-sample-profile-layout=nest", source)


@pytest.mark.parametrize(
    ("source", "options", "warns"),
    [
        ("llvm-10/nested.symbols.extbinary", [], True),
        ("llvm-10/nested.symbols.extbinary", ["--llvm=22"], False),
        ("llvm-10/nested.symbols.extbinary", ["--text"], False),
        ("llvm-3.8/nested.binary", ["--binary"], True),
        ("llvm-13/probe.zlib.extbinary", [], True),
        ("llvm-22/calls.extbinary", [], False),
    ],
)
def test_a_sample_output_too_new_for_its_input_s_release(source, options, warns, merge):
    merge(*options, DATA / "sample" / source, DATA / "sample" / source)
    assert ("[consumer-mismatch]" in merge.messages) == warns
