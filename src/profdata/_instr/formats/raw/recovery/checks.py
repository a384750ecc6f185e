"""What each run of an irregular module needs beyond the plain reading."""

from __future__ import annotations

from copy import copy
from typing import NamedTuple

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, error
from profdata._base.text import counted
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.plan import Module
from profdata._instr.formats.raw.recovery.mixed import REMEDY, Mixture
from profdata._instr.formats.raw.run import read_values
from profdata._instr.kernels.raw import gather_bytes, gather_words
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import TEMPORAL
from profdata._native.column import Column

NAME_THE_BINARY = "name the binary with --debug-info or --binary-file"


class Quirks(NamedTuple):
    """The gaps are the (offset, length) runs of their sections that belong to no record."""

    counter_gaps: Column
    bitmap_gaps: Column
    mixture: Mixture | None = None
    unwritten_bitmaps: tuple[Column, Column] | None = None
    """Each record's start, and the zeros that stand in for the bitmaps."""
    correlated: bool = False
    mismatch: Diagnostic | None = None
    """Why none of the binaries that the user gave explains the gaps."""

    def finish_run(
        self, content: memoryview, header: Header, module: Module, records: Records, warn: Warn
    ) -> tuple[Records, int]:
        """In place of `read_values`."""
        self._report_gaps(content, header, warn)
        if self.mixture:
            warn(self._describe(self.mixture, header, records))
        if self.unwritten_bitmaps:
            starts, zeros = self.unwritten_bitmaps
            records = records.replace(bitmap_starts=starts, bitmaps=zeros)
        if self.mixture and not self.mixture.runtime_knows_layouts:
            return records, _next_profile(content, header)
        return read_values(content, header, module, records, warn)

    def _describe(self, mixture: Mixture, header: Header, records: Records) -> Diagnostic:
        message = (
            f"the executable links objects of different compilers: {mixture.foreign:,} of "
            f"{counted(len(records), 'record')} are not of raw version "
            f"{header.encoding.version.number}; all counters were recovered"
        )
        if len(records.site_kinds) and not mixture.runtime_knows_layouts:
            message += ", but not the value profiles, which the runtime misreads"
        if self.unwritten_bitmaps:
            message += "; MC/DC bitmaps are empty, since this runtime writes none"
        return Diagnostic("mixed-compilers", message, hint=REMEDY)

    def _report_gaps(self, content: memoryview, header: Header, warn: Warn) -> None:
        """A gap in which nothing ran loses nothing: overridden weak functions leave such."""
        section = header.section(content, "counters")
        if header.encoding.counter_size == 1:
            _refuse_counts_among_bytes(content, header)
            counters = gather_bytes(section, self.counter_gaps, zero_is_covered=True)
        else:
            counters, _ = gather_words(section, self.counter_gaps)
        section = header.section(content, "bitmaps")
        bitmaps = gather_bytes(section, self.bitmap_gaps, zero_is_covered=False)
        for noun, items in (("counter", counters), ("MC/DC bitmap byte", bitmaps)):
            if lost := sum(map(bool, items)):
                if self.mismatch:
                    raise ProfileError(copy(self.mismatch))
                warn(self._loss(counted(lost, f"non-zero {noun}")))

    def _loss(self, what: str) -> Diagnostic:
        hint = f"if some objects were built with -profile-correlate, {NAME_THE_BINARY}"
        if self.correlated:
            hint = (
                "objects built with -profile-correlate=debug-info need -g and --debug-info (and "
                "clang 23 for MC/DC); those built with -profile-correlate=binary need --binary-file"
            )
        return Diagnostic("counts-left-out", f"left out {what} that no record describes", hint=hint)


def _refuse_counts_among_bytes(content: memoryview, header: Header) -> None:
    """A byte of coverage is 0 or 255. The header has the kind of only one linked object."""
    counters = bytes(content[slice(*header.sections["counters"])])
    if counters.translate(None, b"\x00\xff") and not header.encoding.flags & TEMPORAL.mask:
        raise error(
            "incompatible-kinds",
            "only some of the executable's objects have single-byte coverage; the others count",
            offset=header.start,
            hint="build all of its objects with the same options",
        )


def _next_profile(content: memoryview, header: Header) -> int:
    """What a runtime writes for records that it misreads cannot be walked."""
    magic = bytes(content[header.start : header.start + 8])
    found = bytes(content[header.end :]).find(magic)
    return len(content) if found < 0 else header.end + found
