"""The names that a report gives to functions."""

from __future__ import annotations

import re

from profdata._base.functions import cache
from profdata._core.demangle import demangled_text
from profdata._coverage.kernels.report_places import SourceFunction

# Clang puts the file before the name of a static function: `src/util.c:helper`.
_FILE_PREFIX = re.compile(rb"(?:.*[/\\])?[^:;/\\(<]+\.[\w+]+[:;](?!:)")
# Rust's older mangling ends each name with a hash, which differs from build to build.
_RUST_HASH = re.compile(r"::h[0-9a-f]{16}\Z")
_OPERATOR = re.compile(r"operator *(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\))|->")
_INNERMOST_GROUP = re.compile(r"<[^<>()]*>|\([^<>()]*\)(?: const| volatile| &&?)*")


@cache
def readable(symbol: bytes) -> str:
    """The name as its author wrote it."""
    if b"." in symbol and (prefix := _FILE_PREFIX.match(symbol)):
        symbol = symbol[prefix.end() :]
    name = demangled_text(symbol)
    return _RUST_HASH.sub("", name) if "::h" in name else name


def name_of(function: SourceFunction) -> str:
    """The first, in the order of the alphabet, of its instantiations that ran, or else of all."""
    symbols = function.instantiations()
    if len(symbols) == 1:
        return readable(symbols[0][0])
    return min([readable(symbol) for symbol, hits in symbols if hits or not function.hits])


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
