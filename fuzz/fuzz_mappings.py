"""`fuzz_mappings.py mappings CORPUS [LIBFUZZER-OPTION...]`: the reader of coverage mappings.

An input is the three coverage sections alone. What is accepted is joined with real profiles, beside
a sound binary of the same source, and exported.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["profdata._coverage"]):
    from support.cov import BUILDS, binary_with, export_everything, model_of, sections_of

del sys.argv[1]
SEPARATOR = b"<section>"
PROGRAMS = sorted(BUILDS.glob("*/program"))
RUNS = ("decisions-clang-18", "decisions-clang-22", "control-clang-22", "ledger-rust-1.57")
MODELS = [model_of(BUILDS / build / "run-1.profraw") for build in RUNS]
SOUND = binary_with(sections_of(BUILDS / "decisions-clang-22/program"))


def try_input(content):
    export_everything([binary_with(content.split(SEPARATOR)), SOUND], MODELS)


for number, program in enumerate(PROGRAMS):
    Path(sys.argv[1], f"seed-{number}").write_bytes(SEPARATOR.join(sections_of(program)))
atheris.Setup(sys.argv, try_input)
atheris.Fuzz()
