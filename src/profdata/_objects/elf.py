"""The sections of an ELF file, through pyelftools."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import signature
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple

from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo
from elftools.elf.elffile import ELFFile

from profdata._base.diagnostics import ProfileError, error
from profdata._core.inflate import inflate
from profdata._io.storage import file_error

_ELF_MAGIC = b"\x7fELF"
_OTHER_FORMATS = {
    "Mach-O": (b"\xce\xfa\xed\xfe", b"\xcf\xfa\xed\xfe", b"\xfe\xed\xfa", b"\xca\xfe\xba"),
    "COFF": (b"MZ", b"Microsoft C/C++ ", b"\x64\x86", b"\x64\xaa", b"\x4c\x01"),
}
_ZSTD = (2, "ELFCOMPRESS_ZSTD")
_GNU_COMPRESSED_HEADER = 12


class Extent(NamedTuple):
    address: int
    size: int


def cannot_correlate(cause: str, path: str, hint: str | None = None) -> ProfileError:
    return error("bad-binary", f"unable to correlate profile: {cause}", file=path, hint=hint)


class Elf:
    def __init__(self, stream: BinaryIO, path: str) -> None:
        self.path = path
        self._stream = stream
        self._file: Any = ELFFile(stream)
        self._sections: dict[str, Any] = {each.name: each for each in self._file.iter_sections()}
        self.pointer_size: int = self._file.elfclass // 8
        self.big_endian: bool = not self._file.little_endian
        self.is_linked: bool = self._file["e_type"] != "ET_REL"

    def build_id(self) -> bytes | None:
        for section in self._file.iter_sections("SHT_NOTE"):
            self._require_within_file(section)
            for note in section.iter_notes():
                if note["n_type"] == "NT_GNU_BUILD_ID":
                    return bytes.fromhex(note["n_desc"])
        return None

    def extent(self, name: str) -> Extent | None:
        """A debug file keeps the extents of the sections whose content it lacks."""
        section = self._sections.get(name)
        return None if section is None else Extent(section["sh_addr"], section["sh_size"])

    def content(self, name: str) -> bytes:
        """Uncompressed; empty if the file lacks it."""
        section = self._sections.get(name)
        if (gnu_style := self._sections.get(f".z{name[1:]}")) is not None:
            stored = self._stored(gnu_style)
            size = int.from_bytes(stored[4:_GNU_COMPRESSED_HEADER], "big")
            return inflate(stored[_GNU_COMPRESSED_HEADER:], size, gnu_style["sh_offset"])
        if section is None or section["sh_type"] == "SHT_NOBITS":
            return b""
        stored = self._stored(section)
        if not section.compressed:
            return stored
        layout = self._file.structs.Elf_Chdr
        header, packed = layout.parse(stored), stored[layout.sizeof() :]
        if header["ch_type"] not in _ZSTD:
            return inflate(packed, header["ch_size"], section["sh_offset"])
        from zstandard import ZstdDecompressor

        return ZstdDecompressor().decompressobj(read_across_frames=True).decompress(packed)

    def dwarf(self) -> Any:
        """pyelftools' view of the debug information: complete, and slow.

        It is given the sections, since it cannot uncompress all of them itself.
        """
        sections: dict[str, Any] = {}
        for parameter in signature(DWARFInfo).parameters.keys() - {"config"}:
            name = f".{parameter.removesuffix('_sec')}"
            content = self.content(name) if name.startswith(".debug_") else b""
            described = DebugSectionDescriptor(BytesIO(content), name, 0, len(content), 0)
            sections[parameter] = described if content else None
        config = DwarfConfig(not self.big_endian, self._file.get_machine_arch(), self.pointer_size)
        return DWARFInfo(config=config, **sections)

    def _stored(self, section: Any) -> bytes:
        self._require_within_file(section)
        self._stream.seek(section["sh_offset"])
        return self._stream.read(section["sh_size"])

    def _require_within_file(self, section: Any) -> None:
        if section["sh_offset"] + section["sh_size"] > os.fstat(self._stream.fileno()).st_size:
            raise cannot_correlate(f"the file is cut short in section {section.name}", self.path)


@contextmanager
def open_elf(path: str) -> Iterator[Elf]:
    """Whatever goes wrong while the file is open is reported as a fault of the file."""
    try:
        if os.path.isdir(path) and os.path.normpath(path).endswith(".dSYM"):
            raise _unsupported("Mach-O", path)
        with open(path, "rb") as stream:
            _require_elf(stream.read(16), path)
            yield Elf(stream, path)
    except ProfileError:
        raise
    except OSError as cause:
        raise file_error(cause, path) from None
    # On damage, pyelftools raises many kinds of exception besides its own.
    except Exception as cause:
        detail = getattr(cause, "reason", None) or str(cause) or type(cause).__name__
        raise cannot_correlate(f"the ELF file is damaged ({detail})", path) from cause


def _require_elf(start: bytes, path: str) -> None:
    for name, magics in _OTHER_FORMATS.items():
        if start.startswith(magics):
            raise _unsupported(name, path)
    if not start.startswith(_ELF_MAGIC):
        raise error("bad-binary", "The file was not recognized as a valid object file", file=path)


def _unsupported(name: str, path: str) -> ProfileError:
    return error(
        "unsupported-binary",
        f"unable to correlate profile: {name} files are not supported, only ELF",
        file=path,
        hint="convert the raw profile with its own llvm-profdata; the result merges here",
    )
