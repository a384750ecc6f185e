"""The debug sections of one file, read only as far as they are needed."""

from __future__ import annotations

from contextlib import contextmanager

from profdata._base.diagnostics import KernelFault
from profdata._base.hints import Iterator
from profdata._native.cursor import Cursor
from profdata._objects.object_file import ObjectFile, Section

_USUAL_STRING_SIZE = 256
_CAUSES = {
    "truncated": "points past the end of its data",
    "number-too-large": "has a number of more than 64 bits",
    "unknown-version": "has the unknown version {}",
    "unknown-address-size": "has addresses of {} bytes",
    "unknown-form": "has the unknown form {:#x}",
    "unknown-abbreviation": "has the undefined abbreviation {}",
    "repeated-abbreviation": "defines abbreviation {} twice",
    "too-many-attributes": "has too many attributes in abbreviation {}",
    "unknown-range-kind": "has a range of the unknown kind {}",
    "bad-line-header": "has a line table without opcodes",
    "bad-reference": "refers to {:#x}, where no unit is",
}


class DebugSections:
    """Sections are asked for without the ".debug_" before their names, or the `suffix` after."""

    def __init__(self, file: ObjectFile, suffix: str = "") -> None:
        self.file = file
        self._suffix = suffix
        self._named: dict[str, list[Section]] = {}
        self._loaded: dict[Section, bytes] = {}

    def named(self, name: str) -> list[Section]:
        """Only a `.dwo` file has several, when gcc gives each type a unit."""
        if name not in self._named:
            self._named[name] = self.file.sections(f".debug_{name}{self._suffix}")
        return self._named[name]

    def load(self, name: str) -> bytes:
        """The whole section, which is then kept. It is empty if the file lacks it."""
        sections = self.named(name)
        return self._load(sections[0]) if sections else b""

    def cursor(self, name: str, start: int = 0) -> Cursor:
        """Over the whole section."""
        return Cursor(self.load(name), start, big_endian=self.file.big_endian)

    def read(self, section: Section, start: int, size: int) -> bytes:
        """Fewer bytes where the section ends first."""
        if section.compressed or section in self._loaded:
            return self._load(section)[start : start + size]
        return self.file.read(section, start, size)

    def string(self, name: str, offset: int) -> bytes:
        """The string at that offset in a section of strings."""
        size = _USUAL_STRING_SIZE
        for section in self.named(name):
            while len(content := self.read(section, offset, size)) == size and 0 not in content:
                size *= 16
            if 0 in content:
                return content[: content.index(0)]
        raise KernelFault("truncated", offset, 0)

    def initial_length(self, head: bytes) -> tuple[int, int, int]:
        """Of a unit or line table: its whole size, that of its length, and that of its offsets."""
        cursor = Cursor(head, big_endian=self.file.big_endian)
        length, offset_size = cursor.uint(4), 4
        if length == 0xFFFFFFFF:
            length, offset_size = cursor.uint(8), 8
        return length + cursor.offset, cursor.offset, offset_size

    @contextmanager
    def blaming(self, section: Section, offset: int) -> Iterator[None]:
        """Turns a kernel's fault into an error about the unit at `offset` in `section`."""
        try:
            yield
        except KernelFault as fault:
            cause = _CAUSES[fault.reason].format(fault.value)
            place = self.file.place(section, offset)
            unit = f"the unit at {offset:#x} in {section.name}"
            raise self.file.damaged(f"{unit} {cause}", place) from None

    def _load(self, section: Section) -> bytes:
        if section not in self._loaded:
            self._loaded[section] = self.file.read(section)
        return self._loaded[section]
