"""Computes the lines, regions, branches and functions of several source files in one step.

One file takes less time than it takes to wake a thread that waits for the GIL. So the GIL is given
up once for all the files.
"""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import Functions
from cython.cimports.profdata._coverage.kernels.layouts import Layers
from cython.cimports.profdata._coverage.kernels.report_places import PlaceColumns, Places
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
    """The columns of one file."""

    file: u64
    line_numbers = cython.declare(Column, visibility="readonly")
    line_counts = cython.declare(Column, visibility="readonly")
    regions = cython.declare(PlaceColumns, visibility="readonly")
    sides = cython.declare(PlaceColumns, visibility="readonly")
    functions = cython.declare(FunctionRows, visibility="readonly")
    # It is empty unless segments were asked for, or it is the sum of several sweeps.
    sweep = cython.declare(Sweep, visibility="readonly")

    def __init__(self, functions: Functions, file: u64) -> None:
        self.file = file
        self.functions = FunctionRows(functions, file)
        self.line_numbers, self.line_counts = Column(), Column()
        self.regions, self.sides, self.sweep = PlaceColumns(), PlaceColumns(), Sweep()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_lines(self, layers: Layers, builds: Handles, with_segments: cython.bint) -> cython.int:
        index: u64
        layers.added = 0
        layers.total.clear()
        for index in range(builds.size()):
            layers.add_build(cython.cast(Functions, builds.at(index)), self.file)
        if with_segments or layers.total.is_sum:
            self.sweep.take(layers.total)
        return layers.total.put_lines(self.line_numbers, self.line_counts, False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_functions(self, functions: Functions, members: Column, ends: PairIndex) -> cython.int:
        """This leaves the file's functions in `members`, in the order of the source."""
        functions.list_defined(self.file, members)
        return self.functions.fill(functions, members, ends)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def take_places(
        self, places: Places, functions: Functions, members: Column, starts: Column
    ) -> cython.int:
        """`members` are those of `take_functions`. Others mostly have only macros in the file."""
        if functions.mappings.has_further_roots:
            functions.list_by_start(self.file, members, starts)
        places.find(functions, members, self.file, ABSENT)
        self.regions.fill(places.region_rows, False)
        return self.sides.fill(places.side_rows, True)


def tables_of(
    functions: Functions,
    builds: Sequence[Functions],
    files: Sequence[int],
    *,
    with_regions: cython.bint,
    with_segments: cython.bint,
) -> list[FileTables]:
    """The tables of each file, by its number."""
    tables = [FileTables(functions, number) for number in files]
    each_file: Handles = Handles(tables, FileTables)
    each_build: Handles = Handles(builds, Functions)
    layers: Layers = Layers(only_run=False)
    places: Places = Places(with_regions)
    ends: PairIndex = PairIndex()
    members: Column = Column()
    starts: Column = Column()
    index: u64
    with cython.nogil:
        for index in range(each_file.size()):
            file: cython.p_void = each_file.at(index)
            cython.cast(FileTables, file).take_lines(layers, each_build, with_segments)
            cython.cast(FileTables, file).take_functions(functions, members, ends)
            cython.cast(FileTables, file).take_places(places, functions, members, starts)
    return tables
