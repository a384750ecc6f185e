"""COFF objects and PE images, as Microsoft's "PE Format" defines them."""

from __future__ import annotations

import struct
from binascii import a2b_base64

from profdata._base.hints import Iterator
from profdata._objects.object_file import ObjectFile, Section, name_at

PE_MAGIC = b"MZ"

# The architecture and pointer size of each machine.
_MACHINES = {
    0x14C: ("i386", 4),
    0x1C4: ("arm", 4),
    0x8664: ("x86_64", 8),
    0xA641: ("arm64", 8),
    0xA64E: ("arm64", 8),
    0xAA64: ("arm64", 8),
}
_BIGOBJ_START = b"\0\0\xff\xff"
_BIGOBJ_CLASS = bytes.fromhex("c7a1bad1eebaa94baf20faf66aa4dcb8")
_PE32_PLUS = 0x20B
_DEBUG_DIRECTORY = 6
_CODEVIEW = 2
_SECTION_ROW = struct.Struct("<8sIIII16x")
# `llvm/ProfileData/InstrProfData.inc` has other names for COFF, short enough for an image.
_SHORT_NAMES = {
    "__llvm_prf_data": ".lprfd",
    "__llvm_prf_names": ".lprfn",
    "__llvm_prf_cnts": ".lprfc",
    "__llvm_prf_bits": ".lprfb",
    "__llvm_covmap": ".lcovmap",
    "__llvm_covfun": ".lcovfun",
    "__llvm_covdata": ".lcovd",
    "__llvm_covnames": ".lcovn",
}


def _is_bigobj(head: bytes) -> bool:
    return head.startswith(_BIGOBJ_START) and head[12:28] == _BIGOBJ_CLASS


def is_coff(head: bytes) -> bool:
    """An object has no magic number, but starts with a machine and has no optional header."""
    is_plain = int.from_bytes(head[:2], "little") in _MACHINES and head[16:18] == b"\0\0"
    return is_plain or _is_bigobj(head)


class Coff(ObjectFile):
    """An unlinked object, with a plain or a "bigobj" header."""

    format = "COFF"
    is_linked = False

    def _read_headers(self) -> Iterator[Section]:
        if _is_bigobj(self._source.read(0, 28)):
            machine, count, symbols_at, symbols = self._numbers("6xH36xIII", 0, "the header")
            table_at, symbol_size = 56, 20
        else:
            machine, count, symbols_at, symbols = self._numbers("HH4xII", 0, "the header")
            table_at, symbol_size = 20, 18
        self.architecture, self.pointer_size = _MACHINES.get(machine, ("", 8))
        rows = self._section_rows(table_at, count, symbols_at + symbols * symbol_size)
        for name, _, address, size, offset in rows:
            yield Section(name, address, size, offset, size if offset else 0)

    def _section_rows(
        self, at: int, count: int, strings_at: int
    ) -> Iterator[tuple[str, int, int, int, int]]:
        """The name, size in memory, address, size in the file and offset of each section."""
        table = self._bytes(at, count * _SECTION_ROW.size, "the section table")
        strings = b""
        for field, virtual_size, address, size, offset in _SECTION_ROW.iter_unpack(table):
            name = name_at(field)
            if name.startswith("/") and strings_at:
                what = "the string table"
                strings = strings or self._bytes(
                    strings_at, self._numbers("I", strings_at, what)[0], what
                )
                name = name_at(strings, self._long_name_offset(name, at))
            yield name, virtual_size, address, size, offset

    def _long_name_offset(self, field: str, table_at: int) -> int:
        """It is decimal after one slash, and in base 64 after two."""
        try:
            if field.startswith("//"):
                return int.from_bytes(a2b_base64(field[2:].rjust(8, "A")), "big")
            return int(field[1:])
        except ValueError:
            raise self._damaged_at("a section's name is unreadable", table_at) from None

    def _key(self, name: str) -> str:
        # The linker sorts the parts of a section by what follows the dollar sign, and drops that.
        return _SHORT_NAMES.get(name) or name.partition("$")[0]

    def build_id(self) -> bytes | None:
        return None


class Pe(Coff):
    """An executable or a DLL."""

    format = "PE"
    is_linked = True

    def _read_headers(self) -> Iterator[Section]:
        (at,) = self._numbers("60xI", 0, "the DOS header")
        if self._bytes(at, 4, "the header") != b"PE\0\0":
            raise self._damaged_at("it has no PE signature", at)
        header = self._numbers("4xHH4xIIH2xH", at, "the header")
        machine, count, symbols_at, symbols, optional_size, magic = header
        self.architecture = _MACHINES.get(machine, ("", 0))[0]
        self.pointer_size = 8 if magic == _PE32_PLUS else 4
        at += 24
        fields = "24xQ76xI" if magic == _PE32_PLUS else "28xI60xI"
        self._image_base, directories = self._numbers(fields, at, "the optional header")
        self._debug_row_at = 0
        if directories > _DEBUG_DIRECTORY:
            self._debug_row_at = at + struct.calcsize(f"<{fields}") + 8 * _DEBUG_DIRECTORY
        rows = self._section_rows(at + optional_size, count, symbols_at + symbols * 18)
        for name, size, address, padded_size, offset in rows:
            stored = min(size, padded_size) if offset else 0
            yield Section(name, self._image_base + address, size, offset, stored)

    def build_id(self) -> bytes | None:
        if not self._debug_row_at:
            return None
        what = "the debug directory"
        address, size = self._numbers("II", self._debug_row_at, what)
        place = self._stored_at(self._image_base + address)
        if place is None:
            return None
        for kind, at in self._table("12xI8xI", place[0].offset + place[1], size // 28, what):
            if kind == _CODEVIEW and self._bytes(at, 4, what) == b"RSDS":
                return self._bytes(at + 4, 16, what)
        return None
