"""Chooses among the variants of a sum, by replaying them in the order of the inputs."""

from __future__ import annotations

import cython
from cython.cimports.profdata._native.checks import ABSENT, u64
from cython.cimports.profdata._native.column import Column
from cython.cimports.profdata._sample.kernels.builder import TOP, NodeRow, SampleBuilder
from cython.cimports.profdata._sample.kernels.partial_sum import (
    HISTORY_WORDS,
    History,
    HistoryRow,
    PartialSum,
    culprit,
    history_in,
    weigh,
)
from cython.cimports.profdata._sample.kernels.table import (
    RECORD_WORDS,
    Range,
    RecordRow,
    SampleTable,
)

from profdata._native.column import counting, filled
from profdata._native.sorting import sorted_by_key


@cython.final
@cython.cclass
class Replay:
    """The first checksum wins. A variant that loses takes its inlinees with it."""

    total: PartialSum
    builder: SampleBuilder
    # For each record of the sum, the one that it was inlined into; and its node, unless it lost.
    parents: Column
    nodes: Column
    # For each node.
    histories: Column
    # For each loser, its first input and the node of the function that it was in.
    losers: Column

    def __init__(self, total: PartialSum, hashed: cython.bint) -> None:
        self.total = total
        self.builder = SampleBuilder(total.table.names, hashed)
        self.builder.frames = total.table.frames
        self.builder.read_from(total.table)
        rows: u64 = total.table.records.size // RECORD_WORDS
        self.parents = filled(rows, ABSENT)
        self.nodes = filled(rows, ABSENT)
        self.histories = Column()
        self.losers = Column()

    def finish(self) -> tuple[SampleTable, list[tuple[int, bytes]], list[tuple[int, bytes]]]:
        """The table, and the input and function of each overflow and of each loser."""
        first_inputs: Column = Column()
        row: u64
        inlinee: u64
        with cython.nogil:
            for row in range(self.parents.size):
                first_inputs.push(self.total.first_input(row))
                inlinees: Range = self.total.table.record(row).inlinees
                for inlinee in range(inlinees.start, inlinees.stop):
                    self.parents.put(inlinee, row)
        # A record's row and first input are never after those of its inlinees.
        order: Column = sorted_by_key(counting(self.parents.size), first_inputs)
        with cython.nogil:
            for row in range(order.size):
                self.replay(order.at(row))
        table = self.builder.finish()
        title = self.builder.title
        overflows = [
            (culprit(history_in(self.histories, node)), title(node))
            for node in self.builder.overflowed
        ]
        losers = self.losers.tolist()
        return table, overflows, list(zip(losers[::2], map(title, losers[1::2]), strict=True))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def replay(self, row: u64) -> cython.int:
        parent: u64 = TOP if self.parents.at(row) == ABSENT else self.nodes.at(self.parents.at(row))
        if parent == ABSENT:
            return 0
        record: RecordRow = self.total.table.record(row)
        history: HistoryRow = self.total.history(row)
        node: u64 = self.builder.child(parent, record.location, record.name)
        owner: NodeRow = self.builder.node(node)
        if node * HISTORY_WORDS == self.histories.size:
            self.histories.append_span(HISTORY_WORDS)
            history_in(self.histories, node)[0] = History(history.first_input, False, 0, 0)
            owner.attributes = record.attributes
        if owner.checksum not in (0, record.checksum):
            while self.builder.sites.owner(node) != TOP:
                node = self.builder.sites.owner(node)
            self.losers.push(history.first_input)
            return self.losers.push(node)
        self.nodes.put(row, node)
        owner.checksum = record.checksum
        owner.overflowed |= history.overflowed
        weigh(history_in(self.histories, node), history.heaviest_total, history.heaviest_input)
        return self.builder.add_counts(node, row, 1)
