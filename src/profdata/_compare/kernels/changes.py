"""Pairs the functions and call sites of two function tables, and says what changed."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import fabs
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._native.pairs import PairIndex

from profdata._base.hints import Any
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
# Only `Changes.cause` has these.
SHIFTED = cython.declare(u64, 9)
INLINEE_CHANGED = cython.declare(u64, 10)
SAME_COUNT = cython.declare(u64, 11)

# Why the compiler will discard counts of the base, in `Changes.stale`.
FITS = cython.declare(u64, 0)
OTHER_HASH = cython.declare(u64, 1)
OTHER_COUNTERS = cython.declare(u64, 2)
OTHER_VALUE_SITES = cython.declare(u64, 3)
OTHER_INLINEE = cython.declare(u64, 4)
GONE = cython.declare(u64, 5)

# Shares that differ by less than this part of themselves differ only by rounding.
ROUNDING = cython.declare(cython.double, 1e-12)
# The same for the overlap of one function's counters, which is a longer sum.
OVERLAP_ROUNDING = cython.declare(cython.double, 1e-9)
# Columns hold whole numbers, so a share is stored as a multiple of one part in this many.
WHOLE = 2**62
RANK_SCALE = cython.declare(cython.double, WHOLE)


@cython.cfunc
def share_at(shares: Column, row: u64) -> cython.double:
    return shares.at(row) / RANK_SCALE if row < shares.size else 0


@cython.final
@cython.cclass
class Side:
    """The columns of a function table, and each function's partner in the other, or ABSENT."""

    node: Column
    hash: Column
    count: Column
    counters: Column
    value_sites: Column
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
        self.value_sites = table.value_sites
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
    # Grows with the change in share, and is 0 only if `kind` is UNCHANGED.
    weight = cython.declare(Column, visibility="readonly")
    tally = cython.declare(Column, visibility="readonly")
    # As `kind`, but it looks inside the function, and a share that only others moved is no change.
    cause = cython.declare(Column, visibility="readonly")
    cause_tally = cython.declare(Column, visibility="readonly")
    # What the function takes from the similarity, in parts of WHOLE.
    loss = cython.declare(Column, visibility="readonly")
    stale = cython.declare(Column, visibility="readonly")
    stale_count = cython.declare(Column, visibility="readonly")
    stale_rows = cython.declare(Column, visibility="readonly")  # those that are not FITS
    # 1 more than the larger of the loss and the stale share; 0 if the function is no cause.
    cost = cython.declare(Column, visibility="readonly")
    # For each call site whose top target changed, its row in each function table.
    base_site = cython.declare(Column, visibility="readonly")
    test_site = cython.declare(Column, visibility="readonly")
    base: Side
    test: Side
    name_of: Column
    in_test: Column
    parts: Column
    overlaps: Column
    mismatched: Column
    test_is_whole: cython.bint
    test_ran: cython.bint

    def __init__(
        self, base: Any, test: Any, base_order: Column, test_order: Column, facts: Any
    ) -> None:
        """The orders list each side's functions, hottest first. `facts` is a `pairing.Facts`."""
        self.base = Side(base)
        self.test = Side(test)
        self.name_of = base.tree.name
        self.node, self.base_row, self.test_row = Column(), Column(), Column()
        self.kind, self.weight = Column(), Column()
        self.base_site, self.test_site = Column(), Column()
        self.tally = filled(UNCHANGED + 1, 0)
        self.cause, self.loss, self.cost = Column(), Column(), Column()
        self.stale, self.stale_count, self.stale_rows = Column(), Column(), Column()
        self.cause_tally = filled(SAME_COUNT + 1, 0)
        self.parts, self.overlaps = facts.parts, facts.overlaps
        self.mismatched = facts.mismatched
        self.test_is_whole, self.test_ran = facts.test_is_whole, facts.test_ran
        self.in_test = filled(self.name_of.size, False)
        self.pair_up(base_order, test_order)
        row: u64
        for row in range(self.test.node.size):
            self.in_test.put(self.test.node.at(row), True)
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
        self.tally.put(kind, self.tally.at(kind) + 1)
        return self.add_cause(node, base, test, kind)

    @cython.cfunc
    def add_cause(self, node: u64, base: u64, test: u64, kind: u64) -> cython.int:
        stale: u64 = FITS if base == ABSENT else self.staleness_of(node, base, test)
        stale_count: u64 = 0
        if stale != FITS:
            self.stale_rows.push(self.stale.size)
            whole: cython.bint = stale != OTHER_INLINEE
            stale_count = self.base.count.at(base) if whole else self.mismatched.at(base)
        loss: cython.double = 0
        if self.test_ran:
            loss = (self.base.share(base) + self.test.share(test)) / 2 - share_at(self.parts, test)
        cause: u64 = self.cause_of(kind, base, test, stale)
        loss = 0 if loss < 0 or cause == UNCHANGED else loss
        cost: cython.double = max(loss, stale_count / self.base.total if stale_count else 0)
        self.stale.push(stale)
        self.stale_count.push(stale_count)
        self.loss.push(cython.cast(u64, loss * RANK_SCALE))
        self.cause.push(cause)
        is_cause: cython.bint = cause not in (UNCHANGED, SAME_COUNT)
        self.cost.push(1 + cython.cast(u64, cost * RANK_SCALE) if is_cause else 0)
        return self.cause_tally.put(cause, self.cause_tally.at(cause) + 1)

    @cython.cfunc
    def staleness_of(self, node: u64, base: u64, test: u64) -> u64:
        if test != ABSENT and self.mismatch_of(base, test) != FITS:
            return self.mismatch_of(base, test)
        if base < self.mismatched.size and self.mismatched.at(base):
            whole: cython.bint = self.mismatched.at(base) == self.base.count.at(base)
            return OTHER_HASH if whole and test == ABSENT else OTHER_INLINEE
        if test != ABSENT:
            return FITS
        if self.in_test.at(node):
            return OTHER_HASH
        return GONE if self.test_is_whole else FITS

    @cython.cfunc
    def cause_of(self, kind: u64, base: u64, test: u64, stale: u64) -> u64:
        if stale == OTHER_HASH:
            return HASH_CHANGED
        if stale == OTHER_INLINEE:
            return INLINEE_CHANGED
        if base == ABSENT or test == ABSENT or not self.test.count.at(test):
            return kind
        moved: cython.bint = kind in (HOTTER, COLDER)
        if kind == UNCHANGED or (moved and self.base.count.at(base) == self.test.count.at(test)):
            if share_at(self.overlaps, test) < 1 - OVERLAP_ROUNDING:
                return SHIFTED
            return SAME_COUNT if moved else UNCHANGED
        return kind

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
        if self.mismatch_of(base, test) != FITS:
            return HASH_CHANGED
        if not self.test_ran:
            return UNCHANGED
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
    def mismatch_of(self, base: u64, test: u64) -> u64:
        if self.base.hash.at(base) != self.test.hash.at(test):
            return OTHER_HASH
        if self.base.counters.at(base) != self.test.counters.at(test):
            return OTHER_COUNTERS
        if self.base.value_sites.at(base) != self.test.value_sites.at(test):
            return OTHER_VALUE_SITES
        return FITS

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
        if base == ABSENT or self.mismatch_of(base, test) != FITS:
            return ABSENT
        return sites.find(base << 32 | self.test.site_node.at(row), self.test.site_location.at(row))

    def leading(self, order: Column, cause: u64, most: u64) -> list[int]:
        """The first places in `order` that hold a row with this cause."""
        places: Column = Column()
        place: u64
        for place in range(order.size):
            if places.size < most and self.cause.at(order.at(place)) == cause:
                places.push(place)
        return places.tolist()  # type: ignore[no-any-return]
