"""`overlap` on sample profiles."""

import random

import pytest

from profdata._native.md5 import name_hash
from support.sample import SAMPLES, read, write
from support.sample_reports import (
    READ_ALIKE,
    assert_like_llvm,
    ours,
    random_profile,
    saved,
    without_hash_order,
)

_NAMED = [name for name in READ_ALIKE if "md5" not in name and "migrated" not in name]


def drifted_pair(folder, seed, kind="plain", base_md5=False, test_md5=False):
    chance = random.Random(seed)
    return [
        saved(folder, write(read(random_profile(chance, kind)), use_md5=md5), name)
        for name, md5 in (("base", base_md5), ("test", test_md5))
    ]


@pytest.mark.parametrize("name", _NAMED)
def test_each_fixture_against_its_source_is_llvms(capfdbinary, name):
    stem = name.partition("/")[2].partition(".")[0]
    folder = "programs" if stem in ("pipeline", "unique") else "sources"
    original = SAMPLES / folder / f"{stem}.proftext"
    assert_like_llvm(capfdbinary, "overlap", "-value-cutoff=0", SAMPLES / name, original)


@pytest.mark.parametrize("md5", [False, True])
@pytest.mark.parametrize("kind", ["plain", "probes", "contexts"])
@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-value-cutoff=0",
        "-value-cutoff=900",
        "-similarity-cutoff=400000",
        "-function=1 -value-cutoff=5000 -similarity-cutoff=100000 -cs",
    ],
)
def test_drifted_profiles_compare_as_in_llvm(capfdbinary, tmp_path, flags, kind, md5):
    pair = drifted_pair(tmp_path, f"{flags}{kind}{md5}", kind, md5, md5)
    out = assert_like_llvm(capfdbinary, "overlap", *flags.split(), *pair)
    assert b"similarity: 0.000%" not in out


@pytest.mark.parametrize(
    ("base", "test"),
    [("flat", "probe"), ("probe", "flat"), ("cs", "flat"), ("cs-probe", "probe"), ("flat", "huge")],
)
def test_unlike_kinds_fare_as_in_llvm(capfdbinary, base, test):
    paths = (SAMPLES / f"sources/{name}.proftext" for name in (base, test))
    assert_like_llvm(capfdbinary, "overlap", *paths)


@pytest.mark.parametrize(("base", "test"), [(0, 1), (1, 0), (0, 0)])
def test_profiles_without_samples_fare_as_in_llvm(capfdbinary, tmp_path, base, test):
    first = saved(tmp_path, b"f:5:5\n 1: %d\n" % base, "base")
    second = saved(tmp_path, b"f:5:5\n 1: %d\n" % test, "test")
    assert assert_like_llvm(capfdbinary, "overlap", first, second).endswith(b" is 0.\n")


@pytest.mark.parametrize("kind", ["plain", "probes", "contexts"])
@pytest.mark.parametrize("hashed", ["base_md5", "test_md5"])
def test_a_hashed_profile_compares_as_its_named_original(capfdbinary, tmp_path, kind, hashed):
    def report(**options):
        pair = drifted_pair(tmp_path, 7, kind, **options)
        return without_hash_order(ours(capfdbinary, "overlap", "-function=f", *pair)[0])

    expected = report()
    assert b"Function-level details" in expected
    assert report(**{hashed: True}) == expected


def test_a_whole_name_finds_its_hash(capfdbinary):
    pair = (SAMPLES / "llvm-16/nested.compbinary", SAMPLES / "llvm-22/nested.md5.extbinary")
    out, _ = ours(capfdbinary, "overlap", "-function=_Z4missv", *pair)
    assert b"similarity: 100.000%" in out
    (row,) = out.partition(b"Function name\n")[2].splitlines()
    assert row.split()[-3:] == [b"401", b"401", b"%d" % name_hash(b"_Z4missv")]


def test_names_are_demangled(capfdbinary):
    path = SAMPLES / "sources/nested.proftext"
    out, _ = ours(capfdbinary, "overlap", "--demangle", "-function=_Z5trace", path, path)
    assert out.endswith(b" trace(Ray const&)\n")
