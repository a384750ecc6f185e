"""The names that `profdata coverage` gives to functions."""

import pytest

from profdata._base import thresholds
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


def test_names_that_a_free_thread_makes_early_are_the_same(parcels, monkeypatch):
    usual = parcels.json("-j", "1")
    monkeypatch.setattr(thresholds, "NAMES_DEMANGLED_EARLY", 0)
    assert parcels.json("-j", "2") == usual
    monkeypatch.setattr(thresholds, "CACHED_READABLE_NAME_BYTES", 0)
    assert parcels.json("-j", "2") == usual


def unusual_names(count):
    symbols = Names()
    for number in range(count):
        symbols.add(b"_unusual%d" % number)
    return MappedNames(symbols)


def test_names_are_made_early_only_while_the_decoding_goes_on(monkeypatch):
    made = []
    monkeypatch.setattr(names, "demangled_text", lambda symbol: made.append(symbol) or "name")
    mapped = unusual_names(3000)
    assert mapped.preparation(100, lambda: True) is None
    mapped.preparation(1 << 20, lambda: len(made) < 250)()
    assert 250 <= len(made) < 500
    assert mapped.readable.encoded(range(3000)) == [b"name"] * 3000
    assert len(made) == len(set(made)) == 3000


def test_no_more_names_are_made_early_than_can_be_kept(monkeypatch):
    made = []
    monkeypatch.setattr(names, "demangled_text", lambda symbol: made.append(symbol) or "name")
    monkeypatch.setattr(thresholds, "CACHED_READABLE_NAME_BYTES", 4 * 250)
    mapped = unusual_names(3000)
    mapped.preparation(1 << 20, lambda: True)()
    assert 250 <= len(made) < 500
    assert mapped.preparation(1 << 20, lambda: True) is None
    assert mapped.readable.encoded([2999, 0]) == [b"name"] * 2


def test_a_missing_demangler_does_not_end_the_early_work_with_an_error(monkeypatch):
    def refuse(symbol):
        raise error("missing-extra", "demangling needs a package")

    monkeypatch.setattr(names, "demangled_text", refuse)
    mapped = unusual_names(3000)
    mapped.preparation(1 << 20, lambda: True)()
    with pytest.raises(ProfileError, match="needs a package"):
        mapped.readable.encoded([0])


@pytest.mark.parametrize(
    "symbol",
    [
        b"_Z5visitI" + b"4Pair" * 3 + b"".join(b"IS%X_S%X_E" % (n, n) for n in range(13)) + b"Evv",
        b"_RINvC1a1f" + b"TBa_Ba_E" * 7 + b"E",
        b"?visit@@YAXU?$Pair@U1@U1@@@@Z",
        b"_Z401" + b"n" * 401,
    ],
)
def test_a_name_that_could_be_huge_is_not_made_before_a_report_needs_it(monkeypatch, symbol):
    monkeypatch.setattr(thresholds, "NAMES_DEMANGLED_EARLY", 0)
    symbols = Names()
    symbols.add(symbol)
    symbols.add(b"_Z3addii")
    mapped = MappedNames(symbols)
    mapped.preparation(1 << 20, lambda: True)()
    assert thresholds.CACHED_READABLE_NAME_BYTES - mapped.readable.room == len("add(int, int)")
