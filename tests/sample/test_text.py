"""The text encoding, as tools write it and as people save it."""

import pytest

from profdata._sample.formats.detect import recognise
from profdata._sample.model.trees import Location, SampleLine, SampleTree, model_from_trees
from support.sample import MAX, SAMPLES, ignore, read, refusal, source, text, trees, write

CLEAN = (SAMPLES / "sources/vtables.proftext").read_bytes()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"  \t\n"),
        CLEAN.replace(b"\n", b"\n\n   \n"),
        CLEAN.replace(b"\n", b"\n  # a comment\n"),
        CLEAN.replace(b": ", b":  "),
        b"\n  # indented\n" + b"#" * 5000 + b"\n" + CLEAN.rstrip(),
    ],
    ids=["crlf", "trailing", "blank", "comments", "spaces", "preamble"],
)
def test_as_people_save_it(saved):
    assert read(saved).same_content(read(CLEAN))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (b"f:1:1\n 2: 1\n 1: 1\n 2: 4\nf:2:3\n 1: 1\n", b"f:3:4\n 1: 2\n 2: 5\n"),
        (b"f:1:1\n 1: 1 g:1 g:5\n 1: 1 g:2\n", b"f:1:1\n 1: 2 g:7\n"),
        (b"f:1:1\n 1: g:1\n      2: 1\n", b"f:1:1\n 1: g:1\n  2: 1\n"),
        (b"f:1:1\n1: 1 g:1\n2.1: 3\n", b"f:1:1\n 1: 1 g:1\n 2.1: 3\n"),
        (b"g:2:0\n[a::b:1.2 @ f]:1:1\n", b"[g]:2:0\n[a::b:1.2 @ f]:1:1\n"),
        (
            b"f:1:1\n !Attributes: 1\n !CFGChecksum: 5\n",
            b"f:1:1\n !CFGChecksum: 5\n !Attributes: 1\n",
        ),
        (b"f:1:1\n 2: vtables V:1\n", b"f:1:1\n 2: vtables V:1 \n"),
        (b"f:1:1\n 2: vtables V:1\n 2: vtables V:1\n", b"f:1:1\n 2: vtables V:2 \n"),
        (
            b"f:1:1\n 1: 5\n 1: vtables V:3 \n 1: g:5\n  1: 5\n 1: vtables V:3 \n",
            b"f:1:1\n 1: 5\n 1: vtables V:3 \n 1: g:5\n  1: 5\n",
        ),
        (b"[f:-1.2 @ g:-0 @ h]:1:1\n", b"[f:4294967295.2 @ g:0 @ h]:1:1\n"),
        (b":2:1\n 1: :3\n  1: 3\n", b":2:1\n 1: :3\n  1: 3\n"),
    ],
    ids=[
        *("repeats add", "a target twice on a line", "too deep", "LLVM 3.7", "one context"),
        *("metadata in any order", "vtables alone", "vtables twice", "vtables echoed by LLVM"),
        *("a call above the first line", "no name"),
    ],
)
def test_meaning(given, expected):
    assert text(read(given)) == expected


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (b"g:1", "Expected 'mangled_name:NUM:NUM', found g:1"),
        (b" 1 5", "Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*', found  1 5"),
        (b" 1: 5 g", "Expected 'NUM"),
        (b" 1: 5x g:3", "Expected 'NUM"),
        (b" 1: -5", "Expected 'NUM"),
        (b" 1: \x1b[0m", "found  1: \\x1b[0m"),
        (b"\t1: 5", "not a tab"),
        (b"1: 5", "Expected indentation"),
        (b" 65536: 5", "line offset 65536"),
        (b" 65536.1: 5", "line offset 65536"),
        (b" 1.4294967296: 5", "discriminator"),
        (b" 1: 18446744073709551616", "too large"),
        (b" 1: 123:5", "not a number"),
        (b" !Checksum: 5", "!CFGChecksum"),
        (b"[a:1 @ b:1:1", "context"),
        (b" 1: 5\0", "NUL"),
    ],
)
def test_a_bad_line_is_named(lines, words):
    problem = refusal(read, b"f:1:1\n 1: 1\n" + lines + b"\n")
    assert (problem.code, problem.line) == ("malformed", 3)
    assert words in problem.message


def test_lines_that_end_in_cr_alone_are_not_taken_for_one_name():
    assert "CR alone" in refusal(read, b"f:1:1\r 1: 5\rg:2:2\r").message


def test_repeats_that_overflow_are_refused():
    problem = refusal(read, b"f:1:1\n 1: %d\n 1: 1\n" % MAX)
    assert problem.function == "f"
    assert "Counter overflow" in problem.message


def test_lines_in_any_order_are_sorted_quickly():
    places = [(index * 7919 % 65536, index % 3) for index in range(60000)]
    model = read(b"f:1:1\n" + b"".join(b" %d.%d: 1\n" % place for place in places))
    assert list(trees(model)[0].lines) == sorted(places)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (b"# note\n\nf:1:2\n 1: 3\n", "text"),
        (b"f:1:2", "text"),
        (b"adcg:1:2\n", "text"),
        (b"x" * 9000 + b":1:2\n", "text"),
        (b"file.c:1:2\n# Func Hash:\n1234\n1\n5\n", None),
        (b"file.c:1:2\n0x12\n1\n5\n", None),
        (b":ir\nf\n1\n1\n1\n", None),
        (b"# only a comment\n", None),
    ],
)
def test_recognition(content, encoding):
    assert recognise(memoryview(content)) == encoding


def test_hashes_read_back_as_hashes():
    compact = read("llvm-16/nested.compbinary")
    printed = text(compact)
    assert printed.startswith(b"# profdata: names are MD5 hashes\n")
    assert write(read(printed)) == write(compact)
    assert write(read(printed.replace(b"\n", b"\r\n"))) == write(compact)


def test_hashes_spelled_as_names_draw_a_warning_whose_hint_works():
    warnings = []
    spoiled = read("llvm-16/pipeline.decimal-names.extbinary", warnings.append)
    assert [warning.code for warning in warnings] == ["hashes-as-names"]
    repaired = read(warnings[0].hint.split("'")[1].encode() + b"\n" + text(spoiled))
    assert trees(repaired) == trees(read(write(source("pipeline"), use_md5=True)))


@pytest.mark.parametrize(
    "tree",
    [
        SampleTree(b"two\nlines", 1),
        SampleTree(b"#comment", 1),
        SampleTree(b"f", 1, lines={Location(1): SampleLine(1, {b"": 1})}),
        SampleTree(b" indented", 1),
        SampleTree(b"f", 1, lines={Location(1): SampleLine(1, {b"g:1 h": 1})}),
        SampleTree(b"f", 1, inlinees=[(Location(1), SampleTree(b"vtables g", 1))]),
        SampleTree(b"f @ g", 1, callers=[(b"main", Location(1))]),
    ],
)
def test_a_name_that_would_not_read_back_is_refused(tree):
    model = model_from_trees([tree])
    assert refusal(write, model, "text").code == "unwritable-name"
    assert read(write(model), ignore).same_content(model)


def test_old_releases_cannot_parse_a_space_in_a_target():
    assert refusal(write, source("names"), "text", llvm=6).code == "unwritable-name"
