"""What the library says about bad data: one record for errors and warnings alike."""

from __future__ import annotations

from profdata._base.hints import TYPE_CHECKING, Callable

if TYPE_CHECKING:
    from typing import Final


class Diagnostic:
    """A problem and its place. `code` is stable; the wording of `message` and `hint` is not."""

    __slots__ = ("code", "file", "function", "hint", "line", "message", "offset")

    def __init__(
        self,
        code: str,
        message: str,
        *,
        file: str | None = None,
        offset: int | None = None,
        line: int | None = None,
        function: str | None = None,
        hint: str | None = None,
    ) -> None:
        self.code: Final = code
        self.message: Final = message
        self.file: Final = file
        self.offset: Final = offset
        self.line: Final = line
        self.function: Final = function
        self.hint: Final = hint

    def __str__(self) -> str:
        # LLVM's `FILE: FUNCTION: REASON` comes first, because scripts match on it.
        text = ": ".join(part for part in (self.file, self.function, self.message) if part)
        if self.line is not None:
            return f"{text} (line {self.line})"
        if self.offset is not None:
            return f"{text} (at byte {self.offset})"
        return text

    def __repr__(self) -> str:
        return f"<Diagnostic {self.code}: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Diagnostic) and all(
            getattr(self, field) == getattr(other, field) for field in self.__slots__
        )

    def __hash__(self) -> int:
        return hash((self.code, self.message))


def amended(
    diagnostic: Diagnostic,
    *,
    message: str | None = None,
    file: str | None = None,
    hint: str | None = None,
) -> Diagnostic:
    """A copy with the given fields replaced. A diagnostic itself is never changed."""
    return Diagnostic(
        diagnostic.code,
        diagnostic.message if message is None else message,
        file=diagnostic.file if file is None else file,
        offset=diagnostic.offset,
        line=diagnostic.line,
        function=diagnostic.function,
        hint=diagnostic.hint if hint is None else hint,
    )


class ProfileError(Exception):
    """A profile cannot be read, merged or written. `diagnostic` says where and why."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


Warn = Callable[[Diagnostic], None]
"""Receives each warning. The library never prints one itself."""


def error(
    code: str,
    message: str,
    *,
    file: str | None = None,
    offset: int | None = None,
    line: int | None = None,
    function: str | None = None,
    hint: str | None = None,
) -> ProfileError:
    """The exception to raise. Readers leave `file` to the `InFile` around them."""
    return ProfileError(
        Diagnostic(code, message, file=file, offset=offset, line=line, function=function, hint=hint)
    )


class InFile:
    """The one place where a diagnostic learns its file, unless it names one already.

    with InFile(name, warn) as warn_of_file:
        model = read(content, warn_of_file)
    """

    def __init__(self, file: str, warn: Warn = lambda warning: None) -> None:
        self._file = file
        self._warn = warn

    def __enter__(self) -> Warn:
        return self._warn_of_file

    def __exit__(self, kind: object, problem: BaseException | None, traceback: object) -> None:
        if isinstance(problem, ProfileError) and not problem.diagnostic.file:
            raise ProfileError(amended(problem.diagnostic, file=self._file)) from problem.__cause__

    def _warn_of_file(self, warning: Diagnostic) -> None:
        self._warn(warning if warning.file else amended(warning, file=self._file))


class KernelFault(Exception):
    """A kernel met bad input. The format that called it puts `reason` into words.

    `place` is a byte offset, or a line number in text; `value` is the offending number.
    """

    def __init__(self, reason: str, place: int, value: int) -> None:
        super().__init__(reason, place, value)
        self.reason = reason
        self.place = place
        self.value = value
