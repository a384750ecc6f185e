"""The three places where a label block is invisible to LLVM, as docs/labels.md specifies them.

Each is made from a file's content. `documents` gives the JSON that it holds, or raises ValueError
with the damage; `rewritten` gives the parts of the file with that replaced, or removed for None.
"""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import TYPE_CHECKING, Iterator
from profdata._core.family import Parts
from profdata._core.uleb import encode_numbers

if TYPE_CHECKING:
    from typing import TypeAlias

_OPENING = b"<profdata-labels>"
_CLOSING = b"</profdata-labels>"
_DIGITS = 8
_FOOTER_SIZE = 2 * _DIGITS + len(_CLOSING)
_TEXT_MARK = b"# profdata labels "
_FIRST_LINE = _TEXT_MARK + b"begin"
_LAST_LINE = _TEXT_MARK + b"end"
_WINDOW = 1 << 18


def _framed(document: bytes) -> bytes:
    checksum = optional.zlib.crc32(document)
    return b"%b%b%08x%08x%b" % (_OPENING, document, checksum, len(document), _CLOSING)


def _unframed(block: bytes) -> list[bytes]:
    if not block:
        return []
    if not block.endswith(_CLOSING):
        raise ValueError("its end is missing")
    document = block[len(_OPENING) : -_FOOTER_SIZE]
    if block != _framed(document):
        raise ValueError("it does not match its checksum")
    return [document]


class Trailer:
    """A block at the end of a file, after the last byte that LLVM's readers look at."""

    def __init__(self, content: memoryview, start: int) -> None:
        self._content = content
        self._start = start

    def documents(self) -> list[bytes]:
        return _unframed(bytes(self._content[self._start :]))

    def rewritten(self, document: bytes | None) -> Parts:
        return [self._content[: self._start], _framed(document) if document else b""]


def whole_trailer(content: memoryview) -> Trailer | None:
    """The block that the end of the file points to. This needs no knowledge of the profile."""
    if content[-len(_CLOSING) :] != _CLOSING:
        return None
    digits = bytes(content[-_FOOTER_SIZE + _DIGITS : -len(_CLOSING)])
    if not digits or digits.strip(b"0123456789abcdef"):
        return None
    start = len(content) - _FOOTER_SIZE - int(digits, 16) - len(_OPENING)
    is_there = start > 0 and content[start : start + len(_OPENING)] == _OPENING
    return Trailer(content, start) if is_there else None


def trailer_after(content: memoryview, end: int) -> Trailer:
    """What is left of a damaged block, or the empty place for a new one. Other bytes stay."""
    tail = bytes(content[end:])
    if _OPENING in tail:
        return Trailer(content, end + tail.index(_OPENING))
    if tail.endswith(_CLOSING) or _OPENING.startswith(tail):
        return Trailer(content, end)
    return Trailer(content, len(content))


class SpareName:
    """The last string of a Binary sample profile's name table, which no record refers to."""

    def __init__(self, content: memoryview, table: tuple[int, int, int, int]) -> None:
        self._content = content
        self._count_offset, count, self._first, self._end = table
        last = bytes(content[self._first : self._end - 1]).rpartition(b"\0")[2]
        self._block = last if last.startswith(_OPENING) or last.endswith(_CLOSING) else b""
        self._names = count - bool(self._block)

    def documents(self) -> list[bytes]:
        return _unframed(self._block)

    def rewritten(self, document: bytes | None) -> Parts:
        names_end = self._end - (len(self._block) + 1 if self._block else 0)
        return [
            self._content[: self._count_offset],
            encode_numbers(self._names + bool(document)),
            self._content[self._first : names_end],
            _framed(_without_single_bit_bytes(document)) + b"\0" if document else b"",
            self._content[self._end :],
        ]


def _without_single_bit_bytes(document: bytes) -> bytes:
    """Escape the space and `@`, which have only one bit set.

    If that bit were damaged, the NUL would end the name early, and readers would take the rest of
    the block for a function.
    """
    return document.replace(b" ", rb"\u0020").replace(b"@", rb"\u0040")


class Comments:
    """A block in comment lines of a text profile. Files joined with `cat` have several."""

    def __init__(self, content: memoryview) -> None:
        self._content = content
        self._lines = list(_block_lines(bytes(content))) if _mentions_labels(content) else []

    def documents(self) -> list[bytes]:
        documents = []
        inside: list[bytes] | None = None
        for _, _, line in self._lines:
            if line == _FIRST_LINE and inside is None:
                inside = []
            elif line == _FIRST_LINE:
                break
            elif inside is None:
                raise ValueError("its first line is missing")
            elif line == _LAST_LINE:
                documents.append(b"\n".join(inside))
                inside = None
            else:
                inside.append(line[1:])
        if inside is not None:
            raise ValueError("its last line is missing")
        return documents

    def rewritten(self, document: bytes | None) -> Parts:
        parts: Parts = [b"%b\n# %b\n%b\n" % (_FIRST_LINE, document, _LAST_LINE)] if document else []
        kept = 0
        for start, end, _ in self._lines:
            parts.append(self._content[kept:start])
            kept = end
        return [*parts, self._content[kept:]]


def _mentions_labels(content: memoryview) -> bool:
    """A view cannot be searched, and a large file is not worth copying whole."""
    return any(
        _TEXT_MARK in bytes(content[start : start + _WINDOW + len(_TEXT_MARK)])
        for start in range(0, len(content), _WINDOW)
    )


_Line: TypeAlias = tuple[int, int, bytes]
"""Where it starts and ends, and its text without the blanks around it."""


def _block_lines(text: bytes) -> Iterator[_Line]:
    """The lines of each label block.

    If a block lacks its first or its last line, only the other of the two is given. The comments
    beside it may be the user's own, and an edit must not remove them.
    """
    position = 0
    while (found := text.find(_TEXT_MARK, position)) >= 0:
        line = _line_at(text, text.rfind(b"\n", 0, found) + 1)
        lines = [line, *_rest_of_block(text, line[1])] if line[2] == _FIRST_LINE else [line]
        if line[2] in (_FIRST_LINE, _LAST_LINE):
            yield from lines
        position = lines[-1][1]


def _rest_of_block(text: bytes, position: int) -> list[_Line]:
    lines = []
    while position < len(text):
        lines.append(_line_at(text, position))
        _, position, line = lines[-1]
        if line == _LAST_LINE:
            return lines
        if line == _FIRST_LINE or line[:1] not in b"#":
            break
    return []


def _line_at(text: bytes, start: int) -> _Line:
    end = text.find(b"\n", start) + 1 or len(text)
    return start, end, text[start:end].strip()
