import pytest

from support import DATA
from support.instr import INSTR, counters_of, record

WIDE = 0x929F053B55CC7C5C
NARROW = WIDE & 2**60 - 1


def version(content):
    return content[8]


@pytest.mark.parametrize(
    ("name", "expected", "asks"),
    [
        ("synthesized/v01-64le-fe.profraw", 1, False),
        ("historic/v02-clang3.8-fe.profraw", 3, False),
        ("historic/v03-clang3.9-fe-calls.profraw", 4, False),
        ("raw/v04-clang9-ir.profraw", 4, False),
        ("raw/v04-clang9-fe-hashes.profraw", 5, True),
        ("raw/v05-clang12-fe-hashes.profraw", 5, True),
        ("raw/v05-clang12-ir.profraw", 5, False),
        ("raw/v07-clang13-fe-hashes.profraw", 7, False),
        ("raw/v08-clang14-shared.profraw", 7, False),
        ("raw/v08-clang17-temporal.profraw", 10, False),
        ("raw/v09-clang18-fe-hashes.profraw", 11, False),
        ("raw/v10-clang19-fe-hashes.profraw", 12, False),
        ("raw/v10-clang22-fe-hashes.profraw", 13, True),
        ("raw/v10-clang22-ir.profraw", 12, False),
        ("raw/v10-rust1.95-coverage.profraw", 12, False),
        ("raw/v11-clang23-fe-hashes.profraw", 14, False),
        ("indexed/v06-llvm11-saturated.profdata", 6, False),
        ("indexed/v13-llvm22-ir.profdata", 13, False),
        ("text/fe.proftext", 7, False),
        ("text/mcdc.proftext", 12, True),
        ("text/pseudo.proftext", 9, False),
    ],
)
def test_by_default_the_maker_can_read_the_output(name, expected, asks, merge):
    assert version(merge(INSTR / name)) == expected
    assert ["--llvm" in line for line in merge.messages.splitlines()] == [True] * asks


@pytest.mark.parametrize(
    ("name", "release", "expected", "warns"),
    [
        ("v04-clang9-fe-hashes", "5", 4, False),
        ("v04-clang9-fe-hashes", "9", 5, False),
        ("v04-clang9-fe-hashes", "22", 5, True),
        ("v05-clang12-fe-hashes", "11", 6, False),
        ("v05-clang12-fe-hashes", "12", 7, False),
        ("v08-clang14-fe-hashes", "23", 12, False),
        ("v08-clang14-fe-hashes", "11", 6, True),
        ("v10-clang19-fe-hashes", "22", 12, False),
        ("v10-clang22-fe-hashes", "22", 13, False),
        ("v10-clang22-fe-hashes", "23", 14, False),
        ("v11-clang23-fe-hashes", "19", 12, True),
        ("v10-rust1.95-coverage", "22", 13, False),
        ("v04-clang9-ir", "22", 13, True),
        ("v10-clang22-ir", "14.0.6", 7, True),
    ],
)
def test_a_release_gets_the_highest_version_that_keeps_the_meaning(
    name, release, expected, warns, merge
):
    assert version(merge("--llvm", release, INSTR / f"raw/{name}.profraw")) == expected
    assert bool(merge.messages) == warns


def test_one_program_whose_hash_looks_cut_does_not_outvote_the_others(merge):
    files = [INSTR / f"raw/v10-clang{release}-fe-hashes.profraw" for release in (19, 22)]
    assert version(merge(*files)) == 12
    assert "--llvm" in merge.messages


def with_hashes(merge, name, source, hashes):
    """A copy of a raw file in which some functions have other hashes."""
    content = source.read_bytes()
    for old, new in hashes.items():
        assert old.to_bytes(8, "little") in content
        content = content.replace(old.to_bytes(8, "little"), new.to_bytes(8, "little"))
    path = merge.folder / name
    path.write_bytes(content)
    return path


def test_a_large_program_of_clang_22_settles_it_for_a_small_one(merge):
    small, other = INSTR / "raw/v10-clang22-fe-hashes.profraw", INSTR / "raw/v10-clang22-fe.profraw"
    large = merge.folder / "large"
    long_hash = max(hashed for _, hashed in merge.records(small))
    large.write_bytes(
        b"".join(
            with_hashes(merge, "module", small, {long_hash: NARROW + i}).read_bytes()
            for i in range(6)
        )
    )
    assert (version(merge(small, other, large)), merge.messages) == (13, "")


@pytest.mark.parametrize("hashed", [WIDE, NARROW])
def test_the_hash_of_an_exported_rust_function_says_nothing_of_clang(hashed, merge):
    source = DATA / "mixed/rust1.95-no-mangle.profraw"
    exported = next(each for name, each in merge.records(source) if name == "exported")
    rust = with_hashes(merge, "rust", source, {exported: hashed})
    assert (version(merge(rust)), merge.messages) == (12, "")
    assert version(merge(rust, INSTR / "raw/v10-clang22-fe-hashes.profraw")) == 13
    assert "hashes-unusable" not in merge.messages


def test_text_whose_hashes_are_clang_22_s_asks_for_the_release(merge):
    source = merge.file("a", *(record(f"f{i}", NARROW + i, [1]) for i in range(6)))
    assert version(merge(source)) == 7
    assert "--llvm" in merge.messages
    assert (version(merge("--llvm=22", source)), merge.messages) == (13, "")


def test_a_forced_version_changes_no_hash_but_warns(merge):
    source = merge.file("a", record("f", WIDE, [1]))
    forced = merge.folder / "forced"
    forced.write_bytes(merge("--indexed-version=13", source))
    assert version(forced.read_bytes()) == 13
    assert "hashes of long functions" in merge.messages
    assert list(merge.records(forced)) == [("f", WIDE)]


@pytest.mark.parametrize(
    ("name", "release", "feature", "since"),
    [
        ("raw/v10-clang22-mcdc.profraw", 17, "MC/DC bitmaps", 18),
        ("raw/v10-clang22-vtable.profraw", 18, "vtable profiles", 19),
        ("raw/v10-clang22-temporal.profraw", 16, "temporal traces", 17),
        ("raw/v10-clang22-cs.profraw", 8, "context-sensitive records", 9),
        ("raw/v04-clang9-ir.profraw", 4, "memory operation sizes", 5),
        ("text/pseudo.proftext", 15, "marked hot or warm", 16),
        ("synthesized/v14-uniform.profdata", 22, "uniformity bits", 23),
    ],
)
def test_loss_needs_permission(name, release, feature, since, merge):
    message = merge.error("--llvm", release, INSTR / name)
    assert f"{feature}: that needs LLVM {since}" in message
    assert merge("--llvm", release, "--allow-loss", INSTR / name)
    assert "dropped" in merge.messages
    assert feature in merge.messages


@pytest.mark.parametrize(
    ("kind", "release"),
    [("entry-first", 11), ("loop-entries", 19), ("block-coverage", 13), ("ir", 3.8)],
)
def test_what_would_be_miscounted_is_always_refused(kind, release, merge):
    source = INSTR / f"raw/v10-clang22-{kind}.profraw"
    assert "would misread" in merge.error("--llvm", release, "--allow-loss", source)


def test_local_names_are_respelled_in_targets_and_traces(merge):
    source = INSTR / "raw/v10-clang22-temporal.profraw"
    as_made = merge("--text", source)
    assert as_made.count(b"values.c;negate") == 3
    assert merge.records("--llvm=17", source) == merge.records(
        merge.file("respelled", as_made.decode().replace(";", ":"))
    )


def test_memop_sizes_fall_into_the_older_buckets(merge):
    sizes = [(8, 1), (9, 2), (16, 4), (513, 8)]
    source = merge.file("a", ":ir\n", record("f", 1, [15], sites={1: [sizes]}))
    assert merge.records("--llvm=11", source)["f", 1][2] == {1: [{"8": 1, "9": 14}]}


def test_default_options_come_from_the_environment(merge, monkeypatch):
    source = INSTR / "raw/v10-clang22-fe.profraw"
    monkeypatch.setenv("PROFDATA_MERGE_OPTIONS", '--llvm 16 "-sparse"')
    assert version(merge(source)) == 9
    assert version(merge("--llvm=18", source)) == 11
    assert all(any(counters) for counters in counters_of(merge.records(source)).values())
