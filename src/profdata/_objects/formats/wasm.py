"""WebAssembly modules, with the custom sections of the WebAssembly tool conventions."""

from __future__ import annotations

from profdata._base.diagnostics import KernelFault
from profdata._base.hints import Iterator
from profdata._native.cursor import Cursor
from profdata._objects.object_file import ObjectFile, Section, name_at

MAGIC = b"\0asm"

_CUSTOM, _DATA = 0, 11
_PASSIVE, _NAMES_MEMORY = 1, 2
_I32_CONST, _I64_CONST, _END = 0x41, 0x42, 0x0B
# The operators of a constant expression that have an operand: global.get and the two above.
_WITH_OPERAND = (0x23, _I32_CONST, _I64_CONST)
_DATA_SEGMENT_NAMES, _SEGMENT_INFO = 9, 5
# Enough for the header of a section, with any name that we look for, or of a data segment.
_HEADER_ROOM = 128


class Wasm(ObjectFile):
    """Its sections are the custom sections and the data segments that have a name."""

    format = "Wasm"

    def _read_headers(self) -> Iterator[Section]:
        self.architecture, self.pointer_size = "wasm32", 4
        custom: list[Section] = []
        segments: list[Section] = []
        self._require(0, 8, "the header")
        at = 8
        try:
            while at < self._source.size:
                header = self._header(at)
                kind, size = header.uint(1), header.uleb()
                start = at + header.offset
                self._require(start, size, "a section")
                if kind == _CUSTOM:
                    length = header.uleb()
                    name = name_at(header.take(min(length, header.remaining)))
                    rest = start + size - (at + header.offset)
                    custom.append(Section(name, 0, max(rest, 0), at + header.offset, max(rest, 0)))
                elif kind == _DATA:
                    segments = list(self._data_segments(start, start + size))
                at = start + size
            self.is_linked = all(section.name != "linking" for section in custom)
            names: dict[int, str] = {}
            for section in custom:
                at = section.offset
                names |= self._segment_names(section)
        except KernelFault:
            raise self._damaged_at("a section is malformed", at) from None
        yield from custom
        for index, segment in enumerate(segments):
            if index in names:
                yield segment._replace(name=names[index])

    def _header(self, at: int) -> Cursor:
        return Cursor(self._source.read(at, _HEADER_ROOM))

    def _data_segments(self, at: int, end: int) -> Iterator[Section]:
        header = self._header(at)
        count = header.uleb()
        at += header.offset
        for _ in range(count):
            header = self._header(at)
            flags = header.uleb()
            if flags & _NAMES_MEMORY:
                header.uleb()
            address = 0 if flags & _PASSIVE else self._constant(header)
            size = header.uleb()
            at += header.offset + size
            if at > end:
                raise self._damaged_at("a data segment overruns its section", at - size)
            yield Section("", address, size, at - size, size)

    def _constant(self, expression: Cursor) -> int:
        """A segment's address. In a shared library this is the distance from its memory base."""
        value = 0
        while (operator := expression.uint(1)) != _END:
            operand = expression.uleb() if operator in _WITH_OPERAND else 0
            if operator in (_I32_CONST, _I64_CONST):
                value = operand
            if operator == _I64_CONST:
                self.architecture, self.pointer_size = "wasm64", 8
        return value

    def _segment_names(self, section: Section) -> dict[int, str]:
        """A linked module has them in its "name" section, and an object in "linking"."""
        if section.name not in ("name", "linking"):
            return {}
        content = Cursor(self.read(section))
        is_linking = section.name == "linking"
        if is_linking:
            content.uleb()  # The version.
        names = {}
        while content.remaining:
            kind, size = content.uint(1), content.uleb()
            if kind != (_SEGMENT_INFO if is_linking else _DATA_SEGMENT_NAMES):
                content.skip(size)
                continue
            for row in range(content.uleb()):
                index = row if is_linking else content.uleb()
                names[index] = name_at(content.take(content.uleb()))
                if is_linking:
                    content.uleb()  # The alignment.
                    content.uleb()  # The flags.
        return names

    def build_id(self) -> bytes | None:
        # One byte for the length comes first; no linker makes an ID that needs two.
        return self.content("build_id")[1:] or None
