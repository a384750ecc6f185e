"""Records with one name and hash but different numbers of counters, bitmap bytes or sites.

The first input's numbers win, as in llvm-profdata.
"""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.functions import partial
from profdata._base.hints import Callable
from profdata._base.text import to_text
from profdata._instr.kernels.adding import RecordSum
from profdata._instr.model.functions import Function, Site, build_records, function_at
from profdata._instr.model.kinds import COUNT_LIMIT, KIND_IS_NAMED, VALUE_KINDS
from profdata._native.column import Column

_COUNTER_MISMATCH = "function basic block count change detected (counter mismatch)"
_BITMAP_MISMATCH = "function bitmap size change detected (bitmap size mismatch)"
_SITE_MISMATCH = "function value site count change detected (counter mismatch)"
_HINT = "Make sure that all profile data to be merged is generated from the same binary."

_Complain = Callable[[str, str, str], None]
"""Takes LLVM's words, what the later record has, and what the first has."""


def resolve_clashes(
    total: RecordSum, clashes: list[list[int]], name_of: Callable[[int], str], warn: Warn
) -> RecordSum:
    """Cut each later record to the sizes of the first one, and add them all once more."""
    records = total.records(capped=False)
    fitted: dict[int, Function] = {}
    for rows in sorted(clashes, key=lambda rows: function_at(records, rows[0])[:2]):
        rows.sort(key=lambda row: (total.first_input[row], total.first_row[row]))
        variants = {row: function_at(records, row) for row in rows}
        fitted |= _fit_to_first(variants, [name_of(total.first_input[row]) for row in rows], warn)
    clashing = {row for rows in clashes for row in rows}
    others = Column(row for row in range(len(records)) if row not in clashing)
    again = RecordSum(records.names, KIND_IS_NAMED)
    again.add_rows_of(total, others, records.select(others))
    again.add_rows_of(total, Column(fitted), build_records(fitted.values(), records.names))
    return again


def _complain(
    warn: Warn, function: str, first_file: str, file: str, words: str, here: str, there: str
) -> None:
    message = f"{words}: {here} here and {there} in {first_file}, which is kept"
    warn(Diagnostic("record-mismatch", message, file=file, function=function, hint=_HINT))


def _is_pseudo(function: Function) -> bool:
    return function.counters[0] > COUNT_LIMIT


def _fit_to_first(
    variants: dict[int, Function], files: list[str], warn: Warn
) -> dict[int, Function]:
    """The variants that still count, by their rows."""
    (first_row, first), *later_ones = variants.items()
    fitted = {}
    for (row, later), file in zip(later_ones, files[1:], strict=True):
        complain = partial(_complain, warn, to_text(first.name), files[0], file)
        if len(later.counters) != len(first.counters):
            complain(_COUNTER_MISMATCH, f"{len(later.counters)} counters", str(len(first.counters)))
        elif _is_pseudo(first) != _is_pseudo(later):
            sorts = ("real counts", "a hot or warm mark")
            complain(_COUNTER_MISMATCH, sorts[_is_pseudo(later)], sorts[_is_pseudo(first)])
        elif _is_pseudo(first):
            mark = max(first.counters[0], later.counters[0])
            first = first._replace(counters=[mark, *first.counters[1:]])
        else:
            fitted[row] = _fit(later, first, complain)
    fitted[first_row] = first
    # A record without uniformity bits says nothing against those of another.
    size = max(len(function.uniformity) for function in fitted.values())
    return {
        row: function._replace(uniformity=bytes(list(function.uniformity)).ljust(size, b"\xff"))
        for row, function in fitted.items()
    }


def _fit(later: Function, first: Function, complain: _Complain) -> Function:
    """The counters are added in any case, as LLVM adds them."""
    sites: dict[int, list[Site]] = {kind: [()] * len(each) for kind, each in first.sites.items()}
    if len(later.bitmap) != len(first.bitmap):
        complain(_BITMAP_MISMATCH, f"{len(later.bitmap)} bytes", str(len(first.bitmap)))
        return later._replace(bitmap=bytes(len(first.bitmap)), sites=sites)
    for number, kind in enumerate(VALUE_KINDS):
        here, there = later.sites.get(number, ()), first.sites.get(number, ())
        if len(here) != len(there):
            complain(_SITE_MISMATCH, f"{len(here)} sites of {kind.meaning}", str(len(there)))
        elif here:
            sites[number] = list(here)
    return later._replace(sites=sites)
