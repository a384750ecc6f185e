"""Computes the lines, regions, branches and functions of several source files in one step.

One file takes less time than it takes to wake a thread that waits for the GIL. So the GIL is given
up once for all the files.
"""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import Functions
from cython.cimports.profdata._coverage.kernels.layouts import Layers
from cython.cimports.profdata._coverage.kernels.report_places import (
    PlaceColumns,
    Places,
    count_covered,
)
from cython.cimports.profdata._coverage.kernels.segments import Sweep
from cython.cimports.profdata._coverage.kernels.source_functions import FunctionRows
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.handles import Handles
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._base.hints import Sequence


@cython.final
@cython.cclass
class FileTables:
    """The lines of one file, how much of it ran, and the other columns if they were asked for."""

    file: u64
    is_rust: cython.bint
    line_numbers = cython.declare(Column, visibility="readonly")
    line_counts = cython.declare(Column, visibility="readonly")
    regions = cython.declare(PlaceColumns, visibility="readonly")
    sides = cython.declare(PlaceColumns, visibility="readonly")
    functions = cython.declare(FunctionRows, visibility="readonly")
    sweep = cython.declare(Sweep, visibility="readonly")
    line_tally: tuple[u64, u64]
    region_tally: tuple[u64, u64]
    side_tally: tuple[u64, u64]
    function_tally: tuple[u64, u64]

    def __init__(
        self, functions: Functions, file: u64, with_details: cython.bint, with_segments: cython.bint
    ) -> None:
        """Without details, `regions`, `sides` and `functions` are None, and the only lines are
        those of `Sweep.put_outline`. Without segments, `sweep` is None."""
        self.file = file
        self.is_rust = functions.is_rust(file)
        self.line_numbers, self.line_counts = Column(), Column()
        if with_details:
            self.regions, self.sides = PlaceColumns(), PlaceColumns()
            self.functions = FunctionRows()
        if with_segments:
            self.sweep = Sweep()

    def tallies(self) -> tuple[tuple[int, int], ...]:
        """How many ran, and how many there are, of the regions, lines, sides and functions."""
        return self.region_tally, self.line_tally, self.side_tally, self.function_tally

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_lines(self, layers: Layers, builds: Handles) -> cython.int:
        index: u64
        layers.added = 0
        layers.total.clear()
        for index in range(builds.size()):
            layers.add_build(cython.cast(Functions, builds.at(index)), self.file)
        if self.sweep is not None:
            self.sweep.take(layers.total)
        self.line_tally = layers.total.line_tally()
        if self.regions is None:
            return layers.total.put_outline(self.line_numbers, self.line_counts)
        return layers.total.put_lines(self.line_numbers, self.line_counts, False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_functions(
        self, rows: FunctionRows, functions: Functions, members: Column, ends: PairIndex
    ) -> cython.int:
        """This leaves the file's functions in `members`, in the order of the source."""
        functions.list_defined(self.file, members)
        rows.fill(functions, members, self.is_rust, ends)
        self.function_tally = rows.tally()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_places(
        self, places: Places, functions: Functions, members: Column, starts: Column, sweep: Sweep
    ) -> cython.int:
        """`members` are those of `take_functions`. Others mostly have only macros in the file."""
        if functions.mappings.has_further_roots:
            functions.list_by_start(self.file, members, starts)
        places.find(functions, members, self.file, ABSENT)
        if sweep.is_sum:
            places.count_as_in(sweep)
        self.region_tally = count_covered(places.region_rows)
        self.side_tally = count_covered(places.side_rows)
        if self.regions is not None:
            self.regions.fill(places.region_rows, False)
            self.sides.fill(places.side_rows, True)
        return 0


def fill_tables(
    tables: Sequence[FileTables],
    functions: Functions,
    builds: Sequence[Functions],
    *,
    with_regions: cython.bint,
) -> None:
    """Compute new tables. Without regions, every file has none."""
    each_file: Handles = Handles(tables, FileTables)
    each_build: Handles = Handles(builds, Functions)
    layers: Layers = Layers(only_run=False)
    places: Places = Places(with_regions)
    spare_rows: FunctionRows = FunctionRows()
    ends: PairIndex = PairIndex()
    members: Column = Column()
    starts: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(each_file.size()):
            file: cython.p_void = each_file.at(index)
            rows: cython.p_void = cython.cast(cython.p_void, spare_rows)
            if cython.cast(FileTables, file).functions is not None:
                rows = cython.cast(cython.p_void, cython.cast(FileTables, file).functions)
            cython.cast(FileTables, file).take_lines(layers, each_build)
            cython.cast(FileTables, file).take_functions(
                cython.cast(FunctionRows, rows), functions, members, ends
            )
            cython.cast(FileTables, file).take_places(
                places, functions, members, starts, layers.total
            )
