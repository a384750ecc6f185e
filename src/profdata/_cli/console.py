"""Puts diagnostics on standard error, and reports where the user asked for them."""

from __future__ import annotations

import sys

from profdata._base.diagnostics import Diagnostic
from profdata._base.hints import Callable, Iterable
from profdata._base.text import counted, printable, to_bytes, to_text
from profdata._cli.options.records import Arguments
from profdata._io import names
from profdata._io.names import without_secret_words
from profdata._io.output import Output
from profdata._io.output import is_terminal as is_terminal
from profdata._io.streams import unbuffered, write_whole
from profdata._pipeline.families import noun_of

ReportPart = bytes | memoryview | Callable[[Callable[[bytes | memoryview], None]], None]
"""Text, or a function that passes text to its argument in pieces that end with a whole line."""

_SHOWN_PER_CODE = 10
# llvm-profdata prints these without "warning:", and scripts look for them so.
_BARE_CODES = ("counter-overflow", "record-mismatch")


class Console:
    """Standard error. Each hint is printed once, and only the first warnings of each code."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}
        self._hints: set[str] = set()

    def warn(self, warning: Diagnostic) -> None:
        """Print a warning, unless ten with its code have been printed."""
        self._seen[warning.code] = self._seen.get(warning.code, 0) + 1
        if self._seen[warning.code] <= _SHOWN_PER_CODE:
            self._print("" if warning.code in _BARE_CODES else "warning: ", warning)

    def note(self, remark: Diagnostic) -> None:
        """Print a remark about something that may be intended, such as a missing first stage."""
        self._print("note: ", remark)

    def warn_of_idle_options(self, arguments: Arguments, *families: str) -> None:
        """Warn of each option that is for another family, or lacks an option that it needs."""
        given = {option.name for option in arguments.given}
        for option in dict.fromkeys(arguments.given):
            if option.family and set(option.family.split()).isdisjoint(families):
                self.warn_of_idle(option.name, f"on {noun_of(families[0])}")
            elif option.needs and given.isdisjoint(needed := option.needs.split()):
                self.warn_of_idle(option.name, "without --" + " or --".join(needed))

    def warn_of_idle(self, option: str, circumstance: str) -> None:
        """Warn that an option has no effect, in a circumstance such as "with --text"."""
        self.warn(Diagnostic("idle-option", f"--{option} has no effect {circumstance}"))

    def fail(self, problem: Diagnostic) -> None:
        """Print the error that ends the command."""
        self.close()
        self._print("error: ", problem)

    def close(self) -> None:
        """Say how many warnings were held back."""
        for code, count in self._seen.items():
            if count > _SHOWN_PER_CODE:
                more = counted(count - _SHOWN_PER_CODE, "more warning")
                self.say(f"warning: {more} of this kind, {count:,} in all [{code}]")
        self._seen.clear()

    def say(self, line: str) -> None:
        """Print one line, without controls that could drive a terminal or a URL's secrets."""
        text = printable(without_secret_words(line)) + "\n"
        try:
            stream = unbuffered(sys.stderr)
            # A redirected stream of Windows has a code page that lacks most characters.
            encoding = "utf-8" if names.WINDOWS else sys.stderr.encoding
            sys.stderr.flush()
            write_whole(stream, text.encode(encoding, "backslashreplace"))
        except OSError:
            return  # A closed, full or abandoned log must not cost the merge.

    def _print(self, prefix: str, diagnostic: Diagnostic) -> None:
        self.say(f"{prefix}{diagnostic} [{diagnostic.code}]")
        if diagnostic.hint and diagnostic.hint not in self._hints:
            self._hints.add(diagnostic.hint)
            self.say(f"note: {diagnostic.hint}")


def write_report(output: str, *parts: ReportPart) -> None:
    """Write a report. Control characters are escaped for a terminal, and otherwise kept."""
    write_report_pieces(output, parts)


def write_report_pieces(output: str, parts: Iterable[ReportPart]) -> None:
    """As `write_report`, for a report that is made while it is written."""
    to_terminal = is_terminal(output)
    with Output(output) as file:

        def write(text: bytes | memoryview) -> None:
            file.write(_escaped(text) if to_terminal else text)

        for part in parts:
            if callable(part):
                part(write)
            else:
                write(part)


def _escaped(text: bytes | memoryview) -> bytes:
    lines = to_text(bytes(text)).replace("\r\n", "\n").split("\n")
    return to_bytes("\n".join("\t".join(map(printable, line.split("\t"))) for line in lines))
