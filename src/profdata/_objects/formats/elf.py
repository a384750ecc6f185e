"""ELF, as the System V ABI's chapters on object files and program loading define it."""

from __future__ import annotations

import io
import struct

from profdata._base import optional
from profdata._base.diagnostics import KernelFault
from profdata._base.hints import Iterator
from profdata._core.inflate import HIGHEST_RATIO, inflate
from profdata._objects.object_file import ObjectFile, Section, Segment, name_at

MAGIC = b"\x7fELF"

_ET_REL = 1
_PT_LOAD, _PT_NOTE = 1, 4
_PF_X = 1
_SHT_NOTE, _SHT_NOBITS = 7, 8
_SHF_COMPRESSED = 0x800
_SHN_XINDEX = 0xFFFF
_GNU_BUILD_ID = (3, b"GNU\0")
_ZLIB, _ZSTD = 1, 2
_ARCHITECTURES = {
    3: "i386",
    8: "mips",
    20: "ppc",
    21: "ppc64",
    22: "s390x",
    40: "arm",
    62: "x86_64",
    183: "arm64",
    243: "riscv",
    258: "loongarch",
}
# Linkers put the build ID first or on its own. Other notes, such as SystemTap's, can be large.
_NOTES_SEARCHED = 4096


class Elf(ObjectFile):
    """Both word sizes and byte orders, with sections compressed in either style."""

    format = "ELF"

    def _read_headers(self) -> Iterator[Section]:
        word_size, order = self._numbers("4xBB", 0, "the header")
        if word_size not in (1, 2) or order not in (1, 2):
            raise self._damaged_at("its word size or byte order is unknown", 4)
        self.pointer_size = 4 * word_size
        self.big_endian = order == 2
        header = self._numbers(self._sized("16xHH4xWWW6xHHHHH"), 0, "the header")
        kind, machine, _, self._programs_at, table_at, _, self._program_count, *table = header
        self.is_linked = kind != _ET_REL
        self.architecture = _ARCHITECTURES.get(machine, "")
        self._notes: list[tuple[int, int, int]] = []
        if table_at:
            yield from self._read_sections(table_at, *table)

    def _sized(self, fields: str) -> str:
        """A `struct` format in which W stands for a word of the file."""
        return fields.replace("W", "Q" if self.pointer_size == 8 else "I")

    def _read_sections(self, at: int, width: int, count: int, names_row: int) -> Iterator[Section]:
        fields, what = self._sized("IIWWWWIIWW"), "the section table"
        if width != struct.calcsize(f"<{fields}"):
            raise self._damaged_at(f"a row of {what} cannot have {width} bytes", at)
        # Values that do not fit into the header's 16 bits are kept in the first row.
        true_count, true_names_row = self._numbers(fields, at, what)[5:7]
        rows = list(self._table(fields, at, count or true_count, what))
        names_row = true_names_row if names_row == _SHN_XINDEX else names_row
        if names_row >= len(rows):
            raise self._damaged_at(f"{what} has no row {names_row} for the names", at)
        names = self._bytes(rows[names_row][4], rows[names_row][5], "the names of the sections")
        for name_offset, kind, flags, address, offset, size, _, _, alignment, _ in rows[1:]:
            name = name_at(names, name_offset)
            if kind == _SHT_NOTE:
                self._notes.append((offset, size, alignment))
            stored = 0 if kind == _SHT_NOBITS else size
            compressed = bool(stored and (flags & _SHF_COMPRESSED or name.startswith(".zdebug_")))
            yield Section(name, address, size, offset, stored, compressed)

    def _key(self, name: str) -> str:
        return f".{name[2:]}" if name.startswith(".zdebug_") else name

    def _uncompress(self, section: Section) -> bytes:
        what = f"section {section.name}"
        stored = memoryview(self._bytes(section.offset, section.stored_size, what))
        if section.name.startswith(".zdebug_"):
            # The older GNU style is "ZLIB" and a big-endian size.
            method, size, header_size = _ZLIB, int.from_bytes(stored[4:12], "big"), 12
        else:
            fields = "I4xQ8x" if self.pointer_size == 8 else "II4x"
            method, size = self._numbers(fields, section.offset, what)
            header_size = 3 * self.pointer_size
        if method not in (_ZLIB, _ZSTD):
            raise self._damaged_at(f"{what} has the unknown compression {method}", section.offset)
        # zstd can exceed this ratio, but not on a section that a compiler wrote.
        if size > HIGHEST_RATIO * len(stored):
            raise self._damaged_at(f"{what} cannot hold {size:,} bytes", section.offset)
        try:
            uncompress = inflate if method == _ZLIB else _unzstd
            return bytes(uncompress(stored[header_size:], size, section.offset))
        except KernelFault:
            raise self._damaged_at(f"{what} cannot be uncompressed", section.offset) from None

    def _program_headers(self, wanted: int) -> Iterator[tuple[int, ...]]:
        """The flags, offset, address, sizes in the file and in memory, and alignment of each."""
        wide = self.pointer_size == 8
        fields = "IIQQ8xQQQ" if wide else "III4xIIII"
        rows = self._table(fields, self._programs_at, self._program_count, "the program headers")
        for kind, *row in rows:
            if kind == wanted:
                yield tuple(row) if wide else (row[4], *row[:4], row[5])

    def segments(self) -> list[Segment]:
        return [
            Segment(address, size, offset, bool(flags & _PF_X))
            for flags, offset, address, _, size, _ in self._program_headers(_PT_LOAD)
        ]

    def _address_of(self, symbol: bytes) -> int | None:
        fields = "I4xQ8x" if self.pointer_size == 8 else "II8x"
        for table, strings in ((".symtab", ".strtab"), (".dynsym", ".dynstr")):
            if found := self._find_symbol(
                fields, self.content(table), self.content(strings), symbol
            ):
                return found
        return None

    def build_id(self) -> bytes | None:
        places = self._notes
        if not self._sections:
            places = [(row[1], row[3], row[5]) for row in self._program_headers(_PT_NOTE)]
        for offset, size, alignment in places:
            notes = self._bytes(offset, min(size, _NOTES_SEARCHED), "a note")
            if found := self._build_id_among(notes, 8 if alignment == 8 else 4):
                return found
        return None

    def _build_id_among(self, notes: bytes, alignment: int) -> bytes | None:
        """Each owner numbers its notes itself: SystemTap's probes have type 3 too."""
        header = struct.Struct(">III" if self.big_endian else "<III")
        at = 0
        while at + header.size <= len(notes):
            owner_size, size, kind = header.unpack_from(notes, at)
            at += header.size
            owner = notes[at : at + owner_size]
            at += owner_size + -(at + owner_size) % alignment
            if (kind, owner) == _GNU_BUILD_ID and at + size <= len(notes):
                return notes[at : at + size]
            at += size + -size % alignment
        return None


def _unzstd(packed: memoryview, size: int, offset: int) -> bytes:
    try:
        plain = optional.zstd.ZstdFile(io.BytesIO(packed)).read(size + 1)
    except (optional.zstd.ZstdError, EOFError):
        raise KernelFault("bad-compression", offset, size) from None
    if len(plain) != size:
        raise KernelFault("bad-compression", offset, size)
    return plain
