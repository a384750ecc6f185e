"""Corrects functions that the training run left cold but a sample profile shows to be warm."""

from __future__ import annotations

from array import array
from collections import Counter
from hashlib import md5

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Iterator, NamedTuple
from profdata._base.text import to_text
from profdata._core.family import Model
from profdata._core.summary import HOT_CUTOFF, Summary
from profdata._instr.kernels.records import Records
from profdata._instr.model.kinds import COUNT_LIMIT, IR
from profdata._instr.model.profile import InstrModel
from profdata._instr.model.summary import summarise
from profdata._native.column import Column
from profdata._native.md5 import name_hash
from profdata._sample.kernels.entries import HeatBuckets
from profdata._sample.model import profile as sample_model
from profdata._sample.model.profile import SampleModel

_COLD_CUTOFF = 999_999
_HOT_MARK = 2**64 - 1
_WARM_MARK = 2**64 - 2
# A scaled function's largest counter is this many times the threshold that it must pass.
_MARGIN = 3
_SOURCE_ENDINGS = (b".cpp", b"cc", b".c", b".hpp", b".h")
_UNIQUE_SUFFIX = b".__uniq."


class Thresholds(NamedTuple):
    """Which functions are corrected, and how. The defaults are llvm-profdata's."""

    zero_ratio: float = 0.7
    """With a larger share of zero counters, a function is marked instead of scaled."""
    min_size: int = 10
    """A function with fewer counters stays as it is."""
    cold_count: int = 0
    """No counter of a cold function is larger. 0 takes it from the summary."""


class Supplement(NamedTuple):
    """The step of a merge that `--supplement-instr-with-sample` asks for."""

    sample: SampleModel
    thresholds: Thresholds

    def apply(self, model: Model, warn: Warn) -> Model:
        if not isinstance(model, InstrModel):
            raise error("bad-option", "-supplement-instr-with-sample can only work with -instr")
        return _supplemented(model, self.sample, self.thresholds, warn)


def _supplemented(
    model: InstrModel, sample: SampleModel, thresholds: Thresholds, warn: Warn
) -> InstrModel:
    records = model.records
    hot, cold = _hot_and_cold(summarise(records))
    cold = thresholds.cold_count or cold
    sample_hot, sample_cold = _hot_and_cold(_summary_of(sample))
    editor = _Editor(records, warn)
    for row, heat in _warm_rows(model, sample, sample_cold, warn):
        counters = records.counters.view()[_extent(records.counter_starts, row, row + 1)]
        largest = max(counters)
        if largest > cold or len(counters) < thresholds.min_size:
            continue
        # LLVM compares these in single precision, where 7 of 10 is not above 0.7.
        zeros, most = array(
            "f", [counters.tolist().count(0) / len(counters), thresholds.zero_ratio]
        )
        goal = _MARGIN * (hot if heat >= sample_hot else cold)
        if not largest or zeros > most:
            editor.mark(row, _HOT_MARK if heat >= sample_hot else _WARM_MARK)
        elif goal > largest:
            editor.scale(row, goal, largest)
    return model.with_records(editor.finish())


def _summary_of(sample: SampleModel) -> Summary:
    stored = sample.stored_summary
    if stored and any(each.cutoff >= _COLD_CUTOFF for each in stored.percentiles):
        return stored
    return sample_model.summarise(sample)


def _hot_and_cold(summary: Summary) -> tuple[int, int]:
    hot, cold = (
        next(each.min_count for each in summary.percentiles if each.cutoff >= cutoff)
        for cutoff in (HOT_CUTOFF, _COLD_CUTOFF)
    )
    return hot, cold


def _warm_rows(
    model: InstrModel, sample: SampleModel, least: int, warn: Warn
) -> Iterator[tuple[int, int]]:
    """The rows whose function has a sampled count of at least `least`, each with that count.

    The samples of an inlinee that has no row of its own count for the function around it.
    """
    rows_by_name = _rows_by_sampled_name(model, _has_unique_suffixes(sample))
    # Samples are added up in numbered buckets. Each row has one. So has each sampled name that fits
    # static functions in several files: its samples belong to no row, but may deserve a warning.
    rows = model.function_count
    shared = [name for name, row in rows_by_name.items() if row is None]
    buckets = {name: row for name, row in rows_by_name.items() if row is not None}
    buckets |= {name: rows + index for index, name in enumerate(shared)}
    heat = HeatBuckets(sample.table, sample.contexts, rows + len(shared))
    for name, bucket in buckets.items():
        number = sample.table.names.number_of(name_hash(name))
        if number is not None:
            heat.assign(number, bucket, ambiguous=rows_by_name[name] is None)
    for bucket, count in heat.measure().items():
        if count >= least and bucket < rows:
            yield bucket, count
        elif count >= least:
            name_text = to_text(shared[bucket - rows])
            message = f"Static function {name_text} has multiple promoted names"
            warn(Diagnostic("ambiguous-function", f"{message}, cannot adjust profile"))


def _has_unique_suffixes(sample: SampleModel) -> bool:
    if sample.hashed:
        return sample.unique_suffixes
    return any(_UNIQUE_SUFFIX in sample.title(index) for index in range(len(sample.table)))


def _rows_by_sampled_name(model: InstrModel, suffixes: bool) -> dict[bytes, int | None]:
    """The row for each name as a sample profile spells it, without a static function's file.

    It is None if static functions of several files have that name. A name with several hashes is
    left out, since samples cannot tell its records apart.
    """
    records = model.records
    occurrences = Counter(records.name)
    rows = {
        records.names[number]: row
        for row, number in enumerate(records.name)
        if occurrences[number] == 1
    }
    # IR instrumentation put a colon after the file's name up to LLVM 17.
    delimiters = (b";", b":") if model.has(IR) else (b";",)
    statics: dict[bytes, int | None] = {}
    for name, row in rows.items():
        if symbol := _static_symbol(name, delimiters, suffixes):
            statics[symbol] = None if symbol in statics else row
    return statics | rows


def _static_symbol(name: bytes, delimiters: tuple[bytes, ...], suffixes: bool) -> bytes | None:
    """How a sample profile, with or without unique suffixes, spells `FILE;FUNCTION`."""
    lowered = name.lower()
    marks = (end + each for each in delimiters if each in name for end in _SOURCE_ENDINGS)
    mark = next((mark for mark in marks if mark in lowered), None)
    if mark is None:
        return None
    start = lowered.index(mark) + len(mark)
    file, symbol = name[: start - 1], name[start:]
    if not suffixes:
        return symbol.partition(_UNIQUE_SUFFIX)[0]
    if not symbol or _UNIQUE_SUFFIX in symbol:
        return symbol
    digest = md5(file, usedforsecurity=False).hexdigest()
    return b"%b%b%d" % (symbol, _UNIQUE_SUFFIX, int(digest, 16))


def _extent(starts: Column, first: int, stop: int) -> slice:
    return slice(starts[first], starts[stop])


class _Editor:
    """Changes copies of a table's counts."""

    def __init__(self, records: Records, warn: Warn) -> None:
        self._records = records
        self._warn = warn
        self._counters = records.counters.tolist()
        self._value_counts = records.value_counts.tolist()

    def mark(self, row: int, mark: int) -> None:
        self._counters[self._records.counter_starts[row]] = mark

    def scale(self, row: int, numerator: int, denominator: int) -> None:
        records = self._records
        counters = _extent(records.counter_starts, row, row + 1)
        sites = _extent(records.site_starts, row, row + 1)
        values = _extent(records.entry_starts, sites.start, sites.stop)
        overflowed = False
        for column, part in ((self._counters, counters), (self._value_counts, values)):
            scaled = [count * numerator // denominator for count in column[part]]
            overflowed |= max(scaled, default=0) > COUNT_LIMIT
            column[part] = [min(count, COUNT_LIMIT) for count in scaled]
        if overflowed:
            function = to_text(records.names[records.name[row]])
            self._warn(Diagnostic("counter-overflow", "counter overflow", function=function))

    def finish(self) -> Records:
        counters, value_counts = Column(self._counters), Column(self._value_counts)
        return self._records.replace(counters=counters, value_counts=value_counts)
