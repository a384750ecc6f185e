"""The records that `-profile-correlate=debug-info` leaves in DWARF, as annotated variables."""

from __future__ import annotations

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.hints import NamedTuple
from profdata._base.text import to_text
from profdata._instr.formats.correlation.sections import (
    Extent,
    bitmaps_extent,
    cannot_correlate,
    counters_extent,
)
from profdata._objects.dwarf.annotations import Variable, annotated_variables
from profdata._objects.dwarf.debug_info import Declaration, debug_info_of
from profdata._objects.object_file import ObjectFile

# The names of the annotations, from llvm/lib/ProfileData/InstrProfCorrelator.cpp.
_NAME = b"Function Name"
_HASH = b"CFG Hash"
_COUNTERS = b"Num Counters"
_BITMAP_BITS = b"Num BitmapBits"
_MOST_ITEMS = 2**32 - 1


class Probe(NamedTuple):
    """One function's record. Offsets are bytes into their section."""

    name: bytes
    hash: int
    counter_offset: int
    counter_count: int
    bitmap_offset: int
    bitmap_size: int
    declaration: Declaration | None
    """Only if it was asked for."""


def read_probes(
    file: ObjectFile, warn: Warn, most_warnings: int, *, with_declarations: bool = False
) -> list[Probe]:
    """The records in the debug information, in its order. Several may share their counters.

    At most `most_warnings` flawed records are reported, or all of them if that is 0.
    """
    counters = counters_extent(file)
    with debug_info_of(file, warn) as info:
        variables = list(annotated_variables(info, with_declarations=with_declarations))
    bitmaps = _bitmaps(variables, bitmaps_extent(file))
    probes = []
    flaws = []
    for variable in variables:
        function, address, strings, numbers, declaration = variable
        if not (_HASH in numbers or _COUNTERS in numbers):
            continue
        if flaw := _flaw(variable, counters):
            flaws.append(flaw)
            continue
        name, offset = strings[_NAME], address - counters.address
        bitmap = bitmaps.get((function, name), (0, 0))
        probes.append(Probe(name, numbers[_HASH], offset, numbers[_COUNTERS], *bitmap, declaration))
    if 0 < most_warnings < len(flaws):
        flaws[most_warnings:] = [f"Suppressed {len(flaws) - most_warnings} additional warnings"]
    for message in flaws:
        warn(Diagnostic("bad-probe", message, file=file.name))
    return probes


def require_probes(probes: list[Probe], file: ObjectFile) -> list[Probe]:
    """The probes, unless there are none."""
    if not probes:
        needed = "the dSYM bundle" if file.format == "Mach-O" else "a file that is not stripped"
        raise cannot_correlate(
            "could not find any profile data metadata in correlated file",
            file.name,
            f"--debug-info needs {needed}, built with -g -mllvm -profile-correlate=debug-info",
        )
    return probes


def _flaw(variable: Variable, counters: Extent) -> str | None:
    name = variable.strings.get(_NAME, b"")
    count = variable.numbers.get(_COUNTERS, 0)
    if not (name and _HASH in variable.numbers and 0 < count <= _MOST_ITEMS):
        return f"Incomplete DIE for function {to_text(name) or 'None'}"
    end = counters.address + counters.size
    if not counters.address <= variable.address < end:
        return (
            f"CounterPtr out of range for function {to_text(name)}: "
            f"Actual={variable.address:#x} Expected=[{counters.address:#x}, {end:#x})"
        )
    return None


def _bitmaps(variables: list[Variable], section: Extent) -> dict[object, tuple[int, int]]:
    """The offset and size of each function's bitmap. Clang describes them from 23 on."""
    return {
        (function, strings.get(_NAME)): (address - section.address, -(-numbers[_BITMAP_BITS] // 8))
        for function, address, strings, numbers, _ in variables
        if _BITMAP_BITS in numbers and 0 <= address - section.address < section.size
    }
