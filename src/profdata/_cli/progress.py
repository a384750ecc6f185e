"""The bar that a long merge shows on a terminal."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from threading import Event, Lock

from profdata._base import optional
from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import Sequence
from profdata._base.workers import start_timer
from profdata._io.inputs import Input

_DELAY_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_LAYOUT = "{percentage:3.0f}%|{bar}| {desc}, {n_fmt}B/{total_fmt}B, {remaining} left"
_LAYOUT_WITHOUT_TOTAL = "{desc}, {elapsed}"


class Progress:
    """Draws from a thread of its own, so that one slow input does not hold it back."""

    def __init__(self, inputs: Sequence[Input], warn: Warn) -> None:
        self._warn = warn
        self._files = len(inputs)
        self._bytes = sum(each.size for each in inputs)
        self._files_done = self._bytes_done = 0
        self._start = time.monotonic()
        self._lock = Lock()
        self._closed = Event()
        self._wait_for_painter = start_timer(self._paint)

    def advance(self, files: int, size: int, found: int) -> None:
        """Count the files and bytes just done. `found` more files turned up in an archive."""
        with self._lock:
            self._files_done += files
            self._bytes_done += size
            self._files += found

    def warn(self, warning: Diagnostic) -> None:
        """Warnings come once all is read, and the bar makes way for them."""
        self.close()
        self._warn(warning)

    def close(self) -> None:
        """Erase the bar, and wait until its thread has ended."""
        self._closed.set()
        self._wait_for_painter()

    def _paint(self) -> None:
        if self._closed.wait(_DELAY_SECONDS):
            return
        # A terminal that has gone away is no reason to spoil the merge.
        with suppress(OSError):
            while True:
                width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
                _overwrite(self._line(width).ljust(width))
                if self._closed.wait(_REDRAW_SECONDS):
                    break
            _overwrite(" " * width + "\r")

    def _line(self, width: int) -> str:
        return optional.tqdm.tqdm.format_meter(
            self._bytes_done,
            self._bytes,
            time.monotonic() - self._start,
            ncols=width,
            prefix=f"{self._files_done:,}/{self._files:,} files",
            ascii=not sys.stderr.encoding.lower().startswith("utf"),
            unit_scale=True,
            bar_format=_LAYOUT if self._bytes else _LAYOUT_WITHOUT_TOTAL,
        )


def _overwrite(line: str) -> None:
    print(f"\r{line}", end="", file=sys.stderr, flush=True)
