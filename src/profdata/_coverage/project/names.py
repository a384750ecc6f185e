"""The names that a report gives to functions."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.functions import cache
from profdata._base.hints import Sequence
from profdata._core.demangle import demangled_texts
from profdata._coverage.kernels.source_functions import SourceFunction, least_names, without_files

# Rust's older mangling ends each name with a hash, which differs from build to build.
_RUST_HASH = optional.pattern(r"::h[0-9a-f]{16}\Z")
_OPERATOR = optional.pattern(r"operator *(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\))|->")
_INNERMOST_GROUP = optional.pattern(r"<[^<>()]*>|\([^<>()]*\)(?: const| volatile| &&?)*")


def readable_names(symbols: list[bytes]) -> list[str]:
    """The names as their authors wrote them."""
    names = demangled_texts(without_files(symbols))
    return [_RUST_HASH.sub("", name) if "::h" in name else name for name in names]


@cache
def readable(symbol: bytes) -> str:
    """One of `readable_names`."""
    return readable_names([symbol])[0]


def names_of(functions: Sequence[SourceFunction]) -> list[str]:
    """For each, the first by the alphabet of its instantiations that ran, or else of all."""
    return least_names(functions, readable_names)


def name_of(function: SourceFunction) -> str:
    """One of `names_of`. This remembers the symbols, which lcov files repeat."""
    return least_names([function], lambda symbols: list(map(readable, symbols)))[0]


def template_of(name: str) -> str:
    """What the readable names of all instantiations of one function have in common.

    For `int ns::max<int>(int, int)` that is `ns::max`. A name without `<` stays whole.
    """
    if "<" not in name:
        return name
    name = _OPERATOR.sub(lambda match: match[0].encode().hex(), name)
    replaced = 1
    while replaced:
        name, replaced = _INNERMOST_GROUP.subn("", name)
    return name.strip().rpartition(" ")[2]
