"""A sample profile's functions as plain Python values, and a profile from such values."""

from __future__ import annotations

from profdata._base.hints import Iterable, Mapping, NamedTuple, Sequence
from profdata._sample.kernels.builder import SampleBuilder
from profdata._sample.kernels.table import DEPTH_LIMIT, LINE_LIMIT, SampleTable
from profdata._sample.model.profile import SampleModel

Name = bytes | int
"""An int is the hash of a name that is not known."""

_U32_MAX = 2**32 - 1
_U64_MAX = 2**64 - 1


class Location(NamedTuple):
    """A place in a function. `line` counts from the function's start, or is a probe's number."""

    line: int
    discriminator: int = 0


class SampleLine(NamedTuple):
    """The count at one location, and the counts of the functions that are called there."""

    samples: int
    targets: Mapping[Name, int] = {}


class SampleTree(NamedTuple):
    """A function or an inlinee. Only a function has `head` and, in a context, `callers`."""

    name: Name
    total: int
    head: int = 0
    lines: Mapping[Location, SampleLine] = {}
    inlinees: Sequence[tuple[Location, SampleTree]] = ()
    vtables: Mapping[Location, Mapping[Name, int]] = {}
    checksum: int = 0
    attributes: int = 0
    callers: Sequence[tuple[Name, Location]] = ()
    """Outermost first, each with the place of its call."""


def record_tree(table: SampleTable, record: int) -> SampleTree:
    """The record in this row with all its inlinees, in the order that LLVM prints them."""
    # Callers come before their inlinees here. Recursion would not reach DEPTH_LIMIT in Python.
    rows = [record]
    for row in rows:
        rows.extend(table.inlinees_of(row))
    built: dict[int, SampleTree] = {}
    for row in reversed(rows):
        name, _, total, head, checksum, attributes = table.fields(row)
        lines, vtables = lines_at(table, row), vtables_at(table, row)
        inlinees = tuple((place, built.pop(each)) for place, each in inlinees_at(table, row))
        built[row] = SampleTree(name, total, head, lines, inlinees, vtables, checksum, attributes)
    return built[record]


def function_tree(table: SampleTable, function: int) -> SampleTree:
    """The top-level function with this index, and its callers."""
    tree = record_tree(table, table.functions[function])
    return tree._replace(callers=callers_of(table, function))


def callers_of(table: SampleTable, function: int) -> tuple[tuple[Name, Location], ...]:
    """The callers in a function's context, outermost first, each with the place of its call."""
    return tuple((name, _unpacked(place)) for name, place in table.callers(function))


def lines_at(table: SampleTable, row: int) -> dict[Location, SampleLine]:
    """The record's own lines, with their call targets."""
    targets = _by_location(table.targets_of(row))
    return {
        _unpacked(place): SampleLine(count, targets.get(place, {}))
        for place, count in table.lines_of(row)
    }


def vtables_at(table: SampleTable, row: int) -> dict[Location, dict[Name, int]]:
    """The samples of each vtable at the record's own virtual calls."""
    return {_unpacked(at): counts for at, counts in _by_location(table.vtables_of(row)).items()}


def inlinees_at(table: SampleTable, row: int) -> list[tuple[Location, int]]:
    """The call site and the row of each record that is inlined straight into this one."""
    return [(_unpacked(table.fields(inlinee)[1]), inlinee) for inlinee in table.inlinees_of(row)]


def _by_location(tallies: Iterable[tuple[int, Name, int]]) -> dict[int, dict[Name, int]]:
    sites: dict[int, dict[Name, int]] = {}
    for location, name, count in tallies:
        sites.setdefault(location, {})[name] = count
    return sites


def _unpacked(location: int) -> Location:
    return Location(location >> 32, location & _U32_MAX)


def model_from_trees(
    functions: Iterable[SampleTree], *, contexts: bool = False, exact: bool = False
) -> SampleModel:
    """A profile of these functions.

    Repeats add up, saturating. If any name is a hash, all become hashes.

    With `exact`, repeats whose checksums differ or whose sum saturates are a ValueError. Callers
    make it a context profile, and a checksum a probe profile. Raises ValueError or TypeError for
    what no profile can hold.
    """
    builder = SampleBuilder()
    probes = False
    checksums: dict[int, int] = {}
    for function in functions:
        contexts |= bool(function.callers)
        callers = [(_name(name), _packed(place, _U32_MAX)) for name, place in function.callers]
        pending = [(builder.function(_name(function.name), callers), function, 0)]
        while pending:
            node, tree, depth = pending.pop()
            if depth > DEPTH_LIMIT:
                raise ValueError(f"inlinees are nested more than {DEPTH_LIMIT} deep")
            if depth and (tree.head or tree.callers):
                raise ValueError("an inlinee has no head count and no callers")
            if exact and checksums.setdefault(node, tree.checksum) != tree.checksum:
                raise ValueError(f"functions with different hashes cannot be added: {tree.name!r}")
            probes |= bool(tree.checksum)
            _add_counts(builder, node, tree)
            for place, inlinee in reversed(tree.inlinees):
                child = builder.inlinee(node, _packed(place), _name(inlinee.name))
                pending.append((child, inlinee, depth + 1))
    table = builder.finish()
    if exact and len(builder.overflowed):
        raise ValueError(f"a sum does not fit 64 bits: {builder.title(builder.overflowed[0])!r}")
    return SampleModel(
        table,
        probes=probes,
        contexts=contexts,
        unique_suffixes=bool(builder.suffixed),
    )


def _add_counts(builder: SampleBuilder, node: int, tree: SampleTree) -> None:
    builder.describe(
        node,
        _number(tree.total, "a total"),
        _number(tree.head, "a head count"),
        _number(tree.checksum, "a checksum"),
        _number(tree.attributes, "attributes", _U32_MAX),
    )
    for place, (samples, targets) in tree.lines.items():
        builder.count_line(node, _packed(place), _number(samples, "a count"))
        for name, count in targets.items():
            builder.count_target(node, _packed(place), _name(name), _number(count, "a count"))
    for place, vtables in tree.vtables.items():
        for name, count in vtables.items():
            builder.count_vtable(node, _packed(place), _name(name), _number(count, "a count"))


def _packed(location: Location, line_limit: int = LINE_LIMIT) -> int:
    line, discriminator = location
    line = _number(line, "a line offset", line_limit)
    return line << 32 | _number(discriminator, "a discriminator", _U32_MAX)


def _number(value: int, what: str, limit: int = _U64_MAX) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{what} must be an integer, not {value!r}")
    if not 0 <= value <= limit:
        raise ValueError(f"{what} must be from 0 to {limit}, not {value}")
    return int(value)


def _name(name: Name) -> Name:
    if not isinstance(name, bytes):
        return _number(name, "a name's hash")
    if b"\0" in name:
        raise ValueError(f"a name cannot hold a NUL: {name!r}")
    return name
