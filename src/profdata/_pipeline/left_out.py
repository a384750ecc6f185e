"""Counts the inputs that added nothing to a merge, so that none of them vanishes unseen."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn, error
from profdata._base.hints import Callable, Collection, Iterable, NamedTuple
from profdata._base.text import counted

EMPTY = "empty"
"""An input of no bytes, as a killed test leaves, or an archive without files."""
DAMAGED = "damaged"
"""An input that could not be read, or is no profile."""
CLASHING = "of another kind"
"""An input whose counts cannot be added to those of an earlier one."""
UNSELECTED = "not selected"
"""An input without the labels that were asked for."""

_NAMED = 3


class SkipLimit(NamedTuple):
    """How many inputs may be left out: a number, or a percentage of all inputs."""

    text: str
    most: int
    per: int = 0
    """For a percentage, `most` in this many."""

    def is_exceeded(self, skipped: int, inputs: int) -> bool:
        return skipped * self.per > self.most * inputs if self.per else skipped > self.most


def skip_limit(text: str) -> SkipLimit:
    """Reads `3` or `2.5%`. Raises ValueError for anything else."""
    is_share = text.endswith("%")
    whole, _, fraction = text[:-1].partition(".") if is_share else (text, "", "")
    digits = whole + fraction
    if digits.isascii() and digits.isdigit() and len(digits) <= 20:
        limit = SkipLimit(text, int(digits), 100 * 10 ** len(fraction) if is_share else 0)
        if not is_share or limit.most <= limit.per:
            return limit
    raise ValueError(f"'{text}' is neither a number of inputs nor a percentage up to 100%")


class SomeInputs:
    """How many inputs there are of some sort, and the positions of the first few."""

    def __init__(self) -> None:
        self.count = 0
        self.first: list[int] = []

    def add(self, position: int) -> None:
        self.count += 1
        if len(self.first) < _NAMED or position < self.first[-1]:
            self.first = sorted([*self.first, position])[:_NAMED]

    def absorb(self, other: SomeInputs) -> None:
        self.count += other.count
        self.first = sorted(self.first + other.first)[:_NAMED]


class LeftOut:
    """For each reason, the inputs that were left out for it."""

    def __init__(self) -> None:
        self.by_reason = {reason: SomeInputs() for reason in (EMPTY, DAMAGED, CLASHING, UNSELECTED)}

    def absorb(self, other: LeftOut) -> None:
        for reason, inputs in other.by_reason.items():
            self.by_reason[reason].absorb(inputs)

    def report(
        self,
        inputs: int,
        unchosen: Collection[str],
        limit: SkipLimit | None,
        name_of: Callable[[int], str],
        warn: Warn,
    ) -> None:
        """Warn in one line if anything was left out, or raise if that is past the limit.

        The `unchosen` files were passed over by name. They are no inputs, so no limit counts them.
        """
        skipped = sum(each.count for each in self.by_reason.values())
        parts = [
            f"{each.count:,} {reason} {_first_names(map(name_of, each.first), each.count)}"
            for reason, each in self.by_reason.items()
            if each.count
        ]
        if limit and limit.is_exceeded(skipped, inputs):
            share = f"{skipped:,} of {counted(inputs, 'input')}"
            message = f"{share} would be left out, and the limit is {limit.text}"
            raise error("too-many-skipped", f"{message}: {', '.join(parts)}")
        if unchosen:
            names = _first_names(sorted(unchosen)[:_NAMED], len(unchosen))
            parts.append(f"{counted(len(unchosen), 'other file')} by name {names}")
        if parts:
            merged = f"merged {inputs - skipped:,} of {counted(inputs, 'input')}"
            warn(Diagnostic("inputs-left-out", f"{merged}; left out {', '.join(parts)}"))


def _first_names(names: Iterable[str], count: int) -> str:
    return f"({', '.join(names)}{', ...' if count > _NAMED else ''})"
