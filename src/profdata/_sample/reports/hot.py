"""The table of a sample profile's hot functions."""

from __future__ import annotations

from profdata._base.diagnostics import Warn
from profdata._core.spelling import Respell
from profdata._sample.kernels.listing import Speller
from profdata._sample.kernels.overlap import peaks_and_entries
from profdata._sample.model.profile import SampleModel
from profdata._sample.model.sums import hot_threshold, wrapped_sum
from profdata._sample.reports.tables import percent, table_row

_COLUMNS = (1, 24, 42, 58)
_HEADINGS = ("Total sample (%)", "Max sample", "Entry sample")


def hot_functions(model: SampleModel, limit: int, warn: Warn, respell: Respell = None) -> bytes:
    """The table of hot functions, largest total first. A `limit` of 0 lists them all."""
    table = model.table
    threshold = hot_threshold(model)
    peaks, entries = peaks_and_entries(table, model.contexts)
    hot = [index for index, peak in enumerate(peaks) if peak >= threshold]
    total = wrapped_sum(map(table.total, range(len(table))), warn)
    hot_total = wrapped_sum(map(table.total, hot))
    heading = (
        f"{len(hot)} out of {len(table)} functions with profile "
        f"({percent(len(hot), len(table), 2, of_nothing='-nan')}) "
        f"are considered hot functions (max sample >= {threshold}).\n"
        f"{hot_total} out of {total} profile counts ({percent(hot_total, total, 2)}) "
        "are from hot functions.\n"
    )
    names = Speller(table, respell)
    rows = [heading.encode(), table_row(_COLUMNS, _HEADINGS, b"Function name")]
    for index in hot[: limit or None]:
        share = table.total(index) * 100.0 / total if total else 0
        cells = (f"{table.total(index)} ({share:.2f}%)", str(peaks[index]), str(entries[index]))
        rows.append(table_row(_COLUMNS, cells, names.title(index)))
    return b"".join(rows)
