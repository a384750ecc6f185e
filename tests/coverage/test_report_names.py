"""The names that `profdata coverage` gives to functions."""

import pytest

from profdata._base.diagnostics import ProfileError, error
from profdata._coverage.project import names
from profdata._coverage.project.names import MappedNames, readable
from profdata._native.names import Names


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        (b"main", "main"),
        (b"_start", "_start"),
        (b"", ""),
        (b"_Z3addii", "add(int, int)"),
        (b"_Znot_valid", "_Znot_valid"),
        (b"util.c:helper", "helper"),
        (b"src/a.b/util.c++;_ZL6helperv", "helper()"),
        (b"C:\\src\\util.c:helper", "helper"),
        (b"util.c:helper.cold", "helper.cold"),
        (b"a\0b.c:helper", "helper"),
        (b"Makefile:helper", "Makefile:helper"),
        (b"src/.c:helper", "src/.c:helper"),
        (b"pkg.type::method", "pkg.type::method"),
        (b"call<a.b:c>", "call<a.b:c>"),
        (b"_ZN4demo4main17h0123456789abcdefE", "demo::main"),
    ],
)
def test_a_name_is_demangled_and_loses_its_file(symbol, name):
    assert readable(symbol) == name


def test_names_that_a_free_thread_makes_early_are_the_same(parcels, request):
    usual = parcels.json("-j", "1")
    request.getfixturevalue("zero_thresholds")
    assert parcels.json("-j", "2") == usual


def test_names_are_made_early_only_while_the_decoding_goes_on(zero_thresholds, monkeypatch):
    made = []
    monkeypatch.setattr(names, "demangled_text", lambda symbol: made.append(symbol) or "name")
    symbols = Names()
    for number in range(1000):
        symbols.add(b"_unusual%d" % number)
    mapped = MappedNames(symbols)
    mapped.preparation(lambda: len(made) < 250)()
    assert 250 <= len(made) < 500
    assert mapped.readable.encoded(range(1000)) == [b"name"] * 1000
    assert sorted(made) == sorted(symbols[number] for number in range(1000))


def test_a_missing_demangler_does_not_end_the_early_work_with_an_error(
    zero_thresholds, monkeypatch
):
    def refuse(symbol):
        raise error("missing-extra", "demangling needs a package")

    monkeypatch.setattr(names, "demangled_text", refuse)
    symbols = Names()
    symbols.add(b"_unusual")
    mapped = MappedNames(symbols)
    mapped.preparation(lambda: True)()
    with pytest.raises(ProfileError, match="needs a package"):
        mapped.readable.encoded([0])
