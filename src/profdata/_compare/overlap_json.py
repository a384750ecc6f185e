"""An overlap as JSON, for both families. docs/show-and-overlap.md has the schema."""

from __future__ import annotations

from profdata._base.hints import Iterable, Mapping
from profdata._base.text import to_text
from profdata._core.json_text import as_json
from profdata._core.spelling import Respell
from profdata._instr.model import overlap as instr
from profdata._instr.model.kinds import VALUE_KINDS
from profdata._sample.kernels.listing import Speller
from profdata._sample.model import overlap as sample

_SCHEMA_VERSION = 1
_Object = dict[str, object]


def instr_overlap_json(
    found: instr.InstrOverlap,
    functions: Iterable[instr.FunctionOverlap],
    files: list[str],
    respell: Respell,
) -> bytes:
    """The figures of the whole profiles, and of `functions`."""
    shares = {"edges": found.edges} | _by_kind_name(found.values)
    listed = [
        _name(function.name, respell and respell(function.name))
        | {"hash": f"0x{function.hash:016x}", "status": function.outcome}
        | _counts(function.edges)
        | {"values": {kind: _counts(each) for kind, each in _by_kind_name(function.values).items()}}
        for function in functions
    ]
    totals = {
        kind: _counts(each) | {"mismatched": each.mismatched, "only_in_test": each.only_in_test}
        for kind, each in shares.items()
    }
    fields = totals.pop("edges") | {"values": totals, "statuses": found.tally}
    return _document("instr", files, fields, listed)


def _by_kind_name(values: Mapping[int, instr.Figures]) -> dict[str, instr.Figures]:
    return {VALUE_KINDS[kind].name: figures for kind, figures in values.items()}


def _counts(figures: instr.Figures) -> _Object:
    return _figures(figures.overlap, int(figures.base_sum), int(figures.test_sum))


def sample_overlap_json(
    found: sample.SampleOverlap,
    functions: Iterable[sample.FunctionOverlap],
    files: list[str],
    respell: Respell,
) -> bytes:
    """The figures of the whole profiles, and of `functions`."""
    spellers = {model.table: Speller(model.table, respell) for model in (found.base, found.test)}
    listed = []
    for function in functions:
        model, index = found.home_of(function)
        alone = "only-in-test" if function.base is None else "only-in-base"
        status = alone if None in (function.base, function.test) else "matched"
        entry = _name(model.table.title(index), respell and spellers[model.table].title(index))
        listed.append(
            entry | {"status": status} | _samples(found.similarity_of(function), function)
        )
    fields = _samples(found.similarity, found) | {
        "all_functions": found.all_functions._asdict(),
        "hot_functions": found.hot_functions._asdict(),
        "hot_lines": found.hot_lines._asdict(),
    }
    return _document("sample", files, fields, listed)


def _samples(similarity: float, sums: sample.SampleOverlap | sample.FunctionOverlap) -> _Object:
    return _figures(similarity, sums.base_samples, sums.test_samples) | {
        "overlap": sums.common / (sums.combined or 1),
        "base_only": sums.base_only,
        "test_only": sums.test_only,
    }


def _figures(similarity: float, base_count: int, test_count: int) -> _Object:
    # Sums of millions of shares drift by less, so equal profiles come to exactly 1.
    rounded = min(round(similarity, 8), 1.0)
    return {"similarity": rounded, "base_count": base_count, "test_count": test_count}


def _name(name: bytes, demangled: bytes | None) -> _Object:
    entry: _Object = {"name": to_text(name)}
    if demangled is not None:
        entry["demangled"] = to_text(demangled)
    return entry


def _document(family: str, files: list[str], fields: _Object, functions: list[_Object]) -> bytes:
    base, test = files
    head = {"schema_version": _SCHEMA_VERSION, "family": family, "base": base, "test": test}
    return as_json(head | fields | {"functions": functions}) + b"\n"
