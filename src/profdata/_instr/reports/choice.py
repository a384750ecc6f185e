"""What `show` is asked about an instrumentation profile, and the rows that answer it."""

from __future__ import annotations

from profdata._base.functions import cached_property
from profdata._base.hints import Callable, NamedTuple, Sequence
from profdata._core.name_matching import matching
from profdata._core.summary import DEFAULT_CUTOFFS, HOT_CUTOFF, Summary
from profdata._instr.kernels.listing import largest_counts, rows_naming, rows_reaching, rows_without
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import IR
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.selection import pseudo_rows, rows_of_stage
from profdata._instr.model.summary import summarise
from profdata._native.column import Column
from profdata._native.names import Names
from profdata._native.sorting import sorted_by_key

Speller = Callable[[bytes], bytes]
"""Gives what to print for a name, such as its demangled form."""


class Query(NamedTuple):
    """The options of `show` that choose functions and say what to print of them."""

    all_functions: bool = False
    function: bytes = b""
    context_sensitive: bool = False
    value_cutoff: int = 0
    list_below_cutoff: bool = False
    covered: bool = False
    top: int = 0
    hot: bool = False
    counts: bool = False
    value_kinds: Sequence[int] = ()
    """In the order of printing."""
    detailed_summary: bool = False
    cutoffs: Sequence[int] = ()
    binary_ids: bool = False
    version: bool = False
    traces: bool = False
    spell: Speller | None = None
    hot_cutoff: int = HOT_CUTOFF
    hot_count: int | None = None
    """The hot threshold, in place of the one at `hot_cutoff`."""


def rows_containing(records: Records, rows: Column, text: bytes, spell: Speller | None) -> Column:
    """The rows with `text` in their stored or printed name. Empty text chooses none."""
    if not text:
        return Column()
    found: Column = rows_naming(records, rows, text)
    if len(found) and spell is None:
        return found
    names = {row: records.names[records.name[row]] for row in rows}
    meant = matching(names.values(), lambda name: text in name or text in (spell or bytes)(name))
    return Column(row for row, name in names.items() if name in meant)


class Choice:
    """Lists of rows, in the file's order, from the stage that the query asks for."""

    def __init__(self, model: InstrModel, query: Query) -> None:
        self.model = model
        self.query = query
        self.records = records = model.records
        self.rows = rows_of_stage(records, model.flags, context_sensitive=query.context_sensitive)
        self.named = self.rows
        if not query.all_functions:
            self.named = rows_containing(records, self.rows, query.function, query.spell)

    @cached_property
    def largest(self) -> Column:
        """The largest counter of every record in the file."""
        return largest_counts(self.records)

    @cached_property
    def covered(self) -> Column:
        """The rows that ran."""
        return rows_reaching(self.rows, self.largest, 1)

    @cached_property
    def pseudo(self) -> Column:
        """The rows that are only marked hot or warm."""
        return pseudo_rows(self.records, self.rows)

    @cached_property
    def counted(self) -> Column:
        """The rows that have real counts."""
        return rows_without(self.rows, self.pseudo)

    @cached_property
    def above(self) -> Column:
        """The counted rows that reach the query's cutoff."""
        return rows_reaching(self.counted, self.largest, self.query.value_cutoff)

    @cached_property
    def below(self) -> Column:
        """The other counted rows."""
        return rows_without(self.counted, self.above) if self.query.value_cutoff else Column()

    def hottest_first(self, rows: Column) -> Column:
        """The rows in descending order of their largest counts."""
        ranked: Column = sorted_by_key(rows, self.largest, descending=True)
        return ranked

    @cached_property
    def summary(self) -> Summary:
        """The summary of the chosen stage, at the query's cutoffs."""
        return self._summarise(self.query.cutoffs)

    def _summarise(self, cutoffs: Sequence[int]) -> Summary:
        both = not self.model.has(IR)
        marked = self.query.context_sensitive
        return summarise(
            self.records, cutoffs, plain=both or not marked, context_sensitive=both or marked
        )

    @cached_property
    def true_total(self) -> int:
        """The sum of the counts. The summary's total wraps around at 64 bits, and this does not."""
        if self.summary.max_count * self.summary.counters < 2**64:
            return self.summary.total
        counters, starts = self.records.counters.view(), self.records.counter_starts
        return sum(sum(counters[starts[row] : starts[row + 1]]) for row in self.counted)

    @cached_property
    def hot_threshold(self) -> int:
        """The least hot count: that of the first percentile at or above the query's hot cutoff."""
        if self.query.hot_count is not None:
            return self.query.hot_count
        cutoff = self.query.hot_cutoff
        reaching = [each for each in self.summary.percentiles if each.cutoff >= cutoff]
        usual = min(each for each in DEFAULT_CUTOFFS if each >= cutoff)
        return (reaching or self._summarise([usual]).percentiles)[0].min_count

    @cached_property
    def symbols(self) -> Names:
        """Every name in the file, those that only value sites mention included."""
        names: Names = self.records.names
        for name in self.model.vtable_names:
            names.add(name)
        return names

    def name(self, row: int) -> bytes:
        """What to print for the function in this row."""
        return self._spelled(self.records.names[self.records.name[row]])

    def symbol(self, hashed: int) -> bytes | None:
        """What to print for the name with this hash; None if the file lacks the name."""
        number = self.symbols.number_of(hashed)
        return None if number is None else self._spelled(self.symbols[number])

    def _spelled(self, name: bytes) -> bytes:
        return self.query.spell(name) if self.query.spell else name
