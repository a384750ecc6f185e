"""A diff as JSON. docs/diff-and-export.md has the schema."""

from __future__ import annotations

from profdata._base.text import to_text
from profdata._compare.diff import CAUSES, KINDS, STALE_REASONS, Diff, Portion, Side
from profdata._compare.function_table import MARKS
from profdata._compare.kernels.changes import WHOLE
from profdata._compare.kernels.function_table import FunctionTable
from profdata._core.json_text import as_json
from profdata._core.spelling import NOT_PLAIN_ASCII, Respell
from profdata._native.column import Column, counting
from profdata._native.names import Names
from profdata._native.rows import (
    Field,
    Hexadecimal,
    Linked,
    Location,
    Share,
    Text,
    Word,
    escaped,
    gathered,
    write_rows,
)

_SCHEMA_VERSION = 1
_Template = list[bytes | Field]


def diff_json(diff: Diff, top: int | None, respell: Respell) -> list[bytes | memoryview]:
    """One function or call site a line. `top` cuts both lists short."""
    head = {
        "schema_version": _SCHEMA_VERSION,
        "family": diff.family,
        "similarity": diff.similarity,
        "base": _side(diff.base),
        "test": _side(diff.test),
        "labels": {
            key: {"base": base, "test": test} for key, (base, test) in diff.differing_labels.items()
        },
        "changes": diff.tally,
        "causes": diff.cause_tally,
        "stale": {
            "share": diff.stale.share,
            "mismatched": _portion(diff.stale.mismatched),
            "gone": diff.stale.gone and _portion(diff.stale.gone),
        },
    }
    sites = diff.sites_by_calls()
    return [
        as_json(head)[:-1],
        b',\n"functions":[',
        write_rows(_function(diff, respell), _first(diff.by_change_in_share(), top), b","),
        b'],\n"call_sites":[',
        write_rows(_call_site(diff, respell), _first(sites, top), b","),
        b"]}\n",
    ]


def _first(rows: Column, top: int | None) -> Column:
    return rows if top is None else Column(rows.view()[:top])


def _portion(portion: Portion) -> dict[str, int]:
    return {"functions": portion.functions, "count": portion.counts}


def _side(side: Side) -> dict[str, object]:
    return {"file": side.file, "functions": len(side.table), "count": sum(side.table.count)}


def _strings(texts: Names) -> Text:
    inside = escaped(
        texts, NOT_PLAIN_ASCII + b'"\\', lambda text: as_json(to_text(text))[1:-1], b""
    )
    return Text(counting(len(texts)), inside)


def _title(diff: Diff, key: bytes, nodes: Column, respell: Respell) -> _Template:
    template: _Template = [b'"%b":"' % key, _strings(diff.tree.titles(nodes)), b'"']
    if respell:
        template += [b',"demangled":"', _strings(diff.tree.titles(nodes, respell)), b'"']
    return template


def _function(diff: Diff, respell: Respell) -> _Template:
    changes = diff.changes
    reasons = map(as_json, STALE_REASONS)
    return [
        b"\n{",
        *_title(diff, b"name", changes.node, respell),
        Word(changes.kind, [b',"change":"%b","base":' % kind.encode() for kind in KINDS]),
        Linked(changes.base_row, _figures(diff.base, diff.has_hashes)),
        b',"test":',
        Linked(changes.test_row, _figures(diff.test, diff.has_hashes)),
        Word(changes.cause, [b',"cause":"%b","loss":' % cause.encode() for cause in CAUSES]),
        Share(changes.loss, WHOLE),
        Word(changes.stale, [b',"stale":%b,"stale_count":' % each for each in reasons]),
        Field(changes.stale_count),
        b"}",
    ]


def _figures(side: Side, has_hashes: bool) -> _Template:
    table = side.table
    hashed: _Template = [b'{"hash":"0x', Hexadecimal(side.hashes), b'","count":']
    endings = [b',"mark":"%b"}' % mark.encode() if mark else b"}" for mark in MARKS]
    return [
        *(hashed if has_hashes else [b'{"count":']),
        Field(table.count),
        b',"share":',
        Share(table.count, table.total),
        Word(table.mark, endings),
    ]


def _call_site(diff: Diff, respell: Respell) -> _Template:
    test, rows = diff.test.table, diff.changes.test_site
    return [
        b"\n{",
        *_title(diff, b"function", gathered(test.site_node, rows), respell),
        b',"site":"',
        Location(gathered(test.site_location, rows)),
        b'","base":',
        *_target(diff, diff.base.table, diff.changes.base_site, respell),
        b',"test":',
        *_target(diff, test, rows, respell),
        b"}",
    ]


def _target(diff: Diff, table: FunctionTable, rows: Column, respell: Respell) -> _Template:
    names = [diff.tree.names[name] for name in gathered(table.site_target, rows)]
    spellings = [{"target": to_text(name)} for name in names]
    if respell:
        for spelling, name in zip(spellings, names, strict=True):
            spelling["demangled"] = to_text(respell(name))
    return [
        Word(counting(len(rows)), [as_json(spelling)[:-1] for spelling in spellings]),
        b',"count":',
        Field(gathered(table.site_count, rows)),
        b',"calls":',
        Field(gathered(table.site_calls, rows)),
        b"}",
    ]
