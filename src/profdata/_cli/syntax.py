"""LLVM's option syntax, which no general parser reads correctly.

One dash is the same as two, nothing is abbreviated or glued, a flag takes a value only after `=`,
the last of a repeated option wins, and `@FILE` stands for the words in FILE.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from profdata._base.hints import TYPE_CHECKING, NamedTuple
from profdata._io.storage import read_text

if TYPE_CHECKING:
    from typing import Any

_TRUTH = dict.fromkeys(("", "true", "True", "TRUE", "1"), True)
_TRUTH |= dict.fromkeys(("false", "False", "FALSE", "0"), False)


class UsageError(Exception):
    """The command line itself is wrong."""


class Option(NamedTuple):
    """A flag, unless it has a `value` to read or is one of several that set a `switch`."""

    names: str
    """Separated by spaces. The first, with underscores, is the attribute of the result."""
    help: str
    value: str | None = None
    read: Callable[[str], Any] = str
    """Raises ValueError for a bad value."""
    default: Any = None
    repeats: bool = False
    switch: str | None = None
    family: str | None = None
    """The only family of profile on which it has an effect."""
    needs: str = ""
    """Options, separated by spaces, without any of which it has no effect."""
    refusal: str | None = None

    @property
    def name(self) -> str:
        return self.names.partition(" ")[0]

    @property
    def attribute(self) -> str:
        return self.switch or self.name.replace("-", "_")


class Arguments:
    """One attribute for each option, and `files` for the other words."""

    def __init__(self, options: Iterable[Option]) -> None:
        self.files: list[str] = []
        self.given: list[Option] = []
        for option in options:
            is_flag = option.value is None and option.switch is None
            default = [] if option.repeats else False if is_flag else option.default
            setattr(self, option.attribute, default)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


def parse(words: Iterable[str], options: Sequence[Option]) -> Arguments:
    by_name = {name: option for option in options for name in option.names.split()}
    arguments = Arguments(options)
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            arguments.files += remaining
        elif word == "-" or not word.startswith("-"):
            arguments.files.append(word)
        else:
            name, equals, text = word.removeprefix("-").removeprefix("-").partition("=")
            if name not in by_name:
                raise UsageError(_unknown(word, name, by_name))
            option = by_name[name]
            value = _value(option, text if equals else None, remaining)
            if option.repeats:
                getattr(arguments, option.attribute).append(value)
            else:
                setattr(arguments, option.attribute, value)
            arguments.given.append(option)
    return arguments


def _value(option: Option, text: str | None, remaining: Iterator[str]) -> object:
    try:
        if option.switch:
            if text is not None:
                raise ValueError(f"does not allow a value! '{text}' specified.")
            value: object = option.name
        elif option.value is None:
            if (text or "") not in _TRUTH:
                raise ValueError(f"'{text}' is invalid value for boolean argument! Try 0 or 1")
            value = _TRUTH[text or ""]
        else:
            text = next(remaining, None) if text is None else text
            if text is None:
                raise ValueError("requires a value!")
            value = option.read(text)
        if option.refusal and value is not False:
            raise ValueError(option.refusal)
    except ValueError as cause:
        raise UsageError(f"for the --{option.name} option: {cause}") from None
    return value


def _unknown(word: str, name: str, known: Iterable[str]) -> str:
    message = f"Unknown command line argument '{word}'.  Try: 'profdata --help'"
    return message + suggestion(name, known, "--")


def suggestion(word: str, known: Iterable[str], prefix: str = "") -> str:
    from difflib import get_close_matches

    close = get_close_matches(word, list(known), n=1, cutoff=0.5)
    return f"\nprofdata: Did you mean '{prefix}{close[0]}'?" if close else ""


def natural(text: str) -> int:
    """As C writes it: decimal, or with 0x, 0b or a leading 0."""
    octal = text.startswith("0") and text.isdigit()
    try:
        value = int(text, 8 if octal else 0) if text.isascii() and text.isalnum() else -1
    except ValueError:
        value = -1
    if not 0 <= value < 2**64:
        raise ValueError(f"'{text}' value invalid for uint argument!")
    return value


def one_of(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in choices:
            raise ValueError(f"Cannot find option named '{text}'! Choose {', '.join(choices)}")
        return text

    return read


def split_words(text: str, source: str) -> list[str]:
    """As in a GNU response file: quotes group, a backslash escapes, and nothing is a comment."""
    if not any(special in text for special in "\\'\""):
        return [word for word in text.translate(_BLANKS_TO_SPACE).split(" ") if word]
    import shlex

    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escapedquotes = lexer.quotes
    try:
        return list(lexer)
    except ValueError as cause:
        raise UsageError(f"{source}: {cause}") from None


_BLANKS_TO_SPACE = str.maketrans("\t\r\n", "   ")


def with_response_files(words: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """An `@` word that names no file is an ordinary word."""
    for word in words:
        path = word[1:]
        if not (word.startswith("@") and os.path.exists(path)):
            yield word
        elif os.path.realpath(path) in within:
            raise UsageError(f"recursive expansion of: '{path}'")
        else:
            inner = split_words(read_text(path), path)
            yield from with_response_files(inner, (*within, os.path.realpath(path)))
