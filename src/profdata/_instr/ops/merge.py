"""Merges instrumentation profiles, as a fold whose result no grouping of the inputs changes."""

from __future__ import annotations

from profdata._base import optional, thresholds
from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import TYPE_CHECKING, Callable
from profdata._base.recent import Recent
from profdata._base.text import to_text
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import NameOf
from profdata._instr.kernels.adding import Placement, RecordSum
from profdata._instr.kernels.records import Records, has_repeated_function, order_hashes
from profdata._instr.model.bitmaps import BitmapLayout
from profdata._instr.model.kinds import FLAGS, IR, KIND_IS_NAMED
from profdata._instr.model.producers import Producer
from profdata._instr.model.profile import InstrModel, Trace
from profdata._instr.model.versions import SEMICOLON_NAMES_SINCE
from profdata._instr.ops.traces import TraceLimits, TraceSample
from profdata._native.column import Column, counting
from profdata._native.names import Names
from profdata._native.sorting import sorted_by_name

if TYPE_CHECKING:
    from profdata._instr.ops import clashes, statics
else:
    clashes = optional.later("profdata._instr.ops.clashes")
    statics = optional.later("profdata._instr.ops.statics")


class InstrSum:
    """A merge of instrumentation profiles in progress.

    Inputs are added in ascending position. Whatever loses information waits for `finish`.
    """

    def __init__(self, names: Names | None = None, limits: TraceLimits | None = None) -> None:
        self._names = Names() if names is None else names
        self._sum = RecordSum(self._names, KIND_IS_NAMED)
        # A lone table needs no adding, so the first waits, with its position, for a second.
        self._waiting: tuple[Records, int] | None = None
        self._is_empty = True
        self._traces = TraceSample(limits or TraceLimits())
        self._flags = 0
        self._first_of_kind: dict[tuple[int, bool], int] = {}
        self._first_of_layout: dict[BitmapLayout, int] = {}
        self._input_count = 0
        self._producers: set[Producer] = set()
        self._binary_ids: set[bytes] = set()
        self._vtable_names: set[bytes] = set()
        # Where the rows of a module went, by the `module_key` that its further runs will have.
        self._placements: Recent[Placement] = Recent(thresholds.CACHED_PLACEMENT_ROWS)

    def __getstate__(self) -> dict[str, object]:
        whole = {"_sum": self._records, "_placements": Recent(thresholds.CACHED_PLACEMENT_ROWS)}
        return self.__dict__ | whole

    @property
    def _records(self) -> RecordSum:
        """The sum of all tables so far, for a caller that may add to it."""
        waiting, self._waiting, self._is_empty = self._waiting, None, False
        if waiting:
            self._add_table(waiting[0], 1, waiting[1])
        return self._sum

    def add(self, model: InstrModel, weight: int, position: int) -> None:
        for table in model.tables:
            self._add_table(table, weight, position)
            if model.stated_layouts or len(table.bitmaps):
                for layout in model.bitmap_layouts:
                    self._first_of_layout.setdefault(layout, position)
        if model.traces:
            self._traces.add(model, weight, position)
        self._flags |= model.flags
        if model.function_count:
            self._input_count += 1
            self._first_of_kind.setdefault((model.flags, model.declares_front_end), position)
        self._producers |= model.producers
        self._binary_ids.update(model.binary_ids)
        self._vtable_names |= model.vtable_names

    def _add_table(self, table: Records, weight: int, position: int) -> None:
        # Values need the sum's sorting and its limit.
        if self._is_empty and weight == 1 and table.names is self._names and not len(table.values):
            self._waiting, self._is_empty = (table, position), False
            return
        total, key = self._records, table.module_key
        placement = total.add(table, weight, position, self._placements.take(key))
        if key is not None and placement is not None:
            self._placements.keep(key, placement, len(table) + 1)

    def absorb(self, other: InstrSum) -> None:
        self._records.absorb(other._records)
        self._traces.absorb(other._traces)
        self._flags |= other._flags
        for kind, position in other._first_of_kind.items():
            self._first_of_kind[kind] = min(position, self._first_of_kind.get(kind, position))
        for layout, position in other._first_of_layout.items():
            first = self._first_of_layout.get(layout, position)
            self._first_of_layout[layout] = min(position, first)
        self._input_count += other._input_count
        self._producers |= other._producers
        self._binary_ids |= other._binary_ids
        self._vtable_names |= other._vtable_names

    def records_so_far(self) -> Records:
        """The sum with nothing dropped yet: clashing records and all values are still there.

        Adding more inputs changes the table that is returned.
        """
        return self._records.records(capped=False)

    def replace_counts(self, records: Records, changed: Callable[[Trace], Trace]) -> None:
        """Go on with `records`, which are `records_so_far` with other counts.

        Each record still remembers the inputs that it came from. `changed` replaces each trace.
        """
        before, self._sum = self._records, RecordSum(records.names, KIND_IS_NAMED)
        self._records.add_rows_of(before, counting(len(records)), records)
        self._placements = Recent(thresholds.CACHED_PLACEMENT_ROWS)
        self._traces.change(changed)

    def finish(self, name_of: NameOf, warn: Warn, workers: Workers = ONE_THREAD) -> InstrModel:
        """The merged profile, sorted by name and hash. The sum must not be used again."""
        model = InstrModel(
            flags=self._checked_flags(name_of, warn),
            tables=(self.sorted_records(name_of, warn, workers),),
            producers=frozenset(self._producers),
            binary_ids=tuple(sorted(self._binary_ids)),
            vtable_names=frozenset(self._vtable_names),
            traces=self._traces.traces(),
            trace_stream_size=self._traces.stream_size,
            stated_layouts={each: name_of(first) for each, first in self._first_of_layout.items()},
        )
        return self._with_statics_joined(model, warn) if _may_have_twins(model) else model

    def _with_statics_joined(self, model: InstrModel, warn: Warn) -> InstrModel:
        # A lone input may be an earlier merge of front-end and IR profiles, which is marked as IR.
        only_ir = self._input_count > 1 and all(each & IR.mask for each, _ in self._first_of_kind)
        renamed = statics.with_twins_renamed(model, same_hash_only=not only_ir)
        return merged_alone(renamed, warn)._replace(joined_statics=True) if renamed else model

    def sorted_records(self, name_of: NameOf, warn: Warn, workers: Workers = ONE_THREAD) -> Records:
        """Only the table of `finish`. The sum must not be used again."""
        if self._waiting:
            lone, _ = self._waiting
            lone = lone.select(_in_name_order(lone, counting(len(lone)), workers))
            if not has_repeated_function(lone):
                return lone
        total = self._records
        if groups := total.clashes():
            total = clashes.resolve_clashes(total, groups, name_of, warn)
        records = total.records()
        for row in _in_name_order(records, Column(total.overflowed_rows())):
            file = name_of(total.last_input[row])
            function = to_text(records.names[records.name[row]])
            warn(Diagnostic("counter-overflow", "counter overflow", file=file, function=function))
        return records.select(_in_name_order(records, counting(len(records)), workers))

    def _checked_flags(self, name_of: NameOf, warn: Warn) -> int:
        """The flags of the result. Raises if the inputs' counters mean different things.

        Inputs without records are ignored, unless there are no others.
        """
        kinds = sorted((position, *kind) for kind, position in self._first_of_kind.items())
        if not kinds:
            return self._flags
        ir = [name_of(position) for position, flags, _ in kinds if flags & IR.mask]
        front_end = [name_of(position) for position, flags, _ in kinds if not flags & IR.mask]
        declared = [name_of(position) for position, _, declares in kinds if declares]
        if ir and declared:
            raise error(
                "incompatible-kinds",
                "Merge IR generated profile with Clang generated profile: "
                f"this one is marked ':fe', and {ir[0]} has IR instrumentation",
                file=declared[0],
            )
        united = 0
        for flag in FLAGS:
            having = [position for position, flags, _ in kinds if flags & flag.mask]
            lacking = [position for position, flags, _ in kinds if not flags & flag.mask]
            if flag.changes_counters and having and lacking:
                raise error(
                    "incompatible-kinds",
                    f"cannot merge {flag.meaning} with other counters: "
                    f"{name_of(having[0])} has it and {name_of(lacking[0])} does not",
                    hint="the sums would be wrong; build with the same options, or merge each kind "
                    "on its own",
                )
            united |= flag.mask if having else 0
        if ir and front_end:
            message = (
                f"merging front-end instrumentation ({front_end[0]}) with IR instrumentation "
                f"({ir[0]}); the output is marked as IR"
            )
            hint = "coverage and -fprofile-generate profiles are usually merged apart"
            warn(Diagnostic("mixed-instrumentation", message, hint=hint))
        return united


def _may_have_twins(model: InstrModel) -> bool:
    """Whether a static function may be there as both `FILE:NAME` and `FILE;NAME`.

    If not, the names need no search. Only a raw file's version tells the spelling: an indexed file
    of any version may have either.
    """
    producers = [each for each in model.producers if each.hashes is None]
    spellings = {each.releases.first >= SEMICOLON_NAMES_SINCE for each in producers}
    are_raw = all(each.encoding == "raw" for each in producers)
    return model.has(IR) and (len(spellings) > 1 or not are_raw)


def _in_name_order(records: Records, rows: Column, workers: Workers = ONE_THREAD) -> Column:
    ordered: Column = sorted_by_name(rows, records.names, records.name, workers)
    order_hashes(records, ordered)
    return ordered


def merged_alone(model: InstrModel, warn: Warn, name: str = "") -> InstrModel:
    """The profile with its repeated records added up and all of them sorted; nothing is sampled."""
    total = InstrSum()
    total.add(model._replace(traces=()), 1, 0)
    return model.with_records(total.sorted_records(lambda _: name, warn))
