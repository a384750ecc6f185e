"""Finds the units that `-gsplit-dwarf` keeps outside the binary, in `.dwo` and `.dwp` files."""

from __future__ import annotations

import os
import struct

from profdata._base.text import to_text
from profdata._io.streams import read_as_stored
from profdata._objects.dwarf import attributes as at
from profdata._objects.dwarf.sections import DebugSections
from profdata._objects.dwarf.units import Contributions, Unit, unit_headers
from profdata._objects.object_file import ObjectFile
from profdata._objects.opening import open_object

_SECT_INFO, _SECT_ABBREV, _SECT_STR_OFFSETS, _SECT_RNGLISTS = 1, 3, 6, 8


def dwo_name(unit: Unit) -> str:
    """The file that holds the rest of the unit; empty unless it is a skeleton."""
    return to_text(unit.string(unit.root.get(at.DWO_NAME) or unit.root.get(at.GNU_DWO_NAME)))


def dwo_paths(skeleton: Unit) -> list[str]:
    """The files of that name: where the compiler wrote it, and beside a binary that was moved."""
    name, built_in = dwo_name(skeleton), to_text(skeleton.string(skeleton.root.get(at.COMP_DIR)))
    folder = os.path.dirname(skeleton.sections.file.name)
    places = [(built_in, name), (folder, name), (folder, os.path.basename(name))]
    return list(filter(os.path.isfile, dict.fromkeys(os.path.join(*each) for each in places)))


def unit_in_dwo(path: str, skeleton: Unit) -> Unit | None:
    """None if the file is from another build. It is loaded, as a program may have thousands."""
    with open_object(path, content=read_as_stored(path)) as file:
        sections = DebugSections(file, ".dwo")
    units = (Unit(sections, header, skeleton) for header in unit_headers(sections))
    return next((unit for unit in units if unit.split_id == skeleton.split_id), None)


class Package:
    """A `.dwp` file, indexed as in DWARF 5 section 7.3.5, or in GNU's version 2 of that."""

    def __init__(self, file: ObjectFile) -> None:
        self._sections = DebugSections(file, ".dwo")
        self._offsets: dict[int, dict[int, int]] = {}
        order, index = ">" if file.big_endian else "<", file.content(".debug_cu_index")
        try:
            columns, units, slots = struct.unpack_from(f"{order}4xIII", index)
            ids = struct.unpack_from(f"{order}{slots}Q", index, 16)
            rows = struct.unpack_from(f"{order}{slots}I", index, 16 + 8 * slots)
            table = struct.unpack_from(f"{order}{columns * (units + 1)}I", index, 16 + 12 * slots)
        except struct.error:
            raise file.damaged("its index of units is missing or cut short") from None
        kinds = table[: min(columns, _SECT_RNGLISTS)]
        for split_id, row in zip(ids, rows, strict=True):
            if row:
                offsets = table[row * columns : row * columns + len(kinds)]
                self._offsets[split_id] = dict(zip(kinds, offsets, strict=False))

    def unit_of(self, skeleton: Unit) -> Unit | None:
        """None if the package lacks it."""
        offsets = self._offsets.get(skeleton.split_id, {})
        if _SECT_INFO not in offsets:
            return None
        header = next(unit_headers(self._sections, offsets[_SECT_INFO]), None)
        kinds = (_SECT_ABBREV, _SECT_STR_OFFSETS, _SECT_RNGLISTS)
        parts = Contributions(*(offsets.get(kind, 0) for kind in kinds))
        return header and Unit(self._sections, header, skeleton, parts)
