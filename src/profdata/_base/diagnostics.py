"""What the library says about bad data: one record for errors and warnings alike."""

from __future__ import annotations

from collections.abc import Callable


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
        self.code = code
        self.message = message
        self.file = file
        self.offset = offset
        self.line = line
        self.function = function
        self.hint = hint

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


class ProfileError(Exception):
    """A profile cannot be read, merged or written. `diagnostic` says where and why."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


Warn = Callable[[Diagnostic], None]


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
    """The exception to raise. Readers leave `file` to whoever opened it."""
    return ProfileError(
        Diagnostic(code, message, file=file, offset=offset, line=line, function=function, hint=hint)
    )


class KernelFault(Exception):
    """A kernel met bad input. The format that called it puts `reason` into words.

    `place` is a byte offset, or a line number in text; `value` is the offending number.
    """

    def __init__(self, reason: str, place: int, value: int) -> None:
        super().__init__(reason, place, value)
        self.reason = reason
        self.place = place
        self.value = value
