"""Runs the fold on this machine's cores. The kernels release the GIL."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from profdata._base.background import in_background
from profdata._base.teamwork import Teamwork
from profdata._io.contents import Archive, open_input
from profdata._io.inputs import Input
from profdata._io.storage import is_url
from profdata._native.files import Reader
from profdata._pipeline.fold import POSITIONS, FoldOptions, Partial, Worker

Advance = Callable[[int, int, int], None]
"""Takes the files and the bytes just done, and how many more files there are than was known."""

# Below this, a file is mostly Python's work, and threads only fight over the GIL.
SMALL_FILE = 64 << 10
# A download is mostly waiting. More would cost too much memory, since each thread has a sum.
_DOWNLOADS = 8


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _default_threads(inputs: Sequence[Input]) -> int:
    if inputs and is_url(inputs[-1].name):
        return max(_cores(), _DOWNLOADS)
    if sum(each.size for each in inputs) < SMALL_FILE * len(inputs):
        return 1
    # Each thread decodes the names anew, which one file does not repay.
    return min(_cores(), (len(inputs) + 1) // 2)


def fold_on_threads(
    inputs: Sequence[Input],
    options: FoldOptions,
    threads: int = 0,
    advance: Advance | None = None,
    numbers: Iterable[int] | None = None,
) -> Partial:
    """If these are only some inputs of a merge, `numbers` gives their ascending places in it."""
    count = max(1, min(threads or _default_threads(inputs), len(inputs)))
    threads_per_archive = max(1, (threads or _cores()) // count)
    numbered = list(numbers) if numbers else range(len(inputs))
    indexes = iter(range(len(inputs)))
    team = Teamwork()

    def work() -> Partial:
        worker = Worker(options, team)
        reader = Reader()
        try:
            for index in indexes:
                given = inputs[index]
                position = numbered[index] * POSITIONS
                opened = open_input(given, reader)
                if isinstance(opened, Archive):
                    from profdata._pipeline.members import ArchiveFold

                    fold = ArchiveFold(opened, given, position, advance)
                    fold.add_to(worker, options, threads_per_archive)
                    continue
                worker.add(given.name, opened, given.weight, position)
                if advance:
                    advance(1, given.size, 0)
        finally:
            _use_up(indexes)
        return worker.partial

    return combined(in_parallel([work] * count))


def combined(partials: list[Partial]) -> Partial:
    while len(partials) > 1:
        pairs = zip(partials[::2], partials[1::2], strict=False)
        odd = partials[len(partials) // 2 * 2 :]
        partials = in_parallel([partial(a.absorb, b) for a, b in pairs]) + odd
    return partials[0]


def _use_up(indexes: Iterator[int]) -> None:
    """After an interrupt or a failure in one thread, leave the others nothing to start."""
    for _ in indexes:
        pass


def in_parallel(jobs: list[Callable[[], Partial]]) -> list[Partial]:
    """The first job runs on this thread."""
    others = [in_background(job) for job in jobs[1:]]
    return [jobs[0](), *(wait() for wait in others)]
