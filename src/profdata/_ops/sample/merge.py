"""The sum of sample profiles. No order or grouping of the steps changes the result."""

from __future__ import annotations

from collections.abc import Callable

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.text import to_text
from profdata._kernels.sample.builder import SampleBuilder
from profdata._kernels.sample.fold import Fold
from profdata._kernels.sample.survey import used_names
from profdata._kernels.sample.table import SampleTable
from profdata._model.sample import SampleModel

# Inputs may differ in these fields of the model; for each value, the first input is noted.
_KINDS = ("probes", "contexts", "flow_sensitive")
# The sum has each of these if any input does.
_MARKS = (*_KINDS, "preinlined", "partial", "unique_suffixes", "hashed")


class SampleSum:
    """An input's position is its place among all inputs; the lowest wins where one must."""

    def __init__(self) -> None:
        self._fold: Fold | None = None
        # A lone input needs no adding, so the first waits for a second.
        self._waiting: tuple[SampleTable, int, int, bool] | None = None
        self._first: dict[tuple[str, bool], int] = {}
        self._marks: set[str] = set()
        self._symbols: set[bytes] = set()
        self._latest_symbols: tuple[bytes, ...] = ()

    def add(self, model: SampleModel, weight: int, position: int) -> None:
        self._marks.update(mark for mark in _MARKS if getattr(model, mark))
        if model.symbols is not self._latest_symbols:
            self._symbols.update(model.symbols)
            self._latest_symbols = model.symbols
        if len(model.table):
            for kind in _KINDS:
                self._note((kind, getattr(model, kind)), position)
            self._add_table(model.table, weight, position, model.probes)

    def absorb(self, other: SampleSum) -> None:
        """`other` must not be used again."""
        self._marks |= other._marks
        self._symbols |= other._symbols
        for key, position in other._first.items():
            self._note(key, position)
        if other._waiting:
            self._add_table(*other._waiting)
        elif other._fold:
            self._started().absorb(other._fold)

    def finish(self, name_of: Callable[[int], str], warn: Warn) -> SampleModel:
        """`name_of` gives the file at a position."""
        self._check_kinds(name_of, warn)
        hashed = "hashed" in self._marks
        suffixes = "unique_suffixes" in self._marks
        if self._waiting and self._waiting[1] == 1 and self._waiting[0].hashed == hashed:
            table = self._waiting[0]
        else:
            fold = self._started()
            fold.builder.hashed = hashed
            table = _total(fold, self._is("probes"), name_of, warn)
            # Once the names are gone, only the flag can say so.
            if hashed and fold.builder.suffixed and not suffixes:
                suffixes = not set(fold.builder.suffixed).isdisjoint(used_names(table))
        return SampleModel(
            table,
            probes=self._is("probes"),
            contexts=self._is("contexts"),
            flow_sensitive=self._is("flow_sensitive"),
            preinlined="preinlined" in self._marks,
            partial="partial" in self._marks,
            unique_suffixes=suffixes,
            symbols=tuple(sorted(self._symbols)),
        )

    def _note(self, key: tuple[str, bool], position: int) -> None:
        self._first[key] = min(position, self._first.get(key, position))

    def _is(self, kind: str) -> bool:
        """Inputs without functions have a say only when there are no others."""
        return (kind, True) in self._first if self._first else kind in self._marks

    def _add_table(self, table: SampleTable, weight: int, position: int, probes: bool) -> None:
        if self._fold or self._waiting:
            self._started().add(table, weight, position, probes)
        else:
            self._waiting = table, weight, position, probes

    def _started(self) -> Fold:
        if self._fold is None:
            self._fold = Fold(SampleBuilder())
        if self._waiting:
            self._fold.add(*self._waiting)
            self._waiting = None
        return self._fold

    def _check_kinds(self, name_of: Callable[[int], str], warn: Warn) -> None:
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


def _total(fold: Fold, probes: bool, name_of: Callable[[int], str], warn: Warn) -> SampleTable:
    losers: list[int] = []
    if probes:
        fold, found = fold.resolved()
        losers = found.tolist()
    builder = fold.builder
    table: SampleTable = builder.finish()
    problems = {
        (position, builder.title(node), "record-mismatch", "Function hash mismatch")
        for position, node in zip(losers[::2], losers[1::2], strict=True)
    }
    problems.update(
        (fold.heaviest_input(node), builder.title(node), "counter-overflow", "Counter overflow")
        for node in builder.overflowed
    )
    for position, title, code, message in sorted(problems):
        warn(Diagnostic(code, message, file=name_of(position), function=to_text(title)))
    return table
