"""The interface in front of every object format."""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod

from profdata._base.diagnostics import ProfileError, error
from profdata._base.hints import Iterator, NamedTuple
from profdata._io.random_access import RandomAccess

# No name that we look for is longer, and a damaged string table may have no terminator at all.
_LONGEST_NAME = 255


class Section(NamedTuple):
    """A named range of an object. A Wasm data segment counts as one too."""

    name: str
    """As the file spells it."""
    address: int
    """Where the linker placed it; in a PE file this includes the image base."""
    size: int
    """In memory. Of a compressed section, before it is uncompressed."""
    offset: int
    """From the start of the object, which in an archive is not the start of the file."""
    stored_size: int
    """0 if the file lacks the content, as a debug file does for all but the debug sections."""
    compressed: bool = False


class Segment(NamedTuple):
    """A range of the file that the loader maps into memory."""

    address: int
    size: int
    offset: int
    executable: bool


class ObjectFile(ABC):
    """One executable, shared library, debug file or unlinked object.

    Opening it reads only the table of sections. Each method raises `ProfileError` on damage.
    Sections are asked for by their ELF names in every format: `__llvm_covmap` finds COFF's
    `.lcovmap$M`, and `.debug_info` finds Mach-O's `__debug_info`.
    """

    format: str
    """"ELF", "Mach-O", "COFF", "PE" or "Wasm"."""
    architecture: str
    """As `-arch` spells it, such as "x86_64" or "arm64"; empty if it is unknown to us."""
    pointer_size: int
    big_endian: bool = False
    is_linked: bool

    def __init__(self, source: RandomAccess) -> None:
        self.name = source.name
        """For messages: the path, or `archive(member)`."""
        self._source = source
        self._sections: dict[str, list[Section]] = {}
        for section in self._read_headers():
            self._sections.setdefault(self._key(section.name), []).append(section)

    def sections(self, name: str) -> list[Section]:
        """All of that name, in the file's order. An unlinked object may have one per function."""
        return self._sections.get(self._key(name), [])

    def section(self, name: str) -> Section | None:
        """The first of that name."""
        return next(iter(self.sections(name)), None)

    def read(self, section: Section, start: int = 0, size: int | None = None) -> bytes:
        """The section's content, or `size` bytes of it from `start`; fewer where it ends first.

        A compressed section is uncompressed whole by each call. The marker bytes that the Windows
        runtime puts around the profile sections of a PE file are part of the content.
        """
        what = f"section {section.name}"
        self._require(section.offset, section.stored_size, what)
        if section.compressed:
            return self._uncompress(section)[start : None if size is None else start + size]
        left = max(section.stored_size - start, 0)
        return self._bytes(section.offset + start, left if size is None else min(size, left), what)

    def content(self, name: str) -> bytes:
        """The content of the first section of that name; empty if there is none."""
        section = self.section(name)
        return b"" if section is None else self.read(section)

    def place(self, section: Section, offset: int) -> int:
        """The byte of the file to name in a message about `offset` in the section's content."""
        return self._source.start + section.offset + (0 if section.compressed else offset)

    def damaged(self, cause: str, offset: int | None = None) -> ProfileError:
        """The error to raise. `offset` counts from the start of the file, as `place` does."""
        message = f"the {self.format} file is damaged: {cause}"
        return error("bad-binary", message, file=self.name, offset=offset)

    @abstractmethod
    def build_id(self) -> bytes | None:
        """ELF's and Wasm's build ID, Mach-O's UUID, or the GUID of a PE file's CodeView record."""

    def segments(self) -> list[Segment]:
        """What the loader maps, for ELF and Mach-O. The other formats give none."""
        return []

    def variable(self, name: str, size: int) -> bytes | None:
        """The first bytes of a linked file's variable, if ELF's or Mach-O's symbols name it."""
        address = self._address_of(name.encode())
        place = None if address is None else self._stored_at(address)
        return place and self.read(*place, size)

    def _address_of(self, symbol: bytes) -> int | None:
        return None

    def _stored_at(self, address: int) -> tuple[Section, int] | None:
        """The section whose content is loaded at the address, and the offset in it."""
        for section in (each for named in self._sections.values() for each in named):
            if section.address and 0 <= address - section.address < section.stored_size:
                return section, address - section.address
        return None

    def _find_symbol(self, fields: str, table: bytes, strings: bytes, symbol: bytes) -> int | None:
        """Its address. `fields` picks from each row the offset of the name, and the address."""
        row = struct.Struct((">" if self.big_endian else "<") + fields)
        # Linkers let one name be the end of another, so the name may be found more than once.
        offsets, at = set(), -1
        while (at := strings.find(symbol + b"\0", at + 1)) >= 0:
            offsets.add(at)
        rows = row.iter_unpack(table[: len(table) - len(table) % row.size] if offsets else b"")
        return next((address for name, address in rows if name in offsets and address), None)

    @abstractmethod
    def _read_headers(self) -> Iterator[Section]:
        """Set the attributes above, and list the sections."""

    def _key(self, name: str) -> str:
        """The same string for a section's ELF name and for its name in this format."""
        return name

    def _uncompress(self, section: Section) -> bytes:
        raise self.damaged(f"section {section.name} is compressed", self.place(section, 0))

    def _damaged_at(self, cause: str, offset: int) -> ProfileError:
        return self.damaged(cause, self._source.start + offset)

    def _require(self, offset: int, size: int, what: str) -> None:
        if size and offset + size > self._source.size:
            raise self._damaged_at(f"it is cut short in {what}", min(offset, self._source.size))

    def _bytes(self, offset: int, size: int, what: str) -> bytes:
        self._require(offset, size, what)
        content = self._source.read(offset, size)
        if len(content) < size:
            raise self._damaged_at(f"it shrank while {what} was read", offset + len(content))
        return content

    def _table(self, fields: str, offset: int, count: int, what: str) -> Iterator[tuple[int, ...]]:
        """`count` rows of integers, each laid out as the `struct` format `fields`."""
        row = struct.Struct((">" if self.big_endian else "<") + fields)
        return row.iter_unpack(self._bytes(offset, count * row.size, what))

    def _numbers(self, fields: str, offset: int, what: str) -> tuple[int, ...]:
        return next(self._table(fields, offset, 1, what))


def name_at(strings: bytes, offset: int = 0, width: int = _LONGEST_NAME) -> str:
    """A name that ends at a NUL byte, or fills its field."""
    return strings[offset : offset + width].partition(b"\0")[0].decode("utf-8", "surrogateescape")
