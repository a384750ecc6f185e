"""What only the owner of a process may touch: the collector, signals, the heap and the exit.

The library does none of this. docs/performance.md says what each of these gains.
"""

from __future__ import annotations

import _signal as signal  # The public module adds only enums, and a tenth to the start-up.
import gc
import os

from profdata._base.hints import TYPE_CHECKING
from profdata._native import heap

if TYPE_CHECKING:
    from typing import NoReturn

INTERRUPTED = 128 + signal.SIGINT
"""The status after Ctrl-C."""


def prepare() -> None:
    """Before anything else. A request to terminate then unwinds, so no temporary file stays."""
    gc.disable()
    heap.use_huge_pages()
    signal.signal(signal.SIGTERM, _terminate)


def _terminate(number: int, frame: object) -> NoReturn:
    raise SystemExit(128 + number)


def collect_cycles() -> None:
    """For libraries that make reference cycles, as Dask does. Our own code makes few."""
    gc.enable()


def give_back_holes() -> None:
    """Before an allocation that is larger than any hole, so that it does not add to the peak."""
    heap.give_back_holes()


def give_back_memory() -> None:
    """Before a large file is written, so that the system has pages at hand for its cache."""
    heap.give_back()


def leave(status: int) -> NoReturn:
    """All output is flushed. Taking the interpreter apart would cost a small merge a tenth more."""
    os._exit(status)
