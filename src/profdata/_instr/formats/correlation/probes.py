"""The records that `-profile-correlate=debug-info` leaves in DWARF, as annotated variables."""

from __future__ import annotations

from typing import NamedTuple

from profdata._base.diagnostics import Diagnostic, Warn
from profdata._base.text import to_text
from profdata._native.cursor import Cursor
from profdata._objects.elf import Elf, Extent, cannot_correlate
from profdata._objects.kernels.dwarf import AnnotationFinder

COUNTERS_SECTION = "__llvm_prf_cnts"
BITMAPS_SECTION = "__llvm_prf_bits"

_DWARF_SECTIONS = (".debug_info", ".debug_abbrev", ".debug_str_offsets", ".debug_addr")
_NAME = b"Function Name"
_HASH = b"CFG Hash"
_COUNTERS = b"Num Counters"
_BITMAP_BITS = b"Num BitmapBits"
_MOST_ITEMS = 2**32 - 1


class Probe(NamedTuple):
    name: bytes
    hash: int
    counter_offset: int
    counter_count: int
    bitmap_offset: int
    bitmap_size: int
    function: int
    """The offset of the function's entry in `.debug_info`."""


class _Variable(NamedTuple):
    function: int
    address: int
    strings: dict[bytes, bytes]
    numbers: dict[bytes, int]


def counters_extent(elf: Elf) -> Extent:
    if not elf.is_linked:
        raise cannot_correlate("this is an object file, not the linked binary", elf.path)
    extent = elf.extent(COUNTERS_SECTION)
    if extent is None:
        raise cannot_correlate(f"could not find section ({COUNTERS_SECTION})", elf.path)
    return extent


def read_probes(elf: Elf, warn: Warn, most_warnings: int) -> list[Probe]:
    """In the file's order; several may describe the same counters. 0 warnings means no limit."""
    counters = counters_extent(elf)
    variables = _variables(elf)
    bitmaps = _bitmaps(variables, elf.extent(BITMAPS_SECTION) or Extent(0, 0))
    # What linkers write for the address of something that they discarded.
    discarded = (0, (1 << 8 * elf.pointer_size) - 1)
    probes = []
    flaws = []
    for variable in variables:
        function, address, strings, numbers = variable
        if address in discarded or not (_HASH in numbers or _COUNTERS in numbers):
            continue
        if flaw := _flaw(variable, counters):
            flaws.append(flaw)
            continue
        name, offset = strings[_NAME], address - counters.address
        bitmap = bitmaps.get((function, name), (0, 0))
        probes.append(Probe(name, numbers[_HASH], offset, numbers[_COUNTERS], *bitmap, function))
    if 0 < most_warnings < len(flaws):
        flaws[most_warnings:] = [f"Suppressed {len(flaws) - most_warnings} additional warnings"]
    for message in flaws:
        warn(Diagnostic("bad-probe", message, file=elf.path))
    if not probes:
        raise cannot_correlate(
            "could not find any profile data metadata in correlated file",
            elf.path,
            "--debug-info needs a build with -g (not -gsplit-dwarf) and "
            "-mllvm -profile-correlate=debug-info, and a file that is not stripped",
        )
    return probes


def _flaw(variable: _Variable, counters: Extent) -> str | None:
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


def _bitmaps(variables: list[_Variable], section: Extent) -> dict[object, tuple[int, int]]:
    """The offset and size of each function's bitmap. Clang describes them from 23 on."""
    return {
        (function, strings.get(_NAME)): (address - section.address, -(-numbers[_BITMAP_BITS] // 8))
        for function, address, strings, numbers in variables
        if _BITMAP_BITS in numbers and 0 <= address - section.address < section.size
    }


def _variables(elf: Elf) -> list[_Variable]:
    sections = (Cursor(elf.content(name), big_endian=elf.big_endian) for name in _DWARF_SECTIONS)
    found = iter(AnnotationFinder(*sections).find())
    text = elf.content(".debug_str")

    def string_at(offset: int) -> bytes:
        return text[offset : text.find(0, offset)] if offset < len(text) else b""

    variables: dict[int, _Variable] = {}
    keys: dict[int, bytes] = {}
    for entry, function, address, key_offset, value, is_string in zip(*[found] * 6, strict=True):
        variable = variables.get(entry)
        if variable is None:
            variable = variables[entry] = _Variable(function, address, {}, {})
        key = keys.get(key_offset) or keys.setdefault(key_offset, string_at(key_offset))
        if is_string:
            variable.strings[key] = string_at(value)
        else:
            variable.numbers[key] = value
    return list(variables.values())
