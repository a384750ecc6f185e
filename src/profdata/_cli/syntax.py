"""LLVM's option syntax, which no general parser reads correctly.

One dash is the same as two, nothing is abbreviated or glued, a flag takes a value only after `=`,
and the last of a repeated option wins.
"""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import Iterable, Iterator, TypeVar
from profdata._cli.links import program_name
from profdata._cli.options.records import Arguments, Option

_Arguments = TypeVar("_Arguments", bound=Arguments)

_TRUTH = dict.fromkeys(("", "true", "True", "TRUE", "1"), True)
_TRUTH |= dict.fromkeys(("false", "False", "FALSE", "0"), False)


class UsageError(Exception):
    """The command line itself is wrong."""


def parse(words: Iterable[str], record: type[_Arguments]) -> _Arguments:
    """The words, as an instance of a command's record of options."""
    by_name = {name: option for option in record.options for name in option.names}
    arguments = record()
    remaining = iter(words)
    operands = arguments.files
    for word in remaining:
        if word == "--":
            operands += remaining
        elif word == "-" or not word.startswith("-"):
            operands.append(word)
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
            if option.takes_operands:
                operands = getattr(arguments, option.attribute)
            arguments.given.append(option)
    return arguments


def _value(option: Option, text: str | None, remaining: Iterator[str]) -> object:
    try:
        if option.is_switch:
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
    message = f"Unknown command line argument '{word}'.  Try: '{program_name()} --help'"
    return message + suggestion(name, known, "--")


def suggestion(word: str, known: Iterable[str], prefix: str = "") -> str:
    """A line that offers the known word most like this one, if any is."""
    close = optional.difflib.get_close_matches(word, list(known), n=1, cutoff=0.5)
    return f"\n{program_name()}: Did you mean '{prefix}{close[0]}'?" if close else ""
