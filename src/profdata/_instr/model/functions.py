"""One record as plain Python values, and a table built from such values."""

from __future__ import annotations

from profdata._base.hints import Iterable, Iterator, Mapping, NamedTuple, Sequence
from profdata._instr.kernels.records import Records
from profdata._native.names import Names

Site = Sequence[tuple[int, int]]
"""(value, count) pairs."""


class Function(NamedTuple):
    """One record. Its name and hash together identify it."""

    name: bytes
    hash: int
    counters: Sequence[int]
    bitmap: Sequence[int] = ()
    uniformity: Sequence[int] = ()
    sites: Mapping[int, Sequence[Site]] = {}
    """By the number of the value kind."""


def function_at(records: Records, row: int) -> Function:
    """The record in one row. Its sequences are read-only views of the table."""
    return Function(
        records.names[records.name[row]],
        records.hash[row],
        records.counters.view()[records.counter_starts[row] : records.counter_starts[row + 1]],
        records.bitmaps.view()[records.bitmap_starts[row] : records.bitmap_starts[row + 1]],
        records.uniforms.view()[records.uniform_starts[row] : records.uniform_starts[row + 1]],
        sites_at(records, row),
    )


def sites_at(records: Records, row: int) -> dict[int, list[Site]]:
    """A row's value sites, by the number of their kind."""
    sites: dict[int, list[Site]] = {}
    for site in range(records.site_starts[row], records.site_starts[row + 1]):
        entries = range(records.entry_starts[site], records.entry_starts[site + 1])
        sites.setdefault(records.site_kinds[site], []).append(
            [(records.values[entry], records.value_counts[entry]) for entry in entries]
        )
    return sites


def functions_of(records: Records) -> Iterator[Function]:
    """Each row in turn."""
    return (function_at(records, row) for row in range(len(records)))


def build_records(functions: Iterable[Function], names: Names | None = None) -> Records:
    """A table with a row for each function, in the order given."""
    records = Records(Names() if names is None else names)
    for function in functions:
        records.counters.extend(function.counters)
        records.bitmaps.extend(function.bitmap)
        records.uniforms.extend(function.uniformity)
        for kind in sorted(function.sites):
            for site in function.sites[kind]:
                for value, count in site:
                    records.values.append(value)
                    records.value_counts.append(count)
                records.site_kinds.append(kind)
                records.entry_starts.append(len(records.values))
        records.close_row(function.name, function.hash)
    return records
