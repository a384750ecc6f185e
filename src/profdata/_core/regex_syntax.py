"""Parses a POSIX extended regular expression, in LLVM's dialect, into a tree."""

from __future__ import annotations

import re

from profdata._base.hints import NamedTuple

_CLASSES = {
    b"alnum": b"0-9A-Za-z",
    b"alpha": b"A-Za-z",
    b"blank": rb" \t",
    b"cntrl": rb"\x00-\x1f\x7f",
    b"digit": b"0-9",
    b"graph": b"!-~",
    b"lower": b"a-z",
    b"print": b" -~",
    b"punct": rb"!-/:-@\[-`{-~",
    b"space": rb" \t-\r",
    b"upper": b"A-Z",
    b"xdigit": b"0-9A-Fa-f",
}
_MOST_REPEATS = 255
_MOST_NESTING = 50
_BAD_REPEAT = "repetition-operator operand invalid"


class Node(NamedTuple):
    """A part of a pattern."""

    kind: str
    """One of "byte", "anchor", "reference", "sequence", "choice" and "repeat"."""
    source: bytes
    """The same in the syntax of Python's `re`."""
    children: tuple[Node, ...] = ()
    least: int = 1
    most: int | None = 1
    """How often a repeat may match its child. None is no limit."""


START = Node("anchor", rb"\A")
"""Matches before the first byte."""
END = Node("anchor", rb"\Z")
"""Matches after the last byte."""
WORD_START = Node("anchor", rb"\b(?=\w)")
"""Matches before a word."""
WORD_END = Node("anchor", rb"\b(?<=\w)")
"""Matches after a word."""
_FIXED_ATOMS = {
    b".": Node("byte", b"."),
    b"^": START,
    b"$": END,
    b"[[:<:]]": WORD_START,
    b"[[:>:]]": WORD_END,
}
_SIMPLE_REPEATS = {b"*": (0, None), b"+": (1, None), b"?": (0, 1)}


def parse(pattern: bytes) -> Node:
    """The pattern's tree. A bad pattern raises ValueError, in LLVM's words."""
    return _Parser(pattern).whole()


def _joined(kind: str, separator: bytes, children: list[Node]) -> Node:
    return Node(kind, separator.join(child.source for child in children), tuple(children))


class _Parser:
    def __init__(self, pattern: bytes) -> None:
        self._rest = pattern
        self._groups = 0
        self._open_groups: list[int] = []

    def _take(self, expected: bytes) -> re.Match[bytes] | None:
        found = re.match(expected, self._rest, re.DOTALL)
        if found:
            self._rest = self._rest[found.end() :]
        return found

    def whole(self) -> Node:
        tree = self._alternatives()
        if self._rest:
            raise ValueError("parentheses not balanced")
        return tree

    def _alternatives(self) -> Node:
        branches = [self._branch()]
        while self._take(rb"\|"):
            branches.append(self._branch())
        return _joined("choice", b"|", branches)

    def _branch(self) -> Node:
        pieces = []
        while self._rest[:1] not in (b"", b"|", b")"):
            pieces.append(self._piece())
        if not pieces:
            unopened = self._rest.startswith(b")") and not self._open_groups
            raise ValueError("parentheses not balanced" if unopened else "empty (sub)expression")
        # A search tries every start anyway, so this would only make it quadratic.
        if pieces[0].source == b"(?:.)*" and not self._open_groups:
            del pieces[0]
        return _joined("sequence", b"", pieces)

    def _piece(self) -> Node:
        atom = self._atom()
        if not (repeat := self._repeat()):
            return atom
        if atom is START:
            raise ValueError(_BAD_REPEAT)
        source, least, most = repeat
        return Node("repeat", b"(?:%b)%b" % (atom.source, source), (atom,), least, most)

    def _repeat(self) -> tuple[bytes, int, int | None] | None:
        if found := self._take(rb"[*+?]"):
            return found[0], *_SIMPLE_REPEATS[found[0]]
        if not (found := self._take(rb"\{(\d{1,9})(,(\d{1,9})?)?")):
            return None
        least, most = int(found[1]), int(found[3] or found[1])
        if not least <= most <= _MOST_REPEATS:
            raise ValueError("invalid repetition count(s)")
        if not self._take(rb"\}"):
            closed = b"}" in self._rest
            raise ValueError("invalid repetition count(s)" if closed else "braces not balanced")
        return found[0] + b"}", least, None if found[2] == b"," else most

    def _atom(self) -> Node:
        if self._take(rb"[*+?]|\{\d"):
            raise ValueError(_BAD_REPEAT)
        if found := self._take(rb"[.^$]|\[\[:[<>]:\]\]"):
            return _FIXED_ATOMS[found[0]]
        if self._take(rb"\("):
            return self._group()
        if self._take(rb"\["):
            return Node("byte", self._bracket())
        if found := self._take(rb"\\([1-9])|\\g\{(\d{1,2})\}"):
            group = int(found[1] or found[2])
            if not 0 < group <= self._groups or group in self._open_groups:
                raise ValueError("invalid backreference number")
            return Node("reference", rb"(?:\%d)" % group)
        if not (found := self._take(rb"\\(.)|([^\\])")):
            raise ValueError("trailing backslash (\\)")
        return Node("byte", re.escape(found[1] or found[2]))

    def _group(self) -> Node:
        self._groups += 1
        self._open_groups.append(self._groups)
        if len(self._open_groups) > _MOST_NESTING:
            raise ValueError("parentheses nested too deeply")
        inner = Node("sequence", b"") if self._rest[:1] in (b"", b")") else self._alternatives()
        if not self._take(rb"\)"):
            raise ValueError("parentheses not balanced")
        self._open_groups.pop()
        return Node("sequence", b"(%b)" % inner.source, (inner,))

    def _bracket(self) -> bytes:
        """A backslash is ordinary here, and so are `]` and `-` at the start."""
        members = b"^" if self._take(rb"\^") else b""
        if found := self._take(rb"[]-]"):
            members += _literal(found[0])
        while not (found := self._take(rb"(-?)\]")):
            members += self._member()
        return b"[%b%b]" % (members, _literal(found[1]))

    def _member(self) -> bytes:
        if found := self._take(rb"\[:([A-Za-z]*)(:\])?"):
            if not found[2] or found[1] not in _CLASSES:
                raise ValueError("invalid character class")
            return _CLASSES[found[1]]
        if found := self._take(rb"\[=(.)=\]"):
            return _literal(found[1])
        if self._rest.startswith(b"-"):
            raise ValueError("invalid character range")
        first = self._symbol()
        last = self._symbol() if self._take(rb"-(?=[^]])") else first
        if first > last:
            raise ValueError("invalid character range")
        return b"%b-%b" % (_literal(first), _literal(last))

    def _symbol(self) -> bytes:
        if found := self._take(rb"\[\.(.)\.\]|(?!\[[.=])(.)"):
            return found[1] or found[2]
        raise ValueError(
            "invalid collating element" if self._rest else "brackets ([ ]) not balanced"
        )


def _literal(characters: bytes) -> bytes:
    return b"".join(rb"\x%02x" % byte for byte in characters)
