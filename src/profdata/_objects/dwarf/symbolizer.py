"""Turns the addresses of a binary into frames, as `llvm-symbolizer --inlines` does from DWARF.

symbolizer = Symbolizer(path)
frames = symbolizer.frames_of(addresses, warn)[address]
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from threading import Lock

from profdata._base.diagnostics import Warn
from profdata._base.hints import NamedTuple
from profdata._native.column import Column
from profdata._objects.dwarf import attributes as at
from profdata._objects.dwarf.debug_info import DebugInfo, Declaration, debug_info_of
from profdata._objects.dwarf.units import Unit, UnitHeader, Value
from profdata._objects.kernels.scopes import owners_of
from profdata._objects.opening import open_object

_LANG_ASSEMBLY = (0x8001, 0x31)
_ABSENT: Value = ("", 0)


class Frame(NamedTuple):
    """A function and a place in it. What is unknown is empty or 0."""

    function: bytes
    """The linkage name, or else the plain one. It is empty if only the line table has the code."""
    declaration_line: int
    file: bytes
    """Absolute, or relative to the directory of compilation."""
    line: int
    """Of the address in the innermost frame, and of the inlined call in the others."""
    column: int
    line_tables_only: bool
    """Its unit was compiled with `-gline-tables-only`, and no `-fdebug-info-for-profiling`.

    Such a unit has no declaration lines or linkage names, and omits functions without inlining.
    """


class Symbolizer:
    """One for each binary. Threads may share it, and it can be pickled. It keeps no file open.

    Only the units that hold the addresses are decoded, and no address is looked up twice. So it is
    quickest to ask for many addresses in one call.
    """

    def __init__(self, path: str, arch: str | None = None) -> None:
        self.path = path
        self._arch = arch
        with open_object(path, arch) as file:
            self.build_id = file.build_id()
            self.segments = file.segments()
            self.has_debug_info = file.section(".debug_info") is not None
        self._lock = Lock()
        self._units: list[tuple[UnitHeader, Column]] | None = None
        self._frames: dict[int, tuple[Frame, ...]] = {}

    def __reduce__(self) -> tuple[type[Symbolizer], tuple[str, str | None]]:
        return Symbolizer, (self.path, self._arch)

    def frames_of(self, addresses: Iterable[int], warn: Warn) -> dict[int, tuple[Frame, ...]]:
        """The frames of each address, the innermost first; all but the last are inlined.

        Addresses are those of the file, as in `segments`. One that no unit holds has no frames.
        """
        wanted = set(addresses)
        with self._lock:
            if new := sorted(each for each in wanted if each not in self._frames):
                with open_object(self.path, self._arch) as file, debug_info_of(file, warn) as info:
                    self._look_up(info, new)
            return {address: self._frames[address] for address in wanted}

    def _look_up(self, info: DebugInfo, addresses: list[int]) -> None:
        if self._units is None:
            self._units = [(header, _code_ranges(info, header)) for header in info.headers]
        owners = owners_of(Column(addresses), [ranges for _, ranges in self._units])
        by_unit: dict[int, list[int]] = {}
        for address, owner in zip(addresses, owners, strict=True):
            by_unit.setdefault(owner, []).append(address)
        self._frames |= dict.fromkeys(by_unit.pop(len(self._units), ()), ())
        for owner, own in sorted(by_unit.items()):
            with info.whole_unit(self._units[owner][0]) as unit:
                frames = _UnitFrames(info, unit).of(Column(own))
            self._frames.update(zip(own, frames, strict=True))


def _code_ranges(info: DebugInfo, header: UnitHeader) -> Column:
    unit = Unit(info.sections, header)
    with unit.blamed():
        return unit.code_ranges()


class _UnitFrames:
    """Describes each function and each inlined call of a unit once."""

    def __init__(self, info: DebugInfo, unit: Unit) -> None:
        self._info = info
        self._unit = unit
        # Even with line tables only, clang gives a line to the functions that a unit only calls.
        self._may_lack_declarations = not (
            unit.abbreviations.has_attribute(at.DECL_LINE, without=at.DECLARATION)
            or unit.root_number(at.LANGUAGE) in _LANG_ASSEMBLY
        )
        self._entries: dict[int, tuple[Declaration, tuple[bytes, int, int]]] = {}
        self._origins: dict[Value, Declaration] = {}
        self._callers: dict[int, tuple[Frame, ...]] = {}

    def of(self, addresses: Column) -> list[tuple[Frame, ...]]:
        chains, places = self._unit.scopes_of(addresses), self._unit.lines_of(addresses)
        return list(map(self._chain, chains, places))

    def _chain(self, offsets: list[int], place: tuple[bytes, int, int]) -> tuple[Frame, ...]:
        if not offsets:
            return (self._frame(Declaration(b"", b"", 0), place),) if place[0] else ()
        if offsets[0] not in self._callers:
            entries = list(map(self._entry, offsets))
            self._callers[offsets[0]] = tuple(
                self._frame(caller, call) for (_, call), (caller, _) in pairwise(entries)
            )
        return (self._frame(self._entry(offsets[0])[0], place), *self._callers[offsets[0]])

    def _frame(self, function: Declaration, place: tuple[bytes, int, int]) -> Frame:
        name, _, line = function
        return Frame(name, line, *place, self._may_lack_declarations and not line)

    def _entry(self, offset: int) -> tuple[Declaration, tuple[bytes, int, int]]:
        """The function, and the place that it was inlined at."""
        if offset not in self._entries:
            entry = self._unit.entries().attributes(offset)
            # The inlined calls of one function all refer to one entry for its name.
            origin = entry.get(at.ABSTRACT_ORIGIN) if at.CALL_LINE in entry else None
            function = self._origins.get(origin) if origin else None
            if function is None:
                function = self._info.declaration(self._unit, offset)
                if origin:
                    self._origins[origin] = function
            file = self._unit.file_name(entry[at.CALL_FILE][1]) if at.CALL_FILE in entry else b""
            line, column = entry.get(at.CALL_LINE, _ABSENT), entry.get(at.CALL_COLUMN, _ABSENT)
            self._entries[offset] = function, (file, line[1], column[1])
        return self._entries[offset]
