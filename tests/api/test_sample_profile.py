import io
import pickle

import pytest

import profdata
from profdata import SampleFunction, SampleProfile
from support import DATA
from support.labels import content_of

SAMPLES = DATA / "sample"
RICH = [
    "llvm-22/calls.binary",
    "llvm-22/cs-probe.extbinary",
    "llvm-22/cs.md5.extbinary",
    "llvm-22/huge.extbinary",
    "llvm-22/nested.md5.zlib.symbols.partial.extbinary",
    "llvm-22/preinlined.extbinary",
    "llvm-22/probe-nested.split.extbinary",
    "llvm-22/vtables.vtab.extbinary",
    "llvm-14/fs.isfs.extbinary",
    "llvm-16/unique.compbinary",
]
TEXT = b"""small:5:0
 1: 5
main:100:2
 1: 10
 2.1: 60 small:40 other:20
 3: leaf:30
  1: 30
"""


def rebuilt(function):
    fields = ("head", "lines", "calls", "vtables", "callers", "hash", "attributes")
    return SampleFunction(
        function.name,
        function.total,
        inlinees={place: map(rebuilt, some) for place, some in function.inlinees.items()},
        **{field: getattr(function, field) for field in fields},
    )


def test_fields_of_functions():
    profile = profdata.read(TEXT)
    main, small = profile.functions
    assert (main.name, main.total, main.head, small.name) == ("main", 100, 2, "small")
    assert main.lines == {(1, 0): 10, (2, 1): 60}
    assert (main.hash, main.counts.tolist(), main.counts.readonly) == (0, [10, 60], True)
    assert SampleFunction("f", 1).counts.tolist() == []
    assert main.calls == {(2, 1): {"small": 40, "other": 20}}
    assert main.inlinees == {(3, 0): [SampleFunction("leaf", 30, lines={(1, 0): 30})]}
    assert profile.summary[:5] == (2, 4, 105, 60, 2)
    assert (profile.find("small"), profile.find("leaf")) == ([small], [])
    assert profile.filter(lambda f: f.total < 50).functions == [small]
    assert repr(profile) == "<SampleProfile: 2 functions>"
    assert repr(main) == "<SampleFunction 'main', total 100, head 2>"
    assert profile != profdata.read(TEXT.replace(b"1: 30", b"1: 31"))
    assert main != profdata.read(TEXT.replace(b"1: 30", b"1: 31")).functions[0]


def test_contexts():
    profile = profdata.read(b"[main:3.1 @ leaf]:7:1\n 1: 7\n[leaf]:2:0\n 1: 2\n[main]:1:0\n 1: 1\n")
    assert profile.flags == {"contexts"}
    assert [f.callers for f in profile.find("leaf")] == [[("main", (3, 1))], []]


def test_hashed_names_are_decimal_and_are_found_by_name():
    content = content_of(
        SampleProfile([SampleFunction("run", 1), SampleFunction("a", 2)]), use_md5=True
    )
    (found,) = profdata.read(content).find("run")
    assert found.name == "12498961576944480677"
    assert profdata.read(content).find(found.name) == [found]
    assert profdata.read(content, functions=["run"]).functions == [found]
    assert profdata.read(content, functions=[found.name]).functions == [found]
    assert SampleFunction("12498961576944480677", 1) == found


@pytest.mark.parametrize("name", RICH)
def test_nothing_is_lost_by_pickling_writing_or_rebuilding(name):
    profile = profdata.read(SAMPLES / name).with_labels({"a": "b"})
    for copy in (
        pickle.loads(pickle.dumps(profile)),
        profile.with_functions(pickle.loads(pickle.dumps(list(profile.functions)))),
        profile.with_functions(map(rebuilt, profile.functions)),
        profdata.merge([profile]),
        profdata.read(content_of(profile)),
    ):
        assert copy == profile
        assert copy.functions == profile.functions
        assert content_of(copy) == content_of(profile)


def test_building_from_plain_values():
    profile = profdata.read(TEXT)
    assert SampleProfile(map(rebuilt, profile.functions)) == profile
    twice = SampleProfile([*profile.functions] * 2, flags=["partial"], symbols=["b", "a"])
    assert twice.functions == profdata.merge([(profile, 2)]).functions
    again = profdata.read(content_of(twice))
    assert (again.flags, again.symbols) == ({"partial"}, ["a", "b"])


def test_checksums_are_neither_lost_nor_mixed():
    probed = SampleFunction("g", 1, hash=3)
    profile = SampleProfile([SampleFunction("f", 1, inlinees={(1, 0): [probed]})])
    assert profdata.read(content_of(profile)) == profile
    with pytest.raises(ValueError, match="different hashes"):
        SampleProfile([probed, SampleFunction("g", 1, hash=4)])
    both = {(1, 0): [probed, SampleFunction("g", 1, hash=4)]}
    with pytest.raises(ValueError, match="different hashes"):
        SampleProfile([SampleFunction("f", 1, inlinees=both)])


def test_a_sum_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="64 bits"):
        SampleProfile([SampleFunction("f", 1, lines={(1, 0): 2**63})] * 2)


def test_flags_do_not_depend_on_the_encoding():
    profile = profdata.read(b"f:1:1\n 1: g:1\n  1: 1\n  !Attributes: 2\n")
    assert profile.flags == profdata.read(content_of(profile)).flags == {"preinlined"}
    assert SampleProfile(flags=["preinlined"]) != SampleProfile()


def test_a_file_that_takes_a_few_bytes_at_a_time_gets_them_all():
    taken = bytearray()

    class Slow(io.RawIOBase):
        def write(self, content):
            taken.extend(content[:10])
            return len(content[:10])

    profdata.write(profdata.read(TEXT), Slow())
    assert taken == content_of(profdata.read(TEXT))


def test_deep_trees_compare_and_pickle():
    function = SampleFunction("f", 1)
    for _ in range(900):
        function = SampleFunction("f", 1, inlinees={(1, 0): [function]})
    assert pickle.loads(pickle.dumps(function)) == function


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"total": True}, TypeError),
        ({"total": -1}, ValueError),
        ({"head": 2**64}, ValueError),
        ({"name": b"f"}, TypeError),
        ({"name": 5}, TypeError),
        ({"name": "9" * 20}, ValueError),
        ({"name": "a\0"}, ValueError),
        ({"lines": {1: 5}}, TypeError),
        ({"lines": {(2**16, 0): 5}}, ValueError),
        ({"lines": {(1, 0): 0.5}}, TypeError),
        ({"calls": {(1, 0): ["g"]}}, TypeError),
        ({"inlinees": {(1, 0): [SampleFunction("g", 1, head=1)]}}, ValueError),
        ({"callers": ["main"]}, TypeError),
    ],
)
def test_values_that_no_function_can_hold(fields, problem):
    with pytest.raises(problem):
        SampleFunction(**{"name": "f", "total": 1, **fields})
