"""Reads a raw file: one profile for each module of the program, back to back."""

from __future__ import annotations

from functools import cached_property, lru_cache, reduce

from profdata._base.diagnostics import KernelFault, ProfileError, Warn, error
from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._base.recent import Recent
from profdata._base.teamwork import Teamwork
from profdata._formats.instr import errors
from profdata._formats.instr.raw_header import (
    Encoding,
    Header,
    raw_magic,
    read_header,
    require_whole,
)
from profdata._formats.instr.raw_module import Module, plan_as_stated, plan_in_order
from profdata._formats.instr.raw_names import NameReader
from profdata._formats.instr.raw_origin import origin_of, writers_of
from profdata._formats.instr.raw_run import read_counts, read_first_calls, read_values
from profdata._formats.instr.sections import read_binary_ids, read_names
from profdata._kernels.cursor import Cursor
from profdata._kernels.instr.raw import same_bytes, same_records
from profdata._kernels.instr.records import Records
from profdata._kernels.names import Names
from profdata._model.instr.kinds import FLAGS, IR, TEMPORAL
from profdata._model.instr.producers import Hashes, Producer
from profdata._model.instr.profile import InstrModel, Trace

if TYPE_CHECKING:
    from profdata._formats.instr.correlation import Correlator
    from profdata._formats.instr.raw_irregular import IrregularPlanner

_REMEMBERED_BYTES = 32 << 20
_HEADER_COST = 16 << 10
_COUNTER_MEANING = sum(flag.mask for flag in FLAGS if flag.changes_counters)


class _Known(NamedTuple):
    records: bytes
    names: bytes
    module: Module

    @property
    def cost(self) -> int:
        """The module's columns take about as much as the records that they come from."""
        return _HEADER_COST + 2 * len(self.records) + len(self.names)


class _Part(NamedTuple):
    header: Header
    module: Module
    records: Records


class RawDecoder:
    """Remembers recent modules, so that a further run of one costs a comparison and a copy."""

    def __init__(self, names: Names, correlator: Correlator | None, team: Teamwork) -> None:
        self._correlator = correlator
        self._names = NameReader(names, team)
        self._modules: Recent[_Known | None] = Recent(_REMEMBERED_BYTES)

    def decode(self, content: memoryview, warn: Warn) -> InstrModel:
        parts = []
        start = 0
        while start < len(content):
            header = self._header(content, start)
            module = self._module(content, header)
            records = read_counts(content, header, module, warn)
            finish = module.quirks.finish_run if module.quirks else read_values
            records, end = finish(content, header, module, records, warn)
            parts.append(_Part(header, module, records))
            padding = Cursor(content, end)
            padding.skip_zeros()
            start = padding.offset
        return _assemble(content, parts, warn)

    def _header(self, content: memoryview, start: int) -> Header:
        magic = raw_magic(content, start)
        if magic:
            return read_header(content, start, *magic)
        if content[start:] == content[: len(content) - start]:
            raise errors.cut_short(len(content), start + 16, "header", exact=False)
        raise errors.malformed(
            f"{len(content) - start:,} bytes follow the profile and are not another", offset=start
        )

    def _module(self, content: memoryview, header: Header) -> Module:
        if header.end > len(content):
            self._irregular.blame_crash(content, header)
            require_whole(header, len(content))
        key = _signature(header)
        if self._correlator:
            key = key, bytes(content[slice(*header.sections["binary IDs"])])
        records = header.section(content, "records")
        names = header.section(content, "names")
        seen_before = key in self._modules
        known = self._modules.take(key)
        if (
            known
            and same_records(records, known.records, header.encoding.record.stable_bits)
            and same_bytes(names, known.names)
        ):
            self._modules.keep(key, known, known.cost)
            return known.module
        module = self._plan(content, header)
        # Many binaries run only once, so the first sight notes just the header. And its layout
        # does not say which bits of another compiler's records are stable.
        if not seen_before or (module.quirks and module.quirks.mixture):
            self._modules.keep(key, None, _HEADER_COST)
            return module
        module = module._replace(shape=module.shape.replace(recurs=True))
        known = _Known(records.take(records.remaining), names.take(names.remaining), module)
        self._modules.keep(key, known, known.cost)
        return module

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
        from profdata._formats.instr.raw_irregular import IrregularPlanner

        return IrregularPlanner(self._names, self._correlator)


def _signature(header: Header) -> object:
    """The header, less the addresses that no record depends on: those move from run to run."""
    fields = header.fields | {"value_data_size": 0, "value_data_delta": 0}
    for delta, used in (
        ("names_delta", header.encoding.version.names_by_pointer),
        ("bitmaps_delta", fields["bitmap_size"]),
        ("uniforms_delta", fields["uniform_count"]),
    ):
        fields[delta] = fields[delta] if used else 0
    return header.encoding, *fields.values()


def _assemble(content: memoryview, parts: list[_Part], warn: Warn) -> InstrModel:
    flags = 0
    binary_ids: list[bytes] = []
    vtable_names: frozenset[bytes] = frozenset()
    first_calls: list[tuple[int, int]] = []
    hashes: dict[Encoding, list[Hashes]] = {}
    for header, module, records in parts:
        encoding = header.encoding
        if len(records) or len(parts) == 1:
            _require_same_meaning(flags, header, is_first=not hashes)
            flags |= encoding.flags
            hashes.setdefault(encoding, []).append(module.hashes or Hashes())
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
        producers=frozenset(_producer(*seen) for seen in hashes.items()),
        binary_ids=tuple(binary_ids),
        vtable_names=vtable_names,
        traces=(Trace(1, trace),) if trace else (),
        trace_stream_size=1 if trace else 0,
        origin=origin_of(parts[0].header.encoding),
    )


def _require_same_meaning(flags: int, header: Header, *, is_first: bool) -> None:
    differing = 0 if is_first else (flags ^ header.encoding.flags) & _COUNTER_MEANING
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


def _producer(encoding: Encoding, hashes: list[Hashes]) -> Producer:
    writers = writers_of(encoding)
    if encoding.flags & IR.mask:
        return Producer(writers, writers.first, None, "raw")
    assumed = encoding.version.assumed
    assumed = assumed if writers.include(assumed) else writers.first
    return Producer(writers, assumed, reduce(Hashes.united, hashes), "raw")
