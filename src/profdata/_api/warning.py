"""How warnings reach a caller of the public functions."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeAlias

from profdata._api.wording import in_python_terms
from profdata._base.diagnostics import Diagnostic, ProfileError, Warn

OnWarning: TypeAlias = Callable[[Diagnostic], object] | None
"""Takes each warning. With None, warnings go to Python's `warnings` module."""

_NOTES = 10


class ProfileWarning(UserWarning):
    """The category of every warning about a profile. `diagnostic` says where and why."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


@contextmanager
def python_caller(on_warning: OnWarning) -> Iterator[Warn]:
    """Surrounds each public function. Its warnings and errors then name arguments, not flags."""
    if on_warning is not None and not callable(on_warning):
        raise TypeError(f"on_warning must be callable, not {type(on_warning).__name__}")

    def warn(diagnostic: Diagnostic) -> None:
        (_issue if on_warning is None else on_warning)(in_python_terms(diagnostic))

    try:
        yield warn
    except ProfileError as problem:
        reworded = ProfileError(in_python_terms(problem.diagnostic))
        for note in getattr(problem, "__notes__", ()):
            reworded.add_note(note)
        raise reworded.with_traceback(problem.__traceback__) from problem.__cause__


@contextmanager
def noted_on_failure(warn: Warn) -> Iterator[Warn]:
    """The causes of a failed merge are warnings, which a traceback alone would not show."""
    notes: list[str] = []

    def noting(diagnostic: Diagnostic) -> None:
        if len(notes) < _NOTES:
            notes.append(str(diagnostic))
        warn(diagnostic)

    try:
        yield noting
    except ProfileError as problem:
        for note in notes:
            problem.add_note(note)
        raise


def _issue(diagnostic: Diagnostic) -> None:
    """The warning points at the caller's line, however deep the step that gave it."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("profdata."):
        frame = frame.f_back
        level += 1
    warnings.warn(ProfileWarning(diagnostic), stacklevel=level)
