"""Readers of options' values. Each raises ValueError, in LLVM's words where it has some."""

from __future__ import annotations

from profdata._base.hints import Callable


def natural(text: str) -> int:
    """A number below 2^64, as C writes it: decimal, or with 0x, 0b or a leading 0."""
    octal = text.startswith("0") and text.isdigit()
    try:
        value = int(text, 8 if octal else 0) if text.isascii() and text.isalnum() else -1
    except ValueError:
        value = -1
    if not 0 <= value < 2**64:
        raise ValueError(f"'{text}' value invalid for uint argument!")
    return value


def natural32(text: str) -> int:
    """A `natural` below 2 ** 32."""
    if natural(text) >= 2**32:
        raise ValueError(f"'{text}' value invalid for uint argument!")
    return natural(text)


def naturals(text: str) -> list[int]:
    """A list of `natural32`, separated by commas."""
    return [natural32(part) for part in text.split(",")]


def ratio(text: str) -> float:
    """Any floating-point number."""
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"'{text}' value invalid for floating point argument!") from None


def percentage(text: str) -> float:
    """A number from 0 to 100, with or without `%`."""
    number = ratio(text.removesuffix("%"))
    if not 0 <= number <= 100:
        raise ValueError(f"'{text}' is not a percentage from 0 to 100")
    return number


def one_of(*choices: str) -> Callable[[str], str]:
    """A reader that takes only these words."""

    def read(text: str) -> str:
        if text not in choices:
            raise ValueError(f"Cannot find option named '{text}'! Choose {', '.join(choices)}")
        return text

    return read
