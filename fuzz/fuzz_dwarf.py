"""`fuzz_dwarf.py dwarf CORPUS [LIBFUZZER-OPTION...]`: the reader of debug information.

An input is the DWARF sections alone, since changing a whole ELF file would mostly test pyelftools.
"""

import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["profdata._formats"]):
    from profdata._base.diagnostics import KernelFault, ProfileError
    from profdata._instr.formats.correlation.probes import read_probes
    from profdata._objects.elf import open_elf
    from support import DATA

SECTIONS = (".debug_info", ".debug_abbrev", ".debug_str_offsets", ".debug_addr", ".debug_str")
SEPARATOR = b"<section>"

del sys.argv[1]
with open_elf(str(DATA / "correlation/debug-info.debug")) as elf:
    Path(sys.argv[1], "seed").write_bytes(SEPARATOR.join(map(elf.content, SECTIONS)))


def try_input(content):
    sections = dict(zip(SECTIONS, content.split(SEPARATOR), strict=False))
    elf.content = lambda name: sections.get(name, b"")
    with suppress(ProfileError, KernelFault):
        read_probes(elf, lambda _: None, 0)


atheris.Setup(sys.argv, try_input)
atheris.Fuzz()
