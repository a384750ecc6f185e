"""The MC/DC of one decision, as a table that goes between the lines of a listing."""

from __future__ import annotations

from profdata._coverage.html.templates import NOTHING, Html, fill, joined
from profdata._coverage.kernels.html_text import SourceText
from profdata._coverage.model import Condition, Decision

_DECISION = """\
<details class="inset mcdc {state}"{opened}>
<summary>MC/DC: {covered} of {total} conditions shown to decide the result</summary>
<div class="matrix"><table>
<tr><th scope="col">Condition</th>{headings}<th scope="col">Decides in</th></tr>
{rows}<tr class="result"><th scope="row">Result</th>{results}<td></td></tr>
</table></div>
</details>
"""
_ROW = '<tr><th scope="row"><code>{text}{number}</code></th>{values}{verdict}</tr>\n'
_LETTERS = {None: "-", True: "T", False: "F"}


def decision_html(decision: Decision, source: SourceText) -> bytes:
    """It is open if a run reached the decision, and some condition lacks its pair."""
    tally, vectors = decision.tally, decision.vectors
    numbers = range(1, len(vectors) + 1)
    table = fill(
        _DECISION,
        state="part" if tally.missed else "hit",
        opened=" open" if vectors and tally.missed else "",
        covered=tally.covered,
        total=tally.total,
        headings=joined(fill('<th scope="col">#{number}</th>', number=each) for each in numbers),
        rows=joined(_row(decision, row, source) for row in range(len(decision.conditions))),
        results=joined(_cell(vector.result, is_of_pair=False) for vector in vectors),
    )
    return table.encode()


def _row(decision: Decision, row: int, source: SourceText) -> Html:
    condition, extent = decision.conditions[row], decision.extents[row]
    cells = (
        _cell(vector.values[row], is_of_pair=index in (condition.pair or ()))
        for index, vector in enumerate(decision.vectors)
    )
    return fill(
        _ROW,
        text=Html(source.excerpt(*extent[:4]).decode(errors="replace")),
        number=f" #{row + 1}" if extent.file_id else "",
        values=joined(cells),
        verdict=_verdict(condition),
    )


def _cell(value: bool | None, *, is_of_pair: bool) -> Html:
    mark = Html(' class="pair"') if is_of_pair else NOTHING
    return fill("<td{mark}>{letter}</td>", mark=mark, letter=_LETTERS[value])


def _verdict(condition: Condition) -> Html:
    if condition.is_folded:
        return Html('<td class="faint">constant</td>')
    if not condition.pair:
        return Html('<td class="no">no pair</td>')
    first, second = condition.pair
    return fill('<td class="yes">#{first} and #{second}</td>', first=first + 1, second=second + 1)
