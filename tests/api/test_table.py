"""`profile.table()`, in the libraries that take it."""

import gc
import importlib
import io
import sys
from importlib.util import find_spec

import pytest

import profdata
from profdata import InstrFunction, InstrProfile, SampleFunction, SampleProfile
from support import require, run
from support.generated import context_samples, nested_samples

MAX = 2**64 - 1
NAMES = [f"f{number}" for number in range(40)]


def library(name):
    require(find_spec(name), f"{name}, of the 'frames' extra,")
    return importlib.import_module(name)


def in_pandas(table):
    return list(library("pandas").DataFrame.from_arrow(table).itertuples(index=False, name=None))


def in_polars(table):
    return library("polars").DataFrame(table).rows()


def in_duckdb(counts):
    return library("duckdb").connect().sql("select * from counts").fetchall()


def in_pyarrow(table):
    taken = library("pyarrow").table(table)
    taken.validate(full=True)
    return [tuple(row.values()) for row in taken.to_pylist()]


@pytest.fixture(params=[in_pandas, in_polars, in_duckdb, in_pyarrow])
def rows(request):
    return request.param


def test_a_row_for_each_counter(rows):
    functions = [
        InstrFunction("f", MAX, [1, 0, MAX - 2]),
        InstrFunction("f", 2, [5]),
        InstrFunction("hot", 3, [MAX, 0]),
        InstrFunction("é\\xff", 4, [6]),
        InstrFunction("é\udcff", 5, [7]),
    ]
    table = InstrProfile(functions).table()
    expected = [("f", 2, 0, 5), ("f", MAX, 0, 1), ("f", MAX, 1, 0), ("f", MAX, 2, MAX - 2)]
    expected += [("é\\xff", 4, 0, 6), ("é\\xff", 5, 0, 7)]
    assert rows(table) == rows(table) == expected
    assert len(table) == 6


def lines_of(function, stack, depth):
    for place, count in function.lines.items():
        yield function.name, depth, stack, *place, count
    for place, inlinees in function.inlinees.items():
        for inlinee in inlinees:
            yield from lines_of(inlinee, (stack, place, inlinee.name), depth + 1)


def call(name, place):
    return f"{name}:{place[0]}{f'.{place[1]}' if place[1] else ''} @ "


@pytest.mark.parametrize("make", [nested_samples, context_samples])
@pytest.mark.parametrize("hashed", [False, True])
def test_a_row_for_each_line(rows, make, hashed):
    file = io.BytesIO()
    profdata.write(profdata.read(make(1, NAMES).encode()), file, use_md5=hashed)
    profile = profdata.read(file.getvalue()).filter(lambda each: each.total % 5)
    expected = []
    for top in profile.functions:
        context = "".join(call(*each) for each in top.callers) + top.name
        expected += [(top.name, context, *row) for row in lines_of(top, context, 0)]
    found = rows(profile.table())
    assert [row[:4] + row[5:] for row in found] == [row[:4] + row[5:] for row in expected] != []
    stacks = {(ours[4], theirs[4]) for ours, theirs in zip(found, expected, strict=True)}
    assert len(stacks) == len(dict(stacks)) == len({chain for _, chain in stacks})


def test_a_stack_is_the_same_in_every_profile():
    nested = profdata.read(b"other:9:0\n 1: 9\nmain:5:0\n 3.1: leaf:5\n  1: 5\n")
    file = io.BytesIO()
    profdata.write(profdata.read(b"[main:3.1 @ leaf]:7:0\n 1: 7\n"), file, use_md5=True)
    assert (
        in_polars(nested.table())[1][4] == in_polars(profdata.read(file.getvalue()).table())[0][4]
    )


def test_an_empty_table(rows):
    assert rows(InstrProfile().table()) == rows(SampleProfile().table()) == []
    assert rows(SampleProfile([SampleFunction("f", 1)]).table()) == []


def test_the_columns_outlive_their_profile_and_are_no_python_objects():
    frame = library("pandas").DataFrame.from_arrow(profdata.read(b"f:3:0\n 1: 3\n").table())
    gc.collect()
    assert frame.dtypes.astype(str).to_dict() == {
        **dict.fromkeys(("function", "context", "leaf"), "category"),
        **dict.fromkeys(("depth", "line", "discriminator"), "int64"),
        **dict.fromkeys(("stack", "count"), "uint64"),
    }
    assert frame["count"].sum() == 3


def test_no_other_library_is_needed_and_an_unread_stream_is_freed():
    script = (
        "import profdata, sys; profdata.read(b'f:3:0\\n 1: 3\\n').table().__arrow_c_stream__(); "
        "print(*{'numpy', 'pyarrow', 'pandas', 'polars', 'duckdb'} & {*sys.modules})"
    )
    assert run(sys.executable, "-c", script).stdout.strip() == b""
