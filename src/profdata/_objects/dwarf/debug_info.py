"""The debug information of one binary, with the other files that hold parts of it."""

from __future__ import annotations

import os
from bisect import bisect_right
from contextlib import ExitStack, contextmanager

from profdata._base.diagnostics import Diagnostic, KernelFault, Warn
from profdata._base.functions import cached_property
from profdata._base.hints import Iterator, NamedTuple
from profdata._base.text import counted, to_text
from profdata._objects.dwarf import attributes as at
from profdata._objects.dwarf.sections import DebugSections
from profdata._objects.dwarf.split import Package, dwo_name, dwo_paths, unit_in_dwo
from profdata._objects.dwarf.units import Unit, UnitHeader, Value, unit_headers
from profdata._objects.object_file import ObjectFile
from profdata._objects.opening import open_object

_LINKS = (at.ABSTRACT_ORIGIN, at.SPECIFICATION)
# Real entries have up to three links, and those of a damaged file may run in a circle.
_MOST_LINKS = 8


class Declaration(NamedTuple):
    """What is unknown is empty or 0."""

    name: bytes
    """The linkage name, or else the plain one."""
    file: bytes
    line: int


class DebugInfo:
    """The other files stay open until `open_files` is closed. See also `debug_info_of`."""

    def __init__(self, file: ObjectFile, open_files: ExitStack) -> None:
        self.sections = DebugSections(file)
        self._missing_files: dict[str, None] = {}
        self._open_files = open_files
        self._referred_to: dict[int, Unit] = {}

    @cached_property
    def headers(self) -> list[UnitHeader]:
        """Of the units in the binary itself."""
        return list(unit_headers(self.sections))

    def whole_unit(self, header: UnitHeader) -> Unit:
        """The unit, or for a skeleton its split unit if that is found."""
        unit = Unit(self.sections, header)
        with unit.blamed():
            if name := dwo_name(unit):
                if split := self._split_unit(unit):
                    return split
                self._missing_files[name] = None
        return unit

    def warn_of_missing_files(self, warn: Warn) -> None:
        """Once for all the files that were needed and not found since the last call."""
        missing, self._missing_files = list(self._missing_files), {}
        if missing:
            names = ", ".join(missing[:3]) + (", ..." if missing[3:] else "")
            message = (
                f"part of the debug information is in {counted(len(missing), 'file')} that cannot "
                f"be found, or that another build wrote: {names}"
            )
            hint = "keep .dwo files where they were built or beside the binary, or pack BINARY.dwp"
            warn(Diagnostic("missing-debug-file", message, file=self.sections.file.name, hint=hint))

    def declaration(self, unit: Unit, offset: int, *, with_file: bool = False) -> Declaration:
        """Of the function or inlined call at `offset`, through the entries that it refers to."""
        chain = [(unit, unit.entries().attributes(offset))]
        for owner, entry in chain:
            for link in _LINKS:
                if link in entry and len(chain) < _MOST_LINKS:
                    chain += self._follow(owner, entry[link])

        def first(*attributes: int) -> tuple[Unit, Value]:
            for attribute in attributes:
                for owner, entry in chain:
                    if attribute in entry:
                        return owner, entry[attribute]
            return unit, ("", 0)

        owner, value = first(at.LINKAGE_NAME, at.MIPS_LINKAGE_NAME, at.NAME)
        if value[0] == "supplement string offset" and self._supplement:
            name = self._supplement.sections.string("str", value[1])
        else:
            name = owner.string(value)
        owner, (meaning, number) = first(at.DECL_FILE) if with_file else (unit, ("", 0))
        return Declaration(
            name, owner.file_name(number) if meaning else b"", first(at.DECL_LINE)[1][1]
        )

    def _follow(self, unit: Unit, reference: Value) -> list[tuple[Unit, dict[int, Value]]]:
        meaning, offset = reference
        if meaning == "section reference" and unit.skeleton:
            offset -= unit.header.offset
            if not 0 <= offset < unit.header.size:
                raise KernelFault("bad-reference", 0, reference[1])
        elif meaning != "unit reference":
            is_own = meaning == "section reference" and unit.sections is self.sections
            holder = self if is_own else self._supplement
            if holder is None:
                return []
            unit = holder._unit_at(offset)
            offset -= unit.header.offset
        return [(unit, unit.entries().attributes(offset))]

    def _unit_at(self, offset: int) -> Unit:
        """Link-time optimisation makes entries refer to other units."""
        index = bisect_right(self.headers, offset, key=lambda header: header.offset) - 1
        if index < 0:
            raise KernelFault("bad-reference", 0, offset)
        if index not in self._referred_to:
            self._referred_to[index] = Unit(self.sections, self.headers[index])
        return self._referred_to[index]

    def _split_unit(self, skeleton: Unit) -> Unit | None:
        if self._package and (unit := self._package.unit_of(skeleton)):
            return unit
        for path in dwo_paths(skeleton):
            if unit := unit_in_dwo(path, skeleton):
                return unit
        return None

    @cached_property
    def _package(self) -> Package | None:
        binary = self.sections.file.name
        for path in (f"{binary}.dwp", f"{binary.removesuffix('.debug')}.dwp"):
            if os.path.isfile(path):
                return Package(self._open_files.enter_context(open_object(path)))
        return None

    @cached_property
    def _supplement(self) -> DebugInfo | None:
        """The file into which dwz moved what the debug files of one package have in common."""
        binary = self.sections.file
        name, _, build_id = binary.content(".gnu_debugaltlink").partition(b"\0")
        path = os.path.join(os.path.dirname(os.path.realpath(binary.name)), to_text(name))
        if os.path.isfile(path):
            file = self._open_files.enter_context(open_object(path))
            if file.build_id() == build_id:
                return DebugInfo(file, self._open_files)
        self._missing_files[to_text(name) or "its supplementary file"] = None
        return None


@contextmanager
def debug_info_of(file: ObjectFile, warn: Warn) -> Iterator[DebugInfo]:
    """At the end of the block, one warning tells of the files that were needed and not found."""
    with ExitStack() as open_files:
        info = DebugInfo(file, open_files)
        yield info
    info.warn_of_missing_files(warn)
