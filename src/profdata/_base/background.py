"""Runs one job on a second core. `threading` takes longer to import than many such jobs save."""

from __future__ import annotations

from _thread import allocate_lock, start_new_thread
from collections.abc import Callable

from profdata._base.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import TypeVar

    _Result = TypeVar("_Result")


def in_background(job: Callable[[], _Result]) -> Callable[[], _Result]:
    """Start the job. The returned function waits for it, and gives its result or its exception."""
    results: list[_Result] = []
    failures: list[BaseException] = []
    running = allocate_lock()

    def run() -> None:
        try:
            results.append(job())
        except BaseException as failure:
            failures.append(failure)
        finally:
            running.release()

    def wait() -> _Result:
        with running:
            if failures:
                raise failures[0]
            return results[0]

    running.acquire()
    try:
        start_new_thread(run, ())
    except RuntimeError:  # A limit on threads or memory; the job needs only more time here.
        run()
    return wait
