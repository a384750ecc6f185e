"""How often a program's static data is accessed: LLVM's DataAccessProf.h."""

from __future__ import annotations

from profdata._base.hints import Mapping, NamedTuple

Symbol = bytes | int
"""The name of a variable, or the hash of a string literal."""

Location = tuple[bytes, int]
"""A source file and a line."""


class Accesses(NamedTuple):
    """The sampled accesses of one symbol, and where it is defined."""

    total: int
    locations: tuple[Location, ...]


class DataAccesses(NamedTuple):
    """No runtime writes these; they enter a profile through YAML."""

    sampled: Mapping[Symbol, Accesses]
    cold: tuple[Symbol, ...]
    """Symbols that the profiled binary has, and that were not seen to be accessed."""

    @property
    def is_empty(self) -> bool:
        """Whether it says nothing of any symbol."""
        return not (self.sampled or self.cold)

    @property
    def cold_names(self) -> list[bytes]:
        """The cold symbols that are known by name."""
        return [symbol for symbol in self.cold if isinstance(symbol, bytes)]

    @property
    def cold_hashes(self) -> list[int]:
        """The cold symbols that are known only by a hash."""
        return [symbol for symbol in self.cold if isinstance(symbol, int)]

    def sorted(self) -> DataAccesses:
        """In an order that depends on nothing but the content: names first, then hashes."""

        def key(symbol: Symbol) -> tuple[bool, Symbol]:
            return isinstance(symbol, int), symbol

        sampled = {symbol: self.sampled[symbol] for symbol in sorted(self.sampled, key=key)}
        for symbol, (total, locations) in sampled.items():
            sampled[symbol] = Accesses(total, tuple(sorted(locations)))
        return DataAccesses(sampled, tuple(sorted(self.cold, key=key)))


NO_DATA_ACCESSES = DataAccesses({}, ())


class DataAccessSum:
    """Adds up accesses by symbol, and unites the rest. All keep the order in which they came."""

    def __init__(self) -> None:
        self._totals: dict[Symbol, int] = {}
        self._locations: dict[Symbol, dict[Location, None]] = {}
        self._cold: dict[Symbol, None] = {}

    def add(self, accesses: DataAccesses, weight: int = 1) -> None:
        for symbol, sampled in accesses.sampled.items():
            self.add_sampled(symbol, sampled._replace(total=sampled.total * weight))
        self._cold |= dict.fromkeys(accesses.cold)

    def add_sampled(self, symbol: Symbol, accesses: Accesses) -> None:
        """Add the accesses that one input saw of a symbol."""
        self._totals[symbol] = self._totals.get(symbol, 0) + accesses.total
        self._locations.setdefault(symbol, {}).update(dict.fromkeys(accesses.locations))

    def add_cold(self, symbol: Symbol) -> None:
        """Note that an input knows the symbol to be cold."""
        self._cold[symbol] = None

    def total(self) -> DataAccesses:
        """The sum so far, whose totals may pass 64 bits."""
        sampled = {
            symbol: Accesses(total, tuple(self._locations[symbol]))
            for symbol, total in self._totals.items()
        }
        return DataAccesses(sampled, tuple(self._cold))
