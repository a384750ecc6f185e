"""Plans the modules whose records, read as the header says, do not account for their counters.

Objects of several compilers may share one executable, or records may be kept in the binary.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from profdata._base.diagnostics import ProfileError, error
from profdata._base.recent import Recent
from profdata._base.text import to_text
from profdata._instr.formats.errors import malformed
from profdata._instr.formats.raw.recovery.gaps import bitmap_cover, counter_cover
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.plan import Descriptors, Module, plan_module
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.recovery.mixed import Mixture, blame_crash, find_mixture
from profdata._instr.formats.raw.recovery.pointers import writes_bitmaps
from profdata._instr.formats.raw.recovery.checks import NAME_THE_BINARY, Quirks
from profdata._instr.kernels.raw import Pattern, plan_runs
from profdata._native.column import Column, filled

if TYPE_CHECKING:
    from profdata._instr.formats.correlation.correlator import Correlator

_REMEMBERED_RECORDS = 250_000


class _KnownMixture:
    """Recognises further runs of a mixed executable, wherever it was loaded."""

    def __init__(
        self, content: memoryview, header: Header, mixture: Mixture, module: Module
    ) -> None:
        self.module = module
        self._table = mixture.table
        self._pattern = Pattern()
        records = header.section(content, "records")
        self._pattern.add(records, records.offset, mixture.table.stable_bits())
        self._names = bytes(content[slice(*header.sections["names"])])
        self._pointers = mixture.table.steady_pointers(content, header)

    def matches(self, content: memoryview, header: Header) -> bool:
        return bool(
            self._pattern.matches(header.section(content, "records"))
            and bytes(content[slice(*header.sections["names"])]) == self._names
            and self._table.steady_pointers(content, header) == self._pointers
        )


def _sizes(header: Header) -> object:
    fields = header.fields
    bitmaps = fields["bitmap_size"] and (fields["bitmap_size"], fields["bitmaps_delta"])
    counts = fields["record_count"], fields["counter_count"], fields["uniform_count"]
    return header.encoding, counts, fields["names_size"], bitmaps


class IrregularPlanner:
    def __init__(self, names: NameReader, correlator: Correlator | None) -> None:
        self._names = names
        self._correlator = correlator
        self._mixtures: Recent[_KnownMixture] = Recent(_REMEMBERED_RECORDS)

    blame_crash = staticmethod(blame_crash)

    def recover(self, content: memoryview, header: Header) -> Module | None:
        """The module of a mixed executable, if that is what wrote the profile."""
        key = _sizes(header)
        known = self._mixtures.take(key)
        if not (known and known.matches(content, header)):
            mixture = find_mixture(content, header, self._names)
            if mixture is None:
                return None
            known = _KnownMixture(content, header, mixture, self._plan_mixture(mixture, header))
        self._mixtures.keep(key, known, len(known.module.shape) + 100)
        return known.module

    def complete(
        self, content: memoryview, header: Header, records: Descriptors, module: Module
    ) -> Module:
        """For records that lie within their sections but do not tile them."""
        if recovered := self.recover(content, header):
            return recovered
        quirks = self._gaps(records, header)
        if not len(quirks.counter_gaps):
            return module._replace(quirks=quirks)
        if self._correlator is None:
            if len(records.name):
                return module._replace(quirks=quirks)
            message = "the profile holds only counters; its records and names are in the binary"
            raise error("needs-binary", message, hint=NAME_THE_BINARY)
        try:
            records = self._correlator.complete(content, header, records, self._names)
        except ProfileError as problem:
            if problem.diagnostic.code != "binary-mismatch" or not len(records.name):
                raise
            # An ordinary profile may have gaps too, and needs no binary while they stay empty.
            return module._replace(quirks=quirks._replace(mismatch=problem.diagnostic))
        module = plan_module(records, header, self._names.pool)
        return module._replace(quirks=self._gaps(records, header)._replace(correlated=True))

    def _plan_mixture(self, mixture: Mixture, header: Header) -> Module:
        records = mixture.records
        unwritten = None
        if not writes_bitmaps(header) and (size := sum(records.bitmap_size)):
            starts, _ = plan_runs(records.bitmap_offset, records.bitmap_size, size, 1, 0, 0)
            unwritten = starts, filled(size, 0)
            records = records._replace(bitmap_size=filled(len(records.name), 0))
        quirks = self._gaps(records, header)._replace(mixture=mixture, unwritten_bitmaps=unwritten)
        return plan_module(records, header, self._names.pool)._replace(quirks=quirks)

    def _gaps(self, records: Descriptors, header: Header) -> Quirks:
        gaps: list[Column] = []
        for section, cover in (
            ("counters", counter_cover(records, header)),
            ("bitmaps", bitmap_cover(records, header.fields["bitmap_size"])),
        ):
            if cover.stray is not None:
                function = to_text(self._names.pool.names[records.name[cover.stray]])
                raise malformed(
                    f"the {section} of record {cover.stray} ({function}) overlap another function's"
                )
            gaps.append(cover.gaps)
        return Quirks(counter_gaps=gaps[0], bitmap_gaps=gaps[1])
