"""Reads a raw file: one profile for each module of the program, back to back."""

from __future__ import annotations

from functools import cached_property, lru_cache, reduce

from profdata._base.diagnostics import KernelFault, ProfileError, Warn, error
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._base.recent import Recent
from profdata._base.teamwork import Teamwork
from profdata._instr.formats import errors
from profdata._instr.formats.raw.header import (
    Encoding,
    Header,
    raw_magic,
    read_header,
    require_whole,
)
from profdata._instr.formats.raw.plan import Module, plan_as_stated, plan_in_order
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.origin import origin_of, writers_of
from profdata._instr.formats.raw.run import read_counts, read_first_calls, read_values
from profdata._instr.formats.sections import read_binary_ids, read_names
from profdata._instr.kernels.raw import Pattern
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import FLAGS, IR, TEMPORAL
from profdata._instr.model.producers import Hashes, Producer
from profdata._instr.model.profile import InstrModel, Trace
from profdata._native.cursor import Cursor
from profdata._native.names import Names

if TYPE_CHECKING:
    from profdata._instr.formats.correlation.correlator import Correlator
    from profdata._instr.formats.raw.recovery.planner import IrregularPlanner

_REMEMBERED_BYTES = 32 << 20
_HEADER_COST = 16 << 10
_NO_HASHES = Hashes()
_COUNTER_MEANING = sum(flag.mask for flag in FLAGS if flag.changes_counters)


class _Known:
    """A module, and the bytes that every run of it has."""

    def __init__(self, content: memoryview, header: Header, module: Module) -> None:
        self.module = module._replace(shape=module.shape.replace(recurs=True))
        self.pattern = Pattern()
        mask = header.stable_bits()
        self.pattern.add(
            Cursor(content, header.start, header.start + len(mask)), header.start, mask
        )
        for name in ("binary IDs", "vtable names", "names"):
            self.pattern.add(header.section(content, name), header.start)
        records = header.section(content, "records")
        self.pattern.add(records, header.start, header.encoding.record.stable_bits)
        # The module's columns take about as much as the records that they come from.
        self.cost = _HEADER_COST + len(self.pattern) + records.remaining


class _Part(NamedTuple):
    header: Header
    module: Module
    records: Records


class _Latest(NamedTuple):
    """A file of one known module, of which the next file is likely another run."""

    header: Header
    known: _Known
    model: InstrModel
    """Without its table."""


class RawDecoder:
    """Remembers recent modules, so that a further run of one costs a comparison and a copy."""

    def __init__(self, names: Names, correlator: Correlator | None, team: Teamwork) -> None:
        self._correlator = correlator
        self._names = NameReader(names, team)
        self._modules: Recent[_Known | None] = Recent(_REMEMBERED_BYTES)
        self._latest: _Latest | None = None

    def decode(self, content: memoryview, warn: Warn) -> InstrModel:
        parts: list[_Part] = []
        start = 0
        latest, self._latest = self._latest, None
        if (
            latest
            and latest.header.end <= len(content)
            and latest.known.pattern.matches(Cursor(content))
        ):
            start = _read_part(content, latest.header, latest.known.module, parts, warn)
            if start == len(content):
                self._latest = latest
                return latest.model.with_records(parts[0].records)
        known = None
        while start < len(content):
            header = self._header(content, start)
            module, known = self._module(content, header)
            start = _read_part(content, header, module, parts, warn)
        model = _assemble(content, parts, warn)
        if known and len(parts) == 1 and not model.has(TEMPORAL):
            self._latest = _Latest(parts[0].header, known, model._replace(tables=()))
        return model

    def _header(self, content: memoryview, start: int) -> Header:
        magic = raw_magic(content, start)
        if magic:
            return read_header(content, start, *magic)
        if content[start:] == content[: len(content) - start]:
            raise errors.cut_short(len(content), start + 16, "header", exact=False)
        raise errors.malformed(
            f"{len(content) - start:,} bytes follow the profile and are not another", offset=start
        )

    def _module(self, content: memoryview, header: Header) -> tuple[Module, _Known | None]:
        if header.end > len(content):
            self._irregular.blame_crash(content, header)
            require_whole(header, len(content))
        key = _signature(content, header)
        # Many binaries run only once, so all but the first are remembered only at second sight.
        may_recur = key in self._modules or not self._modules
        known = self._modules.take(key)
        if not (known and known.pattern.matches(Cursor(content, header.start))):
            module = self._plan(content, header)
            # Its layout does not say which bits of another compiler's records are stable.
            if not may_recur or (module.quirks and module.quirks.mixture):
                self._modules.keep(key, None, _HEADER_COST)
                return module, None
            known = _Known(content, header, module)
        self._modules.keep(key, known, known.cost)
        return known.module, known

    def _plan(self, content: memoryview, header: Header) -> Module:
        try:
            if usual := plan_in_order(content, header, self._names):
                return usual
            descriptors, module = plan_as_stated(content, header, self._names)
        except (ProfileError, KernelFault):
            if recovered := self._irregular.recover(content, header):
                return recovered
            raise
        if descriptors.tile(header):
            return module
        return self._irregular.complete(content, header, descriptors, module)

    @cached_property
    def _irregular(self) -> IrregularPlanner:
        from profdata._instr.formats.raw.recovery.planner import IrregularPlanner

        return IrregularPlanner(self._names, self._correlator)


def _signature(content: memoryview, header: Header) -> object:
    """Tells modules apart, as a rule."""
    fields = header.fields
    binary_ids = bytes(content[slice(*header.sections["binary IDs"])])
    counts = fields["record_count"], fields["counter_count"], fields["names_size"]
    return counts, fields["counters_delta"], binary_ids


def _read_part(
    content: memoryview, header: Header, module: Module, parts: list[_Part], warn: Warn
) -> int:
    """Add one module's run to `parts`. Return where the next would start."""
    records = read_counts(content, header, module, warn)
    finish = module.quirks.finish_run if module.quirks else read_values
    records, end = finish(content, header, module, records, warn)
    parts.append(_Part(header, module, records))
    padding = Cursor(content, end)
    padding.skip_zeros()
    return int(padding.offset)


def _assemble(content: memoryview, parts: list[_Part], warn: Warn) -> InstrModel:
    flags = 0
    binary_ids: list[bytes] = []
    vtable_names: frozenset[bytes] = frozenset()
    first_calls: list[tuple[int, int]] = []
    hashes: dict[Encoding, list[Hashes]] = {}
    for header, module, records in parts:
        encoding = header.encoding
        if len(records) or len(parts) == 1:
            if hashes:
                _require_same_meaning(flags, header)
            flags |= encoding.flags
            hashes.setdefault(encoding, []).append(module.hashes or _NO_HASHES)
        if header.fields["binary_ids_size"]:
            binary_ids += read_binary_ids(header.section(content, "binary IDs"))
        if header.fields["vtable_names_size"]:
            vtable_names |= _vtable_names(bytes(content[slice(*header.sections["vtable names"])]))
        if encoding.flags & TEMPORAL.mask:
            first_calls += read_first_calls(content, header, module)
    if flags & IR.mask and not all(each.flags & IR.mask for each in hashes):
        warn(errors.modules_of_both_kinds())
    trace = tuple(name for _, name in sorted(first_calls))
    return InstrModel(
        tables=tuple(part.records for part in parts),
        flags=flags,
        producers=frozenset(_producer(each, *seen) for each, seen in hashes.items()),
        binary_ids=tuple(binary_ids),
        vtable_names=vtable_names,
        traces=(Trace(1, trace),) if trace else (),
        trace_stream_size=1 if trace else 0,
        origin=origin_of(parts[0].header.encoding),
    )


def _require_same_meaning(flags: int, header: Header) -> None:
    differing = (flags ^ header.encoding.flags) & _COUNTER_MEANING
    for flag in FLAGS:
        if differing & flag.mask:
            raise error(
                "incompatible-kinds",
                f"only some of the program's modules have {flag.meaning}",
                offset=header.start,
                hint="build the program and its shared libraries with the same options",
            )


@lru_cache(maxsize=16)
def _vtable_names(section: bytes) -> frozenset[bytes]:
    return read_names(Cursor(section))


@lru_cache(maxsize=64)
def _producer(encoding: Encoding, *hashes: Hashes) -> Producer:
    writers = writers_of(encoding)
    if encoding.flags & IR.mask:
        return Producer(writers, writers.first, None, "raw")
    assumed = encoding.version.assumed
    assumed = assumed if writers.include(assumed) else writers.first
    return Producer(writers, assumed, reduce(Hashes.united, hashes), "raw")
