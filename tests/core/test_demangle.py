import sys
import time

import pytest

from profdata import ProfileError
from profdata._base.workers import Workers
from profdata._core.demangle import _library, demangle


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (b"_ZN2ns3fooEi", b"ns::foo(int)"),
        (b"_ZTV4Base", b"vtable for Base"),
        (b"dir/\xff.cc;_ZL3barv", b"dir/\xff.cc;bar()"),
        (b"C:\\a.cc:_ZL3barv.llvm.7", b"C:\\a.cc:bar() (.llvm.7)"),
        (b"?foo@@YAHH@Z", b"int __cdecl foo(int)"),
        (b"_RNvCs1234_7mycrate3foo", b"mycrate::foo"),
        (
            b"_ZN33_$LT$a..B$u20$as$u20$c..Debug$GT$3fmt17h0123456789abcdefE",
            b"<a::B as c::Debug>::fmt::h0123456789abcdef",
        ),
    ],
)
def test_mangled_names(name, expected):
    assert demangle(name) == expected


@pytest.mark.parametrize(
    "name",
    [b"", b"main", b"f", b"a.c;i", b"my_Z3foov", b"_Zbad", b"_Z1\xffv", b"_Z1f\0", b"-[A b:c:]"],
)
def test_other_names_stay(name):
    assert demangle(name) == name


def test_a_name_nested_beyond_the_librarys_stack_stays():
    name = b"_Z1f" + b"P" * 1_000_000 + b"i"
    assert demangle(name) == name


def test_a_deeply_nested_name_gets_a_stack_that_holds_it():
    assert demangle(b"_Z" + b"Z" * 16_000) == b"_Z" + b"Z" * 16_000
    assert demangle(b"_Z1f" + b"P" * 16_000 + b"i") == b"f(int" + b"*" * 16_000 + b")"


@pytest.fixture
def library_forgotten():
    _library.cache_clear()
    yield
    _library.cache_clear()


def test_a_platform_without_the_library_is_told_of_the_extra(monkeypatch, library_forgotten):
    monkeypatch.setitem(sys.modules, "pycxxfilt", None)
    with pytest.raises(ProfileError) as raised:
        demangle(b"_Z10not_cachedv")
    assert "[demangle]" in raised.value.diagnostic.hint


def test_a_thread_waits_while_another_imports_the_library(monkeypatch, tmp_path, library_forgotten):
    (tmp_path / "pycxxfilt.py").write_text(
        "import time\ntime.sleep(0.2)\nitanium_demangle = str.upper\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    # The first line has the real entry, or its absence, restored afterwards.
    monkeypatch.setitem(sys.modules, "pycxxfilt", None)
    del sys.modules["pycxxfilt"]
    uncached = demangle.__wrapped__
    first = Workers(2).start(lambda: uncached(b"_Z1av"))
    time.sleep(0.1)
    assert (uncached(b"_Z1bv"), first()) == (b"_Z1BV", b"_Z1AV")
