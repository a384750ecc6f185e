"""The public class of instrumentation profiles."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any, Self, SupportsFloat

from profdata._api.arguments import (
    LabelValues,
    Renaming,
    choice,
    instance,
    label_values,
    new_names,
    number,
    ratio,
    several,
)
from profdata._api.instr_function import InstrFunction, name_or_hash
from profdata._api.memory_profile import MemoryProfile
from profdata._api.profile import Functions, Profile
from profdata._api.sample_profile import SampleProfile
from profdata._api.summary import Summary, public_summary
from profdata._api.table import Table, table_of_counters
from profdata._api.warning import OnWarning, python_caller
from profdata._base.diagnostics import Diagnostic
from profdata._base.text import to_bytes
from profdata._compare.supplement import Supplement, Thresholds
from profdata._core.family import Model, model_of
from profdata._core.name_matching import by_other_spelling
from profdata._instr.kernels.records import COLUMNS, Records
from profdata._instr.model.bitmaps import CLANG_18, UNMARKED, BitmapLayout, layout_written_by
from profdata._instr.model.kinds import CONTEXT_SENSITIVE, FLAGS, IR, ValueKind
from profdata._instr.model.producers import unknown_producer
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.summary import summarise
from profdata._instr.ops.merge import merged_alone
from profdata._instr.ops.rename import renamed
from profdata._instr.ops.scaling import scaled
from profdata._labels.model import normalised
from profdata._memprof.ops import naming
from profdata._native.column import Column
from profdata._native.md5 import name_hash
from profdata._native.names import Names

_MASKS = {flag.name: flag.mask for flag in FLAGS}
_MASKS[CONTEXT_SENSITIVE.name] |= IR.mask


class InstrProfile(Profile[InstrModel, InstrFunction]):
    """An instrumentation profile. It never changes; its methods give new ones."""

    _memory: MemoryProfile | None = None

    def __init__(
        self,
        functions: Iterable[InstrFunction] = (),
        *,
        flags: Iterable[str] = (),
        labels: LabelValues | None = None,
    ) -> None:
        """Functions with one name and hash are added up. Without flags, it is front-end."""
        mask = 0
        for flag in several(flags, "flags"):
            mask |= _MASKS[choice(flag, _MASKS, "a flag")]
        checked = normalised(label_values(labels, "labels").items())
        model = _holding(functions, InstrModel((), mask, labels=checked))
        self._model = model._replace(producers=frozenset([unknown_producer(model.records, mask)]))

    @classmethod
    def _of(cls, model: InstrModel) -> Self:
        """The model has one sorted table, whose names then spell every kind of target."""
        for name in model.vtable_names:
            # Adding even a known name may move the table, which another thread may be reading.
            if model.records.names.number_of(name_hash(name)) is None:
                model.records.names.add(name)
        return super()._of(model)

    @property
    def functions(self) -> Sequence[InstrFunction]:
        """In order of name, then of hash."""
        records, layouts = self._model.records, tuple(self._model.bitmap_layouts)
        return Functions(range(len(records)), partial(InstrFunction._of, records, layouts=layouts))

    @property
    def flags(self) -> frozenset[str]:
        """The kind of instrumentation, such as "ir"; empty for front-end counters."""
        return frozenset(self._model.flag_names)

    @cached_property
    def summary(self) -> Summary:
        """Of all functions but those that are only marked as hot or warm."""
        return public_summary(summarise(self._model.records))

    @property
    def binary_ids(self) -> tuple[bytes, ...]:
        """The build IDs of the programs that ran."""
        return self._model.binary_ids

    @property
    def traces(self) -> Sequence[tuple[int, Sequence[str | int]]]:
        """For each temporal trace, its weight and its functions in the order of first calls."""
        names = self._model.records.names
        return [
            (weight, [name_or_hash(names, hashed) for hashed in hashes])
            for weight, hashes in self._model.traces
        ]

    def find(self, name: str) -> Sequence[InstrFunction]:
        """The functions with this name, one for each hash; or else with it demangled or bare."""
        wanted = to_bytes(instance(name, str, "a name"))
        return self._named(wanted) or [
            each for meant in self._by_other_spelling.get(wanted, ()) for each in self._named(meant)
        ]

    def _named(self, stored: bytes) -> list[InstrFunction]:
        records = self._model.records
        numbers, name_of = records.name.view(), records.names.__getitem__
        first = bisect_left(numbers, stored, key=name_of)
        return list(self.functions[first : bisect_right(numbers, stored, first, key=name_of)])

    @cached_property
    def _by_other_spelling(self) -> dict[bytes, list[bytes]]:
        records = self._model.records
        return by_other_spelling(map(records.names.__getitem__, records.name))

    def with_functions(self, functions: Iterable[InstrFunction]) -> Self:
        """A profile with these functions instead. It is still written for the same compiler."""
        return self._with(_holding(functions, self._model))

    @property
    def memory(self) -> MemoryProfile | None:
        """The memory profile that shares the file with these counts. It is written with them."""
        return self._memory

    def with_memory(self, memory: MemoryProfile | None) -> Self:
        """The same counts with this memory profile beside them, or with none."""
        profile = self._of(self._model)
        if memory is not None:
            model = instance(memory, MemoryProfile, "memory")._model
            profile._memory = memory._with(model.with_labels(self._model.labels))
        return profile

    def _with(self, model: InstrModel) -> Self:
        return self._of(model).with_memory(self._memory)

    def _models(self) -> list[Model]:
        return [self._model] if self._memory is None else [self._model, self._memory._model]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._model,), {"_memory": self._memory}

    def scale(self, factor: SupportsFloat, *, on_warning: OnWarning = None) -> Self:
        """A profile with each count multiplied and rounded down, but never to 0. All else stays."""
        exact = ratio(factor, "the factor")
        with python_caller(on_warning) as warn:
            return self._with(scaled(self._model, exact, warn))

    def rename(self, renaming: Renaming, *, on_warning: OnWarning = None) -> Self:
        """A profile with other names, also in call targets, traces and `memory`. Equals add up."""
        names = self._model.records.names
        known = [names[each] for each in range(len(names))]
        memory = self._memory
        changes = new_names(renaming, known if memory is None else known + memory._names)
        with python_caller(on_warning) as warn:
            model = renamed(self._model, lambda name: changes.get(name, name), warn)
        if model is not self._model:
            # A call target without a record of its own would be left with only its hash.
            for name in known:
                model.records.names.add(changes.get(name, name))
        if memory is not None:
            memory = memory._with(naming.renamed(memory._model, changes))
        return self._of(model).with_memory(memory)

    def supplement(
        self,
        samples: SampleProfile,
        *,
        zero_ratio: float = 0.7,
        min_size: int = 10,
        cold_count: int = 0,
        on_warning: OnWarning = None,
    ) -> Self:
        """A profile in which cold functions that the samples show to be warm are corrected."""
        if not 0 <= zero_ratio <= 1:
            raise ValueError(f"zero_ratio must be from 0 to 1, not {zero_ratio}")
        step = Supplement(
            instance(samples, SampleProfile, "samples")._model,
            Thresholds(zero_ratio, number(min_size, "min_size"), number(cold_count, "cold_count")),
        )
        with python_caller(on_warning) as warn:
            return self._with(model_of(InstrModel, [step.apply(self._model, warn)]))

    def table(self) -> Table:
        """A row for each counter: `function`, `hash`, `counter` and `count`."""
        return table_of_counters(self._model)

    def _selected(self, indexes: list[int]) -> InstrModel:
        return self._model.with_records(self._model.records.select(Column(indexes)))

    def __eq__(self, other: object) -> bool:
        """Build IDs, like the version, say where counts came from, and do not count."""
        if not isinstance(other, InstrProfile):
            return NotImplemented
        return _content(self._model) == _content(other._model) and self.memory == other.memory


def _content(model: InstrModel) -> list[object]:
    records = model.records
    name_hashes = records.name_hashes()
    columns = [getattr(records, column) for column in COLUMNS if column != "name"]
    return [model.flags, dict(model.labels), model.traces, name_hashes, columns]


def _holding(functions: Iterable[InstrFunction], model: InstrModel) -> InstrModel:
    records = Records(Names())
    targets: set[tuple[ValueKind, str]] = set()
    layouts: dict[BitmapLayout, str] = {}
    for function in several(functions, "functions"):
        instance(function, InstrFunction, "a function")
        records.append(function._records, Column([function._row]))
        targets.update(function._named_targets())
        layouts |= dict.fromkeys(_layouts_of(function, model), "")
    vtables = {to_bytes(name) for kind, name in targets if kind.names == "vtables"}
    model = model._replace(tables=(records,), vtable_names=model.vtable_names | vtables)
    model = merged_alone(model._replace(stated_layouts=layouts or model.stated_layouts), _refuse)
    for _, name in targets:
        model.records.names.add(to_bytes(name))
    return model


def _layouts_of(function: InstrFunction, model: InstrModel) -> Iterable[BitmapLayout]:
    """A bitmap that was built in memory is taken to be like those of the profile that gets it."""
    if not function.bitmap:
        # llvm-cov needs this layout for all of clang 18's program, as `with_one_layout` explains.
        return [CLANG_18] if CLANG_18 in function._layouts else []
    written = [layout_written_by(producer.releases) for producer in model.producers]
    return function._layouts or model.stated_layouts or written or [UNMARKED]


def _refuse(warning: Diagnostic) -> None:
    raise ValueError(f"these functions do not make a profile: {warning}")
