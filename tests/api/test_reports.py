"""`diff`, `info` and `export` give what the commands give."""

import io
import json

import pytest

import profdata
from support import DATA
from support.exports import Commands
from support.generated import counted_functions, nested_samples

NAMES = [f"_Z2f{number}v" for number in range(10)]


@pytest.fixture
def do(tmp_path):
    return Commands(tmp_path)


def as_json(counts):
    if counts is None:
        return None
    hashed = {} if counts.hash is None else {"hash": f"0x{counts.hash:016x}"}
    return {"count": counts.count, "share": pytest.approx(counts.share, abs=1e-11), **hashed}


@pytest.mark.parametrize("make", [counted_functions, nested_samples])
def test_diff_is_the_json_of_the_command(do, make):
    base = do.merged(make(1, NAMES[1:]), "--label=a=1")
    test = do.file(make(2, NAMES[:-1]))
    expected, found = do.diff_json(base, test), profdata.diff(profdata.read(base), test)
    assert (found.similarity, found.stale_share) == (
        expected["similarity"],
        expected["stale"]["share"],
    )
    assert found.knows_gone == (expected["stale"]["gone"] is not None)
    assert found.labels == {"a": (("1",), ())}
    functions = [
        each._asdict()
        | {"base": as_json(each.base), "test": as_json(each.test)}
        | {"loss": pytest.approx(each.loss, abs=1e-11)}
        for each in found.functions
    ]
    assert len(functions) == len(expected["functions"]) > 5
    assert all(each in functions for each in expected["functions"])


def test_diff_lists_call_sites():
    found = profdata.diff(b"f:9:0\n 2.1: 9 g:6 h:3\n", b"f:9:0\n 2.1: 9 h:8 g:1\n")
    assert found.call_sites == [("f", "2.1", ("g", 6, 9), ("h", 8, 9))]
    with pytest.raises(ValueError, match="for instrumentation"):
        profdata.diff(b"f:9:0\n 1: 9\n", b"f:9:0\n 1: 9\n", context_sensitive=True)


def test_profiles_of_two_families_are_refused():
    counters, samples = (
        profdata.read(DATA / "api" / "monday.proftext"),
        profdata.read(b"f:1:0\n 1: 1\n"),
    )
    with pytest.raises(profdata.ProfileError, match="this is a sample profile"):
        profdata.diff(counters, samples)
    with pytest.raises(profdata.ProfileError, match="this is an instrumentation profile"):
        profdata.export(counters, io.BytesIO(), format="svg", base=samples)


def test_info_describes_each_file_of_a_folder(do, tmp_path):
    whole = do.merged(counted_functions(1, NAMES), "--label=a=1").read_bytes()
    (folder := tmp_path / "runs").mkdir()
    (folder / "cut").write_bytes(whole[:100])
    (folder / "whole").write_bytes(whole)
    lines = do.run("info", "--json", folder, status=1).read_text().splitlines()
    cut, good = profdata.info(folder)
    for found, expected in zip((cut, good), map(json.loads, lines), strict=True):
        assert found.encoding == expected["format"]
        for key in ("file", "family", "version", "functions", "whole"):
            assert getattr(found, key) == expected[key]
    assert (cut.whole, cut.problem.code) == (False, "truncated")
    assert good.read_by == tuple(expected["read_by"].values())
    assert good.labels == {"a": ("1",)}
    assert profdata.info(whole) == [good._replace(file="<bytes>")]


@pytest.mark.parametrize("form", ["pprof", "folded", "csv", "svg"])
@pytest.mark.parametrize("make", [counted_functions, nested_samples])
def test_export_writes_the_bytes_of_the_command(do, form, make):
    path, file = do.file(make(1, NAMES)), io.BytesIO()
    profdata.export(path, file, format=form, demangle=True)
    assert file.getvalue() == do.export(form, path, "--demangle").read_bytes()


def test_export_of_two_profiles_with_hashed_names(do, tmp_path):
    base, test = (do.merged(nested_samples(seed, NAMES), "--use-md5") for seed in (1, 2))
    (names := tmp_path / "names").write_text("\n".join(NAMES))
    profdata.export(test, tmp_path / "out", format="svg", base=base, names_from=[names])
    expected = do.run("export", "--format=svg", "--names-from", names, base, test).read_text()
    assert (tmp_path / "out").read_text() == expected and NAMES[0] in expected
    with pytest.raises(ValueError, match="svg"):
        profdata.export(test, io.BytesIO(), format="csv", base=base)
    with pytest.raises(profdata.ProfileError, match="cannot be the same"):
        profdata.export(test, test, format="csv")
