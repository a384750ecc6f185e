"""Fetches into the cache what a batch of additions is about to touch. It changes no result.

A large sum mostly waits for memory: a slot leads to a node, and that to its lines. Taking each
step for a whole batch lets those waits overlap.
"""

import cython
from cython.cimports.profdata._kernels.checks import U32_MAX, u64
from cython.cimports.profdata._kernels.column import Column, Words
from cython.cimports.profdata._kernels.prefetch import prefetch
from cython.cimports.profdata._kernels.sample.batches import JobRow
from cython.cimports.profdata._kernels.sample.builder import END, LinkRow, SampleBuilder, Sites

LINES_AHEAD = cython.declare(u64, 12)


@cython.final
@cython.cclass
class Queue:
    def __init__(self) -> None:
        self.jobs = Column()
        self.guesses = Column()


@cython.cfunc
@cython.nogil
def guess_entries(sites: Sites, queue: Queue, start: u64, stop: u64) -> cython.int:
    """Set `guesses` to the entries that these jobs probably have."""
    queue.guesses.size = 0
    guesses: Words = queue.guesses.append_span(stop - start)
    slots: Words = sites.index.slots.span(0, sites.index.mask + 1)
    index: u64
    for index in range(stop - start):
        job: JobRow = queue.job(start + index)
        guesses[index] = sites.digest(job.owner, job.location, job.name)
        prefetch(slots + (guesses[index] & sites.index.mask))
    queue.guesses.size = 0
    for index in range(stop - start):
        digest: u64 = guesses[index]
        slot: u64 = digest & sites.index.mask
        while slots[slot] and (slots[slot] ^ digest) >> 32:
            slot = (slot + 1) & sites.index.mask
        if slots[slot]:
            entry: u64 = (slots[slot] & U32_MAX) - 1
            prefetch(sites.index.keys.span(2 * entry, 2))
            queue.guesses.push(entry)
    return 0


def warm_nodes(builder: SampleBuilder, queue: Queue, start: u64, stop: u64) -> cython.int:
    guess_entries(builder.sites, queue, start, stop)
    index: u64
    for index in range(queue.guesses.size):
        prefetch(builder.node(queue.guesses.at(index)))
        prefetch(cython.address(builder.node(queue.guesses.at(index)).first_inlinee))
    lines: Words = queue.guesses.span(0, queue.guesses.size)
    for index in range(queue.guesses.size):
        lines[index] = builder.node(lines[index]).first_line
        if lines[index] != END:
            prefetch(builder.line(lines[index]))
    count: u64 = queue.guesses.size
    _: u64
    for _ in range(LINES_AHEAD):
        count = follow_lines(builder, lines, count)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
def follow_lines(builder: SampleBuilder, lines: Words, count: u64) -> u64:
    """Move each list on by a line. Those that go on stay at the front; return how many."""
    kept: u64 = 0
    index: u64
    for index in range(count):
        if lines[index] != END:
            link: LinkRow = builder.line(lines[index])
            lines[kept] = link.next
            kept += link.next != END
    return kept


def warm_targets(builder: SampleBuilder, queue: Queue) -> cython.int:
    guess_entries(builder.targets.sites, queue, 0, queue.count())
    index: u64
    for index in range(queue.count()):
        prefetch(cython.address(builder.node(queue.job(index).owner).first_target))
    for index in range(queue.guesses.size):
        prefetch(builder.targets.link(queue.guesses.at(index)))
    return 0
