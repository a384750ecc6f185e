"""The only place that starts threads.

A command makes one `Workers` from `-j` and passes it down. Kernels release the GIL, so the threads
really run side by side. However deeply the steps nest, no more than `count` threads exist at once:
a job that finds no thread free runs on the thread that asks for its result.

The threads are those of `_thread`. `threading` would import `functools`: see `functions.py`.
"""

from __future__ import annotations

import _thread
from _thread import allocate_lock

from profdata._base import optional
from profdata._base.functions import cached_property, partial
from profdata._base.hints import (
    TYPE_CHECKING,
    Callable,
    Generic,
    Iterable,
    Iterator,
    Sequence,
    TypeVar,
)

if TYPE_CHECKING:
    from typing import NoReturn

    from profdata._base import cores, shared_work
else:
    cores = optional.later("profdata._base.cores")
    shared_work = optional.later("profdata._base.shared_work")

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

MakeSideJob = Callable[[Callable[[], bool]], Callable[[], None] | None]
"""Gives a job that may be left unfinished, or None if there is no work."""

# `map` works this many items for each thread ahead of its reader, which bounds its memory.
_AHEAD_PER_THREAD = 2
_LONGEST_START_SECONDS = 0.005
_stack_size_lock = allocate_lock()


class Workers:
    """The calling thread, and up to `count - 1` others."""

    def __init__(self, requested: int = 0) -> None:
        self.requested = requested
        """The user's `-j`; 0 leaves the choice to us."""
        self._busy = 1
        self._busy_lock = allocate_lock()

    def __reduce__(self) -> tuple[type[Workers], tuple[int]]:
        """What travels to another machine does its work there on the thread that calls it."""
        return Workers, (1,)

    @cached_property
    def count(self) -> int:
        """How many threads may run at once. A small job never asks, and so reads no quota."""
        return self.requested or cores.usable_cores()

    @cached_property
    def shared(self) -> shared_work.SharedWork:
        """For work that several of the threads may need at once."""
        return shared_work.SharedWork()

    @property
    def has_free_thread(self) -> bool:
        """Whether a job that starts now is likely to run beside its caller."""
        return self._busy < self.count

    def start(self, job: Callable[[], _Result]) -> Callable[[], _Result]:
        """Begin the job. Call what is returned, once, for the job's result or its exception."""
        return self._start_thread(job) or job

    def meanwhile(self, make_job: MakeSideJob) -> _Meanwhile:
        """For a `with` block that keeps only one core busy. A free thread runs the job beside it.

        `make_job` gets a function that is true until the block ends. The job is to return then.
        """
        return _Meanwhile(self, make_job)

    def run_all(self, jobs: Sequence[Callable[[], _Result]]) -> list[_Result]:
        """The results of the jobs, in order. The first job runs on the calling thread."""
        others = [self.start(job) for job in jobs[1:]]
        return [result() for result in (*jobs[:1], *others)]

    def map(
        self, function: Callable[[_Item], _Result], items: Iterable[_Item]
    ) -> Iterator[_Result]:
        """As the built-in `map`, but the other threads work a few items ahead of the reader."""
        if self.count == 1 or (isinstance(items, list) and len(items) < 2):
            yield from map(function, items)
            return
        jobs = (partial(function, item) for item in items)
        queue = _OrderedQueue(jobs, _AHEAD_PER_THREAD * self.count)
        threads: list[Callable[[], None]] = []
        try:
            while True:
                # A thread that was busy at first joins in when it is free.
                while queue.is_open and (thread := self._start_thread(queue.help)):
                    threads.append(thread)
                if not (outcome := queue.next_outcome()):
                    break
                yield outcome()
        finally:
            queue.close()
        for join in threads:
            join()

    def map_one_ahead(
        self, function: Callable[[_Item], _Result], items: Sequence[_Item]
    ) -> Iterator[_Result]:
        """As `map`, for results so large that only the next one may be made meanwhile."""
        started: Callable[[], _Result] | None = None
        for following, item in enumerate(items, 1):
            result = started() if started else function(item)
            if following < len(items):
                started = self.start(partial(function, items[following]))
            yield result

    def _change_busy(self, change: int) -> bool:
        """False, with nothing changed, if that would be more threads than `count`."""
        with self._busy_lock:
            fits = self._busy + change <= self.count
            self._busy += change if fits else 0
            return fits

    def _start_thread(self, job: Callable[[], _Result]) -> Callable[[], _Result] | None:
        """None if all threads are busy, or the system allows no more."""
        if not self._change_busy(+1):
            return None
        outcome: list[Callable[[], _Result]] = []
        running = allocate_lock()
        running.acquire()

        def run() -> None:
            try:
                outcome.append(_outcome_of(job))
            finally:
                self._change_busy(-1)
                running.release()

        def result() -> _Result:
            with running:
                return outcome[0]()

        try:
            _thread.start_new_thread(run, ())
        except RuntimeError:
            return None  # Its place stays taken, so the system is not asked for it again.
        return result


class _Meanwhile:
    def __init__(self, workers: Workers, make_job: MakeSideJob) -> None:
        self._goes_on = True
        job = workers.has_free_thread and make_job(lambda: self._goes_on)
        self._wait = workers.start(job) if job else lambda: None

    def __enter__(self) -> None:
        pass

    def __exit__(self, *problem: object) -> None:
        self._goes_on = False
        self._wait()


ONE_THREAD = Workers(1)
"""For callers that want all the work done on their own thread."""


def ranges_of(count: int, size: int) -> list[range]:
    """Divide the numbers below `count` into pieces of work, each of `size` but at least of one."""
    step = max(size, 1)
    return [range(start, min(start + step, count)) for start in range(0, count, step)]


def batches_of(
    items: Iterable[_Item], weight_of: Callable[[_Item], int], weight: int
) -> list[list[_Item]]:
    """Divide the items, in order, into pieces of work. A piece ends once it has this weight."""
    batches: list[list[_Item]] = []
    room = 0
    for item in items:
        if room <= 0:
            batches.append([])
            room = weight
        batches[-1].append(item)
        room -= weight_of(item)
    return batches


def start_timer(job: Callable[[], None]) -> Callable[[], None]:
    """Run a job that mostly sleeps, as a progress bar does, or is brief. It is not counted in `-j`.

    This lets the job begin before it returns, since a new thread may otherwise wait 5 ms for the
    GIL. The function that is returned waits for the job to end.
    """
    has_begun = allocate_lock()
    has_begun.acquire()

    def begin() -> None:
        has_begun.release()
        job()

    wait = Workers(2)._start_thread(begin)
    if wait is None:
        return lambda: None
    # A thread that finds no memory ends before it begins the job.
    has_begun.acquire(timeout=_LONGEST_START_SECONDS)
    return wait


def run_with_stack(job: Callable[[], _Result], size: int) -> _Result:
    """Run a job that recurses deeply, and wait for it. The caller's stack may be only 512 kB."""
    # The size applies to every thread that the process starts, so it is put back at once.
    with _stack_size_lock:
        usual = _thread.stack_size(size)
        try:
            result = Workers(2)._start_thread(job)
        finally:
            _thread.stack_size(usual)
    if result is None:
        raise MemoryError
    return result()


def _outcome_of(job: Callable[[], _Result]) -> Callable[[], _Result]:
    """Run the job now. The function that is returned gives its result or raises its exception."""
    try:
        result = job()
    except Exception as failure:
        return partial(_raise, failure)
    return lambda: result


def _raise(failure: Exception) -> NoReturn:
    raise failure


class _OrderedQueue(Generic[_Result]):
    """Hands out jobs to any thread, and their outcomes to one reader in the order of the jobs."""

    def __init__(self, jobs: Iterator[Callable[[], _Result]], most_ahead: int) -> None:
        self._jobs = jobs
        self._most_ahead = most_ahead
        self._lock = allocate_lock()
        self._sleepers: list[_thread.LockType] = []
        self._outcomes: dict[int, Callable[[], _Result]] = {}
        self._taken = self._given = 0
        self._is_closed = False

    @property
    def is_open(self) -> bool:
        """Whether there may be jobs that no thread has taken."""
        return not self._is_closed

    def help(self) -> None:
        """Run jobs until none is left."""
        while self._run_one(lambda: self._is_closed):
            pass

    def next_outcome(self) -> Callable[[], _Result] | None:
        """The reader runs jobs too while it waits. None after the last."""
        while self._run_one(self._can_answer):
            pass
        with self._lock:
            self._given += 1
            self._wake_all()
            return self._outcomes.pop(self._given - 1, None)

    def close(self) -> None:
        """Start no more jobs."""
        with self._lock:
            self._is_closed = True
            self._wake_all()

    def _can_answer(self) -> bool:
        return self._given in self._outcomes or (self._is_closed and self._given == self._taken)

    def _has_room(self) -> bool:
        return not self._is_closed and self._taken - self._given < self._most_ahead

    def _wake_all(self) -> None:
        while self._sleepers:
            self._sleepers.pop().release()

    def _run_one(self, is_done: Callable[[], bool]) -> bool:
        """Run the next job, or sleep if there is no room. False, with neither, once `is_done()`."""
        with self._lock:
            if is_done():
                return False
            step = self._take_job() if self._has_room() else self._sleep_until_woken()
        step()
        return True

    def _sleep_until_woken(self) -> Callable[[], object]:
        asleep = allocate_lock()
        asleep.acquire()
        self._sleepers.append(asleep)
        return asleep.acquire

    def _take_job(self) -> Callable[[], object]:
        try:
            job = next(self._jobs)
        except StopIteration:
            self._is_closed = True
            self._wake_all()
            return lambda: None
        except Exception as failure:
            job = partial(_raise, failure)
        self._taken += 1
        return partial(self._run, job, self._taken - 1)

    def _run(self, job: Callable[[], _Result], place: int) -> None:
        outcome = _outcome_of(job)
        with self._lock:
            self._outcomes[place] = outcome
            self._wake_all()
