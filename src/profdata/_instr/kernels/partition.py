"""Orders functions by recursive balanced bisection, so that traces touch few pages early on.

Each trace is cut into stages. Every prefix of whole stages is a set of functions that ought to
share pages. A side that holds d of them among its n functions costs n * spread(d) / spread(n) for
each step of the stage. `spread` is concave, so the cost falls as a set gathers on one side.
Only integers and square roots are used, so the order is the same on every machine.
"""

import cython
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memcpy
from cython.cimports.profdata._native.checks import MAX, u64
from cython.cimports.profdata._native.column import Column, Words
from cython.cimports.profdata._native.sorting import sort_pairs

from profdata._native.column import counting, filled
from profdata._native.sorting import sorted_by_key

STAGES = cython.declare(u64, 32)
MOST_ROUNDS = cython.declare(u64, 40)
# Polishing gains less the more pages there are, so its effort is fixed.
POLISHED_PAIRS = cython.declare(u64, 600)


@cython.final
@cython.cclass
class Partitioner:
    """Finds the order of the functions, in the way that the top of this file describes."""

    page: u64
    # A cell is one stage of one trace. This is its number of steps.
    widths: Column
    # Function f is first called in the cells cells[starts[f]:starts[f + 1]].
    starts: Column
    cells: Column
    # For each function, the steps that follow its first call, over all traces.
    earliness: Column
    spread: Column
    order: Column

    # Of the bisection under way. Tables by cell hold the left side, then the right.
    side: Column
    members: Column
    move_costs: Column
    candidates: Column
    keys: Column
    pair: Column

    def __init__(self, traces: list[Column], functions: u64, page: u64) -> None:
        """Traces hold numbers below `functions`, each at most once."""
        self.page = page
        self.widths = filled(len(traces) * STAGES, 0)
        self.starts = filled(functions + 2, 0)
        self.earliness = filled(functions, 0)
        self.side = filled(functions, 0)
        self.members = filled(2 * self.widths.size, 0)
        self.move_costs = filled(2 * self.widths.size, 0)
        self.candidates = filled(functions, 0)
        self.keys = filled(functions, 0)
        self.pair = Column()
        self.spread = Column()
        count: u64
        for count in range(functions + 2):
            self.spread.push(cython.cast(u64, sqrt(count * sqrt(count)) * 65536))
        self.index_traces(traces)
        self.order = sorted_by_key(counting(functions), self.earliness, descending=True)

    def index_traces(self, traces: list[Column]) -> None:
        trace: Column
        step: u64
        function: u64
        for trace in traces:
            for step in range(trace.size):
                self.starts.span(trace.at(step) + 2, 1)[0] += 1
                self.earliness.span(trace.at(step), 1)[0] += trace.size - step
        for function in range(1, self.starts.size):
            self.starts.span(function, 1)[0] += self.starts.at(function - 1)
        self.cells = filled(self.starts.at(self.starts.size - 1), 0)
        first_cell: u64 = 0
        for trace in traces:
            for step in range(trace.size):
                cell: u64 = first_cell + step * STAGES // trace.size
                free: Words = self.starts.span(trace.at(step) + 1, 1)
                self.cells.put(free[0], cell)
                free[0] += 1
                self.widths.span(cell, 1)[0] += 1
            first_cell += STAGES

    def run(self) -> Column:
        with cython.nogil:
            self.arrange(0, self.order.size)
            self.polish()
        return self.order

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def arrange(self, start: u64, count: u64) -> cython.int:
        """Cuts fall between pages. The earlier half starts on the left."""
        if count <= self.page:
            return 0
        left: u64 = (count + self.page - 1) // self.page // 2 * self.page
        self.bisect(self.order.span(start, count), left, count)
        self.arrange(start, left)
        return self.arrange(start + left, count - left)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def polish(self) -> cython.int:
        """Divide pairs of nearby pages anew, to mend what an early cut parted."""
        pages: u64 = (self.order.size + self.page - 1) // self.page
        first: u64
        second: u64
        for first in range(pages):
            for second in range(first + 1, min(first + 1 + POLISHED_PAIRS // pages, pages)):
                rest: u64 = min(self.page, self.order.size - second * self.page)
                self.pair.size = 0
                self.pair.push_range(self.order, first * self.page, self.page)
                self.pair.push_range(self.order, second * self.page, rest)
                both: Words = self.pair.span(0, self.pair.size)
                self.bisect(both, self.page, self.pair.size)
                memcpy(self.order.span(first * self.page, self.page), both, 8 * self.page)
                memcpy(self.order.span(second * self.page, rest), both + self.page, 8 * rest)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def bisect(self, functions: Words, left: u64, count: u64) -> cython.int:
        """Improve the cut after the first `left` functions. Each side is left earliest first."""
        self.members.size = 0
        self.members.grow_to(2 * self.widths.size, 0)
        index: u64
        for index in range(count):
            self.side.put(functions[index], index >= left)
            self.count_member(functions[index], 1)
        self.improve(functions, left, count)
        for index in range(count):
            lateness: u64 = MAX // 2 - self.earliness.at(functions[index])
            self.keys.put(index, self.side.at(functions[index]) << 63 | lateness)
        return sort_pairs(self.keys.span(0, count), functions, count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def improve(self, functions: Words, left: u64, count: u64) -> cython.int:
        """Swap the most promising pairs at once. If together they do harm, try fewer."""
        cost: u64 = self.price(left, count - left)
        most: u64 = left
        _round: u64
        for _round in range(MOST_ROUNDS):
            pairs: u64 = min(self.rank(functions, left, count), most)
            while pairs:
                self.swap(left, pairs)
                new_cost: u64 = self.price(left, count - left)
                if new_cost < cost:
                    cost = new_cost
                    break
                self.swap(left, pairs)
                pairs //= 2
                most = 2 * pairs
            if not pairs:
                break
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def price(self, left: u64, right: u64) -> u64:
        """The cost of both sides. Sets what moving a function of each cell would add to it."""
        size: u64 = self.widths.size
        spread: Words = self.spread.span(0, left + right + 2)
        members: Words = self.members.span(0, 2 * size)
        moves: Words = self.move_costs.span(0, 2 * size)
        left_rate: u64 = (left << 24) // spread[left]
        right_rate: u64 = (right << 24) // spread[right]
        total: u64 = 0
        trace: u64
        cell: u64
        for trace in range(size // STAGES):
            first: u64 = trace * STAGES
            on_left: u64 = 0
            on_right: u64 = 0
            for cell in range(first, first + STAGES):
                on_left += members[cell]
                on_right += members[size + cell]
                a: u64 = left_rate * self.widths.at(cell)
                b: u64 = right_rate * self.widths.at(cell)
                now: u64 = a * spread[on_left] + b * spread[on_right]
                total += now >> 8
                moves[cell] = a * spread[on_left - (on_left > 0)] + b * spread[on_right + 1] - now
                moves[size + cell] = (
                    a * spread[on_left + 1] + b * spread[on_right - (on_right > 0)] - now
                )
            # A function is in the prefix of its own stage and in all later ones.
            for cell in range(first + STAGES - 1, first, -1):
                moves[cell - 1] += moves[cell]
                moves[size + cell - 1] += moves[size + cell]
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def rank(self, functions: Words, left: u64, count: u64) -> u64:
        """Sort each side's candidates by the cost of moving. Return how many pairs would gain."""
        # Costs are signed. With this added, they sort as unsigned numbers.
        zero: u64 = MAX // 4
        keys: Words = self.keys.span(0, count)
        candidates: Words = self.candidates.span(0, count)
        free = cython.declare(u64[2], [0, left])
        index: u64
        for index in range(count):
            side: u64 = self.side.at(functions[index])
            keys[free[side]] = zero + self.move_cost(functions[index])
            candidates[free[side]] = functions[index]
            free[side] += 1
        sort_pairs(keys, candidates, left)
        sort_pairs(keys + left, candidates + left, count - left)
        pairs: u64 = 0
        while pairs < min(left, count - left) and keys[pairs] + keys[left + pairs] < 2 * zero:
            pairs += 1
        return pairs

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def move_cost(self, function: u64) -> u64:
        size: u64 = self.widths.size
        moves: Words = self.move_costs.span(self.side.at(function) * size, size)
        cells: Words = self.cells.span(0, self.cells.size)
        cost: u64 = 0
        index: u64
        for index in range(self.starts.at(function), self.starts.at(function + 1)):
            cost += moves[cells[index]]
        return cost

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def swap(self, left: u64, pairs: u64) -> cython.int:
        pair: u64
        for pair in range(pairs):
            self.move(self.candidates.at(pair))
            self.move(self.candidates.at(left + pair))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def move(self, function: u64) -> cython.int:
        self.count_member(function, -1)
        self.side.put(function, 1 - self.side.at(function))
        return self.count_member(function, 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def count_member(self, function: u64, change: cython.int) -> cython.int:
        size: u64 = self.widths.size
        members: Words = self.members.span(self.side.at(function) * size, size)
        cells: Words = self.cells.span(0, self.cells.size)
        index: u64
        for index in range(self.starts.at(function), self.starts.at(function + 1)):
            members[cells[index]] += change
        return 0
