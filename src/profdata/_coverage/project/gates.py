"""The least coverage that a job accepts."""

from __future__ import annotations

from profdata._base.hints import Iterator, Mapping, NamedTuple
from profdata._coverage.model import Tally
from profdata._coverage.project.model import Report

# For each gate: its option, what it measures, and what it counts.
_WORDING = {
    "lines": ("fail-under", "line coverage", "lines"),
    "functions": ("fail-under-functions", "function coverage", "functions"),
    "branches": ("fail-under-branches", "branch coverage", "branches"),
    "regions": ("fail-under-regions", "region coverage", "regions"),
    "mcdc": ("fail-under-mcdc", "MC/DC coverage", "MC/DC conditions"),
    "file": ("fail-under-file", "line coverage", "lines"),
    "changed": ("fail-under-changed", "coverage of changed lines", "lines"),
}


class Verdict(NamedTuple):
    """What one gate found."""

    gate: str
    least: float
    """The percentage that it asks for."""
    failures: tuple[str, ...]
    """A sentence for each thing that falls short; none if it passes."""


def judge(report: Report, limits: Mapping[str, float]) -> list[Verdict]:
    """Apply the gates that `limits` names."""
    return [
        Verdict(gate, least, tuple(_failures(report, gate, least)))
        for gate, least in limits.items()
    ]


def _failures(report: Report, gate: str, least: float) -> Iterator[str]:
    option, measure, things = _WORDING[gate]
    demand = f"--{option}={least:.12g}"
    tallies: list[tuple[str, Tally]]
    if gate == "file":
        both = zip(report.files, report.file_totals, strict=True)
        tallies = [(f"{measure} of {file.path}", totals.lines) for file, totals in both]
    elif gate == "changed":
        tallies = [(measure, report.changed_tally())]
    else:
        tallies = [(measure, getattr(report.totals, gate))]
        # A build that lost its -fcoverage-mcdc must not pass for having nothing to miss.
        if least and not tallies[0][1].total:
            yield f"the report has no {things}, so it cannot meet {demand}"
    for subject, (covered, total) in tallies:
        # This one division gives the float nearest to the true figure, so 7 of 100 meets 7.
        if total and 100 * covered / total < least:
            # Rounding down keeps the figure below the limit that it missed.
            percent = f"{10_000 * covered // total / 100:.2f}"
            yield f"{subject} is {percent}% ({covered:,} of {total:,} {things}), below {demand}"
