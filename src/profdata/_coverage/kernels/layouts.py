"""Keeps apart the instantiations of a function that have different regions.

`if constexpr` gives each instantiation its own *layout* of regions. In one sweep over all of them,
the innermost region decides, and one that never ran can hide code that another instantiation ran.
"""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import Function, Functions, is_in_view
from cython.cimports.profdata._coverage.kernels.mappings import (
    FileIds,
    Mappings,
    Records,
    Regions,
    is_source,
)
from cython.cimports.profdata._coverage.kernels.segments import Sweep
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex, mix
from cython.cimports.profdata._native.sorting import sort_pairs


@cython.final
@cython.cclass
class Layers:
    """Adds up, in `total`, the sweeps of a file's layers in all builds.

    Layer n has, of each function, the instantiations with its nth layout.
    """

    def __init__(self, only_run: cython.bint) -> None:
        """With `only_run`, a function that never ran is in no layer, which saves time."""
        self.only_run = only_run
        self.total, self.part, self.scratch = Sweep(), Sweep(), Sweep()
        self.members, self.starts, self.layers = Column(), Column(), Column()

    def add(self, functions: Functions, file: u64) -> None:
        """Add the file's layers in one build."""
        with cython.nogil:
            self.add_build(functions, file)

    def add_build(self, functions: Functions, file: u64) -> cython.int:
        functions.list_by_start(file, self.members, self.starts)
        layer: u64
        for layer in range(self.assign_layers(functions) if self.members.size else 0):
            if self.added:
                self.sweep_layer(functions, file, layer, self.part)
                self.total.add(self.part, self.scratch)
            else:
                self.sweep_layer(functions, file, layer, self.total)
            self.added += 1
        return 0

    def assign_layers(self, functions: Functions) -> u64:
        """Return how many there are."""
        self.layers.size = 0
        self.layers.grow_to(self.members.size, 0)
        count: u64 = 1
        first: u64 = 0
        index: u64
        while first < self.members.size and self.starts.at(first) != ABSENT:
            stop: u64 = self.end_of_function(first)
            if self.only_run and not self.any_ran(functions, first, stop):
                for index in range(first, stop):
                    self.layers.put(index, ABSENT)
            elif stop - first > 1:
                count = max(count, self.number_layouts(functions, first, stop))
            first = stop
        return count

    def any_ran(self, functions: Functions, first: u64, stop: u64) -> cython.bint:
        index: u64
        for index in range(first, stop):
            if functions.count_starts.at(self.members.at(index)):
                return True
        return False

    def end_of_function(self, first: u64) -> u64:
        """The index after the last member that starts where this one does."""
        stop: u64 = first + 1
        while stop < self.starts.size and self.starts.items[stop] == self.starts.items[first]:
            stop += 1
        return stop

    def number_layouts(self, functions: Functions, first: u64, stop: u64) -> u64:
        """Return how many they are. They go by digest, so that the binaries' order has no say."""
        index: u64
        for index in range(first, stop):
            record: Records = record_of(functions, self.members.at(index))
            functions.fetch_ahead(self.members, index, record.main_file)
            self.layers.put(index, layout_digest(functions.mappings, record))
        sort_pairs(self.layers.items + first, self.members.items + first, stop - first)
        layer: u64 = 0
        digest: u64 = self.layers.at(first)
        for index in range(first, stop):
            layer += self.layers.at(index) != digest
            digest = self.layers.at(index)
            self.layers.put(index, layer)
        return layer + 1

    def sweep_layer(self, functions: Functions, file: u64, layer: u64, sweep: Sweep) -> cython.int:
        """A lambda that the layer lacks takes part with counts of 0, to hide those around it."""
        lacks_functions: cython.bint = layer or self.only_run
        around_until: u64 = 0
        first: u64 = 0
        index: u64
        sweep.clear()
        while first < self.members.size:
            stop: u64 = self.end_of_function(first)
            is_in_layer: cython.bint = False
            for index in range(first, stop):
                if self.layers.at(index) == layer:
                    is_in_layer = True
                    functions.fetch_ahead(self.members, index, file)
                    gather(sweep, functions, self.members.at(index), file, True)
                    if lacks_functions:
                        end: u64 = record_of(functions, self.members.at(index)).end
                        around_until = max(around_until, end)
            if not is_in_layer and self.starts.at(first) < around_until:
                gather(sweep, functions, self.members.at(first), file, False)
            first = stop
        return sweep.run()


@cython.cfunc
@cython.inline
@cython.nogil
def record_of(functions: Functions, number: u64) -> Records:
    return functions.mappings.record(functions.records.at(number))


@cython.cfunc
@cython.nogil
def gather(
    sweep: Sweep, functions: Functions, number: u64, file: u64, is_counted: cython.bint
) -> cython.int:
    function = cython.declare(Function)
    functions.get(number, cython.address(function))
    file_id: u64
    for file_id in range(function.record.file_id_count):
        if is_in_view(cython.address(function), file_id, file, ABSENT):
            sweep.gather(cython.address(function), file_id, is_counted)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def layout_digest(mappings: Mappings, record: Records) -> u64:
    body: FileIds = mappings.file_ids_of(record) + record.main_id
    regions: Regions = mappings.regions_of(record)
    digest: u64 = 0
    index: u64
    for index in range(body.first_region, body.end_region):
        if is_source(regions + index):
            digest += mix(mix(regions[index].start, regions[index].end), regions[index].kind)
    return digest


def rows_without_stand_ins(mappings: Mappings, records: Column) -> Column:
    """The rows of `records`, less the unused functions that another record has the code of.

    For a function that it sees and does not compile, Clang writes one region over the whole body,
    comments included. Only its end is sure to be that of the code: a constructor starts earlier.
    """
    unused: PairIndex = PairIndex()
    has_code: Column = Column()
    entries: Column = Column()
    rows: Column = Column()
    row: u64
    record: Records
    for row in range(records.size):
        record = mappings.record(records.at(row))
        if record.is_unused and record.region_count == 1:
            entries.push(unused.intern(record.main_file, record.end))
        else:
            entries.push(ABSENT)
    has_code.grow_to(unused.size, False)
    for row in range(records.size if unused.size else 0):
        record = mappings.record(records.at(row))
        if not record.is_unused:
            entry: u64 = unused.find(record.main_file, record.end)
            if entry != ABSENT:
                has_code.put(entry, True)
    for row in range(records.size):
        if entries.at(row) == ABSENT or not has_code.at(entries.at(row)):
            rows.push(row)
    return rows
