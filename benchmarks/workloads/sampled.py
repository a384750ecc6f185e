"""The sample workload: generated text, encoded by llvm-profdata."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmarks.tools import llvm_profdata, parallel, run
from benchmarks.workloads.names import mangled_names, seeded
from benchmarks.workloads.sources import library


@dataclass(frozen=True)
class Frame:
    """What all sample profiles agree on about a function: its lines, callees and inlinees."""

    name: str
    lines: list[tuple[str, list[str]]]
    inlinees: list[tuple[str, Frame]]

    @classmethod
    def generate(cls, rng: Random, name: str, names: Sequence[str], depth: int = 0) -> Frame:
        def callees(count: int) -> list[str]:
            return sorted({names[int(len(names) * rng.random() ** 3)] for _ in range(count)})

        def locations(count: int) -> Iterator[str]:
            for line in sorted(rng.sample(range(3 * count), count)):
                yield f"{line}.{rng.randint(1, 6)}" if rng.random() < 0.2 else str(line)

        size = 1 + min(300, int(rng.lognormvariate(0.6 if depth else 1.8, 0.9)))
        lines = [
            (location, callees(rng.choice((1, 1, 1, 2, 4))) if rng.random() < 0.2 else [])
            for location in locations(size)
        ]
        inlined = callees(int(rng.expovariate(0.5 + 0.35 * depth)) if depth < 8 else 0)
        inlinees = [
            (location, cls.generate(rng, callee, names, depth + 1))
            for location, callee in zip(locations(len(inlined)), inlined, strict=True)
        ]
        return cls(name, lines, inlinees)

    def sample(self, rng: Random, heat: float, indent: str = " ") -> tuple[int, list[str]]:
        """The total and the text of one profile's view of this frame, which misses some lines."""
        total, text = 0, []
        for i, (location, callees) in enumerate(self.lines):
            if i == 0 or rng.random() < 0.85:
                count = 1 + int(heat * rng.random())
                targets = "".join(
                    f" {name}:{1 + count // (2 + j)}" for j, name in enumerate(callees)
                )
                text.append(f"{indent}{location}: {count}{targets}\n")
                total += count
        for location, frame in self.inlinees:
            if rng.random() < 0.85:
                count, nested = frame.sample(rng, heat, indent + " ")
                text += [f"{indent}{location}: {frame.name}:{count}\n", *nested]
                total += count
        return total, text


def make_sample(out: Path, build: Path) -> None:
    """8 extbinary sample profiles of 30,000 functions each, out of 40,000"""
    rng = seeded("sample")
    units = library("service", 40_000)
    names = [name for unit in units for name in mangled_names(unit.name, unit.size)]
    rng.shuffle(names)
    functions = [(Frame.generate(rng, name, names), rng.lognormvariate(4, 2.5)) for name in names]

    def make_profile(i: int) -> None:
        rng = seeded("sample", i)
        source = build / f"sample-{i}.txt"
        with source.open("w") as file:
            for frame, heat in rng.sample(functions, 30_000):
                total, text = frame.sample(rng, heat)
                file.write(f"{frame.name}:{total}:{int(heat * rng.random())}\n{''.join(text)}")
        output = out / f"host-{i}.prof"
        run(llvm_profdata(22), "merge", "--sample", "--extbinary", "-o", output, source)

    parallel(make_profile, range(8))
