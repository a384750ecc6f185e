"""The part of `show` that has an entry for each function."""

from __future__ import annotations

from profdata._base import thresholds
from profdata._base.hints import Iterator, Mapping, Sequence
from profdata._base.workers import Workers, ranges_of
from profdata._instr.kernels.listing import (
    ALL_COUNTS,
    FIRST,
    HEX_HASH,
    LARGEST,
    LATER_COUNTS,
    LENGTH,
    NAME,
    WRAPPED_SUM,
    RowPrinter,
    rows_owning,
    rows_without,
)
from profdata._instr.model.functions import Site, function_at, sites_at
from profdata._instr.model.kinds import IR, VALUE_KINDS
from profdata._instr.model.selection import PSEUDO_COUNTS
from profdata._instr.reports.choice import Choice
from profdata._instr.reports.wording import KIND_WORDS
from profdata._native.buffer import Buffer
from profdata._native.column import Column

Template = tuple[bytes | int, ...]
"""The text of one row: bytes to copy, and the numbers of the fields to print between them."""

NAME_LINE: Template = (NAME, b"\n")
"""A line with only the function's name."""
TOP_LINE: Template = (b"  ", NAME, b", max count = ", LARGEST, b"\n")
"""A line of `--topn`."""
_BELOW_LINE: Template = (b"  ", NAME, b": (Max = ", LARGEST, b" Sum = ", WRAPPED_SUM, b")\n")
_HEAD: Template = (b"  ", NAME, b":\n    Hash: 0x", HEX_HASH, b"\n    Counters: ", LENGTH)
_WORD = 2**64


def print_rows(
    choice: Choice,
    out: Buffer,
    rows: Column,
    template: Template,
    exceptions: dict[int, Template] | None = None,
) -> None:
    """Print each row by the template, or by its own in `exceptions`."""
    RowPrinter(choice.records, out, b", ", choice.query.spell).write(
        rows, template, exceptions or {}
    )


def print_brief_lines(choice: Choice, out: Buffer, others: dict[int, Template]) -> None:
    """The names that ran, or those below the cutoff, with other entries in their places."""
    rows, template = Column(), NAME_LINE
    if choice.query.covered:
        rows = choice.covered
    elif choice.query.list_below_cutoff:
        rows, template = choice.below, _BELOW_LINE
    if others:
        rows = Column(sorted({*rows, *others}))
    print_rows(choice, out, rows, template, others)


class Listing:
    """Prints the chosen functions, and keeps the statistics of their value sites."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice
        self._query = query = choice.query
        self._is_ir = choice.model.has(IR)
        self._site_sizes: dict[int, list[int]] = {kind: [] for kind in query.value_kinds}
        hidden = choice.counted if query.list_below_cutoff else choice.below
        self.rows = rows_without(choice.named, hidden)

    def pieces(self, workers: Workers) -> Iterator[memoryview]:
        """The entry of each chosen function. The text of a piece is made when it is due."""
        template = self._template({})
        exceptions = self._exceptions()
        if len(self.rows):
            first = self.rows[0]
            exceptions[first] = (b"Counters:\n", *exceptions.get(first, template))
        if self._query.list_below_cutoff:
            print_brief_lines(self._choice, out := Buffer(), exceptions)
            return iter([out.view()])

        def piece(places: range) -> memoryview:
            rows = self.rows.part(places.start, places.stop)
            print_rows(self._choice, out := Buffer(), rows, template, exceptions)
            return out.view()

        return workers.map(piece, ranges_of(len(self.rows), thresholds.RECORDS_IN_A_PIECE))

    def _exceptions(self) -> dict[int, Template]:
        """Templates for the rows that have more to show than their counters."""
        if not len(self.rows):
            return {}
        records = self._choice.records
        counted = rows_without(self.rows, self._choice.pseudo)
        exceptions = {row: self._pseudo_template(row) for row in rows_without(self.rows, counted)}
        with_sites = rows_owning(counted, records.site_starts) if self._site_sizes else ()
        with_uniformity = set(rows_owning(counted, records.uniform_starts))
        for row in with_uniformity.union(with_sites):
            uniformity = self._uniformity_line(row) if row in with_uniformity else b""
            exceptions[row] = self._template(sites_at(records, row), uniformity)
        return exceptions

    def _pseudo_template(self, row: int) -> Template:
        mark = PSEUDO_COUNTS[function_at(self._choice.records, row).counters[0]]
        return *_HEAD, f"    <Pseudo{mark.title()}>\n".encode()

    def _template(self, sites: Mapping[int, Sequence[Site]], uniformity: bytes = b"") -> Template:
        site_counts = results = b""
        for kind in self._query.value_kinds:
            words = KIND_WORDS[kind]
            own = sites.get(kind, ())
            if own or not words.only_with_sites:
                site_counts += b"    %b: %d\n" % (words.site_count, len(own))
                results += b"    %b:\n%b" % (words.results, self._site_lines(kind, own))
        first = () if self._is_ir else (b"\n    Function count: ", FIRST)
        counts: Template = ()
        if self._query.counts:
            blocks = ALL_COUNTS if self._is_ir else LATER_COUNTS
            counts = (b"    Block counts: [", blocks, b"]\n" + uniformity)
        return *_HEAD, *first, b"\n" + site_counts, *counts, results

    def _uniformity_line(self, row: int) -> bytes:
        function = function_at(self._choice.records, row)
        divergent = int.from_bytes(bytes(byte ^ 0xFF for byte in function.uniformity), "little")
        blocks = range(0 if self._is_ir else 1, len(function.counters))
        marks = (b"D" if divergent >> block & 1 else b"U" for block in blocks)
        return b"    Block uniformity: [%b]\n" % b", ".join(marks)

    def _site_lines(self, kind: int, sites: Sequence[Site]) -> bytes:
        self._site_sizes[kind] += map(len, sites)
        is_named = VALUE_KINDS[kind].names is not None
        lines = []
        for number, site in enumerate(sites):
            total = sum(count for _, count in site) % _WORD or 1 if site else 1
            for value, count in site:
                target = (self._choice.symbol(value) or b"") if is_named else b"%4d" % value
                # LLVM prints the count as a signed number.
                signed = count - _WORD if count >> 63 else count
                fields = (number, target, signed, count * 100.0 / total)
                lines.append(b"\t[ %2d, %b, %10d ] (%.2f%%)\n" % fields)
        return b"".join(lines)

    def statistics(self) -> bytes:
        """The statistics of the value sites that `pieces` shows."""
        if not len(self.rows):
            return b""
        return b"".join(_statistics(kind, sizes) for kind, sizes in self._site_sizes.items())


def _statistics(kind: int, sizes: list[int]) -> bytes:
    histogram = (b"\t%d, %d\n" % (size, sizes.count(size)) for size in sorted(set(sizes) - {0}))
    return (
        b"Statistics for %b profile:\n" % KIND_WORDS[kind].statistics
        + b"  Total number of sites: %d\n" % len(sizes)
        + b"  Total number of sites with values: %d\n" % (len(sizes) - sizes.count(0))
        + b"  Total number of profiled values: %d\n" % sum(sizes)
        + b"  Value sites histogram:\n\tNumTargets, SiteCount\n"
        + b"".join(histogram)
    )
