"""Turns nested regions into segments, and segments into line counts.

The rules are those of SegmentBuilder and LineCoverageStats in LLVM's CoverageMapping.cpp.
"""

from __future__ import annotations

import cython
from cython.cimports.profdata._coverage.kernels.functions import Function, Functions, is_in_view
from cython.cimports.profdata._coverage.kernels.mappings import (
    GAP,
    SKIPPED,
    Regions,
    is_source,
    line_of,
)
from cython.cimports.profdata._coverage.kernels.segments import (
    FEW_LINES,
    GUESS_SLOTS,
    HAS_COUNT,
    IS_ENTRY,
    IS_GAP,
)
from cython.cimports.profdata._native.checks import ABSENT, MAX, saturating_add, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.pairs import mix
from cython.cimports.profdata._native.sorting import sort_pairs


@cython.final
@cython.cclass
class Sweep:
    """One pass over a view's regions in source order. Kernels reuse one for many functions."""

    def __init__(self) -> None:
        self.places = Column()
        self.counts = Column()
        self.flags = Column()
        self.spans = Column()
        self.starts = Column()
        self.order = Column()
        self.ends = Column()
        self.kinds = Column()
        self.region_counts = Column()
        self.open = Column()
        self.lowest_ends = Column()
        self.keys = Column()
        self.closed = Column()

    @staticmethod
    def of(functions: Functions, members: Column, file: u64, file_id: int | None) -> Sweep:
        """The sweep of the members' regions in a file, or of those in one file id."""
        only: u64 = ABSENT if file_id is None else file_id
        sweep: Sweep = Sweep()
        function = cython.declare(Function)
        member: u64
        index: u64
        with cython.nogil:
            for member in range(members.size):
                functions.get(members.at(member), cython.address(function))
                for index in range(function.record.file_id_count):
                    if is_in_view(cython.address(function), index, file, only):
                        sweep.gather(cython.address(function), index, True)
            sweep.run()
        return sweep

    def clear(self) -> cython.int:
        self.places.size = self.counts.size = self.flags.size = self.spans.size = 0
        self.starts.size = self.order.size = self.ends.size = 0
        self.kinds.size = self.region_counts.size = 0
        self.is_sum = False
        return 0

    def gather(
        self, function: cython.pointer[Function], file_id: u64, is_counted: cython.bint
    ) -> cython.int:
        """Take the regions of a file id, with their counts or else with 0.

        Each use of a macro, and each instantiation, repeats regions that were gathered before.
        Adding its counts to those at once leaves far fewer to sort.
        """
        first: u64 = function.file_ids[file_id].first_region
        stop: u64 = function.file_ids[file_id].end_region
        if first == stop:
            return 0
        slot: u64 = mix(function.regions[first].start, function.regions[first].end) % GUESS_SLOTS
        guess: u64 = self.guesses[slot]
        size: u64 = self.starts.size
        index: u64
        for index in range(first, stop):
            region: Regions = function.regions + index
            if not is_source(region):
                continue
            count: u64 = function.counts[2 * index] if is_counted else 0
            if (
                guess < size
                and self.starts.items[guess] == region.start
                and self.ends.items[guess] == region.end
                and self.kinds.items[guess] == region.kind
            ):
                self.region_counts.put(guess, saturating_add(self.region_counts.at(guess), count))
                guess += 1
                continue
            guess = ABSENT
            self.order.push(self.starts.size)
            self.starts.push(region.start)
            self.ends.push(region.end)
            self.kinds.push(region.kind)
            self.region_counts.push(count)
        if guess == ABSENT:
            self.guesses[slot] = size
        return 0

    def run(self) -> cython.int:
        self.sort()
        self.combine()
        count: u64 = self.starts.size
        index: u64
        for index in range(count):
            start: u64 = self.starts.items[index]
            region: u64 = self.order.items[index]
            is_last: cython.bint = index + 1 == count
            is_entry: cython.bint = self.kinds.at(region) != GAP
            self.close_until(start)
            if start != self.ends.at(region):
                if is_last or self.starts.items[index + 1] != start:
                    self.start_segment(region, start, is_entry, False)
                self.push_open(region)
                continue
            # An empty region only marks a place in the one around it.
            outer: u64 = self.open.at(self.open.size - 1) if self.open.size else region
            is_blank: cython.bint = is_last or self.kinds.at(region) == SKIPPED
            self.start_segment(outer, start, is_entry, is_blank)
            if is_blank and self.open.size:
                self.start_segment(outer, start, False, False)
        self.close_until(MAX)
        return self.find_lines()

    def sort(self) -> cython.int:
        """By start, then longest first, then by kind."""
        count: u64 = self.starts.size
        starts: Words = self.starts.span(0, count)
        order: Words = self.order.span(0, count)
        index: u64
        for index in range(1, count):
            if starts[index] < starts[index - 1]:
                sort_pairs(starts, order, count)
                break
        first: u64 = 0
        while first < count:
            stop: u64 = first + 1
            while stop < count and starts[stop] == starts[first]:
                stop += 1
            if stop - first > 1:
                self.keys.size = 0
                for index in range(first, stop):
                    self.keys.push(~self.ends.at(order[index]) << 2 | self.kinds.at(order[index]))
                sort_pairs(self.keys.items, order + first, stop - first)
            first = stop
        return 0

    def combine(self) -> cython.int:
        """Regions of equal extent become the first of them, plus the counts of its kind."""
        starts: Words = self.starts.items
        order: Words = self.order.items
        counts: Words = self.region_counts.items
        kept: u64 = 0
        leader: u64 = 0
        index: u64
        for index in range(self.starts.size):
            region: u64 = order[index]
            if (
                not kept
                or starts[index] != starts[kept - 1]
                or self.ends.at(region) != self.ends.at(leader)
            ):
                starts[kept] = starts[index]
                order[kept] = leader = region
                kept += 1
            elif self.kinds.at(region) == self.kinds.at(leader):
                counts[leader] = saturating_add(counts[leader], counts[region])
        self.starts.size = self.order.size = kept
        return 0

    def push_open(self, region: u64) -> cython.int:
        lowest: u64 = self.ends.at(region)
        if self.open.size:
            lowest = min(lowest, self.lowest_ends.at(self.open.size - 1))
        self.lowest_ends.push(lowest)
        return self.open.push(region)

    def close_until(self, place: u64) -> cython.int:
        """Close the regions that end by `place`. At each end, a region that goes on resumes."""
        depth: u64 = self.open.size
        first: u64 = depth
        while first and self.lowest_ends.items[first - 1] <= place:
            first -= 1
        if first == depth:
            return 0
        self.keys.size = self.closed.size = 0
        self.open.size = self.lowest_ends.size = first
        index: u64
        for index in range(first, depth):
            region: u64 = self.open.items[index]
            if self.ends.at(region) <= place:
                self.keys.push(self.ends.at(region))
                self.closed.push(region)
            else:
                self.push_open(region)
        count: u64 = self.closed.size
        ends: Words = self.keys.items
        if count > 1:
            sort_pairs(ends, self.closed.items, count)
        end: u64 = ends[0]
        for index in range(1, count):
            if ends[index] != end and (index + 1 == count or ends[index + 1] != ends[index]):
                self.start_segment(self.closed.at(index), end, False, False)
                end = ends[index]
        if end == place:
            return 0
        if self.open.size:
            return self.start_segment(self.open.at(self.open.size - 1), end, False, False)
        return self.push_segment(end, 0, 0)

    def start_segment(
        self, region: u64, place: u64, is_entry: cython.bint, is_blank: cython.bint
    ) -> cython.int:
        count: u64 = 0
        flags: u64 = IS_ENTRY if is_entry else 0
        if not is_blank and self.kinds.at(region) != SKIPPED:
            count = self.region_counts.at(region)
            flags |= HAS_COUNT
        if self.places.size and not is_entry and not is_blank:
            last: u64 = self.places.size - 1
            if self.flags.at(last) & ~IS_GAP == flags and self.counts.at(last) == count:
                return 0
        if flags & HAS_COUNT and self.kinds.at(region) == GAP:
            flags |= IS_GAP
        return self.push_segment(place, count, flags)

    def push_segment(self, place: u64, count: u64, flags: u64) -> cython.int:
        self.places.push(place)
        self.counts.push(count)
        return self.flags.push(flags)

    def find_lines(self) -> cython.int:
        """A line has the highest count among the segment carried into it and its own entries."""
        size: u64 = self.places.size
        places: Words = self.places.span(0, size)
        counts: Words = self.counts.span(0, size)
        flags: Words = self.flags.span(0, size)
        index: u64 = 0
        while index < size:
            line: u64 = line_of(places[index])
            is_carried: cython.bint = index and flags[index - 1] & HAS_COUNT
            count: u64 = counts[index - 1] if is_carried else 0
            if is_carried:
                self.push_span(line_of(places[index - 1]) + 1, line, count)
            is_counted: cython.bint = is_carried and flags[index] != IS_ENTRY
            while index < size and line_of(places[index]) == line:
                if flags[index] & IS_ENTRY and flags[index] & HAS_COUNT:
                    is_counted = True
                    if not flags[index] & IS_GAP:
                        count = max(count, counts[index])
                index += 1
            if is_counted:
                self.push_span(line, line + 1, count)
        return 0

    def push_span(self, first: u64, stop: u64, count: u64) -> cython.int:
        if first >= stop:
            return 0
        span: Words
        if self.spans.size:
            span = self.spans.span(self.spans.size - 3, 3)
            if span[1] == first and span[2] == count:
                span[1] = stop
                return 0
        span = self.spans.append_span(3)
        span[0] = first
        span[1] = stop
        span[2] = count
        return 0

    def plus(self, other: Sweep) -> Sweep:
        """The segments and lines of two builds together. The sum has no regions."""
        total: Sweep = Sweep()
        with cython.nogil:
            total.become_sum(self, other)
        return total

    def add(self, other: Sweep, scratch: Sweep) -> cython.int:
        """As `plus`, but this sweep becomes the sum."""
        scratch.become_sum(self, other)
        return self.take(scratch)

    def become_sum(self, one: Sweep, other: Sweep) -> cython.int:
        """Hold the sum of two other sweeps in place of its own segments and lines."""
        self.clear()
        self.is_sum = True
        self.sum_segments(one, other)
        return self.sum_spans(one.spans, other.spans)

    def take(self, other: Sweep) -> cython.int:
        """Copy the segments and lines of another sweep in place of its own."""
        self.clear()
        self.is_sum = other.is_sum
        self.places.push_range(other.places, 0, other.places.size)
        self.counts.push_range(other.counts, 0, other.counts.size)
        self.flags.push_range(other.flags, 0, other.flags.size)
        return self.spans.push_range(other.spans, 0, other.spans.size)

    def sum_segments(self, one: Sweep, other: Sweep) -> cython.int:
        """Cut wherever either side does, and add the counts that hold there."""
        left: u64 = 0
        right: u64 = 0
        while left < one.places.size or right < other.places.size:
            place: u64 = min(item_or(one.places, left, MAX), item_or(other.places, right, MAX))
            starting: u64 = 0
            while item_or(one.places, left, MAX) == place:
                starting |= entry_kind(one.flags.at(left))
                left += 1
            while item_or(other.places, right, MAX) == place:
                starting |= entry_kind(other.flags.at(right))
                right += 1
            left_flags: u64 = item_or(one.flags, left - 1, 0)
            right_flags: u64 = item_or(other.flags, right - 1, 0)
            flags: u64 = (left_flags | right_flags) & HAS_COUNT
            if starting & (HAS_COUNT if flags else IS_ENTRY):
                flags |= IS_ENTRY
            if flags & HAS_COUNT and not (is_code(left_flags) or is_code(right_flags)):
                flags |= IS_GAP
            count: u64 = saturating_add(
                item_or(one.counts, left - 1, 0), item_or(other.counts, right - 1, 0)
            )
            self.push_segment(place, count, flags)
        return 0

    def sum_spans(self, one: Column, other: Column) -> cython.int:
        left: u64 = 0
        right: u64 = 0
        line: u64 = 0
        while left < one.size or right < other.size:
            left_first: u64 = max(item_or(one, left, MAX), line)
            right_first: u64 = max(item_or(other, right, MAX), line)
            first: u64 = min(left_first, right_first)
            line = min(
                one.at(left + 1) if left_first == first else left_first,
                other.at(right + 1) if right_first == first else right_first,
            )
            count: u64 = saturating_add(
                one.at(left + 2) if left_first == first else 0,
                other.at(right + 2) if right_first == first else 0,
            )
            self.push_span(first, line, count)
            left += 3 if item_or(one, left + 1, MAX) == line else 0
            right += 3 if item_or(other, right + 1, MAX) == line else 0
        return 0

    def lines(self, only_run: cython.bint = False) -> tuple[Column, Column]:
        """The lines that have a count, or only those that ran, and their counts."""
        numbers: Column = Column()
        counts: Column = Column()
        self.put_lines(numbers, counts, only_run)
        return numbers, counts

    def line_tally(self) -> tuple[u64, u64]:
        """How many lines ran, and how many have a count."""
        ran: u64 = 0
        total: u64 = 0
        index: u64
        for index in range(self.spans.size // 3):
            span: Words = self.spans.items + 3 * index
            total += span[1] - span[0]
            ran += (span[1] - span[0]) * (span[2] != 0)
        return ran, total

    def put_outline(self, numbers: Column, counts: Column) -> cython.int:
        """Append only the first and the last of each stretch of lines that all ran, or all not."""
        index: u64 = 0
        while index < self.spans.size:
            first: Words = self.spans.span(index, 3)
            while index < self.spans.size and (not self.spans.at(index + 2)) == (not first[2]):
                index += 3
            last: Words = self.spans.span(index - 3, 3)
            numbers.push(first[0])
            counts.push(first[2])
            if last[1] - 1 != first[0]:
                numbers.push(last[1] - 1)
                counts.push(last[2])
        return 0

    def put_lines(self, numbers: Column, counts: Column, only_run: cython.bint) -> cython.int:
        spans: Words = self.spans.span(0, self.spans.size)
        total: u64 = self.line_tally()[0] if only_run else self.line_tally()[1]
        index: u64
        line: u64
        # The length of a span is unpredictable, so a few lines are always written, or overwritten.
        next_number: Words = numbers.append_span(total + FEW_LINES)
        next_count: Words = counts.append_span(total + FEW_LINES)
        for index in range(self.spans.size // 3):
            first: u64 = spans[3 * index]
            count: u64 = spans[3 * index + 2]
            length: u64 = 0 if only_run and not count else spans[3 * index + 1] - first
            for line in range(FEW_LINES):
                next_number[line], next_count[line] = first + line, count
            for line in range(FEW_LINES, length):
                next_number[line], next_count[line] = first + line, count
            next_number += length
            next_count += length
        numbers.size -= FEW_LINES
        counts.size -= FEW_LINES
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def item_or(column: Column, index: u64, otherwise: u64) -> u64:
    return column.items[index] if index < column.size else otherwise


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def entry_kind(flags: u64) -> u64:
    return flags if flags & IS_ENTRY else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_code(flags: u64) -> cython.bint:
    return flags & (HAS_COUNT | IS_GAP) == HAS_COUNT
