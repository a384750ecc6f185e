"""`fuzz_reader.py READER CORPUS [LIBFUZZER-OPTION...]`: any other exception is a finding."""

import importlib
import pkgutil
import sys
from pathlib import Path

import atheris

READERS = ["profdata._instr.formats", "profdata._sample.formats", "profdata._indexed"]

with atheris.instrument_imports(include=READERS):
    # The readers load on first use, which would be too late for the instrumentation.
    for package in map(importlib.import_module, READERS):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            # The library of a folder's kernels is a file, but no module of its own.
            if not module.name.endswith("._library"):
                importlib.import_module(module.name)
    from readers import reader_of, seeds

    from support.damage import merge_and_write

READER = sys.argv.pop(1)


def try_input(content):
    if reader_of(content) == READER:
        # A binary that was seen twice is remembered, and its third run takes another path.
        merge_and_write(*[content] * (3 if READER == "instr-raw" else 2))


for number, seed in enumerate(seeds()[READER]):
    Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
atheris.Setup(sys.argv, try_input)
atheris.Fuzz()
