import hashlib
import pickle
import struct
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profdata._base.diagnostics import KernelFault
from profdata._instr.kernels.raw_names import JoinedNames, NameResolver
from profdata._native.buffer import word_bytes
from profdata._native.column import Column, counting
from profdata._native.cursor import Cursor
from profdata._native.histogram import histogram
from profdata._native.lines import Lines
from profdata._native.md5 import name_hash
from profdata._native.names import Names
from profdata._native.sorting import sorted_by_key, sorted_by_name

words = st.one_of(st.integers(0, 5000), st.integers(0, 2**64 - 1))


def test_name_hash_is_the_start_of_md5_at_every_padding_length():
    for length in range(200):
        name = bytes(range(length))
        assert name_hash(name) == int.from_bytes(hashlib.md5(name).digest()[:8], "little")


def test_names_hashed_side_by_side_get_the_same_hashes():
    texts = [bytes(range(2, 2 + length * 37 % 200)) + b"x" for length in range(200)]
    names = Names()
    NameResolver(names).add_joined(JoinedNames([b"\x01".join(texts)], 1))
    assert [names[names.number_of(name_hash(text))] for text in texts] == texts


@given(st.lists(words, min_size=30, max_size=300), st.booleans())
def test_sort_by_key_is_stable(keys, descending):
    order = sorted_by_key(counting(len(keys)), Column(keys), descending=descending)
    assert order.tolist() == sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)


@given(st.lists(st.lists(st.sampled_from([b"\0", b"a", b"\xff", b"prefix_"])).map(b"".join)))
def test_sort_by_name_is_bytewise_and_stable(texts):
    texts *= 8
    names = Names()
    name_of = Column([names.add(text) for text in texts])
    order = sorted_by_name(counting(len(texts)), names, name_of)
    assert order.tolist() == sorted(range(len(texts)), key=texts.__getitem__)


@given(st.lists(words))
def test_histogram_counts_each_value(counts):
    found = list(zip(*histogram(Column(counts)), strict=True))
    assert found == sorted(Counter(counts).items(), reverse=True)


@pytest.mark.parametrize("count", [0, 1, 7, 100])
def test_names_survive_pickling(count):
    names = Names()
    numbers = [names.add(b"f%d" % i) for i in range(count)]
    copy = pickle.loads(pickle.dumps(names))
    assert [copy.number_of(name_hash(b"f%d" % i)) for i in range(count)] == numbers
    assert copy[copy.add(b"new")] == b"new"


def test_a_viewed_column_cannot_move():
    column = Column([1])
    with column.view(), pytest.raises(BufferError):
        column.extend(range(100))


@pytest.mark.parametrize(
    ("content", "reason"), [(b"\x80\x80", "truncated"), (b"\xff" * 9 + b"\x02", "number-too-large")]
)
def test_bad_uleb_is_a_fault(content, reason):
    with pytest.raises(KernelFault) as caught:
        Cursor(content).uleb()
    assert caught.value.reason == reason


@given(st.lists(words))
def test_words_are_written_and_read_in_the_stated_byte_order(values):
    assert word_bytes(*values) == struct.pack(f"<{len(values)}Q", *values)
    for order in "<>":
        cursor = Cursor(struct.pack(f"{order}{len(values)}Q", *values), big_endian=order == ">")
        assert cursor.words(len(values)) == tuple(values)


@pytest.mark.parametrize("count", [2, 2**61, 2**64 - 1])
def test_more_words_than_there_are_is_a_fault(count):
    with pytest.raises(KernelFault) as caught:
        Cursor(bytes(15)).words(count)
    assert caught.value.reason == "truncated"


def test_lines_skip_comments_and_white_space():
    lines = Lines(Cursor(b"# note\r\n\r\n  a b \r\n \n #x\nlast"))
    assert (lines.line, lines.indent, lines.number) == (b"a b", 2, 3)
    assert [lines.take(), lines.take(), lines.take()] == [b"a b", b"last", b""]


@pytest.mark.parametrize("prefixes", [[b""], [b"_ZN4llvm6detail"], [b"_ZN4llvm", b"main", b"\xff"]])
def test_a_sort_by_name_on_two_cores_is_bytewise(prefixes):
    texts = [prefixes[n % len(prefixes)] + b"%x" % (n * 7919 % 30_011) * 3 for n in range(30_000)]
    names = Names()
    numbers = Column(map(names.add, texts))
    order = sorted_by_name(counting(len(texts)), names, numbers)
    assert [texts[item] for item in order] == sorted(texts)


def test_the_last_name_of_a_text_is_hashed_at_every_padding_length():
    for length in range(1, 200):
        texts, names = [b"first", b"n" * length], Names()
        NameResolver(names).add_joined(JoinedNames([b"\x01".join(texts)], 1))
        assert names.hash(1) == int.from_bytes(hashlib.md5(texts[1]).digest()[:8], "little")
