"""Pairs the functions and call sites of two function tables, and says what changed."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.libc.math import fabs
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._native.column import filled

ADDED = cython.declare(u64, 0)
REMOVED = cython.declare(u64, 1)
HASH_CHANGED = cython.declare(u64, 2)
NEWLY_RUN = cython.declare(u64, 3)
NO_LONGER_RUN = cython.declare(u64, 4)
HOTTER = cython.declare(u64, 5)
COLDER = cython.declare(u64, 6)
MARK_CHANGED = cython.declare(u64, 7)
UNCHANGED = cython.declare(u64, 8)

# Shares that differ by less than this part of themselves differ only by rounding.
ROUNDING = cython.declare(cython.double, 1e-12)
RANK_SCALE = cython.declare(cython.double, 2.0**62)


@cython.final
@cython.cclass
class Side:
    """The columns of a function table, and each function's partner in the other, or ABSENT."""

    node: Column
    hash: Column
    count: Column
    counters: Column
    mark: Column
    knows: Column
    site_function: Column
    site_node: Column
    site_location: Column
    site_target: Column
    total: cython.double
    partner: Column

    def __init__(self, table: Any) -> None:
        self.node = table.node
        self.hash = table.hash
        self.count = table.count
        self.counters = table.counters
        self.mark = table.mark
        self.knows = table.knows
        self.site_function = table.site_function
        self.site_node = table.site_node
        self.site_location = table.site_location
        self.site_target = table.site_target
        self.total = table.total
        self.partner = filled(self.node.size, ABSENT)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def share(self, row: u64) -> cython.double:
        return self.count.at(row) / self.total if row != ABSENT and self.total else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def has(self, name: u64) -> cython.bint:
        return name < self.knows.size and self.knows.at(name) != 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def after_site(self, start: u64) -> u64:
        """Where the rows of the targets that tie with row `start` end."""
        stop: u64 = start + 1
        while (
            stop < self.site_node.size
            and self.site_function.at(stop) == self.site_function.at(start)
            and self.site_node.at(stop) == self.site_node.at(start)
            and self.site_location.at(stop) == self.site_location.at(start)
        ):
            stop += 1
        return stop


@cython.final
@cython.cclass
class Changes:
    """A row for each function of the test, then for each that only the base has."""

    node = cython.declare(Column, visibility="readonly")
    base_row = cython.declare(Column, visibility="readonly")
    test_row = cython.declare(Column, visibility="readonly")
    kind = cython.declare(Column, visibility="readonly")
    # Grows with the change in share, and is 0 only if nothing changed.
    weight = cython.declare(Column, visibility="readonly")
    tally = cython.declare(Column, visibility="readonly")
    # For each call site whose top target changed, its row in each function table.
    base_site = cython.declare(Column, visibility="readonly")
    test_site = cython.declare(Column, visibility="readonly")
    base: Side
    test: Side
    name_of: Column

    def __init__(self, base: Any, test: Any, base_order: Column, test_order: Column) -> None:
        """The orders list each side's functions, hottest first."""
        self.base = Side(base)
        self.test = Side(test)
        self.name_of = base.tree.name
        self.node, self.base_row, self.test_row = Column(), Column(), Column()
        self.kind, self.weight = Column(), Column()
        self.base_site, self.test_site = Column(), Column()
        self.tally = filled(UNCHANGED + 1, 0)
        self.pair_up(base_order, test_order)
        row: u64
        for row in range(self.test.node.size):
            self.add(self.test.node.at(row), self.test.partner.at(row), row)
        for row in range(self.base.node.size):
            if self.base.partner.at(row) == ABSENT:
                self.add(self.base.node.at(row), row, ABSENT)
        self.compare_sites()

    @cython.cfunc
    def pair_up(self, base_order: Column, test_order: Column) -> cython.int:
        """Equal hashes first. Of what a name has left, the hottest go together."""
        first: Column = filled(self.name_of.size, ABSENT)
        following: Column = filled(base_order.size, ABSENT)
        exact: PairIndex = PairIndex()
        exact_rows: Column = Column()
        exact.make_room(base_order.size)
        row: u64
        for row in range(base_order.size):
            if exact.intern(self.base.node.at(row), self.base.hash.at(row)) == exact_rows.size:
                exact_rows.push(row)
        for row in range(test_order.size):
            entry: u64 = exact.find(self.test.node.at(row), self.test.hash.at(row))
            if entry != ABSENT and self.base.partner.at(exact_rows.at(entry)) == ABSENT:
                self.join(exact_rows.at(entry), row)
        index: u64
        for index in range(base_order.size):
            row = base_order.at(base_order.size - 1 - index)
            if self.base.partner.at(row) == ABSENT:
                following.put(row, first.at(self.base.node.at(row)))
                first.put(self.base.node.at(row), row)
        for index in range(test_order.size):
            row = test_order.at(index)
            node: u64 = self.test.node.at(row)
            if self.test.partner.at(row) == ABSENT and first.at(node) != ABSENT:
                self.join(first.at(node), row)
                first.put(node, following.at(first.at(node)))
        return 0

    @cython.cfunc
    def join(self, base: u64, test: u64) -> cython.int:
        self.base.partner.put(base, test)
        return self.test.partner.put(test, base)

    @cython.cfunc
    def add(self, node: u64, base: u64, test: u64) -> cython.int:
        kind: u64 = self.kind_of(self.name_of.at(node), base, test)
        moved: cython.double = fabs(self.test.share(test) - self.base.share(base))
        if (base != ABSENT and self.base.mark.at(base)) or (
            test != ABSENT and self.test.mark.at(test)
        ):
            moved = 0
        self.node.push(node)
        self.base_row.push(base)
        self.test_row.push(test)
        self.kind.push(kind)
        self.weight.push(0 if kind == UNCHANGED else 1 + cython.cast(u64, moved * RANK_SCALE))
        return self.tally.put(kind, self.tally.at(kind) + 1)

    @cython.cfunc
    def kind_of(self, name: u64, base: u64, test: u64) -> u64:
        if base == ABSENT:
            if not self.base.has(name):
                return ADDED
            return NEWLY_RUN if self.test.count.at(test) else UNCHANGED
        if test == ABSENT:
            if not self.test.has(name):
                return REMOVED
            return NO_LONGER_RUN if self.base.count.at(base) else UNCHANGED
        if not self.have_one_shape(base, test):
            return HASH_CHANGED
        if self.base.mark.at(base) != self.test.mark.at(test):
            return MARK_CHANGED
        before: cython.double = self.base.share(base)
        after: cython.double = self.test.share(test)
        if fabs(after - before) <= before * ROUNDING:
            return UNCHANGED
        if after > before:
            return HOTTER if before else NEWLY_RUN
        return COLDER if after else NO_LONGER_RUN

    @cython.cfunc
    def have_one_shape(self, base: u64, test: u64) -> cython.bint:
        if self.base.hash.at(base) != self.test.hash.at(test):
            return False
        return self.base.counters.at(base) == self.test.counters.at(test)

    @cython.cfunc
    def compare_sites(self) -> cython.int:
        """A site has changed if no target leads it in both. Other code has other sites."""
        sites: PairIndex = PairIndex()
        first_rows: Column = Column()
        leaders: PairIndex = PairIndex()
        sites.make_room(self.base.site_node.size)
        leaders.make_room(self.base.site_node.size)
        row: u64
        for row in range(self.base.site_node.size):
            owner: u64 = self.base.site_function.at(row) << 32 | self.base.site_node.at(row)
            site: u64 = sites.intern(owner, self.base.site_location.at(row))
            if site == first_rows.size:
                first_rows.push(row)
            leaders.intern(site, self.base.site_target.at(row))
        start: u64 = 0
        while start < self.test.site_node.size:
            stop: u64 = self.test.after_site(start)
            site = self.site_in_base(sites, start)
            kept: cython.bint = site == ABSENT
            for row in range(start, stop):
                kept |= leaders.find(site, self.test.site_target.at(row)) != ABSENT
            if not kept:
                self.base_site.push(first_rows.at(site))
                self.test_site.push(start)
            start = stop
        return 0

    @cython.cfunc
    def site_in_base(self, sites: PairIndex, row: u64) -> u64:
        test: u64 = self.test.site_function.at(row)
        base: u64 = self.test.partner.at(test)
        if base == ABSENT or not self.have_one_shape(base, test):
            return ABSENT
        return sites.find(base << 32 | self.test.site_node.at(row), self.test.site_location.at(row))

    def leading(self, order: Column, kind: u64, most: u64) -> list[int]:
        """The first places in `order` that hold a row of this kind."""
        places: Column = Column()
        place: u64
        for place in range(order.size):
            if places.size < most and self.kind.at(order.at(place)) == kind:
                places.push(place)
        return places.tolist()  # type: ignore[no-any-return]
