"""`fuzz_objects.py objects|dwarf CORPUS [LIBFUZZER-OPTION...]`: the readers of binaries.

For `dwarf`, an input is the debug sections alone, since most changes to a whole file would only
spoil its table of sections.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["profdata._objects"]):
    from support import DATA
    from support.objects import OBJECTS, dwarf_sections, elf_with, read_debug_info, read_everything

READER = sys.argv.pop(1)
SEPARATOR = b"<section>"
DEBUG_FILES = [DATA / "correlation/debug-info.debug", *sorted(OBJECTS.glob("*.debug"))]


def try_input(content):
    if READER == "dwarf":
        read_debug_info(elf_with(content.split(SEPARATOR)), Path(scratch))
    else:
        read_everything(content)


if READER == "dwarf":
    seeds = [SEPARATOR.join(dwarf_sections(path)) for path in DEBUG_FILES]
else:
    seeds = [path.read_bytes() for path in OBJECTS.iterdir() if path.suffix not in (".cpp", ".h")]
for number, seed in enumerate(seeds):
    Path(sys.argv[1], f"seed-{number}").write_bytes(seed)
with tempfile.TemporaryDirectory() as scratch:
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
