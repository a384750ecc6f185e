"""The names that a report gives to functions."""

from __future__ import annotations

from contextlib import suppress

from profdata._base import optional, thresholds
from profdata._base.diagnostics import ProfileError
from profdata._base.functions import cache
from profdata._base.hints import Callable, Sequence
from profdata._core.demangle import demangled_text, usual_names
from profdata._coverage.kernels.naming import Namer, ReadableNames
from profdata._coverage.kernels.source_functions import SourceFunction, least_names
from profdata._native.names import Names

# Rust's older mangling ends each name with a hash, which differs from build to build.
_RUST_HASH = optional.pattern(r"::h[0-9a-f]{16}\Z")
_OPERATOR = optional.pattern(r"operator *(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\))|->")
_INNERMOST_GROUP = optional.pattern(r"<[^<>()]*>|\([^<>()]*\)(?: const| volatile| &&?)*")
# So many names take about a tenth of a millisecond, which the decoding thread may have to wait.
_NAMES_AT_A_TIME = 100
_LEAST_BYTES_PER_NAME = 16

_NAMER = Namer(usual_names(), lambda symbol: _without_hash(demangled_text(symbol)))


def _without_hash(name: str) -> str:
    return _RUST_HASH.sub("", name) if "::h" in name else name


@cache
def readable(symbol: bytes) -> str:
    """The name as its author wrote it."""
    return _NAMER.name(symbol)


class MappedNames:
    """The names of the symbols that binaries have. Each is made when it is first asked for."""

    def __init__(self, symbols: Names) -> None:
        self.readable = ReadableNames(symbols, _NAMER, thresholds.CACHED_READABLE_NAME_BYTES)
        self._symbols = symbols
        self._prepared = 0

    def preparation(self, size: int, goes_on: Callable[[], bool]) -> Callable[[], None] | None:
        """A job that makes names early, while a section of `size` bytes is being decoded.

        None if few names are left, or the section is too short to repay a copy of the symbols.
        """
        count = len(self._symbols)
        least = max(thresholds.NAMES_DEMANGLED_EARLY, count // 4, 1)
        if (
            count - self._prepared < least
            or size < _LEAST_BYTES_PER_NAME * count
            or self.readable.room <= 0
        ):
            return None
        copy = self._symbols.text_copy()

        def prepare() -> None:
            # If the library is missing, that is said later, and only if a report needs it.
            with suppress(ProfileError):
                while self._prepared < count and self.readable.room > 0 and goes_on():
                    first = self._prepared
                    self._prepared = min(first + _NAMES_AT_A_TIME, count)
                    self.readable.prepare(copy, first, self._prepared)

        return prepare


def names_of(functions: Sequence[SourceFunction]) -> list[str]:
    """For each, the first by the alphabet of its instantiations that ran, or else of all."""
    return least_names(functions, _NAMER.name)


def name_of(function: SourceFunction) -> str:
    """One of `names_of`. This remembers the symbols, which lcov files repeat."""
    return least_names([function], readable)[0]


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
