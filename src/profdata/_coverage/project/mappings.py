"""Turns the engine's answers into the report's, where everything counts once."""

from __future__ import annotations

from itertools import starmap

from profdata._base.hints import Container, Sequence
from profdata._base.text import to_text
from profdata._coverage import views
from profdata._coverage.kernels.file_tables import FileTables, fill_tables
from profdata._coverage.kernels.naming import ReadableNames
from profdata._coverage.kernels.report_places import outermost_use, sides_of
from profdata._coverage.kernels.source_functions import SourceFunction, source_functions
from profdata._coverage.mcdc import independence_pairs
from profdata._coverage.model import Decision, Extent, Lines, Segments, Tally, Totals
from profdata._coverage.project.model import (
    NO_BRANCHES,
    NO_REGIONS,
    NO_SEGMENTS,
    NOTHING,
    Branches,
    ProjectFile,
    Regions,
)


def files_of(
    coverage: views.Coverage,
    paths: Sequence[bytes],
    names: ReadableNames,
    *,
    with_regions: bool,
    with_segments: bool,
    without_details: Container[bytes] = (),
) -> list[tuple[ProjectFile, Totals]]:
    """All that the mappings say of each of some files, and its totals.

    In a file without details, the regions, branches and functions count only in those totals.
    Of its lines it has just enough to tell the last one, and the ranges that are missing.
    """
    functions, numbers = coverage.functions, coverage.file_numbers
    all_tables = [
        FileTables(functions, numbers[path], path not in without_details, with_segments)
        for path in paths
    ]
    fill_tables(all_tables, functions, coverage.builds, with_regions=with_regions)
    return [
        _file_of(coverage, path, tables, names)
        for path, tables in zip(paths, all_tables, strict=True)
    ]


def _file_of(
    coverage: views.Coverage, path: bytes, tables: FileTables, names: ReadableNames
) -> tuple[ProjectFile, Totals]:
    decisions = decisions_of(coverage.file(path)) if coverage.decisions else ()
    sweep = tables.sweep
    file = ProjectFile(
        to_text(path),
        Lines(tables.line_numbers, tables.line_counts),
        tables.functions.functions(names) if tables.functions else (),
        Branches(*tables.sides.of_branches()) if tables.sides else NO_BRANCHES,
        Regions(*tables.regions.of_regions()) if tables.regions else NO_REGIONS,
        decisions,
        is_mapped=True,
        segments=Segments(sweep.places, sweep.counts, sweep.flags) if sweep else NO_SEGMENTS,
    )
    regions, lines, branches, functions = starmap(Tally, tables.tallies())
    return file, Totals(regions, lines, branches, file.mcdc_tally(), functions, NOTHING)


def functions_of(file: views.SourceFile) -> list[SourceFunction]:
    """The functions whose bodies are in the file, in its order."""
    return source_functions(file.coverage.functions, file.file)


def branches_of(view: views.View) -> Branches:
    """Each condition once. Those of a macro are at its outermost use in the view."""
    return Branches(*sides_of(view.coverage.functions, view.members, view.file, view.file_id))


def decisions_of(view: views.View) -> tuple[Decision, ...]:
    """Each decision once, with the test vectors of all its instantiations and builds."""
    functions, decisions = view.coverage.functions, view.coverage.decisions
    if not decisions:
        return ()
    alike: dict[tuple[object, ...], list[Decision]] = {}
    for member in view.members:
        for decision in decisions.get(member, ()):
            extents = [Extent(*decision[:5]), *decision.extents]
            uses = [
                outermost_use(functions, member, each.file_id, view.file, view.file_id)
                for each in extents
            ]
            if None in uses:
                continue
            whole, *parts = map(_as_shown, extents, uses)
            key = (*uses, *(each[:4] for each in extents))
            moved = Decision(*whole, decision.conditions, decision.vectors, tuple(parts))
            alike.setdefault(key, []).append(moved)
    return tuple(sorted(map(_united, alike.values()), key=lambda decision: decision[:4]))


def _as_shown(extent: Extent, use: tuple[int, ...] | None) -> Extent:
    """The file id only tells what a macro brings, which has 1, from the rest."""
    line, column, end_line, end_column, _ = use or extent
    return Extent(line, column, end_line, end_column, 1 if use else 0)


def _united(versions: list[Decision]) -> Decision:
    """A pair may have one vector from each of two builds, as it may from each of two tests."""
    if len(versions) == 1:
        return versions[0]
    distinct = dict.fromkeys(vector for each in versions for vector in each.vectors)
    vectors = tuple(sorted(distinct, key=lambda vector: vector.result))
    columns = list(zip(*(each.conditions for each in versions), strict=True))
    conditions = tuple(
        column[0]._replace(is_folded=all(each.is_folded for each in column), pair=pair)
        for column, pair in zip(columns, independence_pairs(vectors, len(columns)), strict=True)
    )
    return versions[0]._replace(conditions=conditions, vectors=vectors)
