"""Turns the addresses of a binary into frames, as `llvm-symbolizer --inlines` does from DWARF.

symbolizer = Symbolizer(path)
frames = symbolizer.frames_of(addresses, warn)[address]
"""

from __future__ import annotations

from collections import defaultdict
from contextlib import ExitStack
from itertools import pairwise
from threading import Lock
from weakref import finalize

from profdata._base.diagnostics import ProfileError, Warn
from profdata._base.hints import Iterable, NamedTuple
from profdata._native.column import Column
from profdata._objects.dwarf import attributes as at
from profdata._objects.dwarf.debug_info import DebugInfo, Declaration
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
    """One for each binary, which it keeps open. Threads may share it, and it can be pickled.

    Only the units that hold the addresses are decoded, and each of them only once.
    """

    def __init__(self, path: str, arch: str | None = None) -> None:
        self.path = path
        self._arch = arch
        self._open_files = open_files = ExitStack()
        finalize(self, open_files.close)
        file = open_files.enter_context(open_object(path, arch))
        self.build_id = file.build_id()
        self.segments = file.segments()
        self.has_debug_info = file.section(".debug_info") is not None
        self._info = DebugInfo(file, open_files)
        self._lock = Lock()
        self._ranges: list[Column] | None = None
        self._decoded: dict[int, _UnitFrames] = {}

    def __reduce__(self) -> tuple[type[Symbolizer], tuple[str, str | None]]:
        return Symbolizer, (self.path, self._arch)

    def frames_of(self, addresses: Iterable[int], warn: Warn) -> dict[int, tuple[Frame, ...]]:
        """The frames of each address, the innermost first; all but the last are inlined.

        Addresses are those of the file, as in `segments`. One that no unit holds has no frames.
        """
        found: dict[int, tuple[Frame, ...]] = dict.fromkeys(sorted(addresses), ())
        with self._lock:
            for number, own in self._by_unit(Column(found)).items():
                found.update(zip(own, self._frames_in_unit(number, own), strict=True))
            self._info.warn_of_missing_files(warn)
        return found

    def _frames_in_unit(self, number: int, addresses: Column) -> list[tuple[Frame, ...]]:
        try:
            if number not in self._decoded:
                unit = self._info.whole_unit(self._info.headers[number])
                self._decoded[number] = _UnitFrames(self._info, unit)
            return self._decoded[number].of(addresses)
        except ProfileError:
            # Damage leaves units half decoded, and a merge may go on with its next input.
            self._decoded.clear()
            self._info = DebugInfo(self._info.sections.file, self._open_files)
            raise

    def _by_unit(self, addresses: Column) -> dict[int, Column]:
        if not len(addresses):
            return {}
        if self._ranges is None:
            self._ranges = [_code_ranges(self._info, header) for header in self._info.headers]
        by_unit: defaultdict[int, Column] = defaultdict(Column)
        for address, number in zip(addresses, owners_of(addresses, self._ranges), strict=True):
            if number < len(self._ranges):
                by_unit[number].append(address)
        return by_unit


def _code_ranges(info: DebugInfo, header: UnitHeader) -> Column:
    unit = Unit(info.sections, header)
    with unit.blamed():
        return unit.code_ranges()


class _UnitFrames:
    """Describes each function and each inlined call of a unit once."""

    def __init__(self, info: DebugInfo, unit: Unit) -> None:
        self._info = info
        self._unit = unit
        with unit.blamed():
            self._scopes = unit.scopes()
            # Even with line tables only, clang gives a line to functions that a unit only calls.
            self._may_lack_declarations = not (
                unit.abbreviations.has_attribute(at.DECL_LINE, without=at.DECLARATION)
                or unit.root_number(at.LANGUAGE) in _LANG_ASSEMBLY
            )
        self._entries: dict[int, tuple[Declaration, tuple[bytes, int, int]]] = {}
        self._origins: dict[Value, Declaration] = {}
        self._callers: dict[int, tuple[Frame, ...]] = {}

    def of(self, addresses: Column) -> list[tuple[Frame, ...]]:
        with self._unit.blamed():
            chains, places = self._scopes.find(addresses), self._unit.lines_of(addresses)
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
