"""Reads a raw file: one profile for each module of the program, back to back."""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault, ProfileError, Warn, error
from profdata._base.functions import cached_property, lru_cache, reduce
from profdata._base.hints import TYPE_CHECKING, Callable
from profdata._instr.formats import errors
from profdata._instr.formats.raw.cache import Module, ModuleCache, RepeatedRuns
from profdata._instr.formats.raw.header import Encoding, Header, require_whole
from profdata._instr.formats.raw.names import NameReader
from profdata._instr.formats.raw.origin import origin_of, writers_of
from profdata._instr.formats.raw.plan import Plan, RecordSource, plan_as_stated, plan_in_order
from profdata._instr.formats.raw.run import read_first_calls, read_run
from profdata._instr.formats.sections import read_binary_ids, read_names
from profdata._instr.model.bitmaps import BitmapLayout, layout_written_by
from profdata._instr.model.kinds import FLAGS, IR
from profdata._instr.model.producers import Hashes, Producer
from profdata._instr.model.profile import InstrModel, Trace

if TYPE_CHECKING:
    from profdata._core.family import ThreadContext
    from profdata._instr.formats.raw.recovery.planner import RecoveryPlanner

NewRecovery = Callable[[NameReader, RecordSource | None], "RecoveryPlanner"]
"""Makes the planner of irregular modules, when a file first needs it."""


class RawDecoder:
    """Reads the raw files of one thread. Their functions' names are numbered in its context."""

    def __init__(
        self, context: ThreadContext, correlator: RecordSource | None, recovery: NewRecovery
    ) -> None:
        self._new_recovery = recovery
        self._correlator = correlator
        self._names = NameReader(context.names, context.workers)
        self._cache = ModuleCache(keeps_first=not context.is_lone)

    def decode(self, content: memoryview, warn: Warn) -> InstrModel:
        """The file's model, with one table for each module. The content starts with a raw magic."""
        modules: list[Module] = []
        tables = []
        first_calls: list[tuple[int, int]] = []
        start = 0
        while start < len(content):
            module = self._cache.module_at(content, start, len(modules), self._read_module)
            header, plan, model = module
            records, start = read_run(content, header, plan, warn)
            if len(plan.timestamp_offsets):
                first_calls += read_first_calls(content, header, plan)
            modules.append(module)
            tables.append(records)
        if len(modules) > 1:
            model = _joined(modules, warn)
        if first_calls:
            trace = Trace(1, tuple(name for _, name in sorted(first_calls)))
            model = model._replace(traces=(trace,), trace_stream_size=1)
        return model._replace(tables=tuple(tables))

    def repeats(self, content: memoryview, is_followed: bool) -> RepeatedRuns | None:
        """What adds up further runs of the file that was just decoded, if it is a plain one."""
        return self._cache.repeats(content, is_followed)

    def _read_module(self, content: memoryview, header: Header) -> Module:
        if header.end > len(content):
            self._recovery.refuse_if_runtime_crashed(content, header)
            require_whole(header, len(content))
        plan = self._plan(content, header)
        model = InstrModel(
            tables=(),
            flags=header.encoding.flags,
            producers=frozenset([_producer(header.encoding, plan.hashes)]),
            binary_ids=read_binary_ids(header.section(content, "binary IDs")),
            vtable_names=read_names(header.section(content, "vtable names")),
            origin=origin_of(header.encoding),
            stated_layouts=dict.fromkeys(_bitmap_layouts(header, plan), ""),
        )
        return Module(header, plan, model)

    def _plan(self, content: memoryview, header: Header) -> Plan:
        try:
            if plan := plan_in_order(content, header, self._names):
                return plan
            records, plan = plan_as_stated(content, header, self._names)
        except (ProfileError, KernelFault):
            if plan := self._recovery.plan_mixture(content, header, readable_as_stated=False):
                return plan
            raise
        if records.fill_sections(header):
            return plan
        return self._recovery.plan_with_gaps(content, header, records, plan)

    @cached_property
    def _recovery(self) -> RecoveryPlanner:
        return self._new_recovery(self._names, self._correlator)


def _bitmap_layouts(header: Header, plan: Plan) -> frozenset[BitmapLayout]:
    if plan.bitmap_layouts or not len(plan.bitmap_spans):
        return plan.bitmap_layouts
    return frozenset([layout_written_by(writers_of(header.encoding))])


def _joined(modules: list[Module], warn: Warn) -> InstrModel:
    """One model for a program and its shared libraries. Modules without records set no flags."""
    flags = 0
    hashes: dict[Encoding, list[Hashes | None]] = {}
    for header, plan, _ in modules:
        if len(plan.template):
            if hashes:
                _require_same_counters(flags, header)
            flags |= header.encoding.flags
            hashes.setdefault(header.encoding, []).append(plan.hashes)
    if flags & IR.mask and not all(each.flags & IR.mask for each in hashes):
        warn(errors.modules_of_both_kinds())
    models = [module.model for module in modules]
    return models[0]._replace(
        flags=flags,
        producers=frozenset(_producer(each, *seen) for each, seen in hashes.items()),
        binary_ids=tuple(each for model in models for each in model.binary_ids),
        vtable_names=frozenset().union(*(model.vtable_names for model in models)),
        stated_layouts={layout: "" for model in models for layout in model.stated_layouts},
    )


def _require_same_counters(flags: int, header: Header) -> None:
    differing = flags ^ header.encoding.flags
    for flag in FLAGS if differing else ():
        if flag.changes_counters and differing & flag.mask:
            raise error(
                "incompatible-kinds",
                f"only some of the program's modules have {flag.meaning}",
                offset=header.start,
                hint="build the program and its shared libraries with the same options",
            )


@lru_cache(maxsize=64)
def _producer(encoding: Encoding, *hashes: Hashes | None) -> Producer:
    writers = writers_of(encoding)
    if encoding.flags & IR.mask:
        return Producer(writers, writers.first, None, "raw")
    assumed = encoding.version.assumed
    assumed = assumed if writers.include(assumed) else writers.first
    return Producer(writers, assumed, reduce(Hashes.united, filter(None, hashes)), "raw")
