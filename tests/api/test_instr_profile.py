import pickle

import numpy
import pytest

import profdata
from profdata import InstrFunction, InstrProfile
from support import DATA
from support.labels import content_of, ignore

INDEXED = DATA / "instr" / "indexed"
CALLS = INDEXED / "v13-llvm22-calls.profdata"
RICH = [
    INDEXED / f"v13-llvm22-{name}.profdata"
    for name in ("calls", "cs", "mcdc", "pseudo", "same-name", "saturated", "temporal", "vtable")
]
RICH += [DATA / "instr/synthesized/v14-uniform.profdata", DATA / "instr/text/vtable.proftext"]
RICH += [DATA / "instr/synthesized/v11-32be-vtable.profraw"]
TEXT = b""":ir
main
7
2
10
4
$2
0x1
0xff
2
0
1
2
leaf:3
** External Symbol **:1
1
2
0
1
8:5

leaf
2
1
3

leaf
1
1
9

leaf
2
1
30
"""


def test_fields_of_functions():
    profile = profdata.read(TEXT)
    assert [(f.name, f.hash, list(f.counts)) for f in profile.functions] == [
        ("leaf", 1, [9]),
        ("leaf", 2, [33]),
        ("main", 7, [10, 4]),
    ]
    main = profile.functions[-1]
    assert main.bitmap == b"\x01\xff"
    assert main.value_sites == {
        "indirect_call": [[("leaf", 3), (0, 1)]],
        "memop_size": [[], [(8, 5)]],
    }
    assert (profile.flags, profile.encoding, profile.version) == ({"ir"}, "text", None)
    assert profile.summary[:6] == (3, 4, 56, 33, 33, 4)
    assert [f.hash for f in profile.find("leaf")] == [1, 2]
    assert profile.find("lea") == profile.find("zzz") == profile.find("") == []
    assert profile.functions[1:][::-1] == [main, profile.functions[1]]
    assert repr(profile.with_labels({"a": "b"})) == (
        "<InstrProfile: 3 functions, ir, labels {'a': ('b',)}>"
    )
    assert repr(main) == "<InstrFunction 'main', hash 0x7, counts [10, 4]>"


def test_counts_are_shared_read_only_and_outlive_the_profile():
    profile = profdata.read(TEXT)
    first, second = (numpy.asarray(profile.find("main")[0].counts) for _ in range(2))
    assert numpy.shares_memory(first, second)
    assert (first.dtype, first.flags.writeable) == (numpy.uint64, False)
    assert profdata.merge([profile, (profile, 2)]).find("main")[0].counts.tolist() == [30, 12]
    del profile
    assert first.tolist() == [10, 4]


@pytest.mark.parametrize("path", RICH, ids=lambda path: path.name)
def test_nothing_is_lost_by_pickling_writing_or_rebuilding(path):
    profile = profdata.read(path).with_labels({"a": "b"})
    sites = [f.value_sites for f in profile.functions]
    for copy in (
        pickle.loads(pickle.dumps(profile)),
        profile.with_functions(pickle.loads(pickle.dumps(list(profile.functions)))),
        profile.filter(lambda f: True),
        profdata.merge([profile]),
        profdata.read(content_of(profile)),
    ):
        assert copy == profile
        assert [f.value_sites for f in copy.functions] == sites
        assert content_of(copy) == content_of(profile)


@pytest.mark.parametrize("path", RICH, ids=lambda path: path.name)
def test_reading_by_name_gives_the_same_functions_and_target_names(path):
    whole = profdata.read(path)
    for name in {f.name for f in whole.functions}:
        part = profdata.read(path, functions=[name, "absent"])
        assert part == whole.filter(lambda f, name=name: f.name == name)
        assert [f.value_sites for f in part.functions] == [f.value_sites for f in whole.find(name)]
        assert part.traces == whole.traces


def test_reading_by_name_does_not_decode_the_rest():
    content = content_of(InstrProfile(InstrFunction(f"f{n:03}", 1, [n]) for n in range(100)))
    count_of_counters = content.index(b"f077") + len(b"f077") + 8
    damaged = content[:count_of_counters] + b"\xff" * 8 + content[count_of_counters + 8 :]
    with pytest.raises(profdata.ProfileError):
        profdata.read(damaged)
    assert profdata.read(damaged, functions=["f005"]).functions == [InstrFunction("f005", 1, [5])]


def test_vtables_and_traces_have_names():
    vtables = profdata.read(INDEXED / "v13-llvm22-vtable.profdata")
    sites = [site for f in vtables.functions for site in f.value_sites.get("vtable", [])]
    assert {"_ZTV" in name for site in sites for name, _ in site} == {True}
    temporal = profdata.read(INDEXED / "v13-llvm22-temporal.profdata")
    assert {functions[0] for _, functions in temporal.traces} == {"main"}


def test_building_from_plain_values():
    sites = {"memop_size": [[], [(8, 5)]], "indirect_call": [[(0, 1), ("leaf", 3)]]}
    main = InstrFunction("main", 7, numpy.array([10, 4]), bitmap=[1, 255], value_sites=sites)
    leaves = [InstrFunction("leaf", *fields) for fields in [(2, [3]), (1, [9]), (2, (30,))]]
    assert InstrProfile([main, *leaves], flags=["ir"]) == profdata.read(TEXT)
    assert main == profdata.read(TEXT).functions[2]


def test_built_names_come_back_from_a_file():
    function = InstrFunction("caf\udce9", 2**64 - 1, [1], value_sites={"vtable": [[("_ZTV1A", 2)]]})
    content = content_of(InstrProfile([function], flags=["ir"]))
    assert b"caf\xe9" in content
    (found,) = profdata.read(content).functions
    assert (found, found.value_sites) == (function, {"vtable": [[("_ZTV1A", 2)]]})


@pytest.mark.parametrize(
    "change",
    [
        (b"main", b"mail"),
        (b"\n7\n", b"\n8\n"),
        (b"\n4\n", b"\n5\n"),
        (b"0xff", b"0xfe"),
        (b"leaf:3", b"main:3"),
        (b"8:5", b"8:6"),
        (b":ir\n", b""),
    ],
)
def test_any_difference_makes_profiles_unequal(change):
    assert profdata.read(TEXT.replace(*change)) != profdata.read(TEXT)


def test_labels_count_in_equality_and_leave_the_original_alone():
    profile = profdata.read(TEXT)
    labelled = profile.with_labels({"a": ["2", "1", "2"], "b": ""})
    assert (labelled.labels, profile.labels) == ({"a": ("1", "2"), "b": ("",)}, {})
    assert labelled != profile
    assert labelled.with_labels({"a": None, "b": []}) == profile


def test_new_functions_are_written_for_the_same_compiler():
    profile = profdata.read(INDEXED / "v05-llvm9-fe.profdata")
    halved = profile.with_functions(
        InstrFunction(f.name, f.hash, [count // 2 for count in f.counts]) for f in profile.functions
    )
    assert profdata.read(content_of(halved), on_warning=ignore).version == 5


@pytest.mark.parametrize(
    ("fields", "problem", "message"),
    [
        ({"counts": [True]}, TypeError, "a count must be an integer, not bool"),
        ({"counts": numpy.array([True])}, TypeError, "must be an integer"),
        ({"counts": [1.0]}, TypeError, "not float"),
        ({"counts": [-1]}, ValueError, "from 0 to 18446744073709551615, not -1"),
        ({"counts": [2**64]}, ValueError, "a count must be from"),
        ({"counts": []}, ValueError, "at least one count"),
        ({"counts": 5}, TypeError, "counts must be a list"),
        ({"counts": b"\1"}, TypeError, "counts must be a list"),
        ({"hash": -1}, ValueError, "a hash"),
        ({"name": b"f"}, TypeError, "a name must be str"),
        ({"name": ""}, ValueError, "empty"),
        ({"bitmap": [256]}, ValueError, "bitmap"),
        ({"value_sites": {"calls": []}}, ValueError, "'indirect_call', 'memop_size', 'vtable'"),
        ({"value_sites": {"memop_size": [[("f", 1)]]}}, TypeError, "a value"),
        ({"value_sites": {"indirect_call": [("ab", 1)]}}, TypeError, "value, count"),
        ({"value_sites": {"memop_size": [[(n, 1) for n in range(256)]]}}, ValueError, "255"),
    ],
)
def test_values_that_no_function_can_hold(fields, problem, message):
    with pytest.raises(problem, match=message):
        InstrFunction(**{"name": "f", "hash": 1, "counts": [1], **fields})


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"functions": [InstrFunction("f", 1, [1]), InstrFunction("f", 1, [1, 2])]}, ValueError),
        ({"functions": [InstrFunction("f", 1, [2**63])] * 2}, ValueError),
        ({"functions": [("f", 1, [1])]}, TypeError),
        ({"flags": "ir"}, TypeError),
        ({"flags": ["IR"]}, ValueError),
        ({"labels": {"a": 1}}, TypeError),
        ({"labels": {"a": b"1"}}, TypeError),
        ({"labels": {1: "a"}}, TypeError),
        ({"labels": {"": "a"}}, ValueError),
        ({"labels": {"a": "\udcff"}}, ValueError),
        ({"labels": [("a", "b")]}, TypeError),
    ],
)
def test_values_that_no_profile_can_hold(fields, problem):
    with pytest.raises(problem):
        InstrProfile(**fields)


def test_names_that_are_not_found_do_not_demangle_the_profile_again(monkeypatch):
    asked = []
    monkeypatch.setattr("profdata._core.name_matching.demangle", lambda n: asked.append(n) or n)
    profile = InstrProfile(InstrFunction(f"{file}.c:f", 1, [1]) for file in "ba")
    assert [each.name for each in profile.find("f")] == ["a.c:f", "b.c:f"]
    asked.clear()
    assert ("g" in profile, asked) == (False, [])
