"""The decoded function records of all binaries. Their layout is in mappings.pxd."""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.mappings import (
    CONDITION,
    DECISION,
    EXPANSION,
    Records,
    Regions,
)
from cython.cimports.profdata._native.checks import u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.names import Names


@cython.final
@cython.cclass
class Mappings:
    """Holds each distinct record once, however many binaries have it.

    A record refers to its function's name by a number in `names`, and to files by numbers in
    `paths`. Every index in a record has been checked, and its expansions form a forest.
    """

    def __init__(self, names: Names) -> None:
        self.names = names
        self.paths = Names()
        self.size = 0
        self.records = Column()
        self.file_ids = Column()
        self.regions = Column()
        self.steps = Column()
        self.links = Column()

    def name_of(self, number: u64) -> bytes:
        name: bytes = self.names[self.record(number).shown_name]
        return name

    def decision_regions(self, number: u64) -> list[tuple[int, ...]]:
        """The record's decisions, conditions and expansions, in order.

        Each is (kind, file id, start, end, counter, other), then for a condition its three ids.
        """
        record: Records = self.record(number)
        regions: Regions = self.regions_of(record)
        link: u64 = record.first_link
        rows = []
        index: u64
        for index in range(record.region_count):
            each: Regions = regions + index
            if each.kind in (DECISION, CONDITION, EXPANSION):
                row = [each.kind, each.file_id, each.start, each.end, each.counter, each.other]
                if each.kind == CONDITION:
                    row += [self.links.at(link), self.links.at(link + 1), self.links.at(link + 2)]
                    link += 3
                rows.append(tuple(row))
        return rows
