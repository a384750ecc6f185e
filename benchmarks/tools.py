"""The programs that the benchmarks run."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

ROOT = Path(__file__).resolve().parents[1]
PROFDATA = ROOT / "build" / "installed" / "bin" / "profdata"
"""`make installed` puts it there, with only the packages that it depends on."""
RIVAL_RELEASE = 22


def parallel(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def run(*command: str | Path, cwd: Path | None = None, **environment: str) -> None:
    subprocess.run(command, check=True, cwd=cwd, env=os.environ | environment)


@cache
def toolchain(kind: str, version: int) -> Path:
    """The `bin` folder of a toolchain, which is installed on first use."""
    command = [str(ROOT / "scripts" / "toolchain"), kind, str(version)]
    return Path(subprocess.check_output(command, text=True).strip())


def llvm_profdata(version: int = RIVAL_RELEASE) -> Path:
    return toolchain("llvm", version) / "llvm-profdata"
