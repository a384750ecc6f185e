"""Words that come from a response file (`@FILE`) or from an environment variable."""

from __future__ import annotations

import os

from profdata._base import optional
from profdata._base.hints import Iterable, Iterator
from profdata._cli.syntax import UsageError
from profdata._io import names
from profdata._io.contents import read_text

_BLANKS = " \t\r\n"
_BLANKS_TO_SPACE = str.maketrans(_BLANKS, " " * len(_BLANKS))
_MOST_NESTED = 100


def with_response_files(words: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """Each `@FILE` replaced by the words in FILE. One that names no file is an ordinary word."""
    for word in words:
        path = word[1:]
        if not (word.startswith("@") and os.path.exists(path)):
            yield word
        elif os.path.realpath(path) in within:
            raise UsageError(f"recursive expansion of: '{path}'")
        elif len(within) == _MOST_NESTED:
            raise UsageError(f"response files are nested more than {_MOST_NESTED} deep: '{path}'")
        else:
            inner = split_words(read_text(path), path)
            yield from with_response_files(inner, (*within, os.path.realpath(path)))


def split_words(text: str, source: str) -> list[str]:
    """The words in the text, by this system's quoting rules, as in LLVM. It has no comments."""
    if not any(special in text for special in "\\'\""):
        return [word for word in text.translate(_BLANKS_TO_SPACE).split(" ") if word]
    try:
        return _windows_words(text) if names.WINDOWS else _gnu_words(text)
    except ValueError as cause:
        raise UsageError(f"{source}: {cause}") from None


def _gnu_words(text: str) -> list[str]:
    """Either kind of quote groups, and a backslash escapes the next character."""
    lexer = optional.shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escapedquotes = lexer.quotes
    return list(lexer)


def _windows_words(text: str) -> list[str]:
    """The rules of Microsoft's C library: backslashes are ordinary unless a `"` follows them.

    There each pair is one backslash, and one that is left over makes the `"` an ordinary one.
    So does a second `"` inside quotes.
    """
    words: list[str] = []
    word: str | None = None
    is_quoted = has_just_closed = False
    backslashes = 0
    for character in f"{text} ":
        was_closed, has_just_closed = has_just_closed, False
        if character in _BLANKS and not is_quoted:
            if word is not None:
                words.append(word)
            word = None
        elif character != '"':
            word = (word or "") + character
        else:
            word = word or ""
            word = word[: len(word) - (backslashes + 1) // 2]
            if backslashes % 2 or was_closed:
                word += '"'
            if not backslashes % 2:
                is_quoted, has_just_closed = not is_quoted, is_quoted
        backslashes = backslashes + 1 if character == "\\" else 0
    if is_quoted:
        raise ValueError("No closing quotation")
    return words
