"""Runs the fold on this machine's cores. The kernels release the GIL."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from profdata._engine.fold import FoldOptions, Partial, Worker
from profdata._engine.inputs import Input

OnDone = Callable[[Input], None]

# Below this, a file is mostly Python's work, and threads only fight over the GIL.
_SMALL_FILE = 64 << 10


def _default_threads(inputs: Sequence[Input]) -> int:
    if sum(each.size for each in inputs) < _SMALL_FILE * len(inputs):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Each thread decodes the names anew, which one file does not repay.
    return min(cores or 1, (len(inputs) + 1) // 2)


def fold_on_threads(
    inputs: Sequence[Input], options: FoldOptions, threads: int = 0, on_done: OnDone | None = None
) -> Partial:
    count = max(1, min(threads or _default_threads(inputs), len(inputs)))
    positions = iter(range(len(inputs)))

    def work() -> Partial:
        worker = Worker(options)
        try:
            for position in positions:
                worker.add(inputs[position], position)
                if on_done:
                    on_done(inputs[position])
        finally:
            _use_up(positions)
        return worker.partial

    partials = _in_parallel([work] * count)
    while len(partials) > 1:
        pairs = zip(partials[::2], partials[1::2], strict=False)
        odd = partials[len(partials) // 2 * 2 :]
        partials = _in_parallel([partial(a.absorb, b) for a, b in pairs]) + odd
    return partials[0]


def _use_up(positions: Iterator[int]) -> None:
    """After an interrupt or a failure in one thread, leave the others nothing to start."""
    for _ in positions:
        pass


def _in_parallel(jobs: list[Callable[[], Partial]]) -> list[Partial]:
    """The first job runs on this thread. `concurrent.futures` takes longer to import."""
    if len(jobs) == 1:
        return [jobs[0]()]
    from threading import Thread

    results: list[Partial] = []
    failures: list[BaseException] = []

    def run(job: Callable[[], Partial]) -> None:
        try:
            results.append(job())
        except BaseException as failure:
            failures.append(failure)

    others = [Thread(target=run, args=(job,), daemon=True) for job in jobs[1:]]
    for thread in others:
        thread.start()
    first = jobs[0]()
    for thread in others:
        thread.join()
    if failures:
        raise failures[0]
    return [first, *results]
