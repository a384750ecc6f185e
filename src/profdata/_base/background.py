"""Runs one job on a second core. `concurrent.futures` takes longer to import than most save."""

from __future__ import annotations

from collections.abc import Callable

from profdata._base.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from typing import TypeVar

    _Result = TypeVar("_Result")


def in_background(job: Callable[[], _Result]) -> Callable[[], _Result]:
    """Start the job. The returned function waits for it, and gives its result or its exception."""
    from threading import Thread

    results: list[_Result] = []
    failures: list[BaseException] = []

    def run() -> None:
        try:
            results.append(job())
        except BaseException as failure:
            failures.append(failure)

    thread = Thread(target=run, daemon=True)
    thread.start()

    def wait() -> _Result:
        thread.join()
        if failures:
            raise failures[0]
        return results[0]

    return wait
