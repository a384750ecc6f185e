"""The sum of sample profiles. No order or grouping of the steps changes the result."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, KernelFault, Warn, error
from profdata._base.text import to_text
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import NameOf
from profdata._core.releases import Releases
from profdata._sample.kernels.adding import Adder
from profdata._sample.kernels.builder import SampleBuilder
from profdata._sample.kernels.partial_sum import PartialSum
from profdata._sample.kernels.queries import used_names
from profdata._sample.kernels.table import SampleTable
from profdata._sample.kernels.variants import Replay
from profdata._sample.model.profile import SampleModel

# Inputs may differ in these fields of the model; for each value, the first input is noted.
_KINDS = ("probes", "contexts", "flow_sensitive")
# The sum has each of these if any input does.
_MARKS = (*_KINDS, "preinlined", "partial", "unique_suffixes", "hashed")
# Adding two tables takes time in proportion to both, so adding each small input to the large total
# would be quadratic. Keep a stack of partial sums, and add two only when they are of similar size.
_SIZE_RATIO = 3


class SampleSum:
    """A merge of sample profiles in progress. Where inputs clash, the lowest position wins."""

    def __init__(self, workers: Workers = ONE_THREAD) -> None:
        self._workers = workers
        # The partial sums form a stack, with the largest at the bottom. The builder holds the names
        # and the frames of those that were added here. The others still have their own.
        self._builder = SampleBuilder()
        self._sums: list[PartialSum] = []
        self._adder = Adder(self._builder)
        # A lone input needs no adding, so the first waits for a second.
        self._waiting: tuple[SampleTable, int, int, bool] | None = None
        self._first: dict[tuple[str, bool], int] = {}
        self._marks: set[str] = set()
        self._writers: set[Releases | None] = set()
        self._symbols: set[bytes] = set()
        self._latest_symbols: tuple[bytes, ...] = ()

    def add(self, model: SampleModel, weight: int, position: int) -> None:
        self._marks.update(mark for mark in _MARKS if getattr(model, mark))
        self._writers.add(model.writers)
        if model.symbols is not self._latest_symbols:
            self._symbols.update(model.symbols)
            self._latest_symbols = model.symbols
        if len(model.table):
            for kind in _KINDS:
                self._note((kind, getattr(model, kind)), position)
            self._add_table(model.table, weight, position, model.probes)

    def absorb(self, other: SampleSum) -> None:
        """Add another sum, which must not be used again."""
        self._marks |= other._marks
        self._writers |= other._writers
        self._symbols |= other._symbols
        for key, position in other._first.items():
            self._note(key, position)
        if other._waiting:
            self._add_table(*other._waiting)
        if other._sums:
            self._stop_waiting()
            # Two stacks of similar size are about to become one sum, so each thread takes one.
            if self._size() <= _SIZE_RATIO * other._size():
                self._workers.run_all([self._collapse, other._collapse])
            self._builder.adopt_suffixed(other._builder)
            for addend in other._sums:
                self._push(addend)

    def table_so_far(self, name_of: NameOf, warn: Warn) -> SampleTable:
        """The sum as one table. This decides the clashes among the inputs that it has so far."""
        hashed = "hashed" in self._marks
        if self._waiting and self._waiting[1] == 1 and self._waiting[0].hashed == hashed:
            return self._waiting[0]
        self._stop_waiting()
        table = _finished(self._total(), hashed, name_of, warn)
        # A hash does not show that its name had a `.__uniq.` suffix, so the flag must say it.
        suffixed = set(self._builder.suffixed) if hashed else None
        if suffixed and not suffixed.isdisjoint(used_names(table)):
            self._marks.add("unique_suffixes")
        self.replace_table(table)
        return table

    def replace_table(self, table: SampleTable) -> None:
        """Go on with this in place of `table_so_far`."""
        self._builder = SampleBuilder()
        self._adder = Adder(self._builder)
        if self._first:
            self._waiting = table, 1, min(self._first.values()), self._is("probes")

    def finish(self, name_of: NameOf, warn: Warn, workers: Workers = ONE_THREAD) -> SampleModel:
        self._check_kinds(name_of, warn)
        table = self.table_so_far(name_of, warn)
        return SampleModel(
            table,
            probes=self._is("probes"),
            contexts=self._is("contexts"),
            flow_sensitive=self._is("flow_sensitive"),
            preinlined="preinlined" in self._marks,
            partial="partial" in self._marks,
            unique_suffixes="unique_suffixes" in self._marks,
            symbols=tuple(sorted(self._symbols)),
            oldest_input=min(
                filter(None, self._writers), key=lambda each: each[::-1], default=None
            ),
        )

    def _note(self, key: tuple[str, bool], position: int) -> None:
        self._first[key] = min(position, self._first.get(key, position))

    def _is(self, kind: str) -> bool:
        """Whether the merge is of this kind. Empty inputs count only if all inputs are empty."""
        return (kind, True) in self._first if self._first else kind in self._marks

    def _add_table(self, table: SampleTable, weight: int, position: int, probes: bool) -> None:
        if self._sums or self._waiting:
            self._stop_waiting()
            self._push(PartialSum(table, probes, weight, position))
        else:
            self._waiting = table, weight, position, probes

    def _stop_waiting(self) -> None:
        if self._waiting:
            table, weight, position, probes = self._waiting
            self._waiting = None
            self._push(PartialSum(table, probes, weight, position))

    def _push(self, addend: PartialSum) -> None:
        while self._sums and self._sums[-1].size <= _SIZE_RATIO * addend.size:
            addend = self._added(self._sums.pop(), addend)
        self._sums.append(addend)

    def _added(self, one: PartialSum, other: PartialSum) -> PartialSum:
        """The adder's left side must have our names, and giving them to a table copies it."""
        left, right = sorted((one, other), key=lambda each: (not self._is_own(each), each.size))
        return self._add(self._with_own_names(left), right)

    def _add(self, left: PartialSum | None, right: PartialSum) -> PartialSum:
        try:
            return self._adder.add(left, right)
        except KernelFault as fault:
            message = f"the sum would have more than {fault.value:,} lines, calls or inlinees"
            raise error("limit-exceeded", message) from None

    def _is_own(self, addend: PartialSum) -> bool:
        return addend.table.names is self._builder.names

    def _with_own_names(self, addend: PartialSum) -> PartialSum:
        return addend if self._is_own(addend) else self._add(None, addend)

    def _size(self) -> int:
        return sum(each.size for each in self._sums)

    def _collapse(self) -> None:
        """Leave at most one partial sum on the stack."""
        while len(self._sums) > 1:
            self._sums.append(self._added(self._sums.pop(), self._sums.pop()))

    def _total(self) -> PartialSum:
        self._collapse()
        total = self._with_own_names(self._sums.pop() if self._sums else self._adder.empty())
        self._adder = Adder(self._builder)  # Frees the old one's spare memory.
        return total

    def _check_kinds(self, name_of: NameOf, warn: Warn) -> None:
        def clash(kind: str, adjective: str) -> str | None:
            if (kind, True) not in self._first or (kind, False) not in self._first:
                return None
            one, other = (name_of(self._first[kind, value]) for value in (True, False))
            return f"{one} is {adjective}, and {other} is not"

        if files := clash("probes", "probe-based"):
            message = "cannot merge probe-based profile with non-probe-based profile"
            raise error("incompatible-kinds", f"{message}: {files}")
        if files := clash("contexts", "context-sensitive"):
            raise error(
                "incompatible-kinds",
                f"cannot merge CS profile with non-CS profile: {files}",
                hint="-convert-sample-profile-layout=nest turns contexts into inlinees",
            )
        if files := clash("flow_sensitive", "flow-sensitive"):
            message = f"merging different kinds of discriminators: {files}"
            hint = "the result is marked flow-sensitive, and some counts may land on other blocks"
            warn(Diagnostic("mixed-discriminators", message, hint=hint))


def _finished(total: PartialSum, hashed: bool, name_of: NameOf, warn: Warn) -> SampleTable:
    table: SampleTable
    losers: list[tuple[int, bytes]] = []
    if total.has_variants:
        table, overflows, losers = Replay(total, hashed).finish()
    else:
        table, overflows = total.finish(hashed)
    problems = {(*loser, "record-mismatch", "Function hash mismatch") for loser in losers}
    problems.update((*overflow, "counter-overflow", "Counter overflow") for overflow in overflows)
    for position, title, code, message in sorted(problems):
        warn(Diagnostic(code, message, file=name_of(position), function=to_text(title)))
    return table
