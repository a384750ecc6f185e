"""llvm-cov's summary of functions, as in its CoverageSummaryInfo.cpp."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import (
    Function,
    Functions,
    first_source_region,
)
from cython.cimports.profdata._coverage.kernels.mappings import CODE, Regions, is_branch
from cython.cimports.profdata._coverage.kernels.segments import Sweep
from cython.cimports.profdata._native.checks import U32_MAX, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._native.column import filled

# Where each tally lies in a row of figures: first what is covered, then the total.
REGIONS = cython.declare(u64, 0)
LINES = cython.declare(u64, 2)
BRANCHES = cython.declare(u64, 4)
CONDITIONS = cython.declare(u64, 6)
FUNCTIONS = cython.declare(u64, 8)
INSTANTIATIONS = cython.declare(u64, 10)
FIGURES = cython.declare(u64, 12)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def tally(figures: Words, count: u64, amount: u64) -> cython.void:
    figures[0] += amount if count else 0
    figures[1] += amount


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def measure(functions: Functions, number: u64, sweep: Sweep, figures: Words) -> cython.int:
    """Fill the row with one function's figures. `sweep` is left with its lines."""
    function = cython.declare(Function)
    functions.get(number, cython.address(function))
    index: u64
    for index in range(FIGURES):
        figures[index] = 0
    for index in range(function.record.region_count):
        region: Regions = function.regions + index
        if region.kind == CODE:
            tally(figures + REGIONS, function.counts[2 * index], 1)
        elif (
            is_branch(region) and function.file_ids[region.file_id].root == function.record.main_id
        ):
            tally(figures + BRANCHES, function.counts[2 * index], region.counter != 0)
            tally(figures + BRANCHES, function.counts[2 * index + 1], region.other != 0)
    sweep.clear()
    sweep.gather(cython.address(function), function.record.main_id, True)
    sweep.run()
    for index in range(sweep.spans.size // 3):
        span: Words = sweep.spans.span(3 * index, 3)
        tally(figures + LINES, span[2], span[1] - span[0])
    figures[CONDITIONS] = functions.conditions.at(number) >> 32
    figures[CONDITIONS + 1] = functions.conditions.at(number) & U32_MAX
    count: u64 = function.counts[2 * first_source_region(cython.address(function))]
    tally(figures + FUNCTIONS, count, 1)
    tally(figures + INSTANTIATIONS, count, 1)
    return 0


@cython.final
@cython.cclass
class LineSet:
    """Stretches of lines that may overlap."""

    firsts: Column
    stops: Column

    def __init__(self) -> None:
        self.firsts = Column()
        self.stops = Column()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(self, spans: Column, only_run: cython.bint) -> cython.int:
        index: u64
        for index in range(spans.size // 3):
            if spans.at(3 * index + 2) or not only_run:
                self.firsts.push(spans.at(3 * index))
                self.stops.push(spans.at(3 * index + 1))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(0xBADBADBADBADBAD, check=False)
    def take_size(self) -> u64:
        """How many different lines there are. The set is empty afterwards."""
        sort_pairs(self.firsts.items, self.stops.items, self.firsts.size)
        size: u64 = 0
        reached: u64 = 0
        index: u64
        for index in range(self.firsts.size):
            if self.stops.at(index) > reached:
                size += self.stops.at(index) - max(reached, self.firsts.at(index))
                reached = self.stops.at(index)
        self.firsts.size = self.stops.size = 0
        return size


def totals_of(
    functions: Functions, members: Column, unite_lines: cython.bint
) -> list[tuple[int, int]]:
    """(covered, total) for each field of `model.Totals`.

    Members that start at one place are instantiations of one function, and each figure of the
    function is the highest among them. `unite_lines` is for several builds: a function has the
    lines of all of them, also where they start it at different places.
    """
    starts: Column = functions.source_starts(members) if unite_lines else Column()
    order: Column = Column()
    sweep: Sweep = Sweep()
    counted: LineSet = LineSet()
    covered: LineSet = LineSet()
    rows: Column = filled(3 * FIGURES, 0)
    total: Words = rows.span(0, FIGURES)
    best: Words = rows.span(FIGURES, FIGURES)
    own: Words = rows.span(2 * FIGURES, FIGURES)
    member: u64
    index: u64
    with cython.nogil:
        order.push_range(members, 0, members.size)
        for member in range(starts.size, members.size):
            starts.push(functions.mappings.record(functions.records.at(members.at(member))).start)
        sort_pairs(starts.items, order.items, members.size)
        for member in range(members.size):
            measure(functions, order.at(member), sweep, own)
            for index in range(INSTANTIATIONS):
                best[index] = max(best[index], own[index])
            tally(total + INSTANTIATIONS, own[INSTANTIATIONS], 1)
            if unite_lines:
                counted.add(sweep.spans, False)
                covered.add(sweep.spans, True)
            if member + 1 < members.size and starts.at(member + 1) == starts.at(member):
                continue
            if unite_lines:
                best[LINES] = covered.take_size()
                best[LINES + 1] = counted.take_size()
            for index in range(INSTANTIATIONS):
                total[index] += best[index]
                best[index] = 0
    figures = rows.tolist()[:FIGURES]
    return list(zip(figures[::2], figures[1::2], strict=True))
