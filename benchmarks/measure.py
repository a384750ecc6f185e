"""Wall time and peak memory of whole processes."""

from __future__ import annotations

import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Command(NamedTuple):
    """A command line, and the file or folder that it writes."""

    words: Sequence[str | Path]
    output: Path


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int


class BenchmarkError(Exception):
    """A command failed or gave a wrong result, so its time means nothing."""


def execute(command: Command) -> float:
    """Run it once, and return the seconds that it took."""
    # An earlier run's output must not pass for this one's, nor its removal count as time.
    if command.output.is_dir():
        shutil.rmtree(command.output)
    command.output.unlink(missing_ok=True)
    start = time.perf_counter()
    done = subprocess.run(command.words, capture_output=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        message = done.stderr.decode(errors="replace").strip()
        raise BenchmarkError(f"status {done.returncode}: {message}")
    return seconds


def peak_memory(command: Command) -> int:
    """The largest resident size, by GNU time: a child of this process would inherit our own."""
    with tempfile.NamedTemporaryFile("r") as report:
        execute(command._replace(words=["time", "-f", "%M", "-o", report.name, *command.words]))
        return int(report.read()) * 1024


def measure(commands: Sequence[Command], runs: int, least_seconds: float = 0) -> list[Measurement]:
    """Medians of alternating runs, after one warm-up each, which also gives the peak memory.

    Short runs scatter more, so they go on until they have taken `least_seconds` in all.
    """
    peaks = [peak_memory(command) for command in commands]
    rounds: list[list[float]] = []
    while len(rounds) < runs or sum(map(sum, rounds)) < least_seconds:
        rounds.append([execute(command) for command in commands])
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    return [Measurement(*pair) for pair in zip(medians, peaks, strict=True)]


def reading_time(files: Sequence[Path], runs: int) -> float:
    """The median time in which one thread reads the files and does nothing else."""
    buffer = bytearray(1 << 20)

    def read_all() -> float:
        start = time.perf_counter()
        for path in files:
            with open(path, "rb", buffering=0) as file:
                while file.readinto(buffer):
                    pass
        return time.perf_counter() - start

    return statistics.median(read_all() for _ in range(runs))
