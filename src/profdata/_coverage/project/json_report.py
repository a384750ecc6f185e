"""The JSON report. docs/coverage-formats.md is its schema."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import Iterator, Sequence
from profdata._base.workers import Workers
from profdata._coverage.kernels.report_tables import missing_ranges, unpacked_lines
from profdata._coverage.kernels.report_text import JsonRows, json_functions, json_string
from profdata._coverage.model import Decision, Lines, Tally, Totals
from profdata._coverage.project.gates import Verdict
from profdata._coverage.project.model import TITLES, Piece, ProjectFile, Report, tally_of
from profdata._coverage.project.names import names_of
from profdata._native.column import Column

_SCHEMA_VERSION = 1
# The usual members are written without `json`, whose import takes a twentieth of a large report.
_HEAD = (
    b'{"type":"profdata.coverage","version":%d,"root":%b,"totals":%b,"changed":%b,"gates":%b,'
    b'"files":['
)
_FILE = b',\n{"path":%b,"totals":%b,"decisions":%b,"tests":%b,"functions":['


def json_text(
    report: Report, verdicts: Sequence[Verdict], workers: Workers
) -> Iterator[bytes | memoryview]:
    """One object, with each file on a line of its own."""
    gates = [
        {"gate": gate, "least": least, "passed": not failures, "failures": failures}
        for gate, least, failures in verdicts
    ]
    changed = b"null" if report.changed is None else _compact(_changed(report, report.changed))
    yield _HEAD % (
        _SCHEMA_VERSION,
        json_string(report.root, _escaped),
        _totals(report.totals),
        changed,
        _compact(gates) if gates else b"[]",
    )
    for index, text in enumerate(report.written(_file, workers)):
        yield text if index else text[1:]
    yield b"\n]}\n"


def _file(file: ProjectFile, totals: Totals) -> Iterator[Piece]:
    """It starts with a comma, which the first file is to lose."""
    decisions = [_decision(decision) for decision in file.decisions]
    tests = {test: unpacked_lines(file.tests[test])[0].tolist() for test in sorted(file.tests)}
    yield _FILE % (
        json_string(file.path, _escaped),
        _totals(totals),
        _compact(decisions) if decisions else b"[]",
        _compact(tests) if tests else b"{}",
    )
    yield from (json_functions(file.functions, names_of(file.functions), _escaped), b"]")
    yield from _rows(b"missing", *missing_ranges(*file.lines))
    sides = file.branches
    yield from _rows(b"lines", *file.lines)
    yield from _rows(b"branches", *sides[:4], sides.side, sides.counts)
    yield from _rows(b"regions", *file.regions[:4], file.regions.counts)
    yield b"}"


def _rows(key: bytes, *columns: Column) -> tuple[Piece, ...]:
    return b',"%b":[' % key, JsonRows(columns), b"]"


def _percent(tally: Tally) -> float | None:
    return 100 * tally.covered / tally.total if tally.total else None


def _tally(tally: Tally) -> dict[str, object]:
    return {"covered": tally.covered, "total": tally.total, "percent": _percent(tally)}


def _totals(totals: Totals) -> bytes:
    members = []
    for name in TITLES:
        covered, total = tally = getattr(totals, name)
        percent = _percent(tally) if total else "null"
        members.append(f'"{name}":{{"covered":{covered},"total":{total},"percent":{percent}}}')
    return f"{{{','.join(members)}}}".encode()


def _changed(report: Report, changed: dict[str, Lines]) -> dict[str, object]:
    files = [
        {
            "path": path,
            **_tally(tally_of(lines.counts)),
            "missing_lines": [line for line, hits in zip(*lines, strict=True) if not hits],
        }
        for path, lines in changed.items()
    ]
    return {**_tally(report.changed_tally()), "files": files}


def _decision(decision: Decision) -> dict[str, object]:
    conditions = [
        {
            "place": extent[:4],
            "constant": each.is_folded,
            "covered": not each.is_folded and each.pair is not None,
        }
        for each, extent in zip(decision.conditions, decision.extents, strict=True)
    ]
    vectors = [vector._asdict() for vector in decision.vectors]
    return {"place": decision[:4], "conditions": conditions, "vectors": vectors}


def _escaped(text: str) -> str:
    return optional.json.dumps(text)


def _compact(value: object) -> bytes:
    return optional.json.dumps(value, separators=(",", ":"), check_circular=False).encode()
