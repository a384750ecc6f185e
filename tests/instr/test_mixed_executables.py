"""Raw profiles of executables that link objects of several compilers."""

import struct

import pytest

from profdata._base.diagnostics import ProfileError
from profdata._instr.family import recovery_planner
from profdata._instr.formats.raw.decoder import RawDecoder
from profdata._pipeline.decode import Decoder
from support import DATA, llvm_profdata
from support.instr import counters_of, parse, parse_file
from support.mixed import (
    FIXTURES,
    MIXED,
    compile_c,
    compile_half,
    link,
    profile_of,
    run_half,
    run_pair,
)

LOST_ITS_NAMES = ("fe", "clang14", "clang18", "main", "clang18")
LOST_ITS_BITMAPS = ("mcdc", "clang14", "clang22", "main", "clang14")
LOST_THEIR_VALUES = [
    ("ir", "clang14", "clang23", "main", "clang14"),
    ("ir", "clang23", "rust1.95.0", "main", "clang23"),
]
WHOLE = [
    case for case in FIXTURES if case not in (LOST_ITS_NAMES, LOST_ITS_BITMAPS, *LOST_THEIR_VALUES)
]
TWO_RULES = MIXED / "fe-clang9-clang14-part-clang14.profraw"
TWO_SIZES = MIXED / "fe-clang14-clang22-main-clang14.profraw"


def fixture(case):
    return MIXED / f"{'-'.join(case)}.profraw"


def has_two_bitmap_layouts(case):
    kind, *compilers = case[:3]
    newer = {"clang19", "clang22", "clang23"}
    return kind == "mcdc" and "clang18" in compilers and not newer.isdisjoint(compilers)


def measured_apart(merge, case):
    """No llvm-profdata reads the halves of clang 23, so those are kept raw."""
    kind, main, part, *_ = case
    expected = {}
    for half in (f"{kind}-main-{main}", f"{kind}-part-{part}"):
        (answer,) = (MIXED / "halves").glob(f"{half}.prof*")
        expected |= parse_file(answer) if answer.suffix == ".proftext" else merge.records(answer)
    return expected


def decode(content, decoder=None):
    """The model or None, and the codes of what was said."""
    said = []
    try:
        [model] = (decoder or Decoder()).decode(memoryview(content), "file", said.append)
    except ProfileError as problem:
        return None, [problem.diagnostic.code]
    return model, [warning.code for warning in said]


def with_word(content, offset, change):
    (word,) = struct.unpack_from("<q", content, offset)
    return content[:offset] + struct.pack("<q", change(word)) + content[offset + 8 :]


@pytest.mark.parametrize("case", WHOLE, ids="-".join)
def test_gives_what_each_half_gives_with_its_own_runtime(merge, case):
    expected = measured_apart(merge, case)
    if has_two_bitmap_layouts(case):
        assert "different layouts" in merge.error(fixture(case))
        expected = {key: (counts, [], sites) for key, (counts, _, sites) in expected.items()}
    assert merge.records("--allow-loss", fixture(case)) == expected
    assert "all counters were recovered [mixed-compilers]" in merge.messages


@pytest.mark.parametrize("case", LOST_THEIR_VALUES, ids="-".join)
def test_values_that_the_runtime_misread_are_left_out(merge, case):
    expected = measured_apart(merge, case)
    found = merge.records(fixture(case))
    assert counters_of(found) == counters_of(expected)
    assert [value[2] for key, value in found.items() if key[0] == "main"] == [{0: [{}]}]
    assert "but not the value profiles" in merge.messages


def test_bitmaps_that_the_runtime_cannot_write_are_empty(merge):
    expected = measured_apart(merge, LOST_ITS_BITMAPS)
    assert any(any(bitmap) for _, bitmap, _ in expected.values())
    emptied = {key: (counts, [0] * len(bits), {}) for key, (counts, bits, _) in expected.items()}
    assert merge.records(fixture(LOST_ITS_BITMAPS)) == emptied
    assert "MC/DC bitmaps are empty" in merge.messages


def test_a_runtime_that_crashed_before_the_names_is_named_as_the_cause(merge):
    message = merge.error(fixture(LOST_ITS_NAMES))
    assert "objects of different compilers" in message
    assert "it has 792 bytes" in message


def test_a_shared_library_after_garbage_values_is_still_read(merge, tmp_path):
    mixed, library = fixture(LOST_THEIR_VALUES[0]), MIXED / "halves" / "ir-main-clang23.profraw"
    both = tmp_path / "both.profraw"
    both.write_bytes(mixed.read_bytes() + library.read_bytes())
    assert merge.records(both) == merge.records(mixed, library)


def test_further_runs_reuse_the_plan_but_not_the_counts():
    content = TWO_SIZES.read_bytes()
    first_counter = 88 + 32 + 11 * 48
    decoder = Decoder()
    first, _ = decode(content, decoder)
    second, codes = decode(with_word(content, first_counter, lambda _: 99), decoder)
    assert second.tables[0].name is first.tables[0].name
    assert (first.tables[0].counters[0], second.tables[0].counters[0]) == (4, 99)
    assert codes == ["mixed-compilers"]


@pytest.mark.parametrize("runtime", ["clang9", "clang14"])
def test_runs_at_other_addresses_reuse_the_plan(tmp_path, runtime):
    first = run_pair(tmp_path, "fe", "clang9", "clang14", "main", runtime)
    second = profile_of(tmp_path / "pair", "second.profraw")
    decoder = Decoder()
    one, other = (decode(each.read_bytes(), decoder)[0].tables[0] for each in (first, second))
    assert one.name is other.name
    assert one.counters == other.counters


def test_a_further_run_is_compared_in_every_field_of_its_foreign_records():
    """This hash lies where the header's layout has an address that may change."""
    content = TWO_SIZES.read_bytes()
    sixth_hash = 88 + 32 + 4 * 48 + 64 + 8
    decoder = Decoder()
    decode(content, decoder)
    other, _ = decode(with_word(content, sixth_hash, lambda _: 77), decoder)
    assert other.tables[0].hash[5] == 77


@pytest.mark.parametrize("path", [TWO_RULES, TWO_SIZES], ids=lambda path: path.stem)
@pytest.mark.parametrize("shift", [-8, 8])
def test_counters_that_do_not_fill_their_section_are_refused(path, shift):
    seventh_pointer = 88 + 32 + 16 + (6 * 48 if path == TWO_RULES else 4 * 48 + 2 * 64)
    damaged = with_word(path.read_bytes(), seventh_pointer, lambda pointer: pointer + shift)
    decoder = Decoder()
    decode(path.read_bytes(), decoder)
    assert decode(damaged, decoder) == (None, ["mixed-compilers-unreadable"])


def damaged_copies(content):
    for offset in range(8, len(content)):
        yield content[:offset]
        flipped = content[offset] ^ 1 << offset % 7
        yield content[:offset] + bytes([flipped]) + content[offset + 1 :]
        if offset % 8 == 0:
            yield content[:offset] + bytes(8) + content[offset + 8 :]
            yield content[:offset] + content[offset + 8 :]


@pytest.mark.parametrize(("kind", "compiler"), [("fe", "clang9"), ("ir", "clang18")])
def test_damage_is_not_blamed_on_a_second_compiler(tmp_path, kind, compiler):
    objects = [compile_half(tmp_path, half, compiler, kind) for half in ("main", "part")]
    content = profile_of(link(tmp_path / "one", compiler, "-no-pie", *objects)).read_bytes()
    assert decode(content)[1] == []
    codes = {code for copy in damaged_copies(content) for code in decode(copy)[1]}
    assert {"malformed", "truncated"} <= codes
    assert not any(code.startswith("mixed") for code in codes)


def test_records_that_overlap_are_refused(merge, tmp_path):
    content = (MIXED / "halves" / "fe-main-clang23.profraw").read_bytes()
    second_pointer = 152 + 32 + 72 + 16
    damaged = tmp_path / "damaged.profraw"
    damaged.write_bytes(with_word(content, second_pointer, lambda pointer: pointer - 8))
    assert "counters of record 1 (main.c:thrice) overlap" in merge.error(damaged)


def test_clean_files_need_none_of_this():
    decoder = RawDecoder(Decoder().context, None, recovery_planner)
    content = (DATA / "situations" / "killed-test" / "whole-1.profraw").read_bytes()
    decoder.decode(memoryview(content), pytest.fail)
    assert "_recovery" not in vars(decoder)


@pytest.mark.parametrize(
    "case",
    [
        ("fe", "clang17", "rust1.57.0", "part", "clang17"),
        ("fe", "clang19", "rust1.57.0", "main", "clang19"),
        ("fe", "clang23", "rust1.95.0", "main", "clang23"),
        ("mcdc", "clang19", "clang18", "part", "clang18"),
    ],
    ids="-".join,
)
def test_pairs_built_now(merge, tmp_path, case):
    kind, main, part, *_ = case
    halves = run_half(tmp_path, kind, "main", main), run_half(tmp_path, kind, "part", part)
    options = ["--allow-loss"] * has_two_bitmap_layouts(case)
    expected = merge.records(*options, *halves)
    assert merge.records(*options, run_pair(tmp_path, *case)) == expected
    assert "[mixed-compilers]" in merge.messages


@pytest.mark.parametrize(
    ("compilers", "runtime"),
    [
        (("clang9", "clang14", "clang22"), "clang22"),
        (("clang23", "clang9", "clang18"), "clang23"),
        # The last record passes for one of the runtime's, with its bitmap's size as its count.
        (("clang23", "clang23", "clang18"), "clang23"),
    ],
)
def test_three_objects_of_which_the_last_has_one_function(merge, tmp_path, compilers, runtime):
    (tmp_path / "sources").mkdir()
    source = tmp_path / "sources" / "last.c"
    source.write_text(
        "__attribute__((constructor)) void last(void) { volatile int a = 1; a = a && a; }"
    )
    flags = ["-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc"]
    objects = [
        compile_half(tmp_path, "main", compilers[0], "fe"),
        compile_half(tmp_path, "part", compilers[1], "fe"),
        compile_c(tmp_path, compilers[2], source, *flags),
    ]
    found = counters_of(merge.records(profile_of(link(tmp_path / "three", runtime, *objects))))
    assert "[mixed-compilers]" in merge.messages
    assert (found["main"], found["part_pick"], found["last"]) == ([1, 7], [7], [1, 1, 1])


def program_of(folder, runtime, *parts):
    """The profile of a program whose parts are each a compiler and C++ source."""
    (folder / "sources").mkdir(parents=True)
    objects = []
    for number, (compiler, text) in enumerate(parts):
        source = folder / "sources" / f"{number}.cpp"
        source.write_text(text)
        objects.append(compile_c(folder, compiler, source, "-fprofile-instr-generate"))
    return profile_of(link(folder / "program", runtime, *objects))


SQUARE = "inline int square(int n) { return n > 2 ? n * n : 0; }"
CALLER = f"{SQUARE} int other(int); int main() {{ return square(1) + other(2); }}"
OTHER = f"{SQUARE} int other(int n) {{ return square(n + 1); }}"


@pytest.mark.parametrize(("first", "second"), [("clang14", "clang9"), ("clang9", "clang14")])
def test_an_inline_function_under_both_pointer_rules_is_refused(merge, tmp_path, first, second):
    """In the first order, wrong offsets fill the counters perfectly."""
    profile = program_of(tmp_path, "clang14", (first, CALLER), (second, OTHER))
    assert "both compilers define one inline or weak function" in merge.error(profile)


def test_an_inline_function_under_one_pointer_rule_counts_once(merge, tmp_path):
    profile = program_of(tmp_path, "clang22", ("clang14", CALLER), ("clang22", OTHER))
    assert counters_of(merge.records(profile))["_Z6squarei"] == [2, 1]


@pytest.mark.parametrize("runtime", ["clang9", "clang14"])
def test_an_overridden_weak_function_within_one_compiler(merge, tmp_path, runtime):
    weak = "__attribute__((weak)) int hook(int n) { return n ? 1 : 2; }"
    sources = [
        f"{weak} int a(int), b(int); int main() {{ return a(1) + b(0) + b(1); }}",
        f"int c(int n) {{ return n; }} {weak} int a(int) {{ return hook(1); }}",
        "int b(int n) { return n ? 3 : 4; } int idle() { return 0; }",
    ]
    mixed = zip(["clang14", "clang14", "clang9"], sources, strict=True)
    uniform = [("clang14", source) for source in sources]
    expected = counters_of(merge.records(program_of(tmp_path / "one", "clang14", *uniform)))
    assert counters_of(merge.records(program_of(tmp_path / "two", runtime, *mixed))) == expected


def test_an_overridden_weak_function_with_more_counters_than_the_chosen_one(merge, tmp_path):
    """Its record reaches into the counters of the functions that follow."""
    weak = "__attribute__((weak)) int hook(int n)"
    sources = [
        f"{weak} {{ return n; }} int last(int); int main() {{ return hook(0) + last(0); }}",
        f"{weak} {{ return n > 1 ? 1 : n ? 2 : 3; }} int last(int n) {{ return n ? 1 : 0; }}",
    ]
    profile = program_of(tmp_path, "clang22", *(("clang22", source) for source in sources))
    records = merge.records(profile)
    assert not merge.messages
    assert records == parse(llvm_profdata(22, "merge", "-text", profile).stdout.decode())
    assert sorted(counts for (name, _), (counts, *_) in records.items() if "hook" in name) == [
        [1],
        [1, 1, 0],
    ]


def test_counting_objects_beside_single_byte_ones_are_refused(merge, tmp_path):
    """The header says single bytes, so a count of 1 would read as a block that never ran."""
    flags = ("-fprofile-instr-generate", "-mllvm", "-enable-single-byte-coverage")
    objects = [
        compile_c(tmp_path, "clang22", MIXED / "part.c", *flags),
        compile_c(tmp_path, "clang22", MIXED / "main.c", flags[0]),
    ]
    profile = profile_of(link(tmp_path / "program", "clang22", *objects))
    assert "only some of the executable's objects have single-byte" in merge.error(profile)
