"""Where the debug information says that a function is declared."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable
from typing import Any, NamedTuple

from profdata._objects.elf import Elf

_LINKS = ("DW_AT_abstract_origin", "DW_AT_specification")
_MOST_LINKS = 8
_NAMES = ("DW_AT_linkage_name", "DW_AT_MIPS_linkage_name", "DW_AT_name")


class Declaration(NamedTuple):
    """What is unknown is empty or 0."""

    linkage_name: bytes
    file: bytes
    line: int


def find_declarations(elf: Elf, entry_offsets: Iterable[int]) -> list[Declaration]:
    dwarf = elf.dwarf()
    return [_declaration(dwarf, dwarf.get_DIE_from_refaddr(offset)) for offset in entry_offsets]


def _declaration(dwarf: Any, entry: Any) -> Declaration:
    chain = [entry]
    for linked in chain:
        if len(chain) < _MOST_LINKS:
            chain += [linked.get_DIE_from_attribute(a) for a in _LINKS if a in linked.attributes]

    def first(*attributes: str) -> tuple[Any, Any]:
        """The value of the first attribute that is anywhere in the chain, and its unit."""
        for attribute in attributes:
            for linked in chain:
                if attribute in linked.attributes:
                    return linked.attributes[attribute].value, linked.cu
        return None, None

    number, unit = first("DW_AT_decl_file")
    file = b"" if number is None else _file_name(dwarf.line_program_for_CU(unit), number)
    return Declaration(first(*_NAMES)[0] or b"", file, first("DW_AT_decl_line")[0] or 0)


def _file_name(line_program: Any, number: int) -> bytes:
    """Relative to the directory of compilation, which is directory 0."""
    if line_program is None:
        return b""
    first_number = 0 if line_program["version"] >= 5 else 1
    files = line_program["file_entry"]
    if not 0 <= number - first_number < len(files):
        return b""
    file = files[number - first_number]
    directories = line_program["include_directory"]
    directory: bytes = directories[file.dir_index - first_number] if file.dir_index else b""
    return posixpath.join(directory, file.name)
