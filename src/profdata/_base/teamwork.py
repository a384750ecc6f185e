"""Lets threads that need the same results at the same time divide the work."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Callable, Hashable, Iterator, Sequence

from profdata._base.background import in_background
from profdata._base.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import Any, TypeVar

    _Item = TypeVar("_Item", bound=Hashable)
    _Result = TypeVar("_Result")


class _Job:
    def __init__(self) -> None:
        self.result: Any = None
        self._taken = allocate_lock()

    def run(self, work: Callable[[Any], object], item: object, *, wait: bool) -> None:
        if self.result is None and self._taken.acquire(wait):
            try:
                if self.result is None:
                    self.result = work(item)
            finally:
                self._taken.release()


class Teamwork:
    """A result is kept only while some thread still waits for it. All must do the same work."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job] = {}

    def map(
        self, work: Callable[[_Item], _Result], items: Sequence[_Item], *, helper: bool = False
    ) -> Iterator[_Result]:
        """As the built-in, so the first item to fail raises. `helper` starts one more thread."""
        jobs = {place: self._jobs.setdefault(item, _Job()) for place, item in enumerate(items)}
        ahead = iter(range(1, len(items)))

        def work_ahead(awaited: _Job) -> None:
            while awaited.result is None and (place := next(ahead, None)):
                try:
                    if job := jobs.get(place):
                        job.run(work, items[place], wait=False)
                except Exception:
                    return  # It fails again in its turn.

        wait_for_helper = in_background(lambda: work_ahead(_Job())) if helper else None
        try:
            for place, item in enumerate(items):
                job = jobs.pop(place)
                job.run(work, item, wait=False)
                work_ahead(job)
                job.run(work, item, wait=True)
                self._jobs.pop(item, None)
                yield job.result
        finally:
            jobs.clear()
            for item in items:
                self._jobs.pop(item, None)
            if wait_for_helper:
                wait_for_helper()
