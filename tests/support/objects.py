"""Reads binaries in every way that the product does, for tests of damage and for the fuzzer."""

import struct
from contextlib import suppress

from profdata._base.diagnostics import ProfileError
from profdata._objects.dwarf.annotations import annotated_variables
from profdata._objects.dwarf.debug_info import debug_info_of
from profdata._objects.dwarf.symbolizer import Symbolizer
from profdata._objects.opening import architectures_of, objects_in, open_object
from support import DATA

OBJECTS = DATA / "objects"
_SECTIONS = ("__llvm_covmap", "__llvm_covfun", "__llvm_prf_names", ".debug_info", ".debug_str")
_DWARF_SECTIONS = [
    f".debug_{name}"
    for name in (
        "info",
        "abbrev",
        "str",
        "line",
        "line_str",
        "str_offsets",
        "addr",
        "ranges",
        "rnglists",
    )
]


def read_everything(content):
    """Whether the file was accepted. A refusal must name it."""
    try:
        for arch in architectures_of("binary", content=content):
            for found in objects_in("binary", arch, content=content):
                found.build_id()
                found.segments()
                found.variable("__llvm_profile_raw_version", 8)
                for name in _SECTIONS:
                    for section in found.sections(name):
                        found.read(section)
    except ProfileError as problem:
        assert problem.diagnostic.file
        return False
    return True


def dwarf_sections(path):
    with open_object(str(path)) as file:
        return [file.content(name) for name in _DWARF_SECTIONS]


def elf_with(sections):
    """The smallest 64-bit executable that has these contents as its DWARF sections."""
    names = "".join(f"\0{name}" for name in _DWARF_SECTIONS).encode() + b"\0"
    body, rows = b"", [bytes(64)]
    for name, content in [("", names), *zip(_DWARF_SECTIONS, sections, strict=False)]:
        place = names.index(f"{name}\0".encode())
        rows.append(struct.pack("<II16xQQ24x", place, 1, 64 + len(body), len(content)))
        body += content
    header = struct.pack(
        "<16sHH20xQ10xHHH", b"\x7fELF\2\1\1", 2, 62, 64 + len(body), 64, len(rows), 1
    )
    return header + body + b"".join(rows)


def read_debug_info(content, folder):
    """Whether the DWARF of a small program was accepted. A refusal must name the file and place."""
    path = folder / "debug-file"
    path.write_bytes(content)
    try:
        symbolizer = Symbolizer(str(path))
        with suppress(ProfileError):
            symbolizer.frames_of(range(0x1001, 0x3000, 97), lambda _: None)
        symbolizer.frames_of(range(0x1000, 0x3000, 23), lambda _: None)
        with open_object(str(path)) as file, debug_info_of(file, lambda _: None) as info:
            list(annotated_variables(info, with_declarations=True))
    except ProfileError as problem:
        assert problem.diagnostic.file and problem.diagnostic.offset
        return False
    return True
