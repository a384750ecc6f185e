"""Takes the values of a YAML text in their order, and names the line of any that does not fit.

A large profile would take many times its size as one Python object, so this works on the parser's
events.
"""

from __future__ import annotations

import yaml

from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import Collection, Iterator
from profdata._memprof.formats.errors import malformed

_NULLS = ("", "~", "null", "Null", "NULL")
# `parseBool` of LLVM's YAMLParser.cpp.
_TRUTH = {
    spelling: value
    for value, words in ((True, "y yes on true"), (False, "n no off false"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_BASES = {"0x": 16, "0b": 2, "0o": 8}
_LONGEST_NUMBER = 80


class YamlEvents:
    """Each method takes one value. Those that iterate leave the values inside to their caller."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._events: Iterator[yaml.Event] = yaml.parse(content, yaml.CBaseLoader)
        self._advance()

    @property
    def line(self) -> int:
        """Of the next value."""
        mark = self._next.start_mark
        return mark.line + 1 if mark else 1

    @property
    def is_list(self) -> bool:
        """Whether the next value is a list."""
        return isinstance(self._next, yaml.SequenceStartEvent)

    def documents(self) -> Iterator[None]:
        self._advance()
        while self._take(yaml.DocumentStartEvent):
            yield
            self._advance()

    def items(self) -> Iterator[None]:
        """Nothing at all counts as an empty list."""
        if self._open(yaml.SequenceStartEvent, "a list"):
            while not self._take(yaml.SequenceEndEvent):
                yield

    def keys(self, required: Collection[str], optional: Collection[str] = ()) -> Iterator[str]:
        """Nothing at all counts as an empty mapping."""
        line = self.line
        seen: list[str] = []
        if self._open(yaml.MappingStartEvent, "keys with values"):
            while not self._take(yaml.MappingEndEvent):
                key_line, key = self.line, self.text()
                if key not in required and key not in optional:
                    raise malformed(f"unknown key '{key[:80]}'", line=key_line)
                if key in seen:
                    raise malformed(f"the key '{key}' is repeated", line=key_line)
                seen.append(key)
                yield key
        for key in required:
            if key not in seen:
                raise malformed(f"missing required key '{key}'", line=line)

    def text(self) -> str:
        """Take the next value, which must be a scalar."""
        event = self._next
        if not isinstance(event, yaml.ScalarEvent):
            raise self._unexpected("a single value")
        self._advance()
        return event.value

    def number(self, width: int) -> int:
        """A whole number that fits in `width` bytes."""
        line = self.line
        return parse_number(self.text(), width, line)

    def truth(self) -> bool:
        """Take the next value, which must be true or false."""
        line, text = self.line, self.text()
        if text not in _TRUTH:
            raise malformed(f"expected true or false, not '{text[:80]}'", line=line)
        return _TRUTH[text]

    def _open(self, start: type[yaml.Event], what: str) -> bool:
        if self._take(start):
            return True
        if isinstance(self._next, yaml.ScalarEvent) and self._next.value in _NULLS:
            self._advance()
            return False
        raise self._unexpected(what)

    def _take(self, kind: type[yaml.Event]) -> bool:
        if not isinstance(self._next, kind):
            return False
        self._advance()
        return True

    def _unexpected(self, what: str) -> ProfileError:
        found = ", not an alias" if isinstance(self._next, yaml.AliasEvent) else ""
        return malformed(f"expected {what}{found}", line=self.line)

    def _advance(self) -> None:
        try:
            self._next = next(self._events)
        except yaml.MarkedYAMLError as problem:
            line = problem.problem_mark.line + 1 if problem.problem_mark else None
            raise malformed(f"the YAML is not valid: {problem.problem}", line=line) from None
        except yaml.reader.ReaderError as problem:
            line = self._content.count(b"\n", 0, problem.position) + 1
            message = f"the YAML is not UTF-8 text: {problem.reason}"
            raise error("not-utf8", message, line=line) from None
        except UnicodeDecodeError:
            raise error("not-utf8", "the YAML is not UTF-8 text", line=self.line) from None


def parse_number(text: str, width: int, line: int) -> int:
    """As LLVM's `getAsUnsignedInteger`, to which a leading 0 means octal."""
    base = _BASES.get(text[:2].lower(), 8 if text.startswith("0") else 10)
    try:
        if not (text.isascii() and text.isalnum() and len(text) <= _LONGEST_NUMBER):
            raise ValueError(text)
        number = int(text, base)
    except ValueError:
        raise malformed(f"expected a whole number, not '{text[:80]}'", line=line) from None
    if number >> 8 * width:
        raise malformed(f"{text} does not fit in {8 * width} bits", line=line)
    return number
