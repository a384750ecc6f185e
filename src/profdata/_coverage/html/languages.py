"""Chooses syntax colours by a file's name."""

from __future__ import annotations

import posixpath

from profdata._coverage.kernels.html_syntax import Language
from profdata._coverage.kernels.html_text import SourceText
from profdata._native.buffer import Buffer

_C = b"""
    _Alignas _Alignof _Atomic _Bool _Generic _Noreturn _Static_assert _Thread_local NULL alignas
    alignof asm auto bool break case char const constexpr continue default do double else enum
    extern false float for goto if inline int long nullptr register restrict return short signed
    sizeof static static_assert struct switch thread_local true typedef typeof union unsigned void
    volatile while
"""
_CPP = b"""
    and catch char16_t char32_t char8_t class co_await co_return co_yield concept const_cast
    consteval constinit decltype delete dynamic_cast explicit export final friend mutable namespace
    new noexcept not operator or override private protected public reinterpret_cast requires
    static_cast template this throw try typeid typename using virtual wchar_t
"""
_RUST = b"""
    Self as async await bool break char const continue crate dyn else enum extern f32 f64 false fn
    for i128 i16 i32 i64 i8 if impl in isize let loop match mod move mut pub ref return self static
    str struct super trait true type u128 u16 u32 u64 u8 unsafe use usize where while
"""
_SWIFT = b"""
    as async await break case catch class continue default defer deinit do else enum extension
    false for func guard if import in init inout is let nil private protocol public repeat return
    self static struct super switch throw throws true try var where while
"""
# The standard library's headers have no extension.
_CPP_EXTENSIONS = ",c++,cc,cpp,cppm,cu,cuh,cxx,def,h,h++,hh,hpp,hxx,inc,inl,ipp,ixx,mm,tcc,tpp"
_LANGUAGES = {
    **dict.fromkeys(("c", "m"), Language(_C.split(), False)),
    **dict.fromkeys(_CPP_EXTENSIONS.split(","), Language((_C + _CPP).split(), False)),
    "rs": Language(_RUST.split(), True),
    "swift": Language(_SWIFT.split(), False),
}


def source_text(path: str, content: bytes) -> SourceText:
    """A language that we do not know, as lcov files may bring, gets no colours."""
    language = _LANGUAGES.get(posixpath.splitext(path)[1].lower().removeprefix("."))
    colours = language.colours(content) if language else Buffer(bytes(len(content)))
    return SourceText(content, colours)
