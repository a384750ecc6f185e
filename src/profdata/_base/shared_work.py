"""Lets threads that need the same results at the same time divide the work among them.

The threads of a merge all begin with a run of the same program, and so with the same names to
inflate and hash. With this, each name is inflated once and not once for each thread.
"""

from __future__ import annotations

from _thread import allocate_lock

from profdata._base.hints import (
    Any,
    Callable,
    Generic,
    Hashable,
    Iterator,
    Sequence,
    TypeVar,
)

_Result = TypeVar("_Result")


class _Job(Generic[_Result]):
    def __init__(self) -> None:
        self.result: list[_Result] = []
        self._lock = allocate_lock()

    def run(self, work: Callable[[], _Result], *, wait: bool) -> None:
        """Do the work unless it is done. If another thread is at it, return or wait."""
        if self._lock.acquire(wait):
            try:
                self.result = self.result or [work()]
            finally:
                self._lock.release()


class SharedWork:
    """A result is kept only while a thread that asked for it has not yet taken it."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job[Any]] = {}

    def results(self, works: Sequence[tuple[Hashable, Callable[[], _Result]]]) -> Iterator[_Result]:
        """The result of each function, in order. Functions with one key must give the same."""
        jobs = {at: self._jobs.setdefault(key, _Job()) for at, (key, _) in enumerate(works)}
        ahead = 0
        try:
            for at, (key, work) in enumerate(works):
                job = jobs.pop(at)
                job.run(work, wait=False)
                ahead = max(ahead, at)
                while not job.result and (ahead := ahead + 1) < len(works):
                    try:
                        jobs[ahead].run(works[ahead][1], wait=False)
                    except Exception:
                        break  # It fails again in its turn.
                job.run(work, wait=True)
                self._jobs.pop(key, None)
                yield job.result[0]
        finally:
            for key, _ in works:
                self._jobs.pop(key, None)
