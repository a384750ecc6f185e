"""Filtering, renaming and supplementing instrumentation profiles, against llvm-profdata."""

from hashlib import md5

import pytest

from support import llvm_profdata
from support.generated import context_samples, counted_functions, nested_samples
from support.instr import INSTR, counters_of, parse, parse_file, record

HOT, WARM = 2**64 - 1, 2**64 - 2
NAMES = [f"fn{number}" for number in range(40)]
STATICS = ["a.c;s1", "dir/B.CPP;s2", "c.cc;s3", "d.h;s4", "a.c;twice", "b.c;twice", "e.rs;s5"]
SYMBOLS = ["s1", "s2", "s3", "s4", "s5", "twice", "only_sampled", "always_inlined"]
FIXTURES = [
    "raw/v10-clang22-ir.profraw",
    "raw/v10-clang22-mcdc.profraw",
    "indexed/v13-llvm22-calls.profdata",
    "indexed/v13-llvm22-cs.profdata",
    "indexed/v13-llvm22-same-name.profdata",
    "indexed/v13-llvm22-temporal.profdata",
    "text/pseudo.proftext",
]


def llvm_records(merge, *arguments):
    llvm_profdata("22", "merge", "-text", "-o", merge.folder / "llvm.out", *arguments)
    return parse_file(merge.folder / "llvm.out")


@pytest.mark.parametrize("fixture", FIXTURES)
@pytest.mark.parametrize(
    "options",
    [
        ["-function=^[[:alpha:]_]+$"],
        ["-no-function=main|;", "-sparse"],
        ["-function=a", "-no-function=^ma"],
        ["-function=nothing"],
    ],
    ids=" ".join,
)
def test_filters_match_llvm(fixture, options, merge):
    theirs = llvm_profdata("22", "merge", "-text", INSTR / fixture, *options)
    assert merge.records(INSTR / fixture, *options) == parse(theirs.stdout.decode())
    assert theirs.stderr.decode() in merge.messages


def test_an_msvc_name_is_not_a_pattern(merge):
    profile = merge.file("in", record("?f@@YAX$Z", 1, [1]), record("?g@@YAXXZ", 1, [2]))
    found = merge.records(profile, "-function=?f@@YAX$Z")
    assert found == llvm_records(merge, profile, "-function=?f@@YAX$Z")
    assert counters_of(found) == {"?f@@YAX$Z": [1]}


def test_a_bad_pattern_fails_before_any_input_is_read(merge):
    messages = merge.error(merge.file("damaged", "\0"), "-no-function=a(")
    assert messages.startswith("error: parentheses not balanced: 'a('")


def test_an_escape_of_another_dialect_gets_a_warning(merge):
    found = merge.records(merge.file("in", record("f1", 1, [1])), r"-function=f\d")
    assert found == {}
    assert "is just the letter d" in merge.messages


def test_renaming_matches_llvm(merge):
    records = [("a", 1, [1, 2]), ("b", 1, [10, 20]), ("c", 2, [0]), ("d", 1, [3]), ("e", 1, [4])]
    profile = merge.file("in", *(record(*each) for each in records))
    remapping = merge.file("map", "a new\nb new\nc new\nd e\ne d\nabsent x\n")
    arguments = [profile, f"-weighted-input=3,{profile}", "-sparse", "-r", remapping]
    found = merge.records(*arguments)
    assert found == llvm_records(merge, *arguments)
    assert found["new", 1][0] == [44, 88]
    assert list(merge.records(*arguments, "-function=^new")) == [("new", 1), ("new", 2)]


@pytest.mark.parametrize("fixture", FIXTURES)
def test_renaming_reaches_call_targets_and_traces(fixture, merge):
    plain = llvm_profdata("22", "merge", "-text", INSTR / fixture).stdout.decode()
    names = counters_of(parse(plain))
    changed = {name: name.replace("a", "aa").replace("e", "ee") for name in names}
    remapping = merge.file("map", *(f"{old} {new}\n" for old, new in changed.items()))
    renamed = merge.file("renamed", merge("-text", INSTR / fixture, "-r", remapping).decode())
    assert set(counters_of(parse_file(renamed))) == set(changed.values())
    back = merge.file("back", *(f"{new} {old}\n" for old, new in changed.items()))
    assert merge.records(renamed, "-r", back) == parse(plain)


@pytest.mark.parametrize(
    "content",
    ["\ufeffold new\r\n", "\n \t\n  # comment\n old \t new  \n", "old new\nold new", "old new\r"],
)
def test_a_remapping_file_as_editors_save_it(content, merge):
    profile = merge.file("in", record("old", 1, [5]))
    assert counters_of(merge.records(profile, "-r", merge.file("map", content))) == {"new": [5]}
    assert merge.messages == ""


def test_the_first_of_two_renamings_wins(merge):
    arguments = [merge.file("in", record("f", 1, [5])), "-r", merge.file("map", "f g\nf h\n")]
    assert merge.records(*arguments) == llvm_records(merge, *arguments)
    assert "an earlier line renames it to g (line 2)" in merge.messages


@pytest.mark.parametrize(
    ("content", "words"),
    [("a b\nalone\n", "(line 2)"), ("name 3foo 3bar\n", "llvm-cxxmap"), ("a\0 \0b\0", "not UTF-8")],
)
def test_a_bad_remapping_file(content, words, merge):
    remapping = merge.file("map", content)
    messages = merge.error(INSTR / "text/ir.proftext", "-r", remapping)
    assert words in messages
    assert str(remapping) in messages


def unique(symbol, file):
    return f"{symbol}.__uniq.{int(md5(file.encode()).hexdigest(), 16)}"


@pytest.mark.parametrize("seed", range(12))
def test_supplementing_matches_llvm(seed, merge):
    statics = [*STATICS, f"u.c;{unique('s6', 'u.c')}"]
    symbols = [*SYMBOLS, "s6", *([unique("s1", "a.c"), unique("s6", "u.c")] * (seed % 2))]
    profile = merge.file("in", counted_functions(seed, NAMES + statics))
    samples = (context_samples if seed % 3 == 2 else nested_samples)(seed, NAMES[8:] + symbols)
    options = [
        [],
        ["-sparse", "-zero-counter-threshold=0.5", "-instr-prof-cold-threshold=40"],
        ["-zero-counter-threshold=1", "-suppl-min-size-threshold=0"],
        ["-instr-prof-cold-threshold=3000", "-suppl-min-size-threshold=9"],
    ][seed // 3]
    arguments = [profile, "-supplement-instr-with-sample", merge.file("samples", samples), *options]
    found = merge.records(*arguments)
    assert found == llvm_records(merge, *arguments)
    assert found != merge.records(profile, *options[: "-sparse" in options])


@pytest.fixture
def supplement(merge):
    """The counters of a cold function, given the samples of the function `f`."""

    def counters(name, counts, samples, *sample_options):
        profile = merge.file("in", ":ir\n", record("hot", 1, [10**8]), record(name, 1, counts))
        source = merge.file("source", f"other:1000000:0\n 1: 1000000\nf:{samples}:0\n 1: {samples}")
        (merge.folder / "samples").write_bytes(merge(source, *sample_options))
        option = f"-supplement-instr-with-sample={merge.folder / 'samples'}"
        return counters_of(merge.records(profile, option, "-instr-prof-cold-threshold=9"))[name]

    return counters


def test_cold_functions_are_marked_or_scaled(supplement):
    assert supplement("f", [0] * 10, 10**6) == [HOT] + [0] * 9
    assert supplement("f", [0] * 10, 50) == [WARM] + [0] * 9
    assert supplement("f", [1, 2, 3] + [0] * 7, 50) == [9, 18, 27] + [0] * 7
    assert supplement("f", [0] * 9, 10**6) == [0] * 9


def test_supplementing_knows_hashed_samples_and_older_static_names(supplement):
    assert supplement("f", [0] * 10, 10**6, "-use-md5")[0] == HOT
    assert supplement("file.c:f", [0] * 10, 10**6)[0] == HOT


def test_an_ambiguous_static_function_is_left_alone(merge):
    profile = merge.file("in", ":ir\n", record("a.c;f", 1, [0] * 10), record("b.c;f", 1, [0] * 10))
    option = f"-supplement-instr-with-sample={merge.file('samples', 'f:9:9', chr(10), ' 1: 9')}"
    assert merge.records(profile, option) == parse_file(profile)
    assert "Static function f has multiple promoted names" in merge.messages


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("{i} {i} {option}{s}", "expect one input to be an instr profile"),
        ("-weighted-input=2,{i} {option}{s}", "expect instr profile doesn't have weight"),
        ("-sample {s} {option}{s}", "can only work with -instr"),
        ("{i} {option}{s}.missing", "No such file"),
        ("{i} {option}{s} -zero-counter-threshold=much", "invalid for floating point"),
    ],
)
def test_supplementing_refuses_what_llvm_does(arguments, words, merge):
    places = {
        "i": INSTR / "text/ir.proftext",
        "s": merge.file("samples", "f:1:1\n 1: 1\n"),
        "option": "-supplement-instr-with-sample=",
    }
    arguments = [word.format(**places) for word in arguments.split()]
    theirs = llvm_profdata("22", "merge", "-o", merge.output, *arguments, status=1)
    assert words in theirs.stderr.decode()
    assert words in merge.error(*arguments)
