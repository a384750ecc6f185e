"""The text that `show` puts under a line for its branches and decisions."""

from __future__ import annotations

from profdata._base.hints import Callable, Iterator
from profdata._coverage.llvm_cov.style import ON_RED, Style
from profdata._coverage.model import Branch, Decision

_LETTERS = {True: b"T", False: b"F", None: b"-"}


def abbreviated(count: int) -> bytes:
    """Three digits, cut and not rounded: 1.23M."""
    digits = b"%d" % count
    if len(digits) <= 3:
        return digits
    thousands, whole = divmod(len(digits) - 1, 3)
    number = b"%b.%b" % (digits[: whole + 1], digits[whole + 1 : 3])
    return number.rstrip(b".") + b" kMGTPE"[thousands : thousands + 1]


def branch_row(branch: Branch, spell: Callable[[int], bytes] | None) -> bytes:
    """With `spell` the counts, and otherwise each side's percentage."""
    line, column, _, _, true, false, true_folded, false_folded = branch

    def side(label: bytes, count: int, is_folded: bool) -> bytes:
        if is_folded:
            return b"Folded"
        figure = spell(count) if spell else b"%.2f%%" % (100.0 * count / (true + false or 1))
        return b"%b: %b" % (label, figure)

    sides = b"Folded - Ignored"
    if not (true_folded and false_folded):
        sides = b"%b, %b" % (side(b"True", true, true_folded), side(b"False", false, false_folded))
    return b"  Branch (%d:%d): [%b]" % (line, column, sides)


def decision_rows(decision: Decision, style: Style) -> Iterator[bytes]:
    """The conditions, the test vectors that ran, and each condition's pair."""
    conditions = list(enumerate(decision.conditions, 1))
    yield b"---> MC/DC Decision Region (%d:%d) to (%d:%d)" % decision[:4]
    yield from (b"", b"  Number of Conditions: %d" % len(conditions))
    for number, condition in conditions:
        yield b"     Condition C%d --> (%d:%d)" % (number, condition.line, condition.column)
    yield from (b"", b"  Executed MC/DC Test Vectors:", b"")
    titles = b", ".join(b"C%d" % number for number, _ in conditions)
    yield b"     %b    Result" % titles if decision.vectors else b"     None."
    for index, (values, result) in enumerate(decision.vectors, 1):
        letters = b",  ".join(
            b"C" if condition.is_folded else _LETTERS[value]
            for condition, value in zip(decision.conditions, values, strict=True)
        )
        yield b"  %d { %b  = %b      }" % (index, letters, _LETTERS[result])
    yield b""
    for number, (_, _, is_folded, pair) in conditions:
        verdict = b"covered: (%d,%d)" % (pair[0] + 1, pair[1] + 1) if pair else b"not covered"
        yield b"  C%d-Pair: %b" % (number, b"constant folded" if is_folded else verdict)
    tally = decision.tally
    percent = style.coloured(b"%.2f%%" % tally.percent, ON_RED if tally.percent < 100 else None)
    yield from (b"  MC/DC Coverage for Decision: %b" % percent, b"")
