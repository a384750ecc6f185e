"""Builds generated programs with real compilers, and runs them for their raw profiles."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.tools import parallel, run, toolchain
from benchmarks.workloads.sources import Unit, main_source

FRONT_END = ("-fprofile-instr-generate", "-fcoverage-mapping")
IR = ("-fprofile-generate",)


class Compiler:
    """One clang and one kind of instrumentation. Builds each unit and each program once."""

    def __init__(self, folder: Path, version: int, flags: Sequence[str]) -> None:
        self.folder = folder
        self.command = (str(toolchain("clang", version) / "clang"), "-O0", "-w", "-fPIE", *flags)
        folder.mkdir(exist_ok=True)

    def compile(self, units: Iterable[Unit]) -> None:
        def compile_one(unit: Unit) -> None:
            (self.folder / f"{unit.name}.cc").write_text(unit.source())
            run(*self.command, "-fno-exceptions", "-c", f"{unit.name}.cc", cwd=self.folder)

        parallel(compile_one, [u for u in units if not (self.folder / f"{u.name}.o").exists()])

    def program(self, name: str, units: Sequence[Unit], flags: Sequence[str] = ()) -> Path:
        program = self.folder / name
        if not program.exists():
            self.compile(units)
            (self.folder / f"{name}.cc").write_text(main_source(units))
            inputs = [f"{name}.cc", *(f"{unit.name}.o" for unit in units)]
            run(*self.command, "-pie", "-s", *flags, *inputs, "-o", name, cwd=self.folder)
        return program


def front_end(build: Path, version: int = 22) -> Compiler:
    return Compiler(build / f"front-end-{version}", version, FRONT_END)


def profile(program: Path, output: Path) -> Path:
    """Run a program once. The name of the profile decides which functions it calls."""
    run(program, output.stem, LLVM_PROFILE_FILE=str(output))
    return output


def profile_many(program: Path, out: Path, prefix: str, runs: int) -> list[Path]:
    return parallel(lambda i: profile(program, out / f"{prefix}-{i:03}.profraw"), range(runs))
