"""The public view of one function of a sample profile, with its inlinees."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias, TypedDict, TypeVar, Unpack

from profdata._api.arguments import (
    changed_fields,
    entries,
    instance,
    number,
    pair,
    several,
    stored_name,
)
from profdata._base.text import to_text
from profdata._native.column import Column
from profdata._sample.kernels.queries import same_samples
from profdata._sample.kernels.table import LINE_LIMIT, SampleTable
from profdata._sample.model.trees import (
    Location,
    Name,
    SampleLine,
    SampleTree,
    callers_of,
    inlinees_at,
    lines_at,
    model_from_trees,
    record_tree,
    vtables_at,
)

_Place: TypeAlias = tuple[int, int]
"""A line's offset from the start of the function, or a probe's number; and a discriminator."""
_Tallies: TypeAlias = Mapping[str, int]

_T = TypeVar("_T")
_U32_MAX = 2**32 - 1


class _Fields(TypedDict, total=False):
    name: str
    total: int
    head: int
    lines: Mapping[_Place, int] | None
    calls: Mapping[_Place, _Tallies] | None
    inlinees: Mapping[_Place, Iterable[SampleFunction]] | None
    vtables: Mapping[_Place, _Tallies] | None
    callers: Iterable[tuple[str, _Place]]
    hash: int
    attributes: int


class SampleFunction:
    """The samples of a function, of a calling context, or of one inlined copy."""

    __slots__ = ("_known", "_source")

    def __init__(
        self,
        name: str,
        total: int,
        *,
        head: int = 0,
        lines: Mapping[_Place, int] | None = None,
        calls: Mapping[_Place, _Tallies] | None = None,
        inlinees: Mapping[_Place, Iterable[SampleFunction]] | None = None,
        vtables: Mapping[_Place, _Tallies] | None = None,
        callers: Iterable[tuple[str, _Place]] = (),
        hash: int = 0,
        attributes: int = 0,
    ) -> None:
        self._source: tuple[SampleTable, int] | None = None
        self._known = SampleTree(
            _stored_name(name),
            number(total, "total"),
            number(head, "head"),
            _stored_lines(lines, calls),
            [
                (place, _as_inlinee(inlinee))
                for place, some in _by_location(inlinees, "inlinees")
                for inlinee in several(some, "the inlinees of a location")
            ],
            {place: _stored_tallies(some) for place, some in _by_location(vtables, "vtables")},
            number(hash, "a hash"),
            number(attributes, "attributes", most=_U32_MAX),
            [_stored_caller(caller) for caller in several(callers, "callers")],
        )

    @classmethod
    def _of(cls, table: SampleTable, index: int) -> Self:
        """The top-level function with this index."""
        return cls._of_row(table, table.functions[index], callers_of(table, index))

    @classmethod
    def _of_row(
        cls, table: SampleTable, row: int, callers: Sequence[tuple[Name, Location]] = ()
    ) -> Self:
        """The body stays in the table, and each member decodes only its own part of it."""
        name, _, total, head, checksum, attributes = table.fields(row)
        function = cls._of_tree(
            SampleTree(name, total, head, {}, (), {}, checksum, attributes, callers)
        )
        function._source = table, row
        return function

    @classmethod
    def _of_tree(cls, tree: SampleTree) -> Self:
        function = cls.__new__(cls)
        function._known = tree
        function._source = None
        return function

    @property
    def _tree(self) -> SampleTree:
        """With all its inlinees, which takes time in proportion to them."""
        if self._source:
            return record_tree(*self._source)._replace(callers=self._known.callers)
        return self._known

    @property
    def name(self) -> str:
        """A hashed name is its hash in decimal. Of a context, the innermost name."""
        return _shown_name(self._known.name)

    @property
    def total(self) -> int:
        """With the inlinees'. It is stored, and need not be the sum of the lines."""
        return self._known.total

    @property
    def head(self) -> int:
        """The samples at the function's entry; 0 for an inlinee."""
        return self._known.head

    @property
    def lines(self) -> Mapping[_Place, int]:
        """The samples at each (line offset, discriminator)."""
        if not self._source:
            return {_shown(place): line.samples for place, line in self._known.lines.items()}
        table, row = self._source
        return {(place >> 32, place & _U32_MAX): count for place, count in table.lines_of(row)}

    @property
    def counts(self) -> memoryview:
        """The values of `lines`, as a read-only buffer of unsigned 64-bit integers."""
        counts: memoryview = Column(self.lines.values()).view()
        return counts

    @property
    def calls(self) -> Mapping[_Place, Mapping[str, int]]:
        """Where calls were not inlined, the samples of each target."""
        lines = (lines_at(*self._source) if self._source else self._known.lines).items()
        return {_shown(at): _shown_tallies(line.targets) for at, line in lines if line.targets}

    @property
    def inlinees(self) -> Mapping[_Place, Sequence[SampleFunction]]:
        """The functions that were inlined at each location."""
        if source := self._source:
            placed = [(at, self._of_row(source[0], row)) for at, row in inlinees_at(*source)]
        else:
            placed = [(at, self._of_tree(tree)) for at, tree in self._known.inlinees]
        found: dict[_Place, list[SampleFunction]] = {}
        for place, inlinee in placed:
            found.setdefault(_shown(place), []).append(inlinee)
        return found

    @property
    def vtables(self) -> Mapping[_Place, Mapping[str, int]]:
        """At each virtual call, the samples of each vtable."""
        vtables = vtables_at(*self._source) if self._source else self._known.vtables
        return {_shown(at): _shown_tallies(some) for at, some in vtables.items()}

    @property
    def callers(self) -> Sequence[tuple[str, _Place]]:
        """The calling context, outermost first, each name with the location of its call."""
        return [(_shown_name(name), _shown(place)) for name, place in self._known.callers]

    @property
    def hash(self) -> int:
        """The compiler's digest of the function's control flow; 0 without probes."""
        return self._known.checksum

    @property
    def attributes(self) -> int:
        """Bits: 1 was inlined, 2 should be inlined, 4 duplicated into the base profile."""
        return self._known.attributes

    def replace(self, **changes: Unpack[_Fields]) -> Self:
        """A function with these arguments of the constructor changed, and everything else kept."""
        return type(self)(**changed_fields(self, _Fields.__annotations__, changes))

    def _alone(self) -> SampleTable:
        """A table is flat and in one order, so deep trees compare and pickle."""
        return model_from_trees([self._tree]).table

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SampleFunction):
            return NotImplemented
        return self._known[:3] == other._known[:3] and same_samples(self._alone(), other._alone())

    def __hash__(self) -> int:
        return hash(self._known[:3])

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._alone(), 0)

    def __repr__(self) -> str:
        context = "".join(f"{name}:{line} @ " for name, (line, _) in self.callers)
        title = f"{context}{self.name}" if context else self.name
        return f"<SampleFunction {title!r}, total {self.total}, head {self.head}>"


def _shown_name(name: Name) -> str:
    return to_text(name) if isinstance(name, bytes) else str(name)


def _stored_name(name: str) -> Name:
    """No symbol is all digits, so a hashed name stays one wherever its text has been."""
    stored = stored_name(name)
    return number(int(stored), "a hashed name") if stored.isdigit() else stored


def _shown(location: Location) -> _Place:
    return location.line, location.discriminator


def _shown_tallies(tallies: Mapping[Name, int]) -> dict[str, int]:
    return {_shown_name(name): count for name, count in tallies.items()}


def _location(place: _Place, last_line: int = LINE_LIMIT) -> Location:
    line, discriminator = pair(place, "a location: (line offset, discriminator)")
    return Location(
        number(line, "a line offset", most=last_line),
        number(discriminator, "a discriminator", most=_U32_MAX),
    )


def _by_location(mapping: Mapping[_Place, _T] | None, what: str) -> list[tuple[Location, _T]]:
    return [(_location(place), value) for place, value in entries(mapping, what)]


def _stored_tallies(tallies: _Tallies) -> dict[Name, int]:
    counts = entries(tallies, "the targets of a location")
    return {_stored_name(name): number(count, "a count") for name, count in counts}


def _stored_lines(
    lines: Mapping[_Place, int] | None, calls: Mapping[_Place, _Tallies] | None
) -> dict[Location, SampleLine]:
    """A file can hold calls only on a line, so they bring one with no samples."""
    samples = {place: number(count, "a count") for place, count in _by_location(lines, "lines")}
    targets = {place: _stored_tallies(some) for place, some in _by_location(calls, "calls")}
    return {
        place: SampleLine(samples.get(place, 0), targets.get(place, {}))
        for place in sorted({*samples, *targets})
    }


def _stored_caller(caller: tuple[str, _Place]) -> tuple[Name, Location]:
    name, place = pair(caller, "a caller: (name, location)")
    return _stored_name(name), _location(place, _U32_MAX)


def _as_inlinee(function: SampleFunction) -> SampleTree:
    tree = instance(function, SampleFunction, "an inlinee")._tree
    if tree.head or tree.callers:
        raise ValueError(f"an inlinee has no head count and no callers: {function!r}")
    return tree
