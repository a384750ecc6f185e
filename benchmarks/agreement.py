"""Checks that two tools gave the same result. Only llvm-profdata reads the profiles here."""

from __future__ import annotations

import re
import subprocess
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import BenchmarkError
from benchmarks.tools import llvm_profdata, parallel

MOST_VALUES = 255
VALUE_SITE = re.compile(rb"^\d+\n((?:[^#\n].*:\d+\n)*)", re.MULTILINE)
SAMPLE_FUNCTION = re.compile(rb"^(?=\S)", re.MULTILINE)
REPORT_PART = re.compile(rb"^(?=  \S+:$|[A-Z][\w ]+: )", re.MULTILINE)

Site = frozenset[tuple[bytes, int]]


class Record(NamedTuple):
    """`text` is all but the values, whose order is free and whose unknown targets are summed."""

    name: bytes
    text: bytes
    sites: tuple[Site, ...]


def check_same_samples(ours: Path, theirs: Path) -> None:
    texts = (_as_text(each, "merge", "--sample") for each in (ours, theirs))
    _check_same(*map(SAMPLE_FUNCTION.split, texts), what="functions")


def check_same_report(ours: Path, theirs: Path) -> None:
    """Functions may be in any order, since LLVM lists some in the order of a hash table."""
    parts = (REPORT_PART.split(each.read_bytes()) for each in (ours, theirs))
    _check_same(*parts, what="parts of the report")


def check_same_records(ours: Path, theirs: Path, inputs: Sequence[Path] = ()) -> None:
    """LLVM cuts a full site after each input and so loses counts: those are summed from inputs."""
    found = {record.text: record for record in _records(ours, "merge")}
    expected = [
        _recounted(record, found[record.text], inputs)
        if inputs and record.text in found and MOST_VALUES in map(len, record.sites)
        else record
        for record in _records(theirs, "merge")
    ]
    _check_same(found.values(), expected, what="records")


def _check_same(found: Iterable[Hashable], expected: Iterable[Hashable], *, what: str) -> None:
    ours, theirs = Counter(filter(None, found)), Counter(filter(None, expected))
    if not theirs:
        raise BenchmarkError(f"there are no {what} to compare")
    if ours != theirs:
        extra, missing = ours - theirs, theirs - ours
        raise BenchmarkError(
            f"{extra.total()} {what} are only ours, and {missing.total()} only LLVM's\n"
            f"  ours:   {next(iter(extra), None)!r:.600}\n"
            f"  LLVM's: {next(iter(missing), None)!r:.600}"
        )


def _as_text(profile: Path, *words: str) -> bytes:
    command = [str(llvm_profdata()), *words, "--text", str(profile), "-o", "-"]
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        raise BenchmarkError(f"llvm-profdata refuses {profile.name}: {done.stderr.decode()}")
    return done.stdout


def _records(profile: Path, *words: str) -> list[Record]:
    return [_record(block + b"\n") for block in _as_text(profile, *words).split(b"\n\n") if block]


def _record(block: bytes) -> Record:
    name = block.partition(b"\n# Func Hash:")[0].rpartition(b"\n")[2]
    counters, _, values = block.partition(b"# Num Value Kinds:\n")
    sites = tuple(_site(entries) for entries in VALUE_SITE.findall(values))
    return Record(name, counters + b"".join(re.findall(rb"# ValueKind.*", values)), sites)


def _site(entries: bytes) -> Site:
    counts: Counter[bytes] = Counter()
    for entry in entries.splitlines():
        value, _, count = entry.rpartition(b":")
        counts[value] += int(count)
    return frozenset(counts.items())


def _recounted(theirs: Record, ours: Record, inputs: Sequence[Path]) -> Record:
    """The record with each site's largest sums. Of values that tie for last place, ours win."""
    sums: list[Counter[bytes]] = [Counter() for _ in theirs.sites]
    wanted = f"--function={theirs.name.decode()}"
    for records in parallel(lambda each: _records(each, "show", wanted), inputs):
        for record in (each for each in records if each.name == theirs.name):
            for total, site in zip(sums, record.sites, strict=True):
                total.update(dict(site))
    sites = (
        frozenset(sorted(total.items(), key=lambda e: (e[1], e in kept))[-MOST_VALUES:])
        for total, kept in zip(sums, ours.sites, strict=True)
    )
    return theirs._replace(sites=tuple(sites))
