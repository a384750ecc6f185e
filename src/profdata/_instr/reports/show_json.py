"""An instrumentation profile as JSON. docs/show-and-overlap.md has the schema."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.text import to_text
from profdata._core.summary import Summary
from profdata._instr.kernels.listing import rows_reaching, rows_without
from profdata._instr.model.functions import Site, function_at
from profdata._instr.model.kinds import IR, VALUE_KINDS
from profdata._instr.model.selection import PSEUDO_COUNTS
from profdata._instr.reports.choice import Choice
from profdata._native.column import Column

_SCHEMA_VERSION = 1


def show_json(choice: Choice) -> bytes:
    """The report as one JSON object, on one line."""
    model = choice.model
    document = {
        "schema_version": _SCHEMA_VERSION,
        "encoding": model.origin and model.origin.encoding,
        "version": model.origin and model.origin.version,
        "instrumentation": "ir" if model.has(IR) else "front-end",
        "flags": [name for name in model.flag_names if name != IR.name],
        "labels": dict(model.labels),
        "binary_ids": [each.hex() for each in model.binary_ids],
        "summary": _summary(choice.summary, choice.true_total),
        "traces": [
            {"weight": weight, "functions": [_symbol(choice, each) for each in hashes]}
            for weight, hashes in model.traces
        ],
        "traces_seen": model.trace_stream_size,
        "functions": [_function(choice, row) for row in _selected(choice)],
    }
    # A byte that is not UTF-8 is a lone surrogate here, which only an escape can spell.
    return f"{optional.json.dumps(document, ensure_ascii=False)}\n".encode(
        "utf-8", "backslashreplace"
    )


def _selected(choice: Choice) -> Column:
    """Every function, unless options narrow them down."""
    query = choice.query
    rows = choice.named if query.function else choice.rows
    if query.list_below_cutoff:
        rows = rows_without(rows_without(rows, choice.above), choice.pseudo)
    else:
        rows = rows_without(rows, choice.below)
    if query.covered:
        rows = rows_reaching(rows, choice.largest, 1)
    if query.hot:
        rows = rows_reaching(rows, choice.largest, choice.hot_threshold)
    if query.top or query.hot:
        rows = choice.hottest_first(rows_without(rows, choice.pseudo))
    return Column(rows.view()[: query.top]) if query.top else rows


def _summary(summary: Summary, total: int) -> dict[str, object]:
    return {
        "functions": summary.functions,
        "counters": summary.counters,
        "total": total,
        "max_function_count": summary.max_function_count,
        "max_internal_count": summary.max_internal_count,
        "percentiles": [each._asdict() for each in summary.percentiles],
    }


def _function(choice: Choice, row: int) -> dict[str, object]:
    function = function_at(choice.records, row)
    entry: dict[str, object] = {"name": to_text(function.name)}
    if choice.query.spell:
        entry["demangled"] = to_text(choice.name(row))
    entry["hash"] = _hash(function.hash)
    entry["counts"] = list(function.counters)
    if mark := PSEUDO_COUNTS.get(function.counters[0]):
        entry["pseudo"] = mark
    if function.bitmap:
        entry["bitmap"] = list(function.bitmap)
    if function.uniformity:
        entry["uniformity"] = list(function.uniformity)
    if function.sites:
        entry["value_sites"] = {
            VALUE_KINDS[kind].name: [_site(choice, kind, site) for site in sites]
            for kind, sites in function.sites.items()
        }
    return entry


def _site(choice: Choice, kind: int, site: Site) -> list[dict[str, object]]:
    if VALUE_KINDS[kind].names is None:
        return [{"value": value, "count": count} for value, count in site]
    return [_symbol(choice, value) | {"count": count} for value, count in site]


def _symbol(choice: Choice, hashed: int) -> dict[str, object]:
    number = choice.symbols.number_of(hashed)
    name = None if number is None else choice.symbols[number]
    entry: dict[str, object] = {
        "name": None if name is None else to_text(name),
        "name_hash": _hash(hashed),
    }
    if choice.query.spell:
        entry["demangled"] = None if name is None else to_text(choice.query.spell(name))
    return entry


def _hash(value: int) -> str:
    return f"0x{value:016x}"
