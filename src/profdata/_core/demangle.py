"""Mangled C++ and Rust names as their authors wrote them."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.functions import cache, partial
from profdata._base.hints import Any
from profdata._base.workers import run_with_stack
from profdata._native.mangled import UsualNames

# A local function's name starts with its file, and a compiler may add a suffix such as `.llvm.7`.
_MANGLED = optional.pattern(r"(?<![^;:])(?:_{1,4}Z|_R|\?)[^;:]+\Z")
_LEGACY_RUST = r"::h[0-9a-f]{16}(?: \(\..*\))?\Z"
_LEGACY_ESCAPE = r"(?:(?<![^:])_)?\$(SP|BP|RF|LT|GT|LP|RP|C|u[2-7][0-9a-f])\$|\.\."
_LEGACY_SIGNS = dict(zip(("SP", "BP", "RF", "LT", "GT", "LP", "RP", "C"), "@*&<>(),", strict=True))
# The library recurses on nested types, and can take 700 bytes of stack for each byte of a name.
# A short name is safe on any thread. A longer one gets a stack of its own, which limits it too.
_SHORT = 400
_LONGEST = 16_384
_STACK_SIZE = 32 << 20


@cache
def _library() -> Any:
    return optional.import_extra("pycxxfilt", extra="demangle", purpose="demangling")


def usual_names() -> UsualNames:
    """A quicker way to `demangled_text` for most names."""
    return UsualNames(_SHORT, lambda: _library().itanium_demangle)


@cache
def demangle(name: bytes) -> bytes:
    """A name that is not mangled, or not validly, comes back as it is."""
    return (usual_names().text_of(name) or demangled_text(name)).encode("utf-8", "surrogateescape")


def demangled_text(name: bytes) -> str:
    """As `demangle`, but as text, and with nothing kept for the next call."""
    text = name.decode("utf-8", "surrogateescape")
    mangled = len(name) <= _LONGEST and _MANGLED.search(text)
    if not mangled:
        return text
    symbol = mangled[0]
    plain: str | None
    try:
        if len(symbol) <= _SHORT:
            plain = _library().demangle(symbol)
        else:
            plain = run_with_stack(partial(_library().demangle, symbol), _STACK_SIZE)
    except ValueError:
        return text
    if plain is None:
        return text
    if "::h" in plain and optional.re.search(_LEGACY_RUST, plain):
        plain = optional.re.sub(_LEGACY_ESCAPE, _unescaped, plain)
    return text.removesuffix(symbol) + plain


def _unescaped(escape: optional.re.Match[str]) -> str:
    """Rust's older mangling is C++'s with escapes for punctuation, which the library leaves."""
    code = escape[1]
    if code is None:
        return "::"
    return _LEGACY_SIGNS.get(code) or chr(int(code[1:], 16))
