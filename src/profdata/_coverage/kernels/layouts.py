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
    """Layer n of a file has, of each function, the instantiations with its nth layout."""

    functions: Functions
    file: u64
    only_run: cython.bint
    # The functions with regions in the file, by where they start, and the layer of each.
    members: Column
    starts: Column
    layers: Column
    count = cython.declare(u64, visibility="readonly")

    def __init__(self, functions: Functions, file: u64, only_run: cython.bint) -> None:
        """With `only_run`, a function that never ran is in no layer, which saves time."""
        self.functions, self.file, self.only_run, self.count = functions, file, only_run, 1
        self.members, self.starts, self.layers = functions.in_file(file), Column(), Column()
        size: u64 = self.members.size
        first: u64 = 0
        index: u64
        for index in range(size):
            record: Records = self.record_at(index)
            has_layout: cython.bint = record.main_file == file and not record.is_unused
            self.starts.push(record.start if has_layout else ABSENT)
        sort_pairs(self.starts.items, self.members.items, size)
        self.layers.grow_to(size, 0)
        while first < size and self.starts.at(first) != ABSENT:
            stop: u64 = self.end_of_function(first)
            if only_run and not self.any_ran(first, stop):
                for index in range(first, stop):
                    self.layers.put(index, ABSENT)
            elif stop - first > 1:
                self.number_layouts(first, stop)
            first = stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def any_ran(self, first: u64, stop: u64) -> cython.bint:
        index: u64
        for index in range(first, stop):
            if self.functions.count_starts.at(self.members.at(index)):
                return True
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def record_at(self, index: u64) -> Records:
        return self.functions.mappings.record(self.functions.records.at(self.members.at(index)))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def end_of_function(self, first: u64) -> u64:
        """The index after the last member that starts where this one does."""
        stop: u64 = first + 1
        while stop < self.starts.size and self.starts.items[stop] == self.starts.items[first]:
            stop += 1
        return stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def number_layouts(self, first: u64, stop: u64) -> cython.int:
        """In the order of their digests, so that the order of the binaries has no say."""
        index: u64
        for index in range(first, stop):
            self.layers.put(index, layout_digest(self.functions.mappings, self.record_at(index)))
        sort_pairs(self.layers.items + first, self.members.items + first, stop - first)
        layer: u64 = 0
        digest: u64 = self.layers.at(first)
        for index in range(first, stop):
            layer += self.layers.at(index) != digest
            digest = self.layers.at(index)
            self.layers.put(index, layer)
        self.count = max(self.count, layer + 1)
        return 0

    def sweep(self, layer: u64) -> Sweep:
        """A lambda that the layer lacks takes part with counts of 0, to hide those around it."""
        sweep: Sweep = Sweep()
        lacks_functions: cython.bint = layer or self.only_run
        around_until: u64 = 0
        first: u64 = 0
        index: u64
        with cython.nogil:
            while first < self.members.size:
                stop: u64 = self.end_of_function(first)
                is_in_layer: cython.bint = False
                for index in range(first, stop):
                    if self.layers.at(index) == layer:
                        is_in_layer = True
                        self.gather(sweep, index)
                        if lacks_functions:
                            around_until = max(around_until, self.record_at(index).end)
                if not is_in_layer and self.starts.at(first) < around_until:
                    gathered: u64 = sweep.region_counts.size
                    self.gather(sweep, first)
                    sweep.region_counts.size = gathered
                    sweep.region_counts.grow_to(sweep.starts.size, 0)
                first = stop
            sweep.run()
        return sweep

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def gather(self, sweep: Sweep, index: u64) -> cython.int:
        function = cython.declare(Function)
        self.functions.get(self.members.at(index), cython.address(function))
        file_id: u64
        for file_id in range(function.record.file_id_count):
            if is_in_view(cython.address(function), file_id, self.file, ABSENT):
                sweep.gather(cython.address(function), file_id)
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
