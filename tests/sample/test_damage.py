"""Odd and damaged binary files."""

import random
import zlib

import pytest

from profdata._base.diagnostics import ProfileError
from profdata._sample.formats.decode import SampleDecoder
from profdata._sample.model.trees import model_from_trees
from support.sample import (
    MAX,
    SAMPLES,
    binary_file,
    extensible_file,
    ignore,
    merged,
    prefix,
    read,
    refusal,
    text,
    trees,
    uleb,
    write,
)

NAMES = (2, 0, b"\1f\0")
FUNCTION = (32, 0, uleb(1, 0, 5, 1, 2, 0, 5, 0, 0))
# Every cut of these can be told from a whole file.
SELF_CHECKING = [
    "llvm-22/nested.binary",
    "llvm-7/nested.compbinary",
    "llvm-16/nested.compbinary",
    "llvm-11/nested.md5.extbinary",
    "llvm-12/cs.extbinary",
    "llvm-13/cs-probe.extbinary",
    "llvm-22/cs-probe.extbinary",
    "llvm-22/probe-nested.split.extbinary",
    "llvm-22/vtables.vtab.extbinary",
    "llvm-22/nested.md5.zlib.symbols.partial.extbinary",
]
OTHERS = [
    "llvm-3.8/nested.binary",
    "synthesized/nested.v2.gcov",
    "synthesized/nested.v407.gcov",
    "sources/cs-probe.proftext",
    "sources/vtables.proftext",
]


def use(content):
    """Whatever is accepted must also merge and write."""
    try:
        SampleDecoder().decode_functions(memoryview(content), [b"_Z4missv", b"decode"], ignore)
        model = read(content, ignore)
        write(merged(model, model, warn=ignore), allow_loss=True, warn=ignore)
        text(model)
    except ProfileError:
        return False
    return True


@pytest.mark.parametrize("name", SELF_CHECKING)
def test_every_cut_is_refused(name):
    content = (SAMPLES / name).read_bytes()
    codes = {refusal(read, content[:size]).code for size in range(1, len(content))}
    assert codes == {"truncated"}


@pytest.mark.parametrize("name", OTHERS)
def test_every_cut_gives_a_result_or_an_error(name):
    content = (SAMPLES / name).read_bytes()
    assert {use(content[:size]) for size in range(min(len(content), 800) + 1)} == {True, False}


@pytest.mark.parametrize("name", SELF_CHECKING + OTHERS)
def test_flipped_bits_give_a_result_or_an_error(name):
    content = (SAMPLES / name).read_bytes()
    rng = random.Random(name)
    outcomes = set()
    for _ in range(400):
        damaged = bytearray(content)
        for _ in range(rng.choice([1, 1, 3])):
            damaged[rng.randrange(min(len(content), 800))] ^= 1 << rng.randrange(8)
        outcomes.add(use(bytes(damaged)))
    assert outcomes == {True, False}


def test_an_unknown_section_is_skipped():
    model = read(extensible_file(NAMES, (99, MAX, b"anything"), FUNCTION))
    assert text(model) == b"f:5:1\n 2: 5\n"


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (extensible_file(NAMES, FUNCTION, version=105), "unknown-version", "105 (composite"),
        (prefix(0xFF, 101), "unknown-version", "101"),
        (b"adcg\3\0\0\0\0\0\0\0", "unknown-version", "0x3"),
        (extensible_file(NAMES, (33, 0, b"\0")), "unknown-feature", "type 33 (composite"),
        (extensible_file((2, 1 << 35, b"\0")), "unknown-feature", "indexed MD5"),
        (extensible_file((3, 1 << 32, b"")), "unknown-feature", "hashed symbol list"),
        (extensible_file((1, 1 << 40, b"")), "unknown-feature", "bit 40 of ProfileSummarySection"),
        (extensible_file((2, 0, b"\1f\0x")), "malformed", "left over in NameTableSection"),
        (extensible_file(FUNCTION), "malformed", "no name 0"),
        (extensible_file((1, 0, uleb(5, 5, 1, 1, 1, 0)), NAMES), "malformed", "none is there"),
        (extensible_file(NAMES, (4, 0, uleb(1, 0, 99)), FUNCTION), "malformed", "offset 99"),
        (extensible_file((2, 1, uleb(2**40, 1) + b"x")), "limit-exceeded", "inflate"),
        (extensible_file((2, 1, uleb(9, 9) + zlib.compress(b"\0"))), "bad-compression", "Name"),
        (extensible_file((2, 0, uleb(2**60))), "truncated", "NameTableSection"),
        (binary_file([b"f"], bytes(10**6)), "limit-exceeded", "repeated"),
        (binary_file([b"f"], uleb(0, 0, 0, 0, 2**60)), "truncated", "a function"),
        (binary_file([b"f"], uleb(0, 0, 0, 1, 65536, 0, 1, 0, 0)), "malformed", "65536"),
        (binary_file([b"f"], uleb(0, 0, MAX, 0, 0) * 2), "malformed", "Counter overflow"),
        ((SAMPLES / "unreadable/cs.split.llvm-22.extbinary").read_bytes(), "malformed", "split"),
        ((SAMPLES / "unreadable/promoted.llvm-5.binary").read_bytes(), "malformed", "no name"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refused_by_name(content, code, words):
    problem = refusal(read, content)
    assert problem.code == code
    assert words in problem.message


def test_repeats_add_up_and_rows_are_put_in_order():
    lines = uleb(3, 9, 0, 1, 0, 2, 0, 4, 3, 1, 1, 0, 5, 1, 7, 9, 0, 1, 0)
    inlinees = uleb(3, 5, 0, 1, 1, 0, 0, 5, 0, 0, 2, 0, 0, 5, 0, 1, 3, 0, 0)
    functions = uleb(1, 0, 10) + lines + inlinees + uleb(2, 0, 20, 0, 0)
    assert text(read(binary_file([b"f", b"g"], functions))) == (
        b"f:30:3\n 2: 4 g:8 f:5\n 9: 2\n 5: f:2\n 5: g:4\n"
    )


def test_metadata_reaches_the_inlinees_of_every_copy_of_a_record():
    names = (2, 0, uleb(4) + b"f\0g\0h\0i\0")
    # There are two copies of f. Each has g inlined, and that has h in one and i in the other.
    copies = [uleb(0, 0, 9, 0, 1, 1, 0, 1, 5, 0, 1, 2, 0, name, 3, 0, 0) for name in (2, 3)]
    checksums = (5, 1 << 32, uleb(0, 6, 1, 1, 0, 1, 7, 2, 2, 0, 2, 8, 0, 2, 0, 3, 9, 0))
    content = extensible_file(names, (6, 0, b""), (32, 0, b"".join(copies)), checksums)
    assert text(read(content)) == (
        b"f:18:0\n 1: g:10\n  2: h:3\n   !CFGChecksum: 8\n  2: i:3\n   !CFGChecksum: 9\n"
        b"  !CFGChecksum: 7\n !CFGChecksum: 6\n"
    )


def test_metadata_finds_its_context_in_a_file_with_repeats():
    summary, names = (1, 1 << 33, uleb(0, 0, 0, 0, 0, 0)), (2, 0, uleb(2) + b"f\0g\0")
    # The first context has no function, so the callers are numbered anew when repeats are added.
    contexts = (6, 0, uleb(3) + b"".join(uleb(2, 0, line, 0, 1, 0, 0) for line in (1, 2, 3)))
    functions = (32, 0, b"".join(uleb(0, context, 5, 0, 0) for context in (2, 1, 2)))
    checksums = (5, 1 << 32, uleb(0, 6, 1, 7, 2, 8))
    assert text(read(extensible_file(summary, names, contexts, functions, checksums))) == (
        b"[f:3 @ g]:10:0\n !CFGChecksum: 8\n[f:2 @ g]:5:0\n !CFGChecksum: 7\n"
    )


def nested_binary(depth):
    return binary_file([b"f"], uleb(0, 0) + uleb(1, 0, 1, 1, 0, 0) * depth + uleb(1, 0, 0))


def nested_text(depth):
    return b"f:1:0\n" + b"".join(b" " * level + b" 1: f:1\n" for level in range(depth))


def test_inlining_as_deep_as_the_limit_survives_every_step():
    model = read(nested_binary(1000))._replace(origin=None)
    assert text(model) == nested_text(1000)
    assert model_from_trees(trees(model)).same_content(read(nested_text(1000)))
    assert read(write(merged(model, model))).same_content(merged((model, 2)))


@pytest.mark.parametrize(
    "content", [nested_binary(1001), nested_text(1001)], ids=["binary", "text"]
)
def test_deeper_inlining_is_refused(content):
    assert refusal(read, content).code == "limit-exceeded"
