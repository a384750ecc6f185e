"""What only the owner of a process may touch: the collector, signals, the heap and the exit.

The library does none of this. `__main__.py` has already stopped the collector.
"""

from __future__ import annotations

import _signal as signal  # The public module adds only enums, and a tenth to the start-up.
import gc
import os
import sys

from profdata._base import optional, thresholds
from profdata._base.hints import TYPE_CHECKING, Sequence
from profdata._base.workers import Workers, start_timer
from profdata._io.inputs import size_of_first
from profdata._io.mapped import allow_mapping
from profdata._io.output import remove_unfinished
from profdata._native import heap

if TYPE_CHECKING:
    from typing import NoReturn

    from profdata._instr.formats import layouts
    from profdata._sample.formats import detect
else:
    detect = optional.later("profdata._sample.formats.detect")
    layouts = optional.later("profdata._instr.formats.layouts")

INTERRUPTED = 128 + signal.SIGINT
"""The status after Ctrl-C."""

# These cannot be caught, do not end a process, are ignored by Python, or mean that it has crashed.
_SIGNALS_LEFT_ALONE = (
    *("SIGKILL", "SIGSTOP", "SIGCHLD", "SIGCONT", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG"),
    *("SIGWINCH", "SIGINFO", "SIGPIPE", "SIGXFSZ", "SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL"),
    *("SIGTRAP", "SIGSYS"),
)
# STATUS_CONTROL_C_EXIT, by which the shells of Windows know that a program was interrupted.
_WINDOWS_INTERRUPTED = 0xC000013A - 2**32
# The standard handles of Windows by descriptor, and ENABLE_VIRTUAL_TERMINAL_PROCESSING.
_WINDOWS_HANDLES = {1: -11, 2: -12}
_WINDOWS_ESCAPES = 4

# About what another core can fault in during the imports.
_MOST_FAULTED_AHEAD = 24 << 20
_MOST_OF_LONG_JOB = 36 << 20
_MOST_WITHOUT_NAMES = 10 << 20
_HEAP_PER_INPUT_BYTE = 10

_prepared: list[bool] = []
_received: list[int] = []


def prepare() -> None:
    """Set the process up. From here on, a signal that would end it unwinds it, as Ctrl-C does."""
    _prepared.append(True)
    heap.use_huge_pages()
    _allow_escape_sequences()
    left_alone = {getattr(signal, name, 0) for name in _SIGNALS_LEFT_ALONE}
    for number in signal.valid_signals() - left_alone:
        # What the caller ignores stays ignored, as `nohup` expects.
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, _unwind)


def _allow_escape_sequences() -> None:
    """The classic console of Windows prints the codes for colours as text, until it is asked."""
    if sys.platform == "win32":
        for descriptor in filter(os.isatty, _WINDOWS_HANDLES):
            ctypes = optional.ctypes
            system, mode = ctypes.windll.kernel32, ctypes.c_ulong()
            handle = ctypes.c_void_p(system.GetStdHandle(_WINDOWS_HANDLES[descriptor]))
            if system.GetConsoleMode(handle, ctypes.byref(mode)):
                system.SetConsoleMode(handle, mode.value | _WINDOWS_ESCAPES)


def _unwind(number: int, frame: object) -> NoReturn:
    _received.append(number)
    if len(_received) > 1:
        leave(INTERRUPTED)
    raise KeyboardInterrupt


def expect_inputs(
    names: Sequence[str], threads: int = 0, most: int = _MOST_FAULTED_AHEAD, *, is_long: bool = True
) -> None:
    """Have an idle core make ready the memory that so large an input is about to need.

    That saves up to a tenth of a short job, whose imports and first input use only one core.
    A long job has several inputs, and two threads that each hold one, so it gets twice the memory.
    It also finds out whether huge pages are slow to get, which can double its time.
    """
    if not _prepared:
        return
    size = min(_HEAP_PER_INPUT_BYTE * size_of_first(names), most)
    if size >= thresholds.HEAP_FAULTED_AHEAD_BYTES and Workers(threads).count > 1:
        size = min(2 * size, _MOST_OF_LONG_JOB) if is_long else size
        start_timer(lambda: heap.fault_in(size, is_long))


def expect_profiles(
    names: Sequence[str], threads: int = 0, *, keeps_names: bool = True, is_long: bool = False
) -> None:
    """As `expect_inputs`, in a command that writes nothing while it reads these profiles."""
    most = _MOST_FAULTED_AHEAD if keeps_names else _MOST_WITHOUT_NAMES
    expect_inputs(names, threads, most, is_long=is_long)
    if _prepared:
        allow_mapping(lambda: layouts.INDEXED_MAGIC.to_bytes(8, "little"))
        allow_mapping(lambda: detect.MAGICS["extbinary"])


def collect_cycles() -> None:
    """Turn the collector on, for a library that makes reference cycles, as Dask does."""
    gc.enable()


def leave(status: int) -> NoReturn:
    """Exit at once. The output must have been flushed.

    Taking the interpreter apart would cost a small merge a tenth more. After a signal the process
    dies of that signal, because only then does a calling script stop too.
    """
    if _received:
        remove_unfinished()
        if os.name == "nt":
            os._exit(_WINDOWS_INTERRUPTED)
        signal.signal(_received[0], signal.SIG_DFL)
        signal.raise_signal(_received[0])
        # The first process of a container is immune to its own signals.
        status = 128 + _received[0]
    os._exit(status)
