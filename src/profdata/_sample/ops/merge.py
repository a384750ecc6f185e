"""The sum of sample profiles. No order or grouping of the steps changes the result."""

from __future__ import annotations

from profdata._base import optional, thresholds
from profdata._base.diagnostics import Diagnostic, KernelFault, ProfileError, Warn, error
from profdata._base.hints import TYPE_CHECKING
from profdata._base.text import to_text
from profdata._base.workers import ONE_THREAD, Workers
from profdata._core.family import NameOf
from profdata._core.releases import Releases
from profdata._sample.kernels.addends import ADDEND_LIMIT, Numbering
from profdata._sample.kernels.partial_sum import PartialSum
from profdata._sample.kernels.queries import used_names
from profdata._sample.kernels.table import SampleTable
from profdata._sample.model.profile import SampleModel

if TYPE_CHECKING:
    from profdata._sample.kernels import adding, variants
else:
    adding = optional.later("profdata._sample.kernels.adding")
    variants = optional.later("profdata._sample.kernels.variants")

# Inputs may differ in these fields of the model; for each value, the first input is noted.
_KINDS = ("probes", "contexts", "flow_sensitive")
# The sum has each of these if any input does.
_MARKS = (*_KINDS, "preinlined", "partial", "unique_suffixes", "hashed")
# Adding tables takes time in proportion to all of them, so adding each small input to the large
# total would be quadratic. A table is left out while it is this many times as large as the others.
_SIZE_RATIO = 3


class SampleSum:
    """A merge of sample profiles in progress. Where inputs clash, the lowest position wins."""

    def __init__(self, workers: Workers = ONE_THREAD) -> None:
        self._workers = workers
        self._numbering = Numbering()
        # Inputs and sums of inputs, which wait to be added. Only the sums use `_numbering`.
        self._parts: list[PartialSum] = []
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
            self._hold(PartialSum(model.table, model.probes, weight, position))

    def absorb(self, other: SampleSum) -> None:
        """Add another sum, which must not be used again."""
        self._marks |= other._marks
        self._writers |= other._writers
        self._symbols |= other._symbols
        for key, position in other._first.items():
            self._note(key, position)
        # The last pass is the one that all threads share, so only the limit forces one here.
        if len(self._parts) + len(other._parts) >= ADDEND_LIMIT:
            self._workers.run_all([self._collapse, other._collapse])
        self._numbering.adopt_suffixed(other._numbering)
        self._parts += other._parts

    def __getstate__(self) -> dict[str, object]:
        """One sum is less to send than its inputs."""
        self._collapse()
        return self.__dict__

    def table_so_far(
        self, name_of: NameOf, warn: Warn, workers: Workers | None = None
    ) -> SampleTable:
        """The sum as one table. This decides the clashes among the inputs that it has so far."""
        hashed = "hashed" in self._marks
        if len(self._parts) == 1 and self._parts[0].is_as_read(hashed):
            return self._parts[0].table
        try:
            table = self._finished(hashed, name_of, warn, workers or self._workers)
        except KernelFault as fault:
            raise _too_large(fault) from None
        # A hash does not show that its name had a `.__uniq.` suffix, so the flag must say it.
        suffixed = set(self._numbering.suffixed) if hashed else None
        if suffixed and not suffixed.isdisjoint(used_names(table)):
            self._marks.add("unique_suffixes")
        self.replace_table(table)
        return table

    def replace_table(self, table: SampleTable) -> None:
        """Go on with this in place of `table_so_far`."""
        self._numbering = Numbering()
        if self._first:
            self._parts = [PartialSum(table, self._is("probes"), 1, min(self._first.values()))]

    def finish(self, name_of: NameOf, warn: Warn, workers: Workers = ONE_THREAD) -> SampleModel:
        self._check_kinds(name_of, warn)
        table = self.table_so_far(name_of, warn, workers)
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

    def _hold(self, part: PartialSum) -> None:
        """Keep one more, and add some up if there are too many or they take too much memory."""
        self._parts.append(part)
        self._parts.sort(key=lambda each: each.size, reverse=True)
        largest, *others = sizes = [each.size for each in self._parts]
        is_full = sum(others) > max(
            thresholds.HELD_SAMPLE_BYTES // self._workers.count, 2 * largest
        )
        if is_full or len(sizes) >= ADDEND_LIMIT:
            firsts = range(len(sizes) - 1)
            similar = (at for at in firsts if sizes[at] <= _SIZE_RATIO * sum(sizes[at + 1 :]))
            self._add_up_from(next(similar, firsts[-1]))

    def _collapse(self) -> None:
        if len(self._parts) > 1:
            self._add_up_from(0)

    def _add_up_from(self, first: int) -> None:
        try:
            self._parts[first:] = [adding.partial_sum_of(self._parts[first:], self._numbering)]
        except KernelFault as fault:
            raise _too_large(fault) from None

    def _finished(self, hashed: bool, name_of: NameOf, warn: Warn, workers: Workers) -> SampleTable:
        losers: list[tuple[int, bytes]] = []
        if any(part.checksums for part in self._parts):
            self._collapse()  # Only then is it known whether there are variants.
        if any(part.has_variants for part in self._parts):
            table, overflows, losers = variants.Replay(self._parts[0], hashed).finish()
        else:
            table, overflows = adding.table_of(self._parts, self._numbering, hashed, workers)
        problems = {(*loser, "record-mismatch", "Function hash mismatch") for loser in losers}
        problems.update((*each, "counter-overflow", "Counter overflow") for each in overflows)
        for position, title, code, message in sorted(problems):
            warn(Diagnostic(code, message, file=name_of(position), function=to_text(title)))
        return table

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


def _too_large(fault: KernelFault) -> ProfileError:
    message = f"the sum would have more than {fault.value:,} lines, calls or inlinees"
    return error("limit-exceeded", message)
