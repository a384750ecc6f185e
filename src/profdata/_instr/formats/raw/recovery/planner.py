"""Tries the explanations of an irregular module in turn, and plans it by the one that holds."""

from __future__ import annotations

from profdata._base import thresholds
from profdata._base.diagnostics import ProfileError
from profdata._base.hints import Hashable
from profdata._base.recent import Recent
from profdata._base.text import to_text
from profdata._instr.formats.errors import malformed
from profdata._instr.formats.raw.header import Header
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.plan import Descriptors, Plan, RecordSource, plan_records
from profdata._instr.formats.raw.recovery import mixed
from profdata._instr.formats.raw.recovery.checks import RunCheck, no_records
from profdata._instr.formats.raw.recovery.gaps import bitmap_gaps, counter_gaps
from profdata._instr.formats.raw.recovery.pointers import writes_bitmaps
from profdata._instr.kernels.raw import Pattern, plan_spans
from profdata._native.column import Column, filled

# About what a cached mixture takes in memory before its records are counted, in records.
_RECORDS_PER_ENTRY = 100
# On Windows, the section of a module without counters holds whatever the linker puts between its
# two markers (compiler-rt's InstrProfilingPlatformWindows.c), which is at most alignment.
_MOST_PADDING_BYTES = 16


class _CachedMixture:
    """Recognises further runs of a mixed executable, wherever it was loaded."""

    def __init__(
        self, content: memoryview, header: Header, table: mixed.MixedTable, plan: Plan
    ) -> None:
        self.plan = plan
        self._table = table
        self._pattern = Pattern()
        records = header.section(content, "records")
        self._pattern.add(records, records.offset, table.stable_bits())
        self._names = bytes(content[slice(*header.sections["names"])])
        self._pointers = table.stable_pointers(content, header)

    def matches(self, content: memoryview, header: Header) -> bool:
        return bool(
            self._pattern.matches(header.section(content, "records"))
            and bytes(content[slice(*header.sections["names"])]) == self._names
            and self._table.stable_pointers(content, header) == self._pointers
        )


def _key(header: Header) -> Hashable:
    fields = header.fields
    bitmaps = fields["bitmap_size"] and (fields["bitmap_size"], fields["bitmaps_delta"])
    counts = fields["record_count"], fields["counter_count"], fields["uniform_count"]
    return header.encoding, counts, fields["names_size"], bitmaps


class RecoveryPlanner:
    """What the decoder turns to when `plan_as_stated` fails, or leaves gaps."""

    def __init__(self, names: NameReader, correlator: RecordSource | None) -> None:
        self._names = names
        self._correlator = correlator
        self._mixtures: Recent[_CachedMixture] = Recent(thresholds.CACHED_MIXED_RECORDS)

    refuse_if_runtime_crashed = staticmethod(mixed.refuse_if_runtime_crashed)

    def plan_mixture(
        self, content: memoryview, header: Header, *, readable_as_stated: bool
    ) -> Plan | None:
        """The plan of an executable that mixes compilers, if that is what wrote the profile."""
        key = _key(header)
        cached = self._mixtures.take(key)
        if not (cached and cached.matches(content, header)):
            mixture = mixed.find_mixture(content, header, self._names, readable_as_stated)
            if mixture is None:
                return None
            plan = self._plan_mixed_records(mixture, header)
            cached = _CachedMixture(content, header, mixture.table, plan)
        self._mixtures.keep(key, cached, len(cached.plan.template) + _RECORDS_PER_ENTRY)
        return cached.plan

    def plan_with_gaps(
        self, content: memoryview, header: Header, records: Descriptors, plan: Plan
    ) -> Plan:
        """Amend the plan of records that lie within their sections, but do not fill them."""
        if recovered := self.plan_mixture(content, header, readable_as_stated=True):
            return recovered
        check = self._check_for(records, header)
        if not len(check.counter_gaps):
            return plan._replace(check_run=check.apply)
        has_names = header.fields["names_size"] > 0
        refusal = None if len(records.name) else no_records(header)
        if self._correlator:
            try:
                records = self._correlator.complete(content, header, records, self._names)
            except ProfileError as problem:
                if problem.diagnostic.code != "binary-mismatch":
                    raise
                if len(records.name) or not has_names:
                    refusal = problem.diagnostic
            else:
                plan = plan_records(records, header, self._names.resolver.names)
                check = self._check_for(records, header)._replace(is_correlated=True)
                return plan._replace(check_run=check.apply)
        # A correlated profile needs its binary even if nothing ran. Any other profile is whole
        # as long as its gaps stay empty.
        start, end = header.sections["counters"]
        if refusal and not has_names and end - start > _MOST_PADDING_BYTES:
            raise ProfileError(refusal)
        return plan._replace(check_run=check._replace(refusal=refusal).apply)

    def _plan_mixed_records(self, mixture: mixed.Mixture, header: Header) -> Plan:
        records = mixture.records
        unwritten = 0 if writes_bitmaps(header) else sum(records.bitmap_size)
        if unwritten:
            records = records._replace(bitmap_size=filled(len(records.name), 0))
        check = self._check_for(records, header)
        plan = plan_records(records, header, self._names.resolver.names)
        template = plan.template
        if unwritten:
            sizes = mixture.records.bitmap_size
            starts, _ = plan_spans(records.bitmap_offset, sizes, unwritten, 1, 0, 0)
            template = template.replace(bitmap_starts=starts, bitmaps=filled(unwritten, 0))
        notice = mixed.describe(
            mixture, header, has_sites=plan.values is not None, lost_bitmaps=unwritten > 0
        )
        return plan._replace(
            template=template,
            check_run=check._replace(notice=notice).apply,
            mixes_compilers=True,
            bitmap_layouts=mixture.table.bitmap_layouts(mixture.records.bitmap_size),
            values_are_garbage=not mixture.runtime_knows_layouts,
        )

    def _check_for(self, records: Descriptors, header: Header) -> RunCheck:
        """Raises if two functions' counters or bitmaps overlap."""
        spans: list[Column] = []
        for section, gaps in (
            ("counters", counter_gaps(records, header)),
            ("bitmaps", bitmap_gaps(records, header.fields["bitmap_size"])),
        ):
            if gaps.stray is not None:
                function = to_text(self._names.resolver.names[records.name[gaps.stray]])
                raise malformed(
                    f"the {section} of record {gaps.stray} ({function}) overlap another function's"
                )
            spans.append(gaps.spans)
        return RunCheck(counter_gaps=spans[0], bitmap_gaps=spans[1])
