"""A summary for a pull request, in GitHub's and GitLab's Markdown."""

from __future__ import annotations

from profdata._base import optional
from profdata._base.hints import Iterable, Sequence
from profdata._base.text import counted, printable
from profdata._coverage.model import Lines, Tally
from profdata._coverage.project.gates import Verdict
from profdata._coverage.project.model import TITLES, Report, missing_text, percent_text, tally_of

# GitHub refuses a comment of more than 65,536 characters. Each of the three lists gets this many.
_ROOM = 20_000
_MOST_RANGES = 12
# An underscore inside a word is plain text. `@` and `#` would mention people and issues.
_SPECIAL = optional.pattern(r"[\\`*\[\]<>&|~$@#!:]|(?<![^\W_])_|_(?![^\W_])")


def markdown_text(report: Report, verdicts: Sequence[Verdict], title: str) -> str:
    """The totals, the gates that failed, the changed lines, and then the files, folded."""
    measures = report.measures()
    titles = [TITLES[name] for name in measures]
    blocks = [f"## {_literal(title)}: {percent_text(report.totals.lines)} of lines"]
    failures = [failure for verdict in verdicts for failure in verdict.failures]
    if failures:
        items = (f"- **Failed:** {_literal(failure)}" for failure in failures)
        blocks.append(_within_room(items, len(failures), "failure"))
    elif verdicts:
        blocks.append("All gates passed.")
    totals = [_cell(getattr(report.totals, name)) for name in measures]
    blocks.append("\n".join(map(_row, (titles, ["---:"] * len(titles), totals))))
    if report.changed is not None:
        blocks += _changed_blocks(report.changed, report.changed_tally())

    both = zip(report.files, report.file_totals, strict=True)
    worst_first = sorted(both, key=lambda each: each[1].lines.covered - each[1].lines.total)
    rows = (
        (file.path, [getattr(totals, name) for name in measures], file.lines)
        for file, totals in worst_first
    )
    summary = f"{counted(len(report.files), 'file')}, those with most missing lines first"
    blocks.append(f"<details>\n<summary>{summary}</summary>")
    blocks += [_file_table(titles, rows, len(report.files)), "</details>"]
    return "\n\n".join(blocks) + "\n"


def _changed_blocks(changed: dict[str, Lines], tally: Tally) -> list[str]:
    if not changed:
        return ["No changed line has code."]
    rows = [(path, [tally_of(lines.counts)], lines) for path, lines in changed.items()]
    rows.sort(key=lambda row: row[1][0].covered - row[1][0].total)
    return [f"### Changed lines: {_cell(tally)}", _file_table(["Changed lines"], rows, len(rows))]


def _file_table(
    titles: list[str], rows: Iterable[tuple[str, list[Tally], Lines]], count: int
) -> str:
    head = [_row(["File", *titles, "Missing"]), _row([":---", *["---:"] * len(titles), ":---"])]
    lines = (
        _row([_literal(path), *map(_cell, tallies), _missing(lines)])
        for path, tallies, lines in rows
    )
    return "\n".join([*head, _within_room(lines, count, "file")])


def _within_room(lines: Iterable[str], count: int, noun: str) -> str:
    kept: list[str] = []
    size = 0
    for line in lines:
        if (size := size + len(line) + 1) > _ROOM:
            kept.append(f"\nAnd {counted(count - len(kept), f'more {noun}')}.")
            break
        kept.append(line)
    return "\n".join(kept)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(tally: Tally) -> str:
    return f"{percent_text(tally)} ({tally.covered}/{tally.total})" if tally.total else "-"


def _missing(lines: Lines) -> str:
    ranges = missing_text(lines).split(", ")
    more = f" and {len(ranges) - _MOST_RANGES} more" if len(ranges) > _MOST_RANGES else ""
    return ", ".join(ranges[:_MOST_RANGES]) + more


def _literal(text: str) -> str:
    """Character references are text everywhere, in a table's cell too."""
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", printable(text))
