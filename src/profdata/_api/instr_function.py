"""The public view of one instrumentation record."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, SupportsIndex, TypeAlias, TypedDict, Unpack

from profdata._api.arguments import (
    changed_fields,
    choice,
    entries,
    number,
    pair,
    several,
    shown_name,
    stored_name,
    stored_name_or_hash,
)
from profdata._base.text import to_text
from profdata._instr.kernels.records import Records
from profdata._instr.model.bitmaps import BitmapLayout
from profdata._instr.model.functions import Function, Site, build_records, function_at, sites_at
from profdata._instr.model.kinds import VALUE_KINDS, ValueKind
from profdata._native.column import Column
from profdata._native.names import Names

_Values: TypeAlias = Iterable[tuple[str | int, int]]

_KIND_NUMBERS = {kind.name: place for place, kind in enumerate(VALUE_KINDS)}
_VALUES_PER_SITE = 255
_COUNTS_IN_REPR = 8


class _Fields(TypedDict, total=False):
    name: str
    hash: int
    counts: Iterable[SupportsIndex]
    bitmap: Iterable[SupportsIndex]
    value_sites: Mapping[str, Iterable[_Values]] | None


class InstrFunction:
    """The counts of one function. A name may have several, each with its own `hash`."""

    __slots__ = ("_layouts", "_records", "_row")

    def __init__(
        self,
        name: str,
        hash: int,
        counts: Iterable[SupportsIndex],
        *,
        bitmap: Iterable[SupportsIndex] = b"",
        value_sites: Mapping[str, Iterable[_Values]] | None = None,
    ) -> None:
        names = Names()
        function = Function(
            stored_name(name),
            number(hash, "a hash"),
            [number(count, "a count") for count in several(counts, "counts")],
            [number(byte, "a byte of the bitmap", most=0xFF) for byte in bitmap],
            sites=_stored_sites(value_sites, names),
        )
        if not function.counters:
            raise ValueError(f"a function has at least one count, and {name!r} has none")
        self._records: Records = build_records([function], names)
        self._row = 0
        # Those of the MC/DC bitmaps in the profile that the function came from.
        self._layouts: tuple[BitmapLayout, ...] = ()

    @classmethod
    def _of(cls, records: Records, row: int, layouts: tuple[BitmapLayout, ...] = ()) -> Self:
        function = cls.__new__(cls)
        function._records = records
        function._row = row
        function._layouts = layouts
        return function

    @property
    def name(self) -> str:
        """Bytes that are not UTF-8 are kept as lone surrogates, as in file names."""
        return to_text(self._records.names[self._records.name[self._row]])

    @property
    def hash(self) -> int:
        """The compiler's digest of the function's control flow."""
        return int(self._records.hash[self._row])

    @property
    def counts(self) -> memoryview:
        """A read-only buffer of unsigned 64-bit integers, which shares the profile's memory."""
        return self._part(self._records.counters, self._records.counter_starts)

    @property
    def bitmap(self) -> bytes:
        """The MC/DC test vectors that were seen."""
        return bytes(self._part(self._records.bitmaps, self._records.bitmap_starts).tolist())

    @property
    def value_sites(self) -> Mapping[str, Sequence[Sequence[tuple[str | int, int]]]]:
        """For each kind that it has, the sites, each a list of (value, count).

        A target is its name, or the hash of a name that the profile does not have.
        """
        return {
            VALUE_KINDS[kind].name: [self._shown(site, VALUE_KINDS[kind]) for site in sites]
            for kind, sites in sites_at(self._records, self._row).items()
        }

    def replace(self, **changes: Unpack[_Fields]) -> Self:
        """A function with these arguments of the constructor changed, and everything else kept."""
        built = type(self)(**changed_fields(self, _Fields.__annotations__, changes))
        built._layouts = self._layouts
        # No argument stands for the uniformity of a GPU's blocks, which has a bit for each counter.
        if len(built.counts) == len(self.counts):
            uniforms = Column(self._part(self._records.uniforms, self._records.uniform_starts))
            starts = Column([0, len(uniforms)])
            built._records = built._records.replace(uniforms=uniforms, uniform_starts=starts)
        return built

    def _part(self, items: Column, starts: Column) -> memoryview:
        return items.view()[starts[self._row] : starts[self._row + 1]]

    def _shown(self, site: Site, kind: ValueKind) -> list[tuple[str | int, int]]:
        names = self._records.names
        return [(name_or_hash(names, value) if kind.names else value, n) for value, n in site]

    def _named_targets(self) -> Iterable[tuple[ValueKind, str]]:
        for kind, sites in self.value_sites.items():
            targets = (value for site in sites for value, _ in site if isinstance(value, str))
            yield from ((VALUE_KINDS[_KIND_NUMBERS[kind]], target) for target in targets)

    def _stored(self) -> Function:
        return function_at(self._records, self._row)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, InstrFunction):
            return NotImplemented
        return self._stored() == other._stored()

    def __hash__(self) -> int:
        return hash((self.name, self.hash))

    def __reduce__(self) -> tuple[Any, ...]:
        alone = Records(Names())
        alone.append(self._records, Column([self._row]))
        for _, target in self._named_targets():
            alone.names.add(stored_name(target))
        return self._of, (alone, 0, self._layouts)

    def __repr__(self) -> str:
        counts = ", ".join(map(str, self.counts[:_COUNTS_IN_REPR]))
        more = ", ..." if len(self.counts) > _COUNTS_IN_REPR else ""
        return f"<InstrFunction {self.name!r}, hash {self.hash:#x}, counts [{counts}{more}]>"


def name_or_hash(names: Names, hashed: int) -> str | int:
    """The name that has this hash, or the hash if that is not known."""
    known = names.number_of(hashed)
    return shown_name(hashed if known is None else names[known])


def _stored_sites(
    value_sites: Mapping[str, Iterable[_Values]] | None, names: Names
) -> dict[int, list[Site]]:
    stored = {}
    for name, sites in entries(value_sites, "value_sites"):
        kind = _KIND_NUMBERS[choice(name, _KIND_NUMBERS, "a kind of value site")]
        stored[kind] = [
            _stored_site(site, VALUE_KINDS[kind], names) for site in several(sites, "the sites")
        ]
    return stored


def _stored_site(site: _Values, kind: ValueKind, names: Names) -> Site:
    """In the order of a merge: the largest count first, then the lowest value."""
    values = []
    for entry in several(site, "a site"):
        given, count = pair(entry, "(value, count) in a site")
        value = stored_name_or_hash(given) if kind.names else number(given, "a value")
        hashed = names.hash(names.add(value)) if isinstance(value, bytes) else value
        values.append((hashed, number(count, "a count")))
    if len(values) > _VALUES_PER_SITE:
        raise ValueError(f"a site holds at most {_VALUES_PER_SITE} values, not {len(values)}")
    return sorted(values, key=lambda entry: (-entry[1], entry[0]))
