"""Random profiles come back as they went in."""

import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from profdata._native.md5 import name_hash
from profdata._sample.model.trees import Location, SampleLine, SampleTree, model_from_trees
from support.sample import random_functions, read, source, text, trees, uleb, write

KINDS = [(probes, contexts) for probes in (False, True) for contexts in (False, True)]


@pytest.mark.parametrize(("probes", "contexts"), KINDS)
def test_round_trips(probes, contexts):
    @settings(max_examples=25)
    @given(random_functions(probes=probes, contexts=contexts), st.booleans())
    def check(functions, compress):
        model = model_from_trees(functions, contexts=contexts)
        assert model_from_trees(trees(model), contexts=contexts).same_content(model)
        assert pickle.loads(pickle.dumps(model)).same_content(model)
        assert read(text(model)).same_content(model)
        written = write(model, compress=compress, split_layout=compress and not contexts)
        assert read(written).same_content(model)
        hashed = read(write(model, use_md5=True))
        assert {tree.name for tree in trees(hashed)} == {name_hash(f.name) for f in functions}
        assert read(text(hashed)).same_content(hashed)
        assert read(write(hashed, use_md5=True)).same_content(hashed)

    check()


@settings(max_examples=25)
@given(random_functions(extras=False))
def test_round_trips_through_the_older_encodings(functions):
    model = model_from_trees(functions)
    for release in (5, 9, 10, 12, 13):
        assert read(write(model, llvm=release)).same_content(model)
    assert trees(read(write(model, "compbinary", llvm=16))) == trees(
        read(write(model, use_md5=True))
    )


def test_trees_show_the_content():
    assert trees(source("cs-probe"))[0] == SampleTree(
        b"decode",
        50000,
        200,
        {(1, 0): (200, {}), (2, 0): (24900, {}), (4, 0): (24900, {b"emit": 24900})},
        checksum=281547593931412,
        attributes=3,
        callers=((b"main", (3, 0)), (b"load", (2, 0))),
    )


def test_counts_of_every_length_and_the_summary_of_many_functions():
    counts = [2**bits + step for bits in range(64) for step in (-1, 0, 1)] * 25
    model = model_from_trees(
        SampleTree(b"f%d" % index, count, lines={Location(1): SampleLine(count, {b"g": count})})
        for index, count in enumerate(counts)
    )
    result = read(write(model))
    assert result.same_content(model)
    assert result.stored_summary[:4] == (4800, 4800, sum(counts) % 2**64, 2**63 + 1)


def test_selection():
    assert [tree.name for tree in trees(source("calls").select([3, 1]))] == [b"op_sub", b"op_mul"]


@pytest.mark.parametrize(
    "tree",
    [
        SampleTree(b"a\0", 1),
        SampleTree(b"f", -1),
        SampleTree(b"f", 2**64),
        SampleTree(b"f", 1, lines={Location(65536): SampleLine(1)}),
        SampleTree(b"f", 1, inlinees=[(Location(1), SampleTree(b"g", 1, head=1))]),
    ],
)
def test_values_that_no_profile_holds(tree):
    with pytest.raises(ValueError):
        model_from_trees([tree])


def test_numbers_of_every_length_are_written_as_leb128():
    counts = [2**bits + step for bits in range(7, 64, 7) for step in (-1, 0)] + [0, 2**64 - 1]
    lines = "".join(f" {line}.{count % 2**32}: {count}\n" for line, count in enumerate(counts))
    rows = (uleb(line, count % 2**32, count, 0) for line, count in enumerate(counts))
    written = write(read(f"f:1:1\n{lines}".encode()), "binary")
    assert bytes(written).endswith(uleb(1, len(counts)) + b"".join(rows) + uleb(0))
