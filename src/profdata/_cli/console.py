"""Puts diagnostics on standard error, and reports where the user asked for them."""

from __future__ import annotations

import os
import stat
import sys

from profdata._base.diagnostics import Diagnostic
from profdata._base.text import counted, printable, to_bytes, to_text
from profdata._cli.options.records import Arguments
from profdata._io.storage import STANDARD_STREAM, write_file
from profdata._pipeline.families import noun_of

_SHOWN_PER_CODE = 10
# llvm-profdata prints these without "warning:", and scripts look for them so.
_BARE_CODES = ("counter-overflow", "record-mismatch")


class Console:
    def __init__(self) -> None:
        self._seen: dict[str, int] = {}
        self._hints: set[str] = set()

    def warn(self, warning: Diagnostic) -> None:
        self._seen[warning.code] = self._seen.get(warning.code, 0) + 1
        if self._seen[warning.code] <= _SHOWN_PER_CODE:
            self._print("" if warning.code in _BARE_CODES else "warning: ", warning)

    def note(self, remark: Diagnostic) -> None:
        """For what may well be intended, such as the first of two merges."""
        self._print("note: ", remark)

    def warn_of_idle_options(self, arguments: Arguments, *families: str) -> None:
        """Of those for other families than the profile's, and those that need another."""
        given = {option.name for option in arguments.given}
        for option in dict.fromkeys(arguments.given):
            if option.family and set(option.family.split()).isdisjoint(families):
                self.warn_of_idle(option.name, f"on {noun_of(families[0])}")
            elif option.needs and given.isdisjoint(needed := option.needs.split()):
                self.warn_of_idle(option.name, "without --" + " or --".join(needed))

    def warn_of_idle(self, option: str, circumstance: str) -> None:
        self.warn(Diagnostic("idle-option", f"--{option} has no effect {circumstance}"))

    def fail(self, problem: Diagnostic) -> None:
        self.close()
        self._print("error: ", problem)

    def close(self) -> None:
        for code, count in self._seen.items():
            if count > _SHOWN_PER_CODE:
                more = counted(count - _SHOWN_PER_CODE, "more warning")
                self.say(f"warning: {more} of this kind, {count:,} in all [{code}]")
        self._seen.clear()

    def say(self, line: str) -> None:
        # With standard error closed, `print` would write into the profile on standard output.
        if sys.stderr is None:
            return
        try:
            print(printable(line), file=sys.stderr, flush=True)
        except OSError:
            return  # A full or abandoned log must not cost the merge.

    def _print(self, prefix: str, diagnostic: Diagnostic) -> None:
        self.say(f"{prefix}{diagnostic} [{diagnostic.code}]")
        if diagnostic.hint and diagnostic.hint not in self._hints:
            self._hints.add(diagnostic.hint)
            self.say(f"note: {diagnostic.hint}")


def is_terminal(output: str) -> bool:
    """Under any of its names, such as /dev/stdout and /dev/tty."""
    if output == STANDARD_STREAM:
        return sys.stdout is not None and sys.stdout.isatty()
    try:
        if not stat.S_ISCHR(os.stat(output).st_mode):
            return False
        with open(output, "ab", buffering=0) as device:
            return device.isatty()
    except OSError:
        return False


def write_report(output: str, *parts: bytes | memoryview) -> None:
    """Names reach a file or a pipe unchanged, and a terminal with controls escaped."""
    if is_terminal(output):
        lines = to_text(b"".join(parts)).split("\n")
        fields = ("\t".join(map(printable, line.split("\t"))) for line in lines)
        parts = (to_bytes("\n".join(fields)),)
    write_file(output, *parts)
