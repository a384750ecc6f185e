"""Patterns that choose functions by name."""

from __future__ import annotations

import re

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Callable, Collection, NamedTuple
from profdata._base.text import to_bytes
from profdata._core.name_matching import matching
from profdata._core.posix_regex import Regex, compile_posix
from profdata._native.md5 import name_hash


class NamePattern(NamedTuple):
    """A pattern as the user wrote it, and compiled."""

    text: str
    expression: re.Pattern[bytes] | Regex
    decimal_hash: bytes | None = None

    def matches(self, name: bytes) -> bool:
        """Whether the pattern matches this spelling of a name."""
        return bool(self.expression.search(name)) or name == self.decimal_hash

    def found_in(self, names: Collection[bytes], warn: Warn) -> set[bytes]:
        """The names that it matches, by the rule of `name_matching`."""
        found = matching(names, self.matches)
        # `for_hashes` has given its own warning.
        if not found and not (names and all(name.isdigit() for name in names)):
            warn(Diagnostic("no-match", f"the pattern '{self.text}' matches no function"))
        return found

    def for_hashes(self, titles: list[bytes], warn: Warn) -> NamePattern:
        """Also match the decimal hash of the pattern itself, taken as a whole name."""
        widened = self._replace(decimal_hash=b"%d" % name_hash(to_bytes(self.text)))
        if not any(map(widened.matches, titles)):
            message = f"'{self.text}' matches nothing, and the profile has only hashes of names"
            hint = "give one whole name, or match hashes in decimal"
            warn(Diagnostic("hashed-names", message, hint=hint))
        return widened


def name_pattern(text: str, warn: Warn) -> NamePattern:
    """A POSIX extended regular expression, unless it starts with `?` as MSVC's names do."""
    if text.startswith("?"):
        return NamePattern(text, re.compile(re.escape(to_bytes(text))))
    try:
        expression = compile_posix(to_bytes(text))
    except ValueError as cause:
        hint = "patterns are POSIX extended regular expressions"
        raise error("bad-pattern", f"{cause}: '{text}'", hint=hint) from None
    if foreign := set(re.findall(r"\\(.)", text)) & set("bdswBDSW"):
        message = f"in '{text}', \\{min(foreign)} is just the letter {min(foreign)}"
        hint = "POSIX patterns have [[:digit:]], [[:alnum:]_], [[:space:]], [[:<:]] and [[:>:]]"
        warn(Diagnostic("literal-escape", message, hint=hint))
    return NamePattern(text, expression)


class NameFilter(NamedTuple):
    """The patterns of `--function` and `--no-function`. A name that matches both is dropped."""

    keep: NamePattern | None = None
    drop: NamePattern | None = None
    on_filtered: Callable[[int, int], None] = lambda dropped, functions: None
    """Is told how many functions were dropped, and of how many."""

    @property
    def is_set(self) -> bool:
        """Whether there is any pattern."""
        return bool(self.keep or self.drop)

    def passing(self, names: Collection[bytes], warn: Warn) -> set[bytes]:
        """The names that are kept. A pattern that matches none of them is a warning."""
        kept = self.keep.found_in(names, warn) if self.keep else set(names)
        return kept - self.drop.found_in(names, warn) if self.drop else kept


def warn_of_idle_remapping(warn: Warn) -> None:
    """Warn that none of a remapping file's old names is in the profile."""
    warn(Diagnostic("no-match", "the remapping file renames nothing: the profile has none of it"))
