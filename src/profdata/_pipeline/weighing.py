"""Folds inputs whose weights are fractions, or that are to be normalised.

Inputs that get the same factor are added up first, by the ordinary fold. Their sum is scaled once,
and then added to the rest. So rounding depends neither on threads nor on the order of the inputs,
and only a few sums exist at a time, however many weights there are.
"""

from __future__ import annotations

from itertools import pairwise

from profdata._base import thresholds
from profdata._base.diagnostics import Diagnostic, Warn, amended, error
from profdata._base.functions import reduce
from profdata._base.hints import (
    Any,
    Callable,
    Iterator,
    NamedTuple,
    Sequence,
    TypeVar,
)
from profdata._base.ratio import ONE, Ratio
from profdata._base.workers import Workers
from profdata._core.family import NameOf, ScalingFamily, Sum
from profdata._io.inputs import Input, PackedInputs
from profdata._pipeline.families import FAMILIES, noun_of
from profdata._pipeline.fold import POSITIONS, Advance, FoldOptions, Partial
from profdata._pipeline.kinds import Kind, KindSum, fitting_kinds
from profdata._pipeline.threads import Fold, fold_on_threads

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_FEW_JOBS = 8


class _Operand(NamedTuple):
    """A file, or all the files of a folder, as a first reading found it."""

    numbers: range
    totals: dict[Kind, tuple[int, int]]
    """For each kind, the position of its first input and the sum of its counts."""
    kept: Partial | None
    """Its sum, unless that has to be made again."""


class Weighing:
    """The fold of one merge. It leaves the adding to `add_up`."""

    def __init__(
        self,
        add_up: Fold,
        inputs: PackedInputs,
        options: FoldOptions,
        workers: Workers,
        advance: Advance | None,
    ) -> None:
        self._add_up = add_up
        self._inputs = inputs
        self._options = options
        self._workers = workers
        self._advance = advance

    def by_weight(self) -> Partial:
        """Each fraction has a sum of its own, and all the whole weights share one."""
        groups: dict[Ratio, list[int]] = {}
        for number, given in enumerate(self._inputs):
            groups.setdefault(given.fraction or ONE, []).append(number)

        def part(factor: Ratio) -> Partial:
            chosen = [self._inputs[number] for number in groups[factor]]
            return self._scaled(self._fold(chosen, groups[factor], self._advance), factor)

        return reduce(Partial.absorb, self._each(part, list(groups)))

    def normalised(self) -> Partial:
        """An operand's factor is its weight, times the largest total, divided by its own."""
        bounds = pairwise([0, *self._inputs.operand_ends])
        spans = [range(start, end) for start, end in bounds if start < end]
        operands = list(self._each(self._measured, list(enumerate(spans))))
        firsts = sorted(
            (first, kind) for each in operands for kind, (first, _) in each.totals.items()
        )
        fitting = fitting_kinds(kind for _, kind in firsts)
        totals = [
            sum(total for kind, (_, total) in each.totals.items() if kind in fitting)
            for each in operands
        ]
        largest = max(totals)
        groups: dict[Ratio, list[_Operand]] = {}
        for operand, total in zip(operands, totals, strict=True):
            given = self._inputs[operand.numbers[0]]
            weight = given.fraction or Ratio(given.weight)
            groups.setdefault(weight.times(largest, total) if total else weight, []).append(operand)

        def part(factor: Ratio) -> Partial:
            sums = (each.kept or self._unweighted(each.numbers, None) for each in groups[factor])
            return self._scaled(reduce(Partial.absorb, sums), factor)

        return reduce(Partial.absorb, self._each(part, list(groups)))

    def _measured(self, placed: tuple[int, range]) -> _Operand:
        place, numbers = placed
        found = self._unweighted(numbers, self._advance)
        totals = {}
        for kind, part in found.kinds.items():
            reporters = self._reporters(found, part)
            counts = (family.total_of(each, *reporters) for family, each in self._sums(found, part))
            totals[kind] = part.inputs.first[0], sum(counts)
        # A pipe has no size, and gives its bytes only once.
        is_kept = place < thresholds.KEPT_OPERAND_SUMS or not self._inputs[numbers[0]].size
        return _Operand(numbers, totals, found if is_kept else None)

    def _unweighted(self, numbers: range, advance: Advance | None) -> Partial:
        chosen = [self._inputs[number]._replace(weight=1) for number in numbers]
        return self._fold(chosen, numbers, advance)

    def _fold(
        self, chosen: Sequence[Input], numbers: Sequence[int], advance: Advance | None
    ) -> Partial:
        """A cluster would only send a lone file back, as its sum."""
        add_up = self._add_up if len(chosen) > 1 else fold_on_threads
        return add_up(chosen, self._options, self._workers, advance, numbers)

    def _scaled(self, found: Partial, factor: Ratio) -> Partial:
        for part in found.kinds.values() if factor != ONE else ():
            for family, total in self._sums(found, part):
                family.scale(total, factor, *self._reporters(found, part))
        return found

    def _sums(self, found: Partial, part: KindSum) -> Iterator[tuple[ScalingFamily[Any], Sum[Any]]]:
        for name, total in part.sums.items():
            family: Any = FAMILIES[name].load()
            if not hasattr(family, "scale"):
                raise error(
                    "bad-weight",
                    f"{noun_of(name)} cannot be normalised or given a fraction for a weight",
                    file=self._name_of(found, part.first_of_family[name]),
                    hint="give it a whole number for a weight",
                )
            yield family, total

    def _reporters(self, found: Partial, part: KindSum) -> tuple[NameOf, Warn]:
        """How a sum names inputs and warns. Warnings wait, to be given in the inputs' order."""
        first = part.inputs.first[0]

        def warn(warning: Diagnostic) -> None:
            file = warning.file or self._name_of(found, first)
            found.warnings.append((first, amended(warning, file=file)))

        return lambda position: self._name_of(found, position), warn

    def _name_of(self, found: Partial, position: int) -> str:
        return found.member_names.get(position) or self._inputs[position // POSITIONS].name

    def _each(self, job: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
        """Many jobs get a thread each. Each of a few, which may be large, gets all the threads."""
        return self._workers.map(job, items) if len(items) > _FEW_JOBS else map(job, items)
