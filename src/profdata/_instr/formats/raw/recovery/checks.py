"""Checks each run of a recovered module for counts that no record describes, and tells the user."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, ProfileError, Warn, error
from profdata._base.hints import NamedTuple
from profdata._base.text import counted
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.recovery.gaps import without_padding
from profdata._instr.kernels.raw import gather_bytes, gather_words
from profdata._instr.model.kinds import TEMPORAL
from profdata._native.column import Column

_KEEP_THE_RECORDS = (
    "make the linker keep the __llvm_prf_ sections: with KEEP() in a linker script, or with "
    "-Wl,-z,nostart-stop-gc beside --gc-sections"
)
_WITHOUT_RECORDS = (
    "if objects were built with -profile-correlate, name the binary with --debug-info or "
    f"--binary-file; if not, {_KEEP_THE_RECORDS}"
)
# Clang puts each object's counters for AIX into `.csect __llvm_prf_cnts[RW],2`.
_AIX_OBJECT_ALIGNMENT = 4


class RunCheck(NamedTuple):
    """Checks whether a run has counts in the gaps, which are the counters of no record.

    Overridden weak functions leave gaps in which nothing ever runs, and those lose no counts. So
    each run is checked, and not only the module.
    """

    counter_gaps: Column
    bitmap_gaps: Column
    """Both are (offset, length) pairs."""
    is_correlated: bool = False
    refusal: Diagnostic | None = None
    """The error for a run with counts in the gaps. Without it, they draw a warning."""
    notice: Diagnostic | None = None
    """A warning for every run."""

    def apply(self, content: memoryview, header: Header, warn: Warn) -> None:
        """Check one run."""
        counters = self._counters_in_gaps(content, header)
        section = header.section(content, "bitmaps")
        bitmaps = gather_bytes(section, self.bitmap_gaps, zero_is_covered=False)
        for noun, items in (("counter", counters), ("MC/DC bitmap byte", bitmaps)):
            if lost := sum(map(bool, items)):
                if self.refusal:
                    raise ProfileError(self.refusal)
                warn(self._loss(counted(lost, f"non-zero {noun}")))
        if self.notice:
            warn(self.notice)

    def _counters_in_gaps(self, content: memoryview, header: Header) -> Column:
        section = header.section(content, "counters")
        gaps = self.counter_gaps
        counters: Column
        if header.encoding.counter_size != 1:
            counters, _ = gather_words(section, gaps)
            return counters
        _refuse_counts_among_bytes(content, header)
        # The linker pads with zeros, and a one-byte counter of zero means that its block ran.
        if header.encoding.big_endian:
            gaps = without_padding(gaps, _AIX_OBJECT_ALIGNMENT)
        counters = gather_bytes(section, gaps, zero_is_covered=True)
        return counters

    def _loss(self, what: str) -> Diagnostic:
        hint = _WITHOUT_RECORDS
        if self.is_correlated:
            hint = (
                "objects built with -profile-correlate=debug-info need -g and --debug-info (and "
                "clang 23 for MC/DC); those built with -profile-correlate=binary need --binary-file"
            )
        return Diagnostic("counts-left-out", f"left out {what} that no record describes", hint=hint)


def no_records(header: Header) -> Diagnostic:
    """Why a profile has counters and no records.

    A build for correlation has no names either, and none is older than raw version 8.
    """
    if header.fields["names_size"] or header.encoding.version.number < 8:
        message = "the profile has counters, but the linker dropped all of its records"
        return Diagnostic("records-dropped", message, hint=_KEEP_THE_RECORDS)
    message = "the profile holds only counters, without records or names"
    return Diagnostic("needs-binary", message, hint=_WITHOUT_RECORDS)


def _refuse_counts_among_bytes(content: memoryview, header: Header) -> None:
    """A one-byte counter is 0 or 255. The header's flags are those of only one linked object."""
    counters = bytes(content[slice(*header.sections["counters"])])
    if counters.translate(None, b"\x00\xff") and not header.encoding.flags & TEMPORAL.mask:
        raise error(
            "incompatible-kinds",
            "only some of the executable's objects have single-byte coverage; the others count",
            offset=header.start,
            hint="build all of its objects with the same options",
        )
