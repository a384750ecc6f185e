"""The label block in each of its places: stored fixtures, round trips, and damage."""

import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import profdata
from support.labels import (
    FIXTURE_LABELS,
    LABELLED,
    PLACEMENTS,
    block,
    content_of,
    read_with_codes,
    written,
)

TRAILERS = ["instr.profdata", "sample.extbinary", "sample.compbinary", "sample.gcc"]
TEXTS = ["instr.proftext", "sample.proftext"]
AWKWARD = [
    *(
        "<profdata-labels>",
        "</profdata-labels>",
        "# profdata labels begin",
        "# profdata labels end",
    ),
    *(
        "\n",
        "\r\n",
        "\0",
        '"',
        "\\",
        "\\ ",
        "=",
        ".__uniq.1",
        "[a:1 @ b]",
        "\u2028",
        "\ufeff",
        "🚀",
    ),
    block(b'{"version":1,"labels":{"inner":["x"]}}').decode(),
]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=4).map("".join)
label_sets = st.dictionaries(texts.filter(bool), st.sets(texts, min_size=1, max_size=3), max_size=3)


def in_order(labels):
    return {key: tuple(sorted(labels[key])) for key in sorted(labels)}


def without_labels(profile):
    return profile.with_labels(dict.fromkeys(profile.labels))


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_stored_fixtures_stay_readable(placement):
    profile, codes = read_with_codes(LABELLED / f"v1-{placement}")
    assert (profile.labels, codes) == (FIXTURE_LABELS, [])
    assert without_labels(profile) == profdata.read(written(placement))


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_the_bytes_are_those_of_the_specification(placement):
    document = b'{"version":1,"labels":{"a":["1","\\u00e9"]}}'
    plain, labelled = written(placement), written(placement, {"a": ["é", "1"]})
    assert b"profdata" not in plain
    if placement in TRAILERS:
        assert labelled == plain + block(document)
    elif placement in TEXTS:
        assert (
            labelled == b"# profdata labels begin\n# %b\n# profdata labels end\n" % document + plain
        )
    else:
        rest = labelled.replace(b"\0" + block(document) + b"\0", b"\0")
        assert [b - a for a, b in zip(plain, rest, strict=True) if a != b] == [1]


@pytest.mark.parametrize("placement", PLACEMENTS)
@settings(max_examples=15)
@given(labels=label_sets)
def test_any_labels_come_back_and_change_nothing_else(placement, labels):
    profile, codes = read_with_codes(written(placement, labels))
    assert (list(profile.labels.items()), codes) == (list(in_order(labels).items()), [])
    assert without_labels(profile) == profdata.read(written(placement))


@given(sets=st.lists(label_sets, min_size=1, max_size=5), data=st.data())
def test_no_grouping_or_order_changes_a_merge(sets, data):
    placement = data.draw(st.sampled_from(["instr.profdata", "sample.binary"]))
    files = [written(placement, labels) for labels in sets]
    whole = profdata.merge(files)
    assert whole.labels == in_order(
        {key: set().union(*(each.get(key, ()) for each in sets)) for key in set().union(*sets)}
    )
    pending = list(data.draw(st.permutations(files)))
    while len(pending) > 1:
        size = data.draw(st.integers(2, len(pending)))
        pending = [*pending[size:], content_of(profdata.merge(pending[:size], threads=2))]
    assert content_of(profdata.merge(pending)) == content_of(whole)


def test_the_count_of_names_may_grow_by_a_byte():
    profile = profdata.SampleProfile(profdata.SampleFunction(f"f{n}", n) for n in range(127))
    labelled = profile.with_labels({"a": "b"})
    assert profdata.read(content_of(labelled, encoding="binary")) == labelled


def test_names_that_look_like_suffixes_in_a_label_set_no_flag():
    labelled = written("sample.binary", {"a": "f.__uniq.1"})
    assert content_of(without_labels(profdata.read(labelled))) == written("sample.extbinary")


@pytest.mark.parametrize("placement", TRAILERS)
def test_a_block_cut_anywhere_is_a_warning(placement):
    plain, labelled = written(placement), written(placement, {"a": "</profdata-labels>"})
    expected = profdata.read(plain), ["damaged-labels"]
    for size in range(len(plain) + 1, len(labelled)):
        assert read_with_codes(labelled[:size]) == expected


@pytest.mark.parametrize("placement", [*TRAILERS, "sample.binary"])
def test_any_flipped_bit_is_a_warning(placement):
    labelled = written(placement, {"a": "b @"})
    expected = profdata.read(written(placement)), ["damaged-labels"]
    start = labelled.index(b"<profdata-labels>")
    end = labelled.index(b"</profdata-labels>") + len("</profdata-labels>")
    for offset in range(start, end):
        for bit in range(8) if placement in ("instr.profdata", "sample.binary") else [offset % 8]:
            damaged = bytearray(labelled)
            damaged[offset] ^= 1 << bit
            assert read_with_codes(damaged) == expected


@pytest.mark.parametrize("placement", TEXTS)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"# profdata labels begin\n", b""),
        (b"# profdata labels end\n", b""),
        (b"]}}", b"]"),
        (b'["b"]', b'"b"'),
        (b'"b"', b"1"),
        (b'"b"', b'"\\ud800"'),
        (b'"b"', b'"\xff"'),
        (b'"a"', b'"a":["c"],"a"'),
        (b'"version":1', b'"version":true'),
        pytest.param(b'["b"]', b"[" * 100_000, id="deep"),
    ],
)
def test_damaged_comments_are_a_warning(placement, old, new):
    damaged = written(placement, {"a": "b"}).replace(old, new)
    assert read_with_codes(damaged) == (profdata.read(written(placement)), ["damaged-labels"])


@pytest.mark.parametrize("placement", TEXTS)
def test_text_as_people_save_it(placement):
    labelled = written(placement, {"a": "b c"})
    spread = json.dumps({"labels": {"a": ["b c"]}, "version": 1}, indent=2).replace("\n", "\n# ")
    moved = f"# profdata labels begin\n# {spread}\n\n# profdata labels end".encode()
    for saved in (
        codecs.BOM_UTF8 + labelled.replace(b"\n", b"\r\n"),
        b"\n" + labelled.replace(b"\n", b" \n", 3),
        b"# profdata labels are not set here\n" + written(placement) + moved,
    ):
        assert read_with_codes(saved) == (profdata.read(labelled), [])


def test_texts_joined_with_cat_have_the_labels_of_both():
    padding = b"#" * (2**18 - 5) + b"\n"
    joined = padding + b"".join(written("sample.proftext", {"a": value}) for value in "cb")
    assert profdata.read(joined).labels == {"a": ("b", "c")}


@pytest.mark.parametrize("tail", [b"\0" * 7, b"signed by another tool"])
def test_other_bytes_after_a_profile_are_not_labels(tail):
    content = written("instr.profdata") + tail
    assert read_with_codes(content) == (profdata.read(written("instr.profdata")), [])
    labelled = content + block(b'{"version":1,"labels":{"a":["b"]}}')
    assert profdata.read(labelled).labels == {"a": ("b",)}


@pytest.mark.parametrize(
    ("document", "labels"),
    [(b'{"version":2,"labels":{"a":["b"]},"more":1}', {"a": ("b",)}), (b'{"version":9}', {})],
)
def test_a_later_version_gives_what_it_can_with_a_warning(document, labels):
    profile, codes = read_with_codes(written("instr.profdata") + block(document))
    assert (profile.labels, codes) == (labels, ["newer-labels"])
