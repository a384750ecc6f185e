"""Exact fractions for weights. Importing `fractions` or `math` would slow every small merge."""

from __future__ import annotations

from profdata._base.hints import NamedTuple

# Enough for any float, and few enough that no weight takes long to compute with.
_LONGEST_TEXT = 100
_LARGEST_EXPONENT = 400


class Ratio(NamedTuple):
    """A number above 0, in lowest terms."""

    numerator: int
    denominator: int = 1

    def times(self, numerator: int, denominator: int = 1) -> Ratio:
        """This number times a fraction, in lowest terms."""
        numerator, denominator = self.numerator * numerator, self.denominator * denominator
        common, rest = numerator, denominator
        while rest:
            common, rest = rest, common % rest
        return Ratio(numerator // common, denominator // common)

    def of(self, count: int) -> int:
        """The count times this number, rounded down. A count above 0 stays at least 1."""
        return max(count * self.numerator // self.denominator, 1) if count else 0

    def __str__(self) -> str:
        """Text that `parse_weight` reads back: decimal where that is exact, such as `0.9`."""
        whole, rest = divmod(self.numerator, self.denominator)
        places = self.denominator.bit_length()
        digits, inexact = divmod(rest * 10**places, self.denominator)
        if inexact:
            return f"{self.numerator}/{self.denominator}"
        return f"{whole}.{digits:0{places}}".rstrip("0").rstrip(".")


ONE = Ratio(1)
"""The factor that changes nothing."""


def parse_weight(text: str) -> Ratio | None:
    """Reads `3`, `0.9`, `5e-3` or `1/3`. None for other text, for 0, and from 2**64 on."""
    if not text.isascii() or len(text) > _LONGEST_TEXT:
        return None
    top, slash, bottom = text.partition("/")
    if slash:
        is_number = top.isdigit() and bottom.isdigit()
        terms = (int(top), int(bottom)) if is_number else None
    else:
        terms = _decimal_terms(text)
    return ONE.times(*terms) if terms and 0 < terms[0] < terms[1] * 2**64 else None


def _decimal_terms(text: str) -> tuple[int, int] | None:
    number, has_exponent, exponent = text.lower().partition("e")
    whole, _, places = number.partition(".")
    size = exponent[1:] if exponent[:1] in ("+", "-") else exponent
    if not (whole + places).isdigit():
        return None
    if has_exponent and not (size.isdigit() and int(size) <= _LARGEST_EXPONENT):
        return None
    shift = int(exponent or 0) - len(places)
    return int(whole + places) * 10 ** max(shift, 0), 10 ** max(-shift, 0)
