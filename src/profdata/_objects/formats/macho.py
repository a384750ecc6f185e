"""Mach-O and its universal files, as `llvm/BinaryFormat/MachO.h` defines them."""

from __future__ import annotations

import struct

from profdata._base.diagnostics import error
from profdata._base.hints import Iterator
from profdata._io.random_access import RandomAccess
from profdata._objects.object_file import ObjectFile, Section, Segment, name_at

MAGICS = (b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe", b"\xfe\xed\xfa\xce", b"\xfe\xed\xfa\xcf")

_UNIVERSAL_ROWS = {b"\xca\xfe\xba\xbe": ">IIII4x", b"\xca\xfe\xba\xbf": ">IIQQ8x"}
# A Java class has the same magic number, followed by a version from this one up.
_FIRST_JAVA_VERSION = 43
_MH_OBJECT = 1
_LC_SYMTAB, _LC_UUID = 0x2, 0x1B
# For LC_SEGMENT and LC_SEGMENT_64: the layouts of the command and of each section after it.
_SEGMENT_LAYOUTS = {
    0x1: ("24xIII8xII4x", "16s16xIII12xI8x"),
    0x19: ("24xQQQ12xII4x", "16s16xQQI12xI12x"),
}
_VM_PROT_EXECUTE = 4
_ZERO_FILLED = (0x1, 0xC, 0x12)
_NAME_WIDTH = 16
_CPUS = {
    0x7: "i386",
    0xC: "arm",
    0x12: "ppc",
    0x1000007: "x86_64",
    0x100000C: "arm64",
    0x1000012: "ppc64",
    0x200000C: "arm64_32",
}
_SUBTYPES = {
    ("x86_64", 8): "x86_64h",
    ("arm64", 2): "arm64e",
    ("arm", 6): "armv6",
    ("arm", 9): "armv7",
    ("arm", 11): "armv7s",
    ("arm", 12): "armv7k",
    ("arm", 14): "armv6m",
    ("arm", 15): "armv7m",
    ("arm", 16): "armv7em",
}


def _architecture(cpu: int, subtype: int) -> str:
    family = _CPUS.get(cpu, "")
    return _SUBTYPES.get((family, subtype & 0xFFFFFF), family)


class MachO(ObjectFile):
    """A file for one architecture. Sections are found by name, whatever their segment."""

    format = "Mach-O"

    def _read_headers(self) -> Iterator[Section]:
        magic = self._bytes(0, 4, "the header")
        self.big_endian = magic[0] == 0xFE
        self.pointer_size = 8 if 0xCF in magic else 4
        cpu, subtype, kind, count, size = self._numbers("4x5I", 0, "the header")
        self.architecture = _architecture(cpu, subtype)
        self.is_linked = kind != _MH_OBJECT
        self._uuid: bytes | None = None
        self._symbol_table = (0, 0, 0, 0)
        self._segments: list[Segment] = []
        order = ">" if self.big_endian else "<"
        start = 24 + self.pointer_size
        commands = self._bytes(start, size, "the load commands")
        at = 0
        try:
            for _ in range(count):
                command, length = struct.unpack_from(f"{order}II", commands, at)
                if not 8 <= length <= size - at:
                    raise struct.error
                if command == _LC_UUID:
                    self._uuid = commands[at + 8 : at + 24]
                elif command == _LC_SYMTAB:
                    self._symbol_table = struct.unpack_from(f"{order}4I", commands, at + 8)
                elif command in _SEGMENT_LAYOUTS:
                    head, row = (struct.Struct(order + each) for each in _SEGMENT_LAYOUTS[command])
                    yield from self._read_segment(commands[at : at + length], head, row)
                at += length
        except struct.error:
            raise self._damaged_at("a load command has the wrong size", start + at) from None

    def _read_segment(
        self, command: bytes, head: struct.Struct, row: struct.Struct
    ) -> Iterator[Section]:
        address, size, offset, protection, count = head.unpack_from(command)
        self._segments.append(Segment(address, size, offset, bool(protection & _VM_PROT_EXECUTE)))
        for index in range(count):
            name, address, size, offset, flags = row.unpack_from(
                command, head.size + index * row.size
            )
            # dsymutil gives the offset 0 to the sections whose content it leaves out.
            is_stored = offset and flags & 0xFF not in _ZERO_FILLED
            yield Section(name_at(name), address, size, offset, size if is_stored else 0)

    def _key(self, name: str) -> str:
        return (f"__{name[1:]}" if name.startswith(".") else name)[:_NAME_WIDTH]

    def _address_of(self, symbol: bytes) -> int | None:
        table_at, count, strings_at, strings_size = self._symbol_table
        table = self._bytes(table_at, count * (8 + self.pointer_size), "the symbol table")
        strings = self._bytes(strings_at, strings_size, "the names of the symbols")
        fields = "I4xQ" if self.pointer_size == 8 else "I4xI"
        return self._find_symbol(fields, table, strings, b"_" + symbol)

    def build_id(self) -> bytes | None:
        return self._uuid

    def segments(self) -> list[Segment]:
        return self._segments


def is_universal(head: bytes) -> bool:
    """Whether a file that starts so holds a slice for each of several architectures."""
    return head[:4] in _UNIVERSAL_ROWS and int.from_bytes(head[4:8], "big") < _FIRST_JAVA_VERSION


def slices(source: RandomAccess) -> dict[str, RandomAccess]:
    """The parts of a universal file, by architecture. Each is an object or an archive."""
    head = source.read(0, 8)
    row = struct.Struct(_UNIVERSAL_ROWS[head[:4]])
    found = {}
    for index in range(int.from_bytes(head[4:], "big")):
        at = 8 + index * row.size
        cpu, subtype, offset, size = row.unpack(source.read(at, row.size).ljust(row.size, b"\xff"))
        if offset + size > source.size:
            message = f"the universal file is damaged: it is cut short in slice {index + 1}"
            raise error("bad-binary", message, file=source.name, offset=source.start + at)
        found[_architecture(cpu, subtype)] = source.part(offset, size, source.name)
    return found
