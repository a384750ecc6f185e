"""The names that `profdata coverage` gives to functions."""

import pytest

from profdata._coverage.project.names import readable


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
