"""Unites what the mappings and any number of lcov records say of one source file."""

from __future__ import annotations

from collections import Counter

from profdata._base.hints import Iterable, Sequence
from profdata._coverage.kernels.report_tables import (
    added_by_position,
    gaps_in,
    grouped,
    joined,
    packed_lines,
    unpacked_lines,
)
from profdata._coverage.kernels.source_functions import SourceFunction
from profdata._coverage.model import Lines
from profdata._coverage.project.model import Branches, Gaps, ProjectFile, Table
from profdata._coverage.project.names import name_of, template_of
from profdata._native.column import Column, filled
from profdata._native.rows import gathered


def united_file(path: str, parts: Sequence[ProjectFile]) -> ProjectFile:
    """The counts do not depend on the order of the parts. At most one is from mappings."""
    if len(parts) == 1:
        return parts[0] if parts[0].path == path else parts[0]._replace(path=path)
    return ProjectFile(
        path,
        united_table([part.lines for part in parts]),
        _united_functions([part.functions for part in parts]),
        _united_branches(parts),
        united_table([part.regions for part in parts]),
        tuple(decision for part in parts for decision in part.decisions),
        _united_tests(parts),
        any(part.is_from_lcov for part in parts),
        any(part.is_mapped for part in parts),
        united_table([_gaps_of(part) for part in parts]),
    )


def _gaps_of(part: ProjectFile) -> Gaps:
    if part.gaps.first:
        return part.gaps
    firsts, stops = gaps_in(part.lines.numbers)
    return Gaps(firsts, stops, filled(len(firsts), 1))


def united_table(tables: Sequence[Table]) -> Table:
    """The rows of all the tables in order, with the counts of equal rows added up."""
    return type(tables[0])(*_united_columns(tables))


def _united_columns(tables: Sequence[Sequence[Column]]) -> list[Column]:
    *keys, hits = map(joined, zip(*tables, strict=True))
    rows, sums = grouped(keys, hits)
    return [*(gathered(key, rows) for key in keys), sums]


def one_function(members: Sequence[SourceFunction]) -> SourceFunction:
    """What several inputs say of one function. It has the line of the first."""
    if len(members) == 1:
        return members[0]
    sums: Counter[bytes] = Counter()
    for member in members:
        for symbol, hits in member.instantiations():
            sums[symbol] += hits
    return SourceFunction(members[0].line, sums.items())


def with_signatures_joined(
    functions: Sequence[SourceFunction], source: bytes
) -> tuple[SourceFunction, ...]:
    """GCC starts a function at its name and Clang at its brace, which may be on a later line.

    Clang starts a constructor at its initializers, unless the program does not use it.
    """
    lines = source.split(b"\n")
    kept: list[SourceFunction] = []
    for function in functions:
        signature = lines[kept[-1].line - 1 : function.line - 1] if kept else []
        if (
            signature
            and not any(b"{" in line for line in signature)
            and template_of(name_of(kept[-1])) == template_of(name_of(function))
        ):
            function = one_function([kept.pop(), function])
        kept.append(function)
    return tuple(kept)


def _united_branches(parts: Sequence[ProjectFile]) -> Branches:
    """lcov gives only the order of sides on a line. The mappings lead, to keep their places."""
    whole, *others = (part.branches for part in sorted(parts, key=lambda part: not part.is_mapped))
    for branches in others:
        *keys, hits = map(joined, zip(whole, branches, strict=True))
        rows, sums = added_by_position(keys[0], hits, len(whole.line))
        columns = [*(gathered(key, rows) for key in keys), sums]
        whole = Branches(*columns)
    return whole


def _united_functions(parts: Iterable[Sequence[SourceFunction]]) -> tuple[SourceFunction, ...]:
    by_line: dict[int, dict[int, list[SourceFunction]]] = {}
    for number, functions in enumerate(parts):
        for function in functions:
            by_line.setdefault(function.line, {}).setdefault(number, []).append(function)
    return tuple(
        one_function(members)
        for line in sorted(by_line)
        for members in _matched(list(by_line[line].values()))
    )


def _matched(parts: list[list[SourceFunction]]) -> Iterable[Sequence[SourceFunction]]:
    """Find which of the functions that each part has on one line are the same.

    Names are the last resort: the functions that one macro defines have nothing else in common.
    """
    if len(parts) == 1 or all(len(part) == 1 for part in parts):
        return zip(*parts, strict=True)
    same: dict[tuple[str, int], list[SourceFunction]] = {}
    for part in parts:
        seen: Counter[str] = Counter()
        for function in part:
            template = template_of(name_of(function))
            seen[template] += 1
            same.setdefault((template, seen[template]), []).append(function)
    return same.values()


def _united_tests(parts: Iterable[ProjectFile]) -> dict[str, bytes]:
    by_test: dict[str, list[bytes]] = {}
    for part in parts:
        for test, packed in part.tests.items():
            by_test.setdefault(test, []).append(packed)
    return {test: united_packs(packs) for test, packs in by_test.items()}


def united_packs(packs: list[bytes]) -> bytes:
    """The packed lines of several runs of one test, added up."""
    if len(packs) == 1:
        return packs[0]
    return packed_lines(*united_table([Lines(*unpacked_lines(packed)) for packed in packs]))
